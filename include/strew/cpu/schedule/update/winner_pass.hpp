// Copies the last item of each id to that row of out, for ids that must repeat.
//
// Threads note the last position of each id in arrays of their own, and only those items are read.
#pragma once

#include <atomic>
#include <cstring>
#include <optional>

#include "../../ids/check.hpp"
#include "../../ids/id_scan.hpp"
#include "../../runtime/scratch.hpp"
#include "row_copy.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class winner_pass {
 public:
  winner_pass(const copy_job& work, const team& threads, arena& memory)
      : work_(work),
        threads_(threads),
        arrays_(team_for_ids(threads, work.ids).limited_to(work.items() / work.groups()).size()),
        pitch_(round_to_cache_lines(work.groups())),
        latest_(memory.take<uint32_t>(arrays_ * pitch_)) {}

  static bool checks_first() { return true; }
  static bool scales_poorly() { return false; }

  bool run(const batch_index& batch, const id_line& ids) {
    if (noted_offset_ != ids.offset() && !note_latest(batch, ids)) return false;
    copy_winners(batch);
    return true;
  }

 private:
  /// Fills the arrays. Each holds each id's last position plus one, or 0.
  bool note_latest(const batch_index& batch, const id_line& ids) {
    const int64_t groups = work_.groups();
    std::atomic<bool> valid{true};
    std::atomic<bool> drops{false};
    threads_.for_each(arrays_, [&](int64_t k, int /*worker*/) {
      uint32_t* const latest = latest_ + k * pitch_;
      std::memset(latest, 0, static_cast<size_t>(groups) * sizeof(uint32_t));
      for (const id_block rows : id_blocks(ids, share(work_.items(), arrays_, k))) {
        bool is_present[tuning::block];
        const bool may_drop = work_.find_present(batch, rows.places(), is_present);
        const bool is_valid = all_in_range(rows.entries, rows.size, groups);
        const auto note = [=](int64_t i) { latest[rows[i]] = static_cast<uint32_t>(rows.first + i + 1); };
        if (is_valid && !may_drop) {
          STREW_DETAIL_UNROLL
          for (int64_t i = 0; i < rows.size; ++i) note(i);
          continue;
        }
        if (!is_valid) valid = false;
        if (may_drop) drops = true;
        for (int64_t i = 0; i < rows.size; ++i) {
          if (in_range(rows[i], groups) && (!may_drop || is_present[i])) note(i);
        }
      }
    });
    noted_offset_ = drops ? std::nullopt : std::optional(ids.offset());
    return valid || work_.ids.grouped.skip_out_of_range;
  }

  void copy_winners(const batch_index& batch) const {
    threads_.for_bytes(work_.batch_bytes() / work_.items() * work_.groups())
        .for_parts(work_.groups(), [&](interval part, int /*worker*/) {
          copy_list list;
          for (int64_t first = part.first; first < part.last; first += tuning::block) {
            int64_t size = 0;
            for (int64_t row = first, last = least(first + tuning::block, part.last); row < last; ++row) {
              uint32_t winner = 0;
              for (int64_t k = 0; k < arrays_; ++k) winner = greatest(winner, latest_[k * pitch_ + row]);
              size = list.add_if(winner != 0, size, int64_t{winner} - 1, row);
            }
            work_.copy(batch, list.items, list.rows, size);
          }
        });
  }

  const copy_job& work_;
  team threads_;
  int64_t arrays_;
  int64_t pitch_;
  uint32_t* latest_;
  std::optional<int64_t> noted_offset_;  // Batches that share their ids share the arrays.
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
