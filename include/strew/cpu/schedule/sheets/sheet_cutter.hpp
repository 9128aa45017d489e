// Cuts the batches of a call into sheets.
#pragma once

#include "sheet.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sheet_cutter {
 public:
  /// A sheet has at most `most_batches`, and all items.
  sheet_cutter(const problem& call, int64_t most_batches)
      : merged_(call.merged),
        grouped_(call.grouped),
        panels_(divide_up(merged_.batch_extent[0], most_batches)),
        width_(divide_up(merged_.batch_extent[0], panels_)),
        others_(merged_.batches / merged_.batch_extent[0]),
        has_batches_inside_(grouped_.order.is_inside(merged_.batch_axis[0], grouped_.axis)),
        has_others_inside_(merged_.batch_rank > 1 &&
                           grouped_.order.is_inside(innermost_other(), merged_.batch_axis[0])) {
    panels_ = divide_up(merged_.batch_extent[0], width_);
  }

  int64_t size() const { return panels_ * others_; }

  /// The most batches in a sheet.
  int64_t width() const { return width_; }

  /// Sheets are numbered in the order of memory.
  sheet operator[](int64_t number) const {
    const int64_t panel = has_others_inside_ ? number / others_ : number % panels_;
    const int64_t other = has_others_inside_ ? number % others_ : number / panels_;
    const int64_t length = merged_.batch_extent[0];
    return {merged_.locate(other * length + panel * width_),
            least(width_, length - panel * width_),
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
  int64_t panels_;  // The sheets along the first batch axis
  int64_t width_;
  int64_t others_;  // The batches along all other axes
  bool has_batches_inside_;
  bool has_others_inside_;
};

/// The batches in a sheet of tiny ones, with so many rows each. They all stay in the first-level cache.
inline int64_t tiny_sheet_batches(const problem& call, int64_t rows) {
  return greatest<int64_t>(tuning::sheet_entries / ((rows + 1) * call.merged.width), 1);
}

/// The batches in a sheet of interleaved lines. Memory is fastest if a sheet has all, but there must be `tasks`.
inline int64_t wide_sheet_batches(const problem& call, int64_t tasks) {
  const int64_t length = call.merged.batch_extent[0];
  const int64_t panels = divide_up(tasks, call.merged.batches / length);
  return clamp(divide_up(length, panels), tuning::least_sheet_batches, tuning::sheet_entries / 2);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
