// Reduces wide rows along the path.
//
// A thread takes one pack of columns through one chunk, and neighbouring threads take neighbouring packs, so a warp
// reads whole rows. Each column is folded from left to right, which is why the width of the packs, and with it the
// alignment, cannot change a bit. Loads run ahead of the fold, across the ends of groups. Where items have ids or
// weights, the threads of a row form teams that share those (item_loader.cuh), and may take several weight sets
// (weight_sets.cuh).
#pragma once

#include "../checks/device_code.cuh"
#include "../items/item_loader.cuh"
#include "carries.cuh"
#include "weight_sets.cuh"
#include "write_pack.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The steps in a chunk: see shortest_wide_chunk.
inline int wide_chunk_steps(const layout& merged, const merge_path& path, int64_t column_bytes, int64_t state_bytes) {
  const int64_t elements = capped_product(capped_product(merged.batches, merged.width), path.steps());
  const int64_t fewest = column_bytes == 0 ? 0 : chunk_bytes_per_state_byte * state_bytes / column_bytes;
  int steps = shortest_wide_chunk;
  while (steps < longest_wide_chunk && (steps < fewest || elements / (2 * steps) >= elements_in_flight)) steps *= 2;
  return steps;
}

template <class Items>
inline constexpr bool works_in_teams = Items::is_indirect || Items::has_weights;

/// Whether folding a pack takes fewer instructions than a loop around it would.
template <int N, int Sets, class Reducer>
inline constexpr bool is_light =
    N > 1 && Sets == 1 && !traits_of<Reducer>::is_costly && sizeof(state_t<Reducer>) <= most_unrolled_state_bytes;

/// The blocks of an SM, for launch bounds: as many as leave registers for the states, and one if the items have
/// look-ups. Left to itself, ptxas would spill to fit one more.
template <int N, class Items, class Reducer>
STREW_HOST_DEVICE constexpr int resident_wide_blocks() {
  constexpr size_t state_bytes = N * sizeof(state_t<Reducer>);
  if (!is_strided<in_batch_t<Items>> || state_bytes > most_state_bytes) return 1;
  return state_bytes <= vector_bytes ? light_blocks : 2;
}

struct wide_grid {
  int64_t threads;  // For a chunk: one for each pack, and idle ones that fill the last team
  int team_size;
  set_bundles bundles;
};

template <int N, int Sets, class Items, class Reducer, class Out>
__global__ __launch_bounds__(block_size, (resident_wide_blocks<N, Items, Reducer>())) void reduce_wide(
    Items all_items, chunked_job<Reducer, Out> job, wide_grid grid) {
  static_assert(shortest_wide_chunk % checkpoint_steps == 0);
  static_cast<void>(&reduction_needs_device_code<Items, Reducer, Out>);
  using states = pack<state_t<Reducer>, N>;
  using source_type = weight_set_source<in_batch_t<Items>, Sets>;
  using rows_type = typename source_type::rows_type;
  constexpr int unrolled = is_light<N, Sets, Reducer> ? staged_loads : 1;
  using loader_type =
      std::conditional_t<works_in_teams<Items>, team_item_loader<source_type, may_use_positions<Reducer>>,
                         thread_item_loader<source_type>>;
  const Reducer& reducer = job.reducer;

  const int64_t piece = thread_index() / grid.threads;
  const int64_t column = thread_index() % grid.threads * N;
  const bool has_column = !works_in_teams<Items> || column < job.merged.width;
  if (piece >= grid.bundles.batches * job.open.chunks || job.path.abort.is_set()) return;
  const entry_index place = split_index(piece, grid.bundles.batches, job.open.chunks);
  const int64_t chunk_index = place.k;
  const auto [batch, sets] = Sets == 1 ? set_bundle{place.line, 1} : grid.bundles[place.line];
  const batch_index index = job.merged.locate(batch);
  const source_type source(all_items, index, grid.bundles, sets);
  const auto out = job.out[index];
  const path_line line = job.path[job.line_of_batch.offset(index)];

  const path_chunk chunk(job.path, line, chunk_index, job.chunk_steps);
  boundary_cursor boundary(chunk);
  loader_type loader(source, line, chunk, grid.team_size);
  int passed = 0;
  int32_t count = 0;
  states state[Sets];
#pragma unroll
  for (int p = 0; p < Sets; ++p) state[p] = states(reducer.identity());

  // Each round first ends the groups before its item. The round past the last item ends the chunk's last groups.
  for (int item = 0; item <= chunk.items; item += staged_loads) {
    auto staged = loader.stage(item);
    loaded_t<rows_type, N> loads[staged_loads];
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if (has_column && staged.is_present[s]) loads[s] = gpu::load_columns<N>(source.rows, staged.refs[s], column);
    }
    loader.look_ahead(item);

#pragma unroll(unrolled)
    for (int s = 0; s < staged_loads; ++s) {
#pragma unroll 1
      for (; boundary.items_before() == item + s; boundary.advance(), ++passed, count = 0) {
#pragma unroll
        for (int p = 0; p < Sets; ++p) {
          if (p >= sets || !has_column) break;
          if (passed == 0) {
            job.open.set_head(batch + p * grid.bundles.set_batches, chunk_index, column, state[p], count);
          } else {
            gpu::write_pack(gpu::writer_of_set<Sets>(out, job.out, grid.bundles, p), reducer, state[p], count,
                            chunk.first_group + passed, column);
          }
          state[p] = states(reducer.identity());
        }
      }
      if (staged.is_present[0]) {
        pack<typename rows_type::value_type, N> row;
        if (has_column) row = gpu::values_of<N>(source.rows, staged.refs[0], loads[0]);
#pragma unroll
        for (int p = 0; p < Sets; ++p) {
          if (p >= sets) break;
          const auto values = source.weighted_by_set(row, loader, s, p);
#pragma unroll
          for (int k = 0; k < N; ++k) {
            if (!has_column) break;
            state[p].at[k] =
                detail::append(reducer, state[p].at[k], detail::lift(reducer, values.at[k], staged.positions[0]));
          }
        }
        ++count;
      }
      gpu::shift_down(loads);
      gpu::shift_down(staged.is_present);
      gpu::shift_down(staged.refs);
      gpu::shift_down(staged.positions);
    }
  }
#pragma unroll
  for (int p = 0; p < Sets; ++p) {
    if (p >= sets || !has_column) break;
    job.open.set_tail(batch + p * grid.bundles.set_batches, chunk_index, column, state[p], {count, passed > 0});
  }
}

template <int N, class Items, class Reducer, class Out>
void launch_wide(const context& ctx, const Items& items, int64_t sets, const chunked_job<Reducer, Out>& job) {
  constexpr auto fitting = static_cast<int>(most_state_bytes / (N * sizeof(state_t<Reducer>)));
  constexpr int most = clamp(fitting, 1, most_weight_sets<Items>);
  wide_grid grid{job.merged.width / N, 1, bundle_weight_sets(job.merged, sets, most)};
  if constexpr (works_in_teams<Items>) {
    grid.threads = divide_up(grid.threads, staged_loads) * staged_loads;
    grid.team_size = static_cast<int>(least<int64_t>(grid.threads & -grid.threads, warp_size));
  }
  auto* kernel = reduce_wide<N, 1, Items, Reducer, Out>;
  if (sets > 1) kernel = reduce_wide<N, most, Items, Reducer, Out>;
  ctx.launch(kernel, capped_product(capped_product(grid.bundles.batches, job.open.chunks), grid.threads), items, job,
             grid);
}

template <class Items, class Reducer, class Out>
void reduce_wide_rows(const context& ctx, const Items& items, int64_t sets, const chunked_job<Reducer, Out>& job) {
  constexpr int most = most_lanes<Out>(Items::pack_columns, sizeof(state_t<Reducer>));
  if constexpr (most > 1) {
    if (gpu::suits_lanes<most>(items, job.merged.width) && gpu::suits_lanes<most>(job.out, job.merged.width)) {
      return gpu::launch_wide<most>(ctx, items, sets, job);
    }
  }
  gpu::launch_wide<1>(ctx, items, sets, job);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
