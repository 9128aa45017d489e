// The gradient of an array that broadcasts: the sum of some terms over the axes along which it does.
#pragma once

#include "../core/backend.hpp"
#include "../items/place.hpp"

namespace strew::detail {

/// How terms are added up over some axes.
struct axis_sums {
  problem first;  // Sums the terms along the columns of each row
  geometry sums;  // Of the results of that
  unsigned kept;  // Bit k is set if axis k is not summed.
  bool is_final;  // False if several rows share a result, so that their sums must be added in turn
};

/// Finds the sums that lead from the terms to `out`. `arguments` are the inputs of the terms.
axis_sums find_axis_sums(const geometry& terms, const geometry& out, int axis, const settings& asked,
                         const argument_list& arguments);

/// The problem that adds up the sums of the rows that share a result.
problem sum_of_sums(const axis_sums& found);

/// The steps that add up placed terms of the given shape over each axis that `out` lacks, or on which its extent is 1.
template <class Steps, class Terms, class Out>
void sum_over_axes(Steps& steps, const settings& asked, int axis, const Terms& terms, const geometry& shape,
                   const Out& out) {
  using type = compute_t<typename Terms::value_type>;
  argument_list arguments;
  detail::list_parts(terms, arguments);
  const axis_sums found = find_axis_sums(shape, out.shape, axis, asked, arguments);
  const problem& call = found.first;
  if (found.is_final) return steps.sum_rows(call, terms, detail::batches_of(out, call.merged));

  const array<type*> sums{steps.template take<type>(found.sums.size()), found.sums};
  steps.sum_rows(call, terms, detail::batches_of(sums, call.merged));
  const problem rest = sum_of_sums(found);
  steps.sum_rows(rest, detail::as_items(sums, "scratch"), detail::batches_of(out, rest.merged));
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "axis_sums.inl"
#endif
