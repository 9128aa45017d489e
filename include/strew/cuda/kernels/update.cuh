// Reduces items into some rows of out, at a cost that does not depend on how many others it has.
//
// Where out has few rows for each item, or atomics go straight into it, this is a reduction like any other. Else it
// runs on the ranks of the ids, and each result is redirected to the row that its rank stands for. Both take the same
// kernels.
#pragma once

#include "../groups/distinct.cuh"
#include "reduce.cuh"

namespace strew::detail::gpu {

template <class Iterator>
struct redirected_rows : strided_rows<Iterator> {
  const int64_t* rows;

  STREW_DETAIL_INLINE strided_row<Iterator> operator[](int64_t group) const {
    return strided_rows<Iterator>::operator[](rows == nullptr ? group : rows[group]);
  }
};

/// An output whose group g is row rows[g]. Its writer must leave empty groups alone, since spare ranks have no row.
template <class Iterator>
struct redirected_batches : strided_batches<Iterator> {
  const int64_t* rows = nullptr;  // If null, each group has its own row.
  addressing lines{};

  STREW_DETAIL_INLINE redirected_rows<Iterator> operator[](const batch_index& batch) const {
    return {strided_batches<Iterator>::operator[](batch), rows + lines.offset(batch)};
  }
};

template <class Iterator>
redirected_batches<Iterator> redirected(const strided_batches<Iterator>& out, const int64_t* rows, addressing lines) {
  return {out, rows, lines};
}

template <class Out, bool MayOverflow>
auto redirected(const checked_output<Out, MayOverflow>& out, const int64_t* rows, addressing lines) {
  const auto inner = gpu::redirected(static_cast<const Out&>(out), rows, lines);
  return checked_output<plain_t<decltype(inner)>, MayOverflow>{inner, out.check};
}

inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Index, class Items, class Reducer, class Out>
void update_rows(context& ctx, error_reporter& errors, const problem& call, const Items& items, const any_groups& index,
                 const Reducer& reducer, const writer<Out>& out) {
  const auto reduce = [&](const any_groups& groups, const int64_t* ids, const addressing& lines) {
    const auto rows = gpu::redirected(detail::at<0>(out.outputs), ids, lines);
    gpu::reduce_groups<is_unsorted_index<Index>>(ctx, {groups.grouped, call.merged, call.asked}, items, groups, reducer,
                                                 writer<plain_t<decltype(rows)>>{detail::tuple_of(rows), out.rules});
  };
  bool needs_ranks = call.grouped.groups / most_rows_per_item > call.grouped.items;
  if constexpr (is_unsorted_index<Index> && may_add_into<Reducer, writer<Out>>) {
    const int64_t sets = gpu::count_weight_sets(call, items);
    needs_ranks = needs_ranks && gpu::route_of<Items>(call, index, sets, reducer, out) != atomic_route::into_out;
  }
  if (!needs_ranks) return reduce(index, nullptr, {});
  const auto found = gpu::find_distinct<Index>(ctx, index);
  reduce(open_groups(ctx, errors, found.grouped, found.groups, call.asked.unchecked), found.ids,
         call.merged.address(call.grouped.packed_lines(found.room)));
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
