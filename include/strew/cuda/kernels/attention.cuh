// Attention as a reduction: scored items (items/scored.cuh) under a running softmax, with the stats as two more
// outputs.
#pragma once

#include "../../core/shape_checks.hpp"
#include "../items/scored.cuh"
#include "reduce.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// One of the stats, which the first column of a head writes. A call without stats has a null pointer, and so takes the
/// same kernels.
template <class T>
struct stat_batches : count_batches<T*> {
  STREW_DETAIL_INLINE count_rows<T*> operator[](const batch_index& batch) const {
    count_rows<T*> rows = count_batches<T*>::operator[](batch);
    rows.is_written = rows.is_written && this->first != nullptr;
    return rows;
  }
};

template <class T>
stat_batches<T> stat_of(array<T*> stats, int number, const layout& merged) {
  if (stats.first == nullptr || stats.shape.is_empty()) return {};
  const int last = stats.shape.rank - 1;
  stats.shape.extent[last] = 1;
  return {{detail::batches_of(stats.first + number * stats.shape.stride[last], stats.shape, merged)}};
}

template <bool MayBeUnsorted, class Scores, class Values, class Out, class T>
void attend(context& ctx, const attention_problem& call, const Scores& scores, const Values& values,
            const any_groups& groups, const Out& out, const array<T*>& stats) {
  const scored_items<Values, Scores, T> items(values, scores);
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("out", out));
  items.list_inputs(arguments);
  const problem reduction = merge_axes(items.shape, call.grouped, call.asked, arguments);
  const layout& merged = reduction.merged;

  const writer<decltype(detail::batches_of(out, merged)), stat_batches<T>, stat_batches<T>> results{
      detail::tuple_of(detail::batches_of(out, merged), gpu::stat_of(stats, 0, merged), gpu::stat_of(stats, 1, merged)),
      {call.grouped.items, false, false}};
  gpu::check_memory(ctx, "stats", detail::at<1>(results.outputs));
  gpu::reduce_groups<MayBeUnsorted>(ctx, reduction, items, groups, running_softmax<T>{}, results);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
