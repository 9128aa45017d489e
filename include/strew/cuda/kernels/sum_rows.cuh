// Adds up the columns of each item, for dot.
//
// A team of lanes takes one row. Its lanes take blocks of columns in turn, and then add their totals by shuffles. The
// types alone fix the size of a block, so whether it comes in one load or column by column cannot change a bit.
// A long row goes in pieces, whose totals a lane adds up in double.
#pragma once

#include "../checks/device_code.cuh"
#include "../checks/id_checker.cuh"
#include "../items/read.cuh"
#include "../runtime/device_memory.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Adds a lane's totals to its sum of the pieces before, and starts them anew.
template <class Sum, class Value>
STREW_DETAIL_DEVICE void end_piece(Value (&totals)[staged_blocks], Sum& sum) {
  Value total{};
#pragma unroll
  for (int s = 0; s < staged_blocks; ++s) {
    total = add(total, totals[s]);
    totals[s] = {};
  }
  sum = add(sum, cast<Sum>(total));
}

template <int N, class Items, class Out>
STREW_DETAIL_KERNEL void add_columns(Items all_items, Out out, layout merged, int64_t count, int team_size,
                                     abort_flag abort) {
  using value = typename Items::value_type;
  constexpr int block = Items::pack_columns;
  static_assert(inner_piece_terms % block == 0);
  const int64_t row = thread_index() >> (__ffs(team_size) - 1);
  if (row >= count * merged.batches || abort.is_set()) return;
  const int64_t item = merged.batches == 1 ? row : row / merged.batches;  // Heads are neighbours in memory.
  const batch_index index = merged.locate(row - item * merged.batches);
  const auto items = all_items[index];
  const lane_team team(team_size);
  const int stride = team_size * block;

  bool is_present = merged.width > 0;  // Items along an empty axis have no ids to read.
  const auto ref = items.look_up(item, is_present);
  value totals[staged_blocks] = {};
  long_sum_t<value> own{};
  unsigned terms = 0;  // In each of the totals
  for (int64_t first = team.rank() * block; is_present && first < merged.width; first += staged_blocks * stride) {
#pragma unroll 1
    for (int64_t column = first; column < first + block; column += N) {
      loaded_t<in_batch_t<Items>, N> loads[staged_blocks];
#pragma unroll
      for (int s = 0; s < staged_blocks; ++s) {
        if (column + s * stride < merged.width) loads[s] = gpu::load_columns<N>(items, ref, column + s * stride);
      }
#pragma unroll
      for (int s = 0; s < staged_blocks; ++s) {
        if (column + s * stride >= merged.width) break;
        const auto values = gpu::values_of<N>(items, ref, loads[s]);
#pragma unroll
        for (int k = 0; k < N; ++k) totals[s] = add(totals[s], values.at[k]);
      }
    }
    terms = (terms + block) % inner_piece_terms;
    if (terms == 0) gpu::end_piece(totals, own);
  }
  gpu::end_piece(totals, own);

  auto total = cast<value>(own);
  for (int distance = 1; distance < team_size; distance *= 2)
    total = add(total, team.from(team.rank() ^ distance, total));
  if (team.rank() == 0) out[index][item].template store<one_lane<>>(0, total);
}

template <class Items, class Out>
void sum_rows(const context& ctx, const problem& call, const Items& items, abort_flag abort, const Out& out) {
  const layout& merged = call.merged;
  const int64_t count = capped_product(merged.batches, call.grouped.items);
  if (count == 0) return;
  gpu::check_item_memory(ctx, items);
  gpu::check_memory(ctx, call.asked.out_name, out);

  const auto rows = items.batches(merged);
  using rows_type = plain_t<decltype(rows)>;
  constexpr int block = rows_type::pack_columns;
  int team_size = merged.width > block ? 2 : 1;  // Two blocks fill a sector.
  while (team_size < warp_size && team_size * staged_blocks * block < merged.width) team_size *= 2;
  auto* kernel = add_columns<1, rows_type, Out>;
  if constexpr (block > 1) {
    if (gpu::suits_lanes<block>(rows, merged.width)) kernel = add_columns<block, rows_type, Out>;
  }
  ctx.launch(kernel, capped_product(count, team_size), rows, out, merged, call.grouped.items, team_size, abort);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
