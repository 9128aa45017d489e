// The layouts of attention.
#pragma once

#include "attention_side.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED layout attention_out_layout(const attention_problem& call) {
  layout merged;
  merged.batch_rank = 1;
  merged.batch_axis[0] = call.has_heads ? 1 : -1;
  merged.batches = merged.batch_extent[0] = call.heads;
  merged.column_axis = call.last_axis();
  merged.width = merged.full_width = call.width;
  return merged;
}

STREW_DETAIL_COMPILED layout attention_pass_layout(const attention_problem& call) {
  if (call.grouped.varies_along(1)) return attention_out_layout(call);
  layout merged;
  merged.width = merged.full_width = capped_product(call.heads, call.width);
  return merged;
}

STREW_DETAIL_COMPILED attention_side attention_side::of(const attention_problem& call, const geometry& shape,
                                                        const argument_list& inputs) {
  const bool has_columns = shape.rank > call.last_axis();
  const int64_t width = has_columns ? call.width : 1;
  const unsigned batch_axes = inputs.id_axes | inputs.weight_axes;
  const layout whole = make_layout(shape, call.grouped, inputs.with_columns, inputs.with_columns_size, batch_axes);
  int64_t bytes = 0;
  for (size_t k = 0; k < inputs.size; ++k) {
    const footprint& array = inputs.all[k];
    if (array.address != nullptr)
      bytes = capped_sum(bytes, capped_product(array.shape->size(), static_cast<int64_t>(array.element_bytes)));
  }
  if (whole.batch_rank == 0) return {whole, width, false, false, bytes};

  const bool splits_columns = has_columns && (batch_axes >> call.last_axis() & 1U) != 0;
  attention_side side{attention_out_layout(call), width, true, splits_columns, bytes};
  layout& merged = side.merged;
  merged.width = merged.full_width = side.span_width();
  if (!has_columns || splits_columns) merged.column_axis = -1;
  if (splits_columns) {
    merged.batch_axis[merged.batch_rank] = call.last_axis();
    merged.batch_extent[merged.batch_rank++] = width;
    merged.batches *= width;
  }
  return side;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
