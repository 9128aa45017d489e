// Groups items by their distinct ids, and lists those for the user. Items that are dropped do not count.
#pragma once

#include "distinct.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Checks one line of ids, and copies them with -1 for the items that no batch has.
template <class Items>
STREW_DETAIL_KERNEL void keep_present(Items items, layout merged, entries source, id_checker checker, int64_t* kept) {
  const int64_t i = thread_index();
  if (i >= source.length) return;
  const int64_t id = source.values[0][i];
  bool is_present = false;
  for (int64_t b = 0; b < merged.batches && !is_present; ++b) is_present = items[merged.locate(b)].has(i);
  kept[i] = checker.admits(source, {0, i}, id) && is_present ? id : -1;
}

/// Checks the memory of a one-dimensional output, and erases its type.
template <class Array>
integer_line line_of(const context& ctx, const char* name, const Array& array) {
  using value = typename Array::value_type;
  if (array.shape.size() > 0) ctx.check_argument(name, array.first);
  return {reinterpret_cast<char*>(array.first), array.shape.stride[0] * int64_t{sizeof(value)}, sizeof(value),
          std::is_signed_v<value>};
}

/// Groups the items by the ids in `kept`. Writes the `size` entries of `distinct`, padded with -1, and their `count`.
STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> compact_kept(context& ctx, const grouping& grouped,
                                                                       const int64_t* kept,
                                                                       const integer_line& distinct, int64_t size,
                                                                       const integer_line& count);

template <class Items, class Ids, class Count>
distinct_groups<plan_contents> compact_ids(context& ctx, const problem& call, const Items& items,
                                           const any_groups& index, const Ids& distinct, const Count& count) {
  gpu::check_item_memory(ctx, items);
  const auto rows = items.batches(call.merged);
  auto* kept = ctx.scratch.take<int64_t>(call.grouped.items);
  ctx.launch(keep_present<plain_t<decltype(rows)>>, call.grouped.items, rows, call.merged, index.source,
             index.checker(), kept);
  const integer_line distinct_line = gpu::line_of(ctx, "distinct_ids", distinct);
  const integer_line count_line = gpu::line_of(ctx, "count", count);
  return compact_kept(ctx, call.grouped, kept, distinct_line, distinct.shape.extent[0], count_line);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "compact.inl"
#endif
