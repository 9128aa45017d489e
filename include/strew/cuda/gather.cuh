// Gives each item its group's row.
//
// A thread takes one pack of columns of a few rows, and neighbouring threads take neighbouring packs and then rows.
// With ids, a row is an item. With other groups it is a step of the path, and boundaries are passed over.
#pragma once

#include "device_code.cuh"
#include "device_memory.cuh"
#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct gather_job {
  layout merged;
  addressing line_of_batch;
  entries source;
  audit log;
  path route;  // Without words where the ids serve
  int64_t rows;

  /// A thread's rows are this far apart.
  STREW_HOST_DEVICE int64_t stride() const { return divide_up(rows, staged_loads); }
};

/// Where a row goes, and where it comes from. Either is -1 for nowhere.
struct row_move {
  int64_t position;
  int64_t group;
};

STREW_DETAIL_DEVICE row_move find_move(const gather_job& job, int64_t line, const integer_line& ids, int64_t row) {
  if (row >= job.rows) return {-1, -1};
  if (job.route.words == nullptr) {
    const int64_t id = ids[row];
    if (job.log.is_on()) {
      const bool follows = job.source.kind == group_kind::sorted_index && row > 0;
      job.log.check(job.source, {line, row}, follows ? ids[row - 1] : id, id);
    }
    return {row, job.source.names_group(id) ? id : -1};
  }
  const path_line steps = job.route[line];
  const path_step step = steps[row];
  if (step.is_boundary) return {-1, -1};
  return {steps.position(step.item), step.group < job.route.groups ? step.group : -1};
}

/// The kernel that follows checks ids; other groups are checked here.
template <class Groups>
gather_job make_gather_job(const problem& task, grouper<Groups>& groups) {
  gather_job job{task.merged, lines_of_batches(task), groups.source(), {}, {}, task.how.items};
  if constexpr (grouper<Groups>::has_ids) {
    job.log = groups.log();
  } else {
    job.route = groups.route();
    job.rows = job.route.steps();
  }
  return job;
}

template <class Lanes, class Source, class Out>
STREW_DETAIL_KERNEL void gather_rows(Source all_sources, Out all_outs, gather_job job) {
  using value = typename Out::value_type;
  static_cast<void>(&cast_needs_device_code<value, typename Source::value_type>);
  const int64_t packs = job.merged.width / Lanes::count;
  const int64_t piece = thread_index() / packs;
  const int64_t column = thread_index() % packs * Lanes::count;
  if (piece >= job.merged.batches * job.stride() || job.route.entry.is_shut()) return;
  const auto [batch, first_row] = split_index(piece, job.merged.batches, job.stride());
  const batch_index index = job.merged.locate(batch);
  const auto per_group = all_sources[index];
  const auto out = all_outs[index];
  const int64_t line = job.line_of_batch.offset(index);
  const integer_line ids = job.source.values[line];

  row_move moves[staged_loads];
  decltype(per_group[0].template load<Lanes>(0)) values[staged_loads];
#pragma unroll
  for (int s = 0; s < staged_loads; ++s) moves[s] = find_move(job, line, ids, first_row + s * job.stride());
#pragma unroll
  for (int s = 0; s < staged_loads; ++s) {
    if (moves[s].group >= 0) values[s] = per_group[moves[s].group].template load<Lanes>(column);
  }
  const pack<value, Lanes::count> zeros(cast<value>(native_t<value>{}));
#pragma unroll
  for (int s = 0; s < staged_loads; ++s) {
    if (moves[s].position < 0) continue;
    out[moves[s].position].template store<Lanes>(
        column, moves[s].group < 0 ? zeros : cast<pack<value, Lanes::count>>(values[s]));
  }
}

template <class Source, class Groups, class Out>
void gather_groups(context& call, const problem& task, const Source& per_group, grouper<Groups>& groups,
                   const Out& out) {
  const layout& merged = task.merged;
  if (merged.is_empty() || task.how.items == 0) {
    groups.checked_entries();
    return;
  }
  if (task.how.groups > 0) gpu::check_memory(call, "per_group", per_group);
  gpu::check_memory(call, "out", out);

  const gather_job job = gpu::make_gather_job(task, groups);
  auto* kernel = gather_rows<lanes<1>, Source, Out>;
  int64_t packs = merged.width;
  constexpr int most = most_lanes<Out>(array_lanes<Source>(), staged_loads * sizeof(typename Out::value_type));
  if constexpr (most > 1) {
    if (gpu::suits_lanes<most>(per_group, merged.width) && gpu::suits_lanes<most>(out, merged.width)) {
      kernel = gather_rows<lanes<most>, Source, Out>;
      packs /= most;
    }
  }
  call.launch(kernel, capped_product(capped_product(merged.batches, job.stride()), packs), per_group, out, job);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
