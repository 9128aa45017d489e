// Reduces wide rows along the path.
//
// A thread takes a few columns through one chunk (thread_columns.cuh), and neighbouring threads take neighbouring
// columns, so that they read rows together. Each column is folded from left to right, which is why the number of a
// thread's columns, and with it the alignment, cannot change a bit. Loads run ahead of the fold, across the ends of
// groups. Where items have ids or weights, the threads of a row form teams that share those (item_loader.cuh), and may
// take several weight sets (weight_sets.cuh).
//
// A block has all chunks under one node, for each of a few strands. Once they are folded, its threads change places, so
// that the chunks of a strand lie in one team, and join them (join.cuh).
#pragma once

#include "../checks/device_code.cuh"
#include "../items/item_loader.cuh"
#include "join.cuh"
#include "thread_columns.cuh"
#include "wide_grid.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Whether folding a pack takes fewer instructions than a loop around it would.
template <int N, int Sets, class Reducer>
inline constexpr bool is_light =
    N > 1 && Sets == 1 && !traits_of<Reducer>::is_costly && sizeof(state_t<Reducer>) <= most_unrolled_state_bytes;

/// The blocks of an SM, for launch bounds: as many as leave registers for the states, and one if the items have
/// look-ups. Left to itself, ptxas would spill to fit one more.
template <class Columns, class Items, class Reducer>
STREW_HOST_DEVICE constexpr int resident_wide_blocks() {
  constexpr size_t state_bytes = Columns::count * sizeof(state_t<Reducer>);
  if (!is_strided<in_batch_t<Items>> || state_bytes > most_state_bytes) return 1;
  return state_bytes <= vector_bytes && std::is_same_v<Columns, packed_columns<Columns::count>> ? light_blocks : 2;
}

/// Folds one chunk, and writes the groups that lie within it. What it leaves goes to leaf_of(set).
template <int Sets, class Items, class Reducer, class Out, class Columns, class Leaf>
STREW_DETAIL_DEVICE void fold_wide_chunk(const Items& all_items, const chunked_job<Reducer, Out>& job,
                                         const wide_grid<Columns>& grid, const wide_place& place, int leaf,
                                         const Leaf& leaf_of) {
  constexpr int n = Columns::count;
  using states = pack<state_t<Reducer>, n>;
  using source_type = weight_set_source<in_batch_t<Items>, Sets>;
  using rows_type = typename source_type::rows_type;
  constexpr int unrolled = is_light<n, Sets, Reducer> ? staged_loads : 1;
  using loader_type =
      std::conditional_t<works_in_teams<Items>, team_item_loader<source_type, may_use_positions<Reducer>>,
                         thread_item_loader<source_type>>;
  const Reducer& reducer = job.reducer;

  const int sets = Sets == 1 ? 1 : place.sets;
  const bool has_column = !works_in_teams<Items> || place.thread < grid.row.threads;
  const Columns columns(grid.row, place.thread, job.merged.width);
  const batch_index index = job.merged.locate(place.batch);
  const source_type source(all_items, index, grid.bundles, sets);
  const auto out = job.out[index];
  const path_line line = job.path[job.line_of_batch.offset(index)];

  const path_chunk chunk(job.path, line, leaf, job.chunk_steps);
  boundary_cursor boundary(chunk);
  loader_type loader(source, line, chunk, grid.team_size);
  int passed = 0;
  int32_t count = 0;
  int32_t head_items = tally::no_head;
  states state[Sets];
#pragma unroll
  for (int p = 0; p < Sets; ++p) state[p] = states(reducer.identity());

  // Each round first ends the groups before its item, so the chunk's last groups may take a round past its last item.
  for (int item = 0; item < chunk.items || !boundary.is_done(); item += staged_loads) {
    auto staged = loader.stage(item);
    typename Columns::template loaded<rows_type> loads[staged_loads];
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if (has_column && staged.is_present[s]) loads[s] = columns.load(source.rows, staged.refs[s]);
    }
    loader.look_ahead(item);

#pragma unroll(unrolled)
    for (int s = 0; s < staged_loads; ++s) {
#pragma unroll 1
      for (; boundary.items_before() == item + s; boundary.advance(), ++passed, count = 0) {
        if (passed == 0) head_items = count;
#pragma unroll
        for (int p = 0; p < Sets; ++p) {
          if (p >= sets || !has_column) break;
          if (passed == 0) {
            leaf_of(p).heads->store(state[p]);
          } else {
            columns.write(gpu::writer_of_set<Sets>(out, job.out, grid.bundles, p), reducer, state[p], count,
                          chunk.first_group + passed);
          }
          state[p] = states(reducer.identity());
        }
      }
      if (staged.is_present[0]) {
        pack<typename rows_type::value_type, n> row;
        if (has_column) row = Columns::values(source.rows, staged.refs[0], loads[0]);
#pragma unroll
        for (int p = 0; p < Sets; ++p) {
          if (p >= sets) break;
          const auto values = source.weighted_by_set(row, loader, s, p);
          const state_t<Reducer> first = state[p].at[0];
#pragma unroll
          for (int k = 0; k < n; ++k) {
            if (!has_column) break;
            state[p].at[k] = detail::with_item(reducer, detail::share_with(reducer, state[p].at[k], first),
                                               values.at[k], staged.positions[0]);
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
    if (p < sets && has_column) leaf_of(p).tails->store(state[p]);
  }
  volatile tally& own = *leaf_of(0).tallies;
  own.head_group = chunk.first_group;
  own.head_items = head_items;
  own.tail_items = count;
}

template <class Columns, int Sets, class Items, class Reducer, class Out>
__global__ __launch_bounds__(block_size, (resident_wide_blocks<Columns, Items, Reducer>())) void reduce_wide(
    Items all_items, chunked_job<Reducer, Out> job, wide_grid<Columns> grid) {
  static_assert((shortest_wide_chunk & (shortest_wide_chunk - 1)) == 0 && block_size / wide_fan >= staged_loads);
  static_cast<void>(&reduction_needs_device_code<Items, Reducer, Out>);
  constexpr int n = Columns::count;
  __shared__ block_leaves<state_t<Reducer>, n, Sets> leaves;
  __shared__ wide_place places[block_size / 2];
  if (job.verdicts.stops_block()) return;
  const carry_tree& tree = job.open.tree;

  const unsigned strands = block_size >> tree.fan_shift;
  const unsigned own = threadIdx.x & (strands - 1);
  const unsigned child = threadIdx.x << tree.fan_shift >> block_shift;
  wide_place place = grid.template place<Sets>(tree, own);
  const auto batch_of = [&](int set) { return place.batch + set * grid.bundles.set_batches; };
  const auto strand_of = [&](int set) { return job.open.template at<n>(batch_of(set), place.thread * n); };
  const int leaf = (place.parent << tree.fan_shift) + static_cast<int>(child);
  if (child == 1) places[own] = place;
  if (place.sets > 0 && leaf < tree.chunks) {
    const unsigned k = computed_once((own << tree.fan_shift) + child);
    gpu::fold_wide_chunk<Sets>(all_items, job, grid, place, leaf,
                               [&](int set) { return leaves.from(k, strand_of(set), leaf); });
  }
  if (tree.chunks == 1) return;
  __syncthreads();

  place = places[threadIdx.x >> tree.fan_shift];
  if (place.sets == 0 || place.thread >= grid.row.threads) return;
  const Columns columns(grid.row, place.thread, job.merged.width);
#pragma unroll 1
  for (int p = 0; p < (Sets == 1 ? 1 : place.sets); ++p) {
    const auto out = job.out_of(batch_of(p));
    const auto nodes = strand_of(p);
    const auto children =
        leaves.from(threadIdx.x >> tree.fan_shift << tree.fan_shift, nodes, place.parent << tree.fan_shift);
    gpu::join_strand(job.reducer, tree, nodes, place.parent, children,
                     [&](const auto& states, int64_t items, int64_t group) {
                       columns.write(out, job.reducer, states, items, group);
                     });
  }
}

template <class Columns, class Items, class Reducer, class Out>
void launch_wide(const context& ctx, const Items& items, int64_t sets, const chunked_job<Reducer, Out>& job) {
  constexpr auto fitting = static_cast<int>(most_state_bytes / (Columns::count * sizeof(state_t<Reducer>)));
  constexpr int most = clamp(fitting, 1, most_weight_sets<Items>);
  const carry_tree& tree = job.open.tree;
  const typename Columns::split row(job.merged.width);
  wide_grid<Columns> grid{row, row.threads, 1, bundle_weight_sets(job.merged, sets, most)};
  if constexpr (works_in_teams<Items>) {
    grid.threads = divide_up(grid.threads, staged_loads) * staged_loads;
    const int widest_team = least(block_size >> tree.fan_shift, warp_size);
    grid.team_size = static_cast<int>(least<int64_t>(grid.threads & -grid.threads, widest_team));
  }
  auto* kernel = reduce_wide<Columns, 1, Items, Reducer, Out>;
  if (sets > 1) kernel = reduce_wide<Columns, most, Items, Reducer, Out>;
  ctx.launch(kernel, capped_product(capped_product(grid.bundles.batches, tree.leaves), grid.threads), items, job, grid);
}

template <class Items, class Reducer, class Out>
void reduce_wide_rows(const context& ctx, const Items& items, int64_t sets, const chunked_job<Reducer, Out>& job) {
  constexpr int packed = packed_count<Items, state_t<Reducer>, Out>;
  if constexpr (packed > 1) {
    if (gpu::suits_lanes<packed>(items, job.merged.width) && gpu::suits_lanes<packed>(job.out, job.merged.width)) {
      return gpu::launch_wide<packed_columns<packed>>(ctx, items, sets, job);
    }
  }
  // Spreading saves the instructions around the fold, which only a light reducer would notice.
  constexpr auto fitting = static_cast<int>(vector_bytes / sizeof(loaded_t<in_batch_t<Items>, 1>));
  constexpr int spread = is_light<packed, 1, Reducer> ? clamp(fitting, 1, least(packed, most_spread_columns)) : 1;
  using columns = std::conditional_t<spread == 1, packed_columns<1>, spread_columns<spread>>;
  gpu::launch_wide<columns>(ctx, items, sets, job);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
