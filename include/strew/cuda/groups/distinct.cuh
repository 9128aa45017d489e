// Finds the distinct ids of each line, in time and memory that do not depend on how large they are.
//
// Sorted, equal ids form a run. A running total of the places where one starts gives each item the rank of its id, and
// the ranks are sorted ids like any others. The radix sort takes codes of more than 32 bits a word at a time, the
// lowest first, so that one instance of it serves all.
#pragma once

#include "rank_runs.cuh"
#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Sorts ids or keys by their `code`, and checks them on the way.
STREW_DETAIL_CUDA_COMPILED id_runs sort_into_runs(context& ctx, const entries& source, const key_code& code,
                                                  const id_checker& checker);

/// Sorts and checks an unsorted index, in the way that suits its size.
STREW_DETAIL_CUDA_COMPILED id_runs sort_index(context& ctx, const any_groups& index);

/// Fills in runs.tile_runs.
STREW_DETAIL_CUDA_COMPILED void count_runs(context& ctx, id_runs& runs);

/// Fills in runs.runs_before, which lines of more than most_summed_tiles need.
STREW_DETAIL_CUDA_COMPILED void add_up_runs(context& ctx, id_runs& runs);

/// Writes the rank of each entry to `ranks`, and returns those as sorted ids for `grouped`, which has a group for each
/// run, and may have more. Also writes the id of each run to `distinct`, and the number of runs in each line to
/// `counts`, which may be null.
STREW_DETAIL_CUDA_COMPILED integer_lines write_ranks(const context& ctx, const id_runs& runs, const grouping& grouped,
                                                     int64_t* ranks, const integer_lines& distinct, int64_t* counts);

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
