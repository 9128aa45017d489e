// How the kernels of attention reach the heads of its scores, and of its values.
#pragma once

#include "../../core/arguments.hpp"
#include "../../core/attention_problem.hpp"
#include "../../core/layout.hpp"
#include "../base/interval.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Some heads that follow one another in the rows of one batch.
struct head_span {
  batch_index batch;
  interval heads;
  int64_t first_column;   // In the batch's rows
  int64_t first_in_head;  // That column, counted within its head
  int64_t width;          // The columns of each head
};

/// Where the arrays allow it, all heads are the columns of one row. Otherwise each head is a batch, as under a weight
/// for each head, and so is each column under a weight for each column.
struct attention_side {
  layout merged;
  int64_t width;  // Of a head, which is 1 for scores
  bool splits_heads;
  bool splits_columns;
  int64_t bytes;  // Of all arrays

  /// For placed items of the given shape, and with those inputs.
  static attention_side of(const attention_problem& call, const geometry& shape, const argument_list& inputs);

  /// The columns of a head that are read together.
  int64_t span_width() const { return splits_columns ? 1 : width; }

  /// Calls f on spans that cover some heads.
  template <class F>
  void for_each_span(interval heads, const F& f) const {
    if (!splits_heads) return f(head_span{{}, heads, heads.first * width, 0, width});
    for (int64_t head = heads.first; head < heads.last; ++head) {
      for (int64_t column = 0; column < width; column += span_width())
        f(head_span{{2, {head, column}}, {head, head + 1}, 0, column, span_width()});
    }
  }
};

/// The layout of the pass. It has one batch, or one for each head if those have groups of their own.
layout attention_pass_layout(const attention_problem& call);

/// The layout of out and of the stats, in which each head is a batch.
layout attention_out_layout(const attention_problem& call);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "attention_side.inl"
#endif
