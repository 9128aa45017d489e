// A quick test that no unsorted group is long, for the passes that add straight into out and so cannot cut one.
#pragma once

#include <cstring>

#include "../../core/keys.hpp"
#include "../runtime/scratch.hpp"
#include "../simd/prefetch.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// True only if no group has more items than the longest chain. Groups are counted in a hash table whose size follows
/// the items, so groups that share a counter may make it false though all are short.
STREW_DETAIL_NOINLINE inline bool has_only_short_groups(const context& policy, const id_table& ids) {
  const int64_t items = ids.grouped.items;
  if (items <= tuning::longest_chain) return true;
  const int64_t groups = ids.grouped.groups;
  const int bits = least(significant_bits(static_cast<uint64_t>(items / tuning::items_per_counter)), 32);
  const int64_t bytes = int64_t{sizeof(uint16_t)} << bits;
  const scratch memory(policy, bytes);
  auto* const counters = memory.data<uint16_t>();
  int64_t buffer[tuning::block];
  for (int64_t number = 0; number < ids.grouped.lines(); ++number) {
    const id_line line = ids.line(number);
    std::memset(counters, 0, static_cast<size_t>(bytes));
    for (int64_t first = 0; first < items; first += tuning::block) {
      const int64_t size = least(tuning::block, items - first);
      const int64_t* block = line.read(first, size, buffer);
      prefetch_ids(block, size);
      STREW_DETAIL_UNROLL
      for (int64_t k = 0; k < size; ++k) {
        if (in_range(block[k], groups) && ++counters[scramble(block[k]) >> (32 - bits)] > tuning::longest_chain)
          return false;
      }
    }
  }
  return true;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
