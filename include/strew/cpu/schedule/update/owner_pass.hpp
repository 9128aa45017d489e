// Updates rows of out item by item, for ids that seldom repeat, with no scratch.
//
// Each thread owns some of the rows, scans all the ids, and takes its items in order. So the bits are those of a plain
// loop, and the scan, which does not shrink with more threads, bounds their number by the size of a row.
#pragma once

#include "../../ids/hubs.hpp"
#include "../../ids/id_scan.hpp"
#include "../../runtime/scratch.hpp"
#include "row_copy.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class owner_pass {
 public:
  owner_pass(const copy_job& work, const team& threads, arena& /*memory*/)
      : work_(work),
        has_hot_row_(work.kernels.overwrites && work.row_bytes() > tuning::narrow_output_bytes &&
                     has_common_id(work.ids)),
        owners_(threads.for_bytes(work.batch_bytes() / tuning::owner_grains)
                    .limited_to(greatest(work.row_bytes() / tuning::row_bytes_per_owner, tuning::least_owners))) {}

  static bool checks_first() { return false; }
  static bool scales_poorly() { return true; }

  bool run(const batch_index& batch, const id_line& ids) const {
    if (work_.kernels.scatter_column != nullptr) {
      copy_column(batch, ids);
      return true;
    }
    owners_.for_each(owners_.size(), [&](int64_t owner, int /*worker*/) {
      for (const id_block rows : id_blocks(ids, {0, work_.items()})) copy_own_rows(batch, rows, owner);
    });
    return true;
  }

 private:
  /// Copies all items on this thread. Listing a single value for its owner would cost more than copying it.
  void copy_column(const batch_index& batch, const id_line& ids) const {
    for (const id_block rows : id_blocks::of_any_size(ids, {0, work_.items()})) {
      const item_list list{rows.entries, nullptr, rows.first, rows.size, work_.groups()};
      work_.kernels.scatter_column(work_.kernels.call, {batch, list, {0, rows.size}, nullptr});
    }
  }

  void copy_own_rows(const batch_index& batch, const id_block rows, int64_t owner) const {
    const int64_t groups = work_.groups();
    const auto owners = static_cast<uint64_t>(owners_.size());
    bool is_present[tuning::block];
    const bool may_drop = work_.find_present(batch, rows.places(), is_present);
    copy_list list;
    if (owners == 1 && !may_drop && !has_hot_row_ && all_in_range(rows.entries, rows.size, groups)) {
      for_block(rows.size, [&](int64_t i) STREW_DETAIL_INLINE_LAMBDA { list.items[i] = rows.first + i; });
      return work_.copy(batch, list.items, rows.entries, rows.size);
    }
    int64_t size = 0;
    for (int64_t i = 0; i < rows.size; ++i) {
      // Neighbouring rows may share a cache line, so they share their owner.
      const bool is_mine = scramble(rows[i] >> 4) * owners >> 32 == static_cast<uint64_t>(owner);
      const bool is_wanted = both(both(is_mine, in_range(rows[i], groups)), !may_drop || is_present[i]);
      size = list.add_if(is_wanted, size, rows.first + i, rows[i]);
    }
    // Keep only the last write to each row, so that the thread which owns a hot row copies it once for each block.
    if (has_hot_row_) size = list.drop_overwritten(size);
    work_.copy(batch, list.items, list.rows, size);
  }

  const copy_job& work_;
  bool has_hot_row_;
  team owners_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
