// Tests for groups that have many items. Each depends only on the ids, since it decides the order of additions.
#pragma once

#include <cstring>
#include <iterator>

#include "../../core/keys.hpp"
#include "../runtime/scratch.hpp"
#include "../simd/prefetch.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The id that most of the first few of `size` ids have, if it is in [0, limit), or else -1. It is quick enough to be
/// asked for each block.
inline int64_t find_hub(const int64_t* ids, int64_t size, int64_t limit) {
  constexpr int64_t samples = tuning::hub_samples;
  if (size < samples * samples) return -1;
  int64_t hub = -1;
  for (int64_t k = 0, lead = 0; k < samples; ++k) {  // A vote, which a majority is sure to win
    hub = lead == 0 ? ids[k] : hub;
    lead += ids[k] == hub ? 1 : -1;
  }
  int64_t count = 0;
  for (int64_t k = 0; k < samples; ++k) count += ids[k] == hub ? 1 : 0;
  return count >= tuning::least_hub_samples && in_range(hub, limit) ? hub : -1;
}

/// Whether one id has more than its `hub_share` of a fixed sample from all lines.
inline bool has_common_id(const id_lines& ids) {
  const grouping& grouped = ids.grouped;
  constexpr int64_t samples = tuning::update_samples;
  if (grouped.items < tuning::hub_share * samples) return false;
  uint8_t counts[8 * samples] = {};
  for (int64_t k = 0; k < samples; ++k) {
    const int64_t id = ids.line(k % grouped.lines())[static_cast<int64_t>(scramble(k)) % grouped.items];
    if (in_range(id, grouped.groups) && ++counts[scramble(id) * std::size(counts) >> 32] > samples / tuning::hub_share)
      return true;
  }
  return false;
}

/// True only if no group has more items than the longest chain. Groups are counted in a hash table whose size follows
/// the items, so groups that share a counter may make it false though all are short.
STREW_DETAIL_NOINLINE inline bool has_only_short_groups(const host_context& context, const id_lines& ids) {
  const int64_t items = ids.grouped.items;
  if (items <= tuning::longest_chain) return true;
  const int64_t groups = ids.grouped.groups;
  const int bits = least(significant_bits(static_cast<uint64_t>(items / tuning::items_per_counter)), 32);
  const int64_t bytes = int64_t{sizeof(uint16_t)} << bits;
  const scratch memory(context, bytes);
  auto* const counters = memory.data<uint16_t>();
  for (int64_t line = 0; line < ids.grouped.lines(); ++line) {
    std::memset(counters, 0, static_cast<size_t>(bytes));
    for (const id_block block : id_blocks(ids.line(line), {0, items})) {
      prefetch_ids(block.entries, block.size);
      STREW_DETAIL_UNROLL
      for (int64_t k = 0; k < block.size; ++k) {
        if (in_range(block[k], groups) && ++counters[scramble(block[k]) >> (32 - bits)] > tuning::longest_chain)
          return false;
      }
    }
  }
  return true;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
