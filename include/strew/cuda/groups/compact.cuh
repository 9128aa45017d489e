// Groups items by their distinct ids, and lists those for the user. An id that only dropped items have is not one.
#pragma once

#include "distinct.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Checks one line of ids, and copies them with -1 for the items that no batch has.
template <class Items>
STREW_DETAIL_KERNEL void keep_present(Items items, layout merged, entries source, audit log, int64_t* kept) {
  const int64_t i = thread_index();
  if (i >= source.length) return;
  const int64_t id = source.values[0][i];
  bool is_present = false;
  for (int64_t b = 0; b < merged.batches && !is_present; ++b) is_present = items[merged.locate(b)].has(i);
  kept[i] = log.admits(source, {0, i}, id) && is_present ? id : -1;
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
integer_line line_of(const context& call, const char* name, const Array& array) {
  using value = typename Array::value_type;
  if (array.shape.size() > 0) call.check_argument(name, array.first);
  return {reinterpret_cast<char*>(array.first), array.shape.stride[0] * int64_t{sizeof(value)}, sizeof(value),
          std::is_signed_v<value>};
}

template <class Items, class Index, class Ids, class Count>
distinct_groups<plan_contents> compact_ids(inquiry& checks, const problem& task, const Items& items, const Index& index,
                                           const Ids& distinct, const Count& count) {
  context& call = checks.call();
  gpu::check_item_memory(call, items);
  const auto rows = items.batches(task.merged);
  auto* kept = call.scratch.take<int64_t>(task.grouped.items);
  gpu::with_groups(checks, task.grouped, index, [&](grouper<Index>& given) {
    call.launch(keep_present<plain_t<decltype(rows)>>, task.grouped.items, rows, task.merged, given.source(),
                given.log(), kept);
  });
  const grouping grouped = ranked(task.grouped, task.grouped.groups);
  const id_groups<group_kind::index, array<const int64_t*>> present{{kept, grouped.ids}, grouped.groups, std::nullopt};
  auto found = gpu::find_distinct(checks, grouped, present);
  const int64_t size = distinct.shape.extent[0];
  call.launch(list_distinct<std::void_t<Ids>>, greatest<int64_t>(size, 1), found.ids, found.counts,
              gpu::line_of(call, "distinct_ids", distinct), size, gpu::line_of(call, "count", count));
  return found;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
