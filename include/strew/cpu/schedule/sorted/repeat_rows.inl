// Stores rows along runs, and cuts that work into tasks on the merge path.
#pragma once

#include <atomic>
#include <cstring>

#include "../../ids/check.hpp"
#include "../batch_cursor.hpp"
#include "offset_runs.hpp"
#include "repeat_rows.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// One batch of a row_repeat. Pitches count bytes.
struct repeated_rows {
  const std::byte* table;
  int64_t table_pitch;
  std::byte* out;
  int64_t out_pitch;
  int64_t row_bytes;
};

/// Stores a row as a head and a tail of `Bytes` each, which may overlap. If it `IsDense`, a row is just its head, and
/// those of out have no gaps.
///
/// Rows go in bursts, so that short runs take no branch. Later runs overwrite the excess.
template <size_t Bytes, bool IsDense>
void repeat_along(const repeated_rows& given, const run_block& block) {
  constexpr int64_t bytes{Bytes};
  constexpr int64_t burst = IsDense ? 16 / bytes : bytes < 32 ? 2 : 1;
  const repeated_rows rows = given;  // Copies, which no store aliases
  const run_block runs = block;
  const int64_t pitch = IsDense ? bytes : rows.out_pitch;
  const int64_t tail_at = rows.row_bytes - bytes;
  const int64_t last_burst = runs.bounds[runs.size] - burst;
  for (int64_t r = 0, first = runs.bounds[0]; r < runs.size; ++r) {
    const std::byte* const row = rows.table + (runs.first_group + runs.groups[r]) * rows.table_pitch;
    using word = std::conditional_t<Bytes == 4, uint32_t, uint64_t>;
    word head[Bytes / sizeof(word)];
    word tail[Bytes / sizeof(word)];
    std::memcpy(head, row, Bytes);
    std::memcpy(tail, row + tail_at, Bytes);
    const auto store = [&](int64_t item) STREW_DETAIL_INLINE_LAMBDA {
      std::memcpy(rows.out + item * pitch, head, Bytes);
      if constexpr (!IsDense) std::memcpy(rows.out + item * pitch + tail_at, tail, Bytes);
    };
    const int64_t last = runs.bounds[r + 1];
    const int64_t stop = least(last, last_burst + 1);
    int64_t item = first;
    if (STREW_DETAIL_LIKELY(item <= last_burst)) {
      do {
        STREW_DETAIL_UNROLL
        for (int64_t k = 0; k < burst; ++k) store(item + k);
      } while ((item += burst) < stop);
    }
    for (; item < last; ++item) store(item);
    first = last;
  }
}

class row_repeater {
 public:
  static constexpr int64_t least_row_bytes = 4;
  static constexpr int64_t most_row_bytes = 64;

  row_repeater(const problem& call, const row_repeat& arrays)
      : grouped_(call.grouped), arrays_(arrays), row_bytes_(call.merged.width * arrays.out.element_bytes) {
    const bool is_dense = arrays.out.row_pitch() == row_bytes_;
    kernel_ = row_bytes_ > 32               ? repeat_along<32, false>
              : row_bytes_ >= 16            ? repeat_along<16, false>
              : row_bytes_ == 8 && is_dense ? repeat_along<8, true>
              : row_bytes_ >= 8             ? repeat_along<8, false>
              : row_bytes_ == 4 && is_dense ? repeat_along<4, true>
                                            : repeat_along<4, false>;
  }

  int64_t path_length() const { return grouped_.items + grouped_.groups; }

  /// Does a part of one batch's merge path. Returns false for bad offsets.
  bool run(const batch_index& batch, const id_line& offsets, interval part) const {
    const int64_t value_bytes = arrays_.out.element_bytes;
    const repeated_rows rows{arrays_.table + arrays_.table_strides.offset(batch) * value_bytes,
                             arrays_.table_strides.row * value_bytes, arrays_.out.row(batch, 0),
                             arrays_.out.row_pitch(), row_bytes_};
    if (part.size() == path_length() && grouped_.groups <= least(tuning::block, 2 * grouped_.items)) {
      int64_t buffer[tuning::block + 1];
      const int64_t* bounds = few_offsets(offsets, grouped_, buffer);
      if (bounds == nullptr) return false;
      if (bounds[0] > 0) fill(rows, {0, bounds[0]});
      if (bounds[grouped_.groups] < grouped_.items) fill(rows, {bounds[grouped_.groups], grouped_.items});
      kernel_(rows, {bounds, consecutive_slots(), 0, grouped_.groups, grouped_.items});
      return true;
    }
    const offset_runs runs(offsets, grouped_);
    if (!runs.ends_are_valid()) return false;
    const bool starts = part.first == 0;
    const bool ends = part.last == path_length();
    if (starts && runs.first().item > 0) fill(rows, {0, runs.first().item});
    if (ends && runs.last().item < grouped_.items) fill(rows, {runs.last().item, grouped_.items});
    return runs.scan(starts ? runs.first() : runs.cut_at(part.first, 1), ends ? runs.last() : runs.cut_at(part.last, 1),
                     [&](const run_block& block) { kernel_(rows, block); });
  }

 private:
  /// Gives some items the fallback.
  STREW_DETAIL_NOINLINE void fill(repeated_rows rows, interval items) const {
    std::byte row[most_row_bytes];
    for (int64_t at = 0; at < row_bytes_; at += arrays_.out.element_bytes)
      std::memcpy(row + at, arrays_.fallback, static_cast<size_t>(arrays_.out.element_bytes));
    rows.table = row;
    const int64_t bounds[] = {items.first, items.last};
    kernel_(rows, {bounds, consecutive_slots(), 0, 1, items.size()});
  }

  const grouping& grouped_;
  const row_repeat& arrays_;
  int64_t row_bytes_;
  void (*kernel_)(const repeated_rows&, const run_block&);
};

STREW_DETAIL_COMPILED bool repeat_rows(const team& threads, const problem& call, const id_lines& offsets,
                                       const row_repeat& arrays) {
  const layout& merged = call.merged;
  const grouping& grouped = offsets.grouped;
  const int64_t row_bytes = capped_product(merged.width, arrays.out.element_bytes);
  const bool has_unit_columns =
      merged.width == 1 || (arrays.table_strides.column == 1 && arrays.out.strides->column == 1);
  if (row_bytes < row_repeater::least_row_bytes || row_bytes > row_repeater::most_row_bytes || !has_unit_columns ||
      is_per_item(grouped.kind) || offsets.order != nullptr || arrays.out.first == nullptr || merged.is_empty() ||
      grouped.items == 0 || grouped.groups == 0 || call.asked.overwrites_input)
    return false;

  const int64_t batch_bytes =
      capped_sum(capped_product(grouped.items, row_bytes), capped_product(grouped.groups, tuning::item_overhead_bytes));
  const team busy = threads.for_bytes(capped_product(merged.batches, batch_bytes));
  if (busy.size() > 1) check_unless_trusted(threads, offsets, call.asked);  // Bad ones could give two tasks one item.
  const row_repeater repeater(call, arrays);
  std::atomic<bool> valid{true};
  const addressing id_strides = merged.address(grouped.ids);
  busy.for_parts(merged.batches * repeater.path_length(), [&](interval flat, int /*worker*/) {
    for_batch_parts(merged, id_strides, repeater.path_length(), flat, [&](const batch_cursor& at, interval part) {
      if (!repeater.run(at.batch(), offsets.line_at(at.offset()), part)) valid = false;
    });
  });
  if (!valid) report_bad_ids(threads, offsets);
  return true;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
