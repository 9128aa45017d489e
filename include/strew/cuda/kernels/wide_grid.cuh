// How the wide kernel cuts a call into chunks and blocks, and where a block keeps what its chunks leave.
#pragma once

#include "carries.cuh"
#include "weight_sets.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The columns of a thread, where they can move as one.
template <class Items, class State, class Out>
inline constexpr int packed_count = most_lanes<Out>(Items::pack_columns, sizeof(State));

/// Whether a block's shared memory has room for the leaves of one weight set.
template <class State, int N>
inline constexpr bool leaves_fit_shared = sizeof(carry<State, N>) <= most_shared_carry_bytes;

/// Whether a call may have weight sets. Whether it does depends on strides, which must not change a bit.
template <class Items>
bool may_have_sets(const layout& merged) {
  return is_cut_for_sets<Items> && capped_product(merged.batches, merged.width) > merged.full_width;
}

/// Whether some kernel that the call may take keeps its leaves in scratch.
template <class Items, class State, class Out>
bool has_wide_leaves(const layout& merged) {
  return !leaves_fit_shared<State, packed_count<Items, State, Out>> || gpu::may_have_sets<Items>(merged);
}

/// The steps in a chunk: see shortest_wide_chunk.
template <class Items>
int wide_chunk_steps(const layout& merged, int64_t path_steps, int64_t state_bytes, bool has_leaves) {
  const int64_t elements = capped_product(capped_product(merged.batches, merged.width), path_steps);
  const int64_t outweighing = gpu::outweighing_steps<Items>(state_bytes) * (gpu::may_have_sets<Items>(merged) ? 2 : 1);
  const int64_t fewest = outweighing / (has_leaves ? 2 : wide_fan / 2);
  int steps = shortest_wide_chunk;
  for (; steps < longest_wide_chunk; steps *= 2) {
    const int64_t at_once = elements / (2 * steps);
    const bool is_large = at_once >= fewest_elements_in_flight || elements >= cached_elements;
    if (at_once < elements_in_flight && steps >= (is_large ? outweighing : fewest)) break;
  }
  return steps;
}

/// The columns of a batch's carries. There is room for those that spread_columns adds to a row.
inline int64_t wide_carry_columns(int64_t width, size_t state_bytes) {
  if (2 * state_bytes > most_state_bytes) return width;  // A thread has one column.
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
template <class State, int N, int Sets, bool HasStates = Sets == 1 && leaves_fit_shared<State, N>>
struct block_leaves {
  static constexpr int size = block_size + block_size / wide_fan;
  using slot = std::conditional_t<HasStates, carry<State, N>, char>;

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

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
