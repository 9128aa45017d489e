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
#include "weight_sets.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The steps in a chunk: see shortest_wide_chunk.
inline int wide_chunk_steps(const layout& merged, int64_t path_steps, int64_t column_bytes, int64_t state_bytes) {
  const int64_t elements = capped_product(capped_product(merged.batches, merged.width), path_steps);
  const int64_t fewest = chunk_bytes_per_state_byte * state_bytes / (column_bytes == 0 ? state_bytes : column_bytes);
  int steps = shortest_wide_chunk;
  for (; steps < longest_wide_chunk; steps *= 2) {
    const int64_t at_once = elements / (2 * steps);
    const bool is_outweighed = steps < fewest && (at_once >= fewest_elements_in_flight || elements >= cached_elements);
    if (at_once < elements_in_flight && !is_outweighed) break;
  }
  return steps;
}

/// The columns of a batch's carries. There is room for those that spread_columns adds to a row.
inline int64_t wide_carry_columns(int64_t width) {
  constexpr int64_t widest_pack = vector_bytes / 2;
  return divide_up(capped_sum(width, width / (block_size / wide_fan) + most_spread_columns), widest_pack) * widest_pack;
}

template <class Items>
inline constexpr bool works_in_teams = Items::is_indirect || Items::has_weights;

/// The chunks of a block. It has fewer where a whole warp can then share the look-ups of a row.
template <class Items>
int wide_fan_for(const layout& merged) {
  const bool fills_warp = works_in_teams<Items> && merged.full_width >= warp_size * Items::pack_columns;
  return fills_warp ? least(wide_fan, block_size / warp_size) : wide_fan;
}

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

/// The node of a strand that some threads of a block take.
struct alignas(vector_bytes) wide_place {
  int64_t batch;
  int64_t thread;  // In its row
  int parent;
  int sets;  // 0 past the end of the grid
};

template <class Columns>
struct wide_grid {
  typename Columns::split row;
  int64_t threads;  // For a row, with idle ones that fill the last team
  int team_size;
  set_bundles bundles;

  /// The place of this block's strand number `k`.
  template <int Sets>
  STREW_DETAIL_DEVICE wide_place place(const carry_tree& tree, unsigned k) const {
    const int64_t index = int64_t{blockIdx.x} * (block_size >> tree.fan_shift) + k;
    const int64_t node = index / threads;
    const entry_index at = split_index(node, bundles.batches, tree.parents);
    const set_bundle bundle = Sets == 1 ? set_bundle{at.line, 1} : bundles[at.line];
    return {bundle.batch, index - node * threads, static_cast<int>(at.k),
            node < bundles.batches * tree.parents ? bundle.sets : 0};
  }
};

/// Where a block keeps its leaves, in the order of the teams that join them, and padded against bank conflicts.
/// States that are too large, or too many, go to scratch.
template <class State, int N, int Sets, bool HasStates = Sets == 1 && node_span<State, N>::suits_shared>
struct block_leaves {
  static constexpr int size = block_size + block_size / wide_fan;
  using slot = std::conditional_t<HasStates, typename node_span<State, N>::slot, char>;

  tally tallies[size];
  alignas(slot) char states[2][HasStates ? size * sizeof(slot) : 1];

  /// The leaves from number `k` of the block on, which in scratch are those from `leaf` on.
  STREW_DETAIL_DEVICE node_span<State, N> from(unsigned k, const strand<State, N>& nodes, int leaf) {
    k += k / wide_fan;
    if constexpr (HasStates) {
      return {reinterpret_cast<slot*>(states[0]) + k, reinterpret_cast<slot*>(states[1]) + k, tallies + k};
    } else {
      return {nodes.leaves.heads + leaf, nodes.leaves.tails + leaf, tallies + k};
    }
  }
};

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
#pragma unroll
          for (int k = 0; k < n; ++k) {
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
    if (p < sets && has_column) leaf_of(p).tails->store(state[p]);
  }
  *leaf_of(0).tallies = {chunk.first_group, head_items, count};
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
  constexpr int packed = most_lanes<Out>(Items::pack_columns, sizeof(state_t<Reducer>));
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
