// Finds the distinct ids of each line, in time and memory that do not depend on how large they are, and with no wait.
//
// Sorted, equal ids form a run. A running total of the places where one starts gives each item the rank of its id, and
// the ranks are sorted ids like any others. Codes of more than 32 bits are sorted a word at a time, the lowest first,
// so that one instance of the sort serves all.
#pragma once

#include "../../core/keys.hpp"
#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Sorted ids on their way to ranks.
struct id_runs {
  entries sorted;
  key_rule rule;
  int64_t* ranks;                   // May be where the sorted ids are
  const uint32_t* order = nullptr;  // Null if they came sorted
  const int64_t* totals = nullptr;  // For each line, how many runs start before each entry, and then how many in all
};

/// Sorts ids or keys by their `code`, checks them on the way, and counts their runs.
STREW_DETAIL_CUDA_COMPILED id_runs sort_into_runs(context& ctx, const entries& source, const key_code& code,
                                                  const id_checker& checker);

/// Builds a path in `memory` with a group for each run, and as many empty ones as `grouped` has beyond them. Writes the
/// id of each run to `distinct`, and the number of runs in each line to `counts`, which may be null.
STREW_DETAIL_CUDA_COMPILED merge_path build_path_of_runs(const context& ctx, const id_runs& runs,
                                                         const grouping& grouped, arena& memory,
                                                         const integer_lines& distinct, int64_t* counts);

// These three check the ids, and group the items by the distinct ones. The last is for a plan that was made of ids.
STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_unsorted(context& ctx, const any_groups& index);
STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_sorted(context& ctx, const any_groups& index);
STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_plan(context& ctx, const any_groups& index);

template <class Index>
distinct_groups<plan_contents> find_distinct(context& ctx, const any_groups& index) {
  if constexpr (is_unsorted_index<Index>) {
    return distinct_of_unsorted(ctx, index);
  } else if constexpr (has_ids<Index>) {
    return distinct_of_sorted(ctx, index);
  } else {
    return distinct_of_plan(ctx, index);
  }
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "distinct.inl"
#endif
