// Ids from offsets.
#pragma once

#include "../simd/prefetch.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The groups of consecutive items, from checked offsets: -1 before the first group, and m after the last.
class offset_expander {
 public:
  /// What an array for a block of ids must hold.
  static constexpr int64_t room = tuning::block + ids_per_cache_line;

  offset_expander(const id_line& offsets, int64_t groups, int64_t first_item)
      : offsets_(offsets),
        groups_(groups),
        item_(first_item),
        group_(first_item == 0 ? -1 : first_where(0, groups + 1, [&](int64_t g) { return offsets[g] > item_; }) - 1) {}

  /// Writes `base` plus the groups of the next `count` items, which are at most a block.
  void next(int64_t count, int64_t* ids, int64_t base = 0) {
    int64_t buffer[tuning::block];
    int64_t filled = 0;
    while (group_ < groups_) {
      const int64_t block = least(least(tuning::block, count), groups_ - group_);
      const int64_t* ends = offsets_.read(group_ + 1, block, buffer);
      const int64_t first_id = base + group_;
      const int64_t item = item_;
      int64_t passed = 0;
      for (; passed < block && in_range(ends[passed] - item, count); ++passed) {
        const int64_t end = ends[passed] - item;
        fill(ids, std::exchange(filled, end), end, first_id + passed);
      }
      group_ += passed;
      if (passed < block) break;
    }
    fill(ids, filled, count, base + group_);
    item_ += count;
  }

  /// Writes one group's id, to whole cache lines. The next group overwrites the excess, and a short one takes no
  /// branch.
  static void fill(int64_t* ids, int64_t first, int64_t last, int64_t id) {
    do {
      for (int64_t k = 0; k < ids_per_cache_line; ++k) ids[first + k] = id;
    } while ((first += ids_per_cache_line) < last);
  }

 private:
  id_line offsets_;
  int64_t groups_;
  int64_t item_;
  int64_t group_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
