// Where each row of a gather goes, and which group it comes from.
//
// With ids, a row is an item. With other groups it is a step of the path, and boundaries are passed over.
#pragma once

#include "../groups/any_groups.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct gather_job {
  layout merged;
  addressing line_of_batch;
  entries source;
  id_checker checker;
  merge_path path;  // If it has no words, the kernel reads the ids.
  int64_t rows;
};

/// Where a row goes, and where it comes from. Either is -1 for nowhere.
struct row_move {
  int64_t position;
  int64_t group;
};

/// Fills in the moves of the rows first, first + stride and so on, and checks their ids if the job says so.
template <int N>
STREW_DETAIL_DEVICE void find_moves(const gather_job& job, int64_t line, int64_t first, int64_t stride,
                                    row_move (&moves)[N]) {
  if (job.path.words == nullptr) {
    const integer_line stored = job.source.values[line];
    int64_t ids[N];
    stored.load(first, stride, job.rows, ids);
#pragma unroll
    for (int s = 0; s < N; ++s) {
      const int64_t row = first + s * stride;
      moves[s] = {-1, -1};
      if (row >= job.rows) continue;
      if (job.checker.is_on()) {
        const bool follows = job.source.kind == group_kind::sorted_index && row > 0;
        job.checker.check(job.source, {line, row}, follows ? stored[row - 1] : ids[s], ids[s]);
      }
      moves[s] = {row, job.source.names_group(ids[s]) ? ids[s] : -1};
    }
    return;
  }
  const path_line steps = job.path[line];
  bool is_item[N];
  int64_t positions[N];
#pragma unroll
  for (int s = 0; s < N; ++s) {
    const path_step step = steps[least(first + s * stride, job.rows - 1)];
    is_item[s] = both(first + s * stride < job.rows, !step.is_boundary);
    positions[s] = step.item;
    moves[s].group = both(is_item[s], step.group < job.path.groups) ? step.group : -1;
  }
  steps.permute(positions, is_item);
#pragma unroll
  for (int s = 0; s < N; ++s) moves[s].position = is_item[s] ? positions[s] : -1;
}

/// Returns a job whose kernel reads and checks the ids. If `out` is an input, they are checked here instead, so that
/// bad ids leave it unwritten.
STREW_DETAIL_CUDA_COMPILED gather_job gather_by_ids(const problem& call, const any_groups& groups);

/// Returns a job whose kernel reads the path. Building that checks the groups.
STREW_DETAIL_CUDA_COMPILED gather_job gather_by_path(context& ctx, const problem& call, const any_groups& groups);

template <bool HasIds>
gather_job make_gather_job([[maybe_unused]] context& ctx, const problem& call, const any_groups& groups) {
  if constexpr (HasIds) {
    return gather_by_ids(call, groups);
  } else {
    return gather_by_path(ctx, call, groups);
  }
}

/// Writes each item's group, or -1, to the `count` entries of `ids`.
STREW_DETAIL_CUDA_COMPILED void number_items(const context& ctx, const gather_job& job, int64_t* ids, int64_t count,
                                             const geometry& shape);

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "gather_job.inl"
#endif
