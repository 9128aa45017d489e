// Updates rows of out item by item, for ids that seldom repeat, with no scratch.
//
// Each thread owns some of the rows, scans all the ids, and takes its items in order. So the bits are those of a plain
// loop, and the scan, which does not shrink with more threads, bounds their number by the size of a row.
#pragma once

#include "../batches.hpp"
#include "row_copy.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class in_place_pass {
 public:
  in_place_pass(const job& work, const team& threads, arena& /*memory*/)
      : work_(work),
        kernels_(move_kernels::of(work)),
        row_bytes_(capped_product(work.merged.width, work.kernels.item_bytes)),
        owners_(threads.limited_to(greatest(row_bytes_ / tuning::row_bytes_per_owner, tuning::least_owners))) {}

  static bool checks_first() { return false; }
  static bool scales_poorly() { return true; }

  bool run(const batch_index& batch, const id_line& ids) const {
    owners_.for_each(owners_.size(), [&](int64_t owner, int /*worker*/) {
      for_blocks(ids, {0, work_.items()},
                 [&](const int64_t* rows, interval block) { take(batch, rows, block, owner); });
    });
    return true;
  }

 private:
  void take(const batch_index& batch, const int64_t* rows, interval block, int64_t owner) const {
    const int64_t groups = work_.groups();
    const auto owners = static_cast<uint64_t>(owners_.size());
    bool is_present[tuning::block];
    const bool may_drop = kernels_.find_present(batch, block, is_present);
    move_list moves;
    int64_t size = 0;
    for (int64_t i = 0; i < block.size(); ++i) {
      // Neighbouring rows may share a cache line, so they share their owner.
      const bool is_mine = scramble(rows[i] >> 4) * owners >> 32 == static_cast<uint64_t>(owner);
      const bool is_wanted = both(both(is_mine, in_range(rows[i], groups)), !may_drop || is_present[i]);
      size = moves.add_if(is_wanted, size, block.first + i, rows[i]);
    }
    // Or a hub would weigh on its owner.
    if (kernels_.overwrites && row_bytes_ > tuning::narrow_output_bytes) size = moves.drop_losers(size);
    kernels_.move(batch, moves, size);
  }

  const job& work_;
  const move_kernels& kernels_;
  int64_t row_bytes_;
  team owners_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
