// Shows that no group has more items than the longest chain, so that a sum in float needs no cuts.
//
// The answer decides the order of additions, so it depends only on the ids.
#pragma once

#include <atomic>
#include <cstring>

#include "../../core/keys.hpp"
#include "../runtime/scratch.hpp"
#include "../simd/prefetch.hpp"
#include "check.hpp"
#include "id_scan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Bounds the sizes of groups, in memory that follows the items. So groups may seem long though all are short.
///
/// Ids are counted in a hash table. But where they are local, each increment would wait for an earlier one. So a
/// stretch of ids that spans few groups is instead counted whole, for each *range* of groups that it reaches.
class size_counters {
 public:
  static bool can_count(int64_t items) { return items <= INT32_MAX; }

  /// Whether all ids so far were in range.
  bool is_complete = true;

  /// Lays out the counters for some lines. Each *band* of up to `band` lines has a hash table of its own.
  STREW_DETAIL_NOINLINE size_counters(const grouping& grouped, int64_t lines, int64_t band, arena& memory)
      : groups_(grouped.groups),
        hash_bits_(significant_bits(static_cast<uint64_t>(
            greatest(band * grouped.items / tuning::items_per_counter, tuning::least_counters - 1)))),
        range_bits_(significant_bits(static_cast<uint64_t>(groups_ / divide_up(grouped.items, stretch)))),
        bands_(divide_up(lines, band)),
        size_(bands_ * hashed() + (band == 1 ? (groups_ >> range_bits_) + 1 : 0)),
        counters_(memory.take<uint32_t>(size_)) {}

  void clear() const { std::memset(counters_, 0, static_cast<size_t>(size_) * sizeof(uint32_t)); }

  /// Counts ids[k * step] for each k below `count`. With `AreLines`, each k is another line of a band.
  /// Returns false if it has noticed a long group.
  template <bool AreLines>
  STREW_DETAIL_ALWAYS_INLINE bool add(int64_t band, const int64_t* ids, int64_t count, int64_t step) {
    constexpr uint64_t line_step = AreLines ? 0x9e3779b1 : 0;
    uint32_t* const counters = counters_ + band * hashed();
    const int64_t groups = groups_;
    const int bits = hash_bits_;
    const auto mask = static_cast<uint64_t>(hashed() - 1);
    uint32_t latest = 0;
    STREW_DETAIL_UNROLL
    for (int64_t k = 0; k < count; ++k) {
      const int64_t id = ids[k * step];
      if (STREW_DETAIL_LIKELY(in_range(id, groups))) {
        latest = ++counters[(static_cast<uint64_t>(id) + static_cast<uint64_t>(id >> bits) +
                             static_cast<uint64_t>(k) * line_step) &
                            mask];
      } else {
        is_complete = false;
      }
    }
    return latest <= tuning::longest_chain;
  }

  /// Likewise for a block of the only line, which starts at a multiple of `tuning::block`.
  STREW_DETAIL_NOINLINE bool add(const id_block& block) {
    const int64_t widest = least(groups_, int64_t{4} << least(range_bits_, 32));
    bool may_be_short = true;
    for (int64_t first = 0; first < block.size; first += stretch) {
      const int64_t* const ids = block.entries + first;
      const int64_t count = least(stretch, block.size - first);
      prefetch_ids(ids, count);
      const bool may_be_narrow =
          in_range(ids[0], groups_) && ids[count - 1] > ids[0] - widest && ids[count - 1] < capped_sum(ids[0], widest);
      const interval span = may_be_narrow ? span_of(ids, count) : interval{-1, 0};
      if (span.first < 0 || span.last > groups_ || span.size() > widest) {
        may_be_short &= add<false>(0, ids, count, 1);
        continue;
      }
      for (int64_t range = span.first >> range_bits_; range <= (span.last - 1) >> range_bits_; ++range)
        may_be_short &= (counters_[hashed() + range] += static_cast<uint32_t>(count)) <= tuning::longest_chain;
    }
    return may_be_short;
  }

  void add(const size_counters& other) const {
    uint32_t* __restrict const to = counters_;
    for_block(size_, [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA { to[k] += other.counters_[k]; });
  }

  bool are_all_short() const {
    return largest({0, bands_ * hashed()}) + largest({bands_ * hashed(), size_}) <= tuning::longest_chain;
  }

 private:
  static constexpr int64_t stretch = 64;
  static_assert(tuning::block % stretch == 0);

  int64_t hashed() const { return int64_t{1} << hash_bits_; }

  STREW_DETAIL_NOINLINE int64_t largest(interval some) const {
    const uint32_t* const counters = counters_ + some.first;
    uint32_t found = 0;
    for_block(some.size(), [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA { found = greatest(found, counters[k]); });
    return found;
  }

  int64_t groups_;
  int hash_bits_;
  int range_bits_;
  int64_t bands_;
  int64_t size_;
  uint32_t* counters_;  // The hash tables, and then one for each range
};

/// The same ids, marked if all their groups are short, and then also as trusted if all are in range. Each thread counts
/// a part of a line, in counters of its own.
STREW_DETAIL_NOINLINE inline id_lines with_sizes_counted(const host_context& context, id_lines ids) {
  const grouping& grouped = ids.grouped;
  ids.has_only_short_groups = grouped.items <= tuning::longest_chain;
  if (ids.has_only_short_groups || !size_counters::can_count(grouped.items)) return ids;
  const team threads =
      context.threads.for_bytes(grouped.items * int64_t{sizeof(int64_t)}).limited_to(tuning::most_counting_threads);
  arena measure;
  static_cast<void>(size_counters(grouped, 1, 1, measure));
  const scratch memory(context, threads.size() * measure.used());
  const auto counters_of = [&](int64_t k) {
    arena own(memory.data() + k * measure.used());
    return size_counters(grouped, 1, 1, own);
  };
  std::atomic<bool> are_short{true};
  std::atomic<bool> is_complete{true};
  for (int64_t line = 0; line < grouped.lines(); ++line) {
    threads.for_each(threads.size(), [&](int64_t k, int /*worker*/) {
      size_counters counters = counters_of(k);
      counters.clear();
      const interval blocks = share(divide_up(grouped.items, tuning::block), threads.size(), k);
      for (const id_block block : id_blocks(
               ids.line(line), {blocks.first * tuning::block, least(blocks.last * tuning::block, grouped.items)})) {
        if (!counters.add(block)) are_short = false;
        if (!are_short.load(std::memory_order_relaxed)) return;
      }
      if (!counters.is_complete) is_complete = false;
    });
    for (int64_t k = 1; are_short && k < threads.size(); ++k) counters_of(0).add(counters_of(k));
    if (!are_short || !counters_of(0).are_all_short()) return ids;
  }
  ids.has_only_short_groups = true;
  ids.is_trusted = ids.is_trusted || is_complete;
  return ids;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
