// Gives each item its group's row of a table, which may be lazy and depend on the item.
//
// A thread takes one pack of columns of a few rows, and neighbouring threads take neighbouring packs and then rows.
// With ids, a row is an item. With other groups it is a step of the path, and boundaries are passed over.
// Only the thread that writes an element reads the item's own, so `out` may be one of the inputs.
#pragma once

#include "../checks/device_code.cuh"
#include "../groups/grouper.cuh"
#include "../items/read.cuh"
#include "../runtime/device_memory.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct gather_job {
  layout merged;
  addressing line_of_batch;
  entries source;
  id_checker checker;
  merge_path path;  // Without words where the ids serve
  int64_t rows;
};

/// Where a row goes, and where it comes from. Either is -1 for nowhere.
struct row_move {
  int64_t position;
  int64_t group;
};

/// For the rows first, first + stride and so on.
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

/// The kernel that follows checks ids, unless it must then write nothing. Other groups are checked here.
template <class Groups>
gather_job make_gather_job(const problem& call, grouper<Groups>& groups) {
  gather_job job{call.merged, lines_of_batches(call), groups.source(), {}, {}, call.grouped.items};
  if constexpr (!grouper<Groups>::has_ids) {
    job.path = groups.path();
    job.rows = job.path.steps();
  } else if (call.asked.unchecked || call.asked.overwrites_input) {
    groups.checked_entries();
    job.path.abort = groups.checker().abort();
  } else {
    job.checker = groups.checker();
  }
  return job;
}

/// The rows of a thread. A table of many arrays has enough loads in flight with fewer.
template <int N, class Table>
inline constexpr int staged_rows =
    static_cast<int>(clamp<size_t>(most_staged_bytes / sizeof(loaded_t<in_batch_t<Table>, N>), 1, staged_loads));

/// A thread's rows are `stride` apart.
template <int N, class Table, class Out>
__global__ __launch_bounds__(block_size, resident_blocks<Table>) void gather_rows(Table all_tables, Out all_outs,
                                                                                  typename Out::value_type fallback,
                                                                                  gather_job job, int64_t stride) {
  // A checked output must see the values before they are narrowed.
  using value = std::conditional_t<is_checked_output<Out>, typename Table::value_type, typename Out::value_type>;
  using values = pack<value, N>;
  constexpr int stages = staged_rows<N, Table>;
  static_cast<void>(&cast_needs_device_code<typename Out::value_type, typename Table::value_type>);
  const int64_t packs = job.merged.width / N;
  const int64_t piece = thread_index() / packs;
  const int64_t column = thread_index() % packs * N;
  if (piece >= job.merged.batches * stride || job.path.abort.is_set()) return;
  const auto [batch, first_row] = split_index(piece, job.merged.batches, stride);
  const batch_index index = job.merged.locate(batch);
  const auto table = all_tables[index];
  const auto out = all_outs[index];

  row_move moves[stages];
  bool is_present[stages];
  row_ref_t<in_batch_t<Table>> refs[stages];
  loaded_t<in_batch_t<Table>, N> loads[stages];
  gpu::find_moves(job, job.line_of_batch.offset(index), first_row, stride, moves);
#pragma unroll
  for (int s = 0; s < stages; ++s) {
    is_present[s] = moves[s].group >= 0;
    refs[s] = table.look_up(lookup{moves[s].group, moves[s].position}, is_present[s]);
  }
#pragma unroll
  for (int s = 0; s < stages; ++s) {
    if (is_present[s]) loads[s] = gpu::load_columns<N>(table, refs[s], column);
  }
#pragma unroll
  for (int s = 0; s < stages; ++s) {
    if (moves[s].position < 0) continue;
    out[moves[s].position].template store<lanes<N>>(
        column,
        is_present[s] ? cast<values>(gpu::values_of<N>(table, refs[s], loads[s])) : values(cast<value>(fallback)));
  }
}

template <int N, class Table, class Out>
void launch_gather(const context& ctx, const Table& table, const Out& out, const typename Out::value_type& fallback,
                   const gather_job& job) {
  const int64_t stride = divide_up(job.rows, staged_rows<N, Table>);
  const int64_t threads = capped_product(capped_product(job.merged.batches, stride), job.merged.width / N);
  ctx.launch(gather_rows<N, Table, Out>, threads, table, out, fallback, job, stride);
}

template <class Table, class Groups, class Out>
void gather_groups(context& ctx, const problem& call, const Table& table, grouper<Groups>& groups, const Out& out,
                   const typename Out::value_type& fallback) {
  const layout& merged = call.merged;
  if (merged.is_empty() || call.grouped.items == 0) {
    groups.checked_entries();
    return;
  }
  gpu::check_item_memory(ctx, table);
  gpu::check_memory(ctx, call.asked.out_name, out);

  const auto rows = table.batches(merged);
  const gather_job job = gpu::make_gather_job(call, groups);
  constexpr int most = most_lanes<Out>(plain_t<decltype(rows)>::pack_columns, staged_loads * sizeof(fallback));
  if constexpr (most > 1) {
    if (gpu::suits_lanes<most>(rows, merged.width) && gpu::suits_lanes<most>(out, merged.width)) {
      return gpu::launch_gather<most>(ctx, rows, out, fallback, job);
    }
  }
  gpu::launch_gather<1>(ctx, rows, out, fallback, job);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
