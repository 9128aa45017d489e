// Decides whether unsorted ids go by atomics, and into what. Only types, shapes and options enter into that.
#pragma once

#include "../groups/any_groups.cuh"
#include "../runtime/unsorted_tuning.cuh"
#include "atomic_forms.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

enum class atomic_route {
  none,         // The ids are sorted.
  into_out,     // A sum, straight into out
  table,        // The words of the reducer's form, in scratch
  fixed_point,  // A sum of floats that must not depend on the order of the atomics
};

/// Whether out's elements can be the words of a sum, which needs them to have the type that it accumulates in.
template <class Reducer, class Out>
inline constexpr bool may_add_into = false;
template <class Reducer, class Output>
inline constexpr bool may_add_into<Reducer, writer<Output>> =
    is_summing<Reducer> && !std::is_void_v<atomic_form_t<Reducer>> && sizeof(state_t<Reducer>) >= sizeof(uint32_t) &&
    !is_checked_output<Output> && std::is_base_of_v<strided_batches<state_t<Reducer>*>, Output>;

/// Fixed point reads the items twice, and must get the same bits both times. So they must be stored, not computed.
template <class Reducer, class Items>
inline constexpr bool may_use_fixed_point = false;
template <class Reducer, class T>
inline constexpr bool may_use_fixed_point<Reducer, strided_batches<T*>> = (is_summing<Reducer> &&
                                                                           std::is_same_v<state_t<Reducer>, float>);

inline int64_t count_cells(const problem& call) {
  return capped_product(capped_product(call.merged.batches, call.merged.width), call.grouped.groups);
}

inline int count_table_copies(const problem& call) {
  const int64_t busy_copies = call.grouped.items / greatest<int64_t>(call.grouped.groups, longest_atomic_tile);
  return static_cast<int>(clamp<int64_t>(least(spread_states / count_cells(call), busy_copies), 1, most_table_copies));
}

/// Weight sets count as columns, since each has its own atomics while one sort serves all.
template <class Items, class Reducer, class Out>
atomic_route route_of(const problem& call, const any_groups& groups, int64_t sets, const Reducer& reducer,
                      const Out& out) {
  using form = atomic_form_t<Reducer>;
  const grouping& grouped = call.grouped;
  const int64_t cells = count_cells(call);
  const bool fits_words = grouped.items < UINT32_MAX && grouped.groups <= INT32_MAX;
  if (!groups.is_unsorted() || !fits_words || grouped.items == 0 || cells == 0) return atomic_route::none;

  const bool is_narrow = capped_product(call.merged.full_width, sets) <= widest_atomic_row;
  const int64_t most_groups = grouped.items * most_atomic_groups_per_item;
  if (!call.asked.any_order && !is_narrow) return atomic_route::none;
  if (!call.asked.any_order && !form::is_exact) {
    const bool pays = grouped.groups * call.merged.full_width <= most_groups && cells <= most_fixed_point_sums;
    return may_use_fixed_point<Reducer, Items> && pays ? atomic_route::fixed_point : atomic_route::none;
  }

  const bool is_cached = capped_product(cells, sizeof(typename form::word)) <= most_cached_table_bytes;
  const bool beats_sort = is_narrow || is_cached || entry_count(grouped) <= most_small_ids;
  if constexpr (may_add_into<Reducer, Out>) {
    const bool needs_counts = wants_count(reducer) || (out.rules.keep_empty && !out.rules.include_self);
    // Where ids seldom repeat, a sort would read and write as many rows.
    if (!needs_counts && count_table_copies(call) == 1 && (beats_sort || grouped.groups >= grouped.items)) {
      return atomic_route::into_out;
    }
  }
  const bool pays = grouped.groups <= most_groups ? beats_sort : call.asked.any_order && is_cached;
  return pays ? atomic_route::table : atomic_route::none;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
