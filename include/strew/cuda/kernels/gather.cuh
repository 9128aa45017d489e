// Gives each item its group's row of a table, which may be lazy and depend on the item.
//
// A thread takes one pack of columns of a few rows, and neighbouring threads take neighbouring packs and then rows.
// Only the thread that writes an element reads the item's own, so `out` may be one of the inputs.
#pragma once

#include "../checks/device_code.cuh"
#include "../items/read.cuh"
#include "../runtime/device_memory.cuh"
#include "gather_job.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The rows of a thread. A table of many arrays has enough loads in flight with fewer.
template <int N, class Table>
inline constexpr int staged_rows =
    static_cast<int>(clamp<size_t>(most_staged_bytes / sizeof(loaded_t<in_batch_t<Table>, N>), 1, staged_loads));

/// Copies or computes a thread's rows, which are `stride` apart.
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

template <bool HasIds, class Table, class Out>
void gather_groups(context& ctx, const problem& call, const Table& table, const any_groups& groups, const Out& out,
                   const typename Out::value_type& fallback) {
  const layout& merged = call.merged;
  if (merged.is_empty() || call.grouped.items == 0) return groups.check_later();
  gpu::check_item_memory(ctx, table);
  gpu::check_memory(ctx, call.asked.out_name, out);

  const auto rows = table.batches(merged);
  const gather_job job = gpu::make_gather_job<HasIds>(ctx, call, groups);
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
