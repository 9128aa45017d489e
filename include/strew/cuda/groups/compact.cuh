// Groups items by their distinct ids, and lists those for the user. An id that only dropped items have is not one.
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

/// A thread for each of the `size` entries of `distinct`, and at least one.
template <class Lazy = void>
STREW_DETAIL_KERNEL void list_distinct(const int64_t* ids, const int64_t* found, integer_line distinct, int64_t size,
                                       integer_line count) {
  const int64_t k = thread_index();
  if (k < size) distinct.set(k, k < *found ? ids[k] : -1);
  if (k == 0) count.set(0, *found);
}

template <class Array>
integer_line line_of(const context& ctx, const char* name, const Array& array) {
  using value = typename Array::value_type;
  if (array.shape.size() > 0) ctx.check_argument(name, array.first);
  return {reinterpret_cast<char*>(array.first), array.shape.stride[0] * int64_t{sizeof(value)}, sizeof(value),
          std::is_signed_v<value>};
}

template <class Items, class Index, class Ids, class Count>
distinct_groups<plan_contents> compact_ids(error_reporter& errors, const problem& call, const Items& items,
                                           const Index& index, const Ids& distinct, const Count& count) {
  context& ctx = errors.ctx();
  gpu::check_item_memory(ctx, items);
  const auto rows = items.batches(call.merged);
  auto* kept = ctx.scratch.take<int64_t>(call.grouped.items);
  gpu::with_groups(errors, call.grouped, index, [&](grouper<Index>& given) {
    ctx.launch(keep_present<plain_t<decltype(rows)>>, call.grouped.items, rows, call.merged, given.source(),
               given.checker(), kept);
  });
  const grouping grouped = ranked(call.grouped, call.grouped.groups);
  const id_groups<group_kind::index, array<const int64_t*>> present{{kept, grouped.ids}, grouped.groups, std::nullopt};
  auto found = gpu::find_distinct(errors, grouped, present);
  const int64_t size = distinct.shape.extent[0];
  ctx.launch(list_distinct<std::void_t<Ids>>, greatest<int64_t>(size, 1), found.ids, found.counts,
             gpu::line_of(ctx, "distinct_ids", distinct), size, gpu::line_of(ctx, "count", count));
  return found;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
