// Stages a gather's rows.
#pragma once

#include "row_writer.hpp"
#include "staging.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED row_writer::row_writer(const problem& call, gather_function kernel, const void* typed_call,
                                             const raw_output& out)
    : kernel_(kernel), typed_call_(typed_call), out_(out) {
  const int64_t row_bytes = capped_product(call.merged.width, out.element_bytes);
  if (!out.is_dense(call.merged.width) || !is_large_output(call.grouped.items, row_bytes) ||
      row_bytes > tuning::staging_bytes || call.asked.overwrites_input)
    return;
  is_staged_ = prefers_streaming();
  if (!is_staged_ && this_processor().prefetches_outputs) out_ahead_ = divide_up(tuning::out_prefetch_bytes, row_bytes);
}

STREW_DETAIL_COMPILED bool row_writer::operator()(const batch_index& batch, const item_list& list,
                                                  int64_t items_ahead) const {
  if (!is_staged_ || list.positions != nullptr)
    return kernel_(typed_call_, {batch, list, {0, list.size}, nullptr, items_ahead, out_ahead_});
  alignas(cache_line) std::byte staging[tuning::staging_bytes];
  const int64_t window = greatest<int64_t>(tuning::gather_staging_bytes / out_.row_pitch(), 1);
  bool complete = true;
  for (int64_t first = 0; first < list.size; first += window) {
    const interval part{first, least(first + window, list.size)};
    complete &= kernel_(typed_call_, {batch, list, part, staging, items_ahead});
    stream_rows(out_, batch, list.first_position + first, part.size(), staging);
  }
  return complete;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
