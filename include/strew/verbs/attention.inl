// The shape checks of attention.
#pragma once

#include "attention.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_attention_ranks(int scores, int values, const group_spec& spec,
                                                 const settings& asked) {
  if (scores > 2 || values != scores + 1) {
    fail<shape_error>({"scores have rank ", scores, " and values rank ", values,
                       ": attention needs [n, heads] and [n, heads, d], or [n] and [n, d]",
                       values == 1 ? needs_a_view : ""});
  }
  const int axis = reduced_axis(spec, asked, scores);
  if (axis != 0) fail<shape_error>({"dim is axis ", axis, ", but attention has its items along axis 0: pass dim(0)"});
}

STREW_DETAIL_COMPILED attention_problem check_attention_shapes(const geometry& scores, const geometry& values,
                                                               const group_spec& spec, const geometry& out,
                                                               const geometry* stats, const settings& asked) {
  const bool has_heads = scores.rank == 2;
  if (has_heads && scores.extent[1] != values.extent[1]) {
    fail<shape_error>({"scores have shape ", to_text(scores), " and values ", to_text(values),
                       ": they must have the same number of heads"});
  }
  settings steps = asked;
  steps.include_self = steps.keep_empty = steps.follows_strides = false;
  const attention_problem call{make_grouping(spec, steps, scores, 0, out.extent[0]), steps, has_heads,
                               has_heads ? scores.extent[1] : 1, values.extent[has_heads ? 2 : 1]};
  check_row_for_each_group({"out", nullptr, 0, &out}, {"values", nullptr, 0, &values}, values, call.grouped);
  if (stats == nullptr) return call;

  geometry pairs = out;
  pairs.extent[call.last_axis()] = 2;
  if (!same_extents(*stats, pairs)) {
    fail<shape_error>(
        {"stats has shape ", to_text(*stats), ", but must be ", to_text(pairs), " for an out of shape ", to_text(out)});
  }
  if (call.width == 0) fail<shape_error>({"values have shape ", to_text(values), ", but stats need a column or more"});
  return call;
}

STREW_DETAIL_COMPILED void check_attention_inputs(const attention_problem& call, const argument_list& arguments,
                                                  size_t outputs) {
  if ((arguments.id_axes >> call.last_axis() & 1U) != 0)
    fail<shape_error>({"attention needs values whose ids and groups are the same all along the last axis"});
  check_overlap(arguments.all, outputs, arguments.size);
}

}  // namespace strew::detail
