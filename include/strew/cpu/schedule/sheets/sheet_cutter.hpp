// Cuts the batches of a call into sheets.
#pragma once

#include "sheet.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sheet_cutter {
 public:
  /// A sheet has at most `most_batches`, and all items.
  STREW_DETAIL_NOINLINE sheet_cutter(const problem& call, int64_t most_batches)
      : merged_(call.merged),
        grouped_(call.grouped),
        length_(greatest<int64_t>(merged_.batch_extent[0], 1)),
        panels_(divide_up(length_, most_batches)),
        width_(least(length_, most_batches)),
        others_(merged_.batches / length_),
        has_batches_inside_(width_ > 1 && (grouped_.order.is_inside(merged_.batch_axis[0], grouped_.axis) ||
                                           grouped_.items < tuning::least_inner_items)),
        has_others_inside_(merged_.batch_rank > 1 &&
                           grouped_.order.is_inside(innermost_other(), merged_.batch_axis[0])) {}

  int64_t size() const { return panels_ * others_; }

  /// The most batches in a sheet.
  int64_t width() const { return width_; }

  /// Sheets are numbered in the order of memory.
  STREW_DETAIL_NOINLINE sheet operator[](int64_t number) const {
    const int64_t panel = has_others_inside_ ? number / others_ : number % panels_;
    const int64_t other = has_others_inside_ ? number % others_ : number / panels_;
    return {merged_.locate(other * length_ + panel * width_),
            least(width_, length_ - panel * width_),
            {0, grouped_.items},
            grouped_.groups,
            has_batches_inside_};
  }

 private:
  int innermost_other() const {
    int axis = merged_.batch_axis[1];
    for (int k = 2; k < merged_.batch_rank; ++k) {
      if (grouped_.order.is_inside(merged_.batch_axis[k], axis)) axis = merged_.batch_axis[k];
    }
    return axis;
  }

  const layout& merged_;
  const grouping& grouped_;
  int64_t length_;  // Of the first batch axis
  int64_t panels_;  // The sheets along it
  int64_t width_;
  int64_t others_;  // The batches along all other axes
  bool has_batches_inside_;
  bool has_others_inside_;
};

/// The batches in a sheet of tiny ones, with so many rows each. They all stay in the first-level cache.
inline int64_t tiny_sheet_batches(const problem& call, int64_t rows) {
  const int64_t in_cache = tuning::sheet_entries / ((rows + 1) * call.merged.width);
  return greatest<int64_t>(in_cache < 8 ? in_cache : in_cache / 8 * 8, 1);  // Whole vectors
}

/// The batches in a sheet of interleaved lines. Memory is fastest if a sheet has all, but there must be `tasks`.
/// It is a multiple of `tuning::least_sheet_batches`.
STREW_DETAIL_NOINLINE inline int64_t wide_sheet_batches(const problem& call, int64_t tasks) {
  const int64_t length = greatest<int64_t>(call.merged.batch_extent[0], 1);
  const int64_t panels = divide_up(tasks, call.merged.batches / length);
  const int64_t most = divide_up(length, greatest(panels, divide_up(length, tuning::sheet_entries)));
  return divide_up(most, tuning::least_sheet_batches) * tuning::least_sheet_batches;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
