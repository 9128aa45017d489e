// The states that chunks of the path leave for the groups that they cut, and where those lie in scratch.
//
// A stretch of the path leaves two states for each column: its head, up to its first boundary, and its tail, after its
// last. One with no boundary is all tail. The chunks of a batch are the leaves of a tree, whose nodes sum up their
// children in the same way. A strand is that tree for the columns of one thread. join.cuh walks it.
#pragma once

#include "../../reducers/contract.hpp"
#include "../checks/opening.cuh"
#include "../groups/merge_path.cuh"
#include "../runtime/lanes.cuh"

namespace strew::detail::gpu {

/// What a node knows of its head and tail, besides their states.
struct tally {
  static constexpr int64_t no_head = -1;

  int64_t head_group;
  int64_t head_items;  // no_head if the node has no boundary
  int64_t tail_items;
};

/// A state in memory. A struct moves as whole aligned words, since each member would request all of its sectors again.
template <class State, bool IsStruct = (sizeof(State) > greatest(alignof(State), sizeof(uint32_t)))>
struct carry {
  State state;

  template <int N>
  STREW_DETAIL_DEVICE static void store(carry* first, const pack<State, N>& states) {
    *reinterpret_cast<pack<State, N>*>(first) = states;
  }

  template <int N>
  STREW_DETAIL_DEVICE static pack<State, N> load(const carry* first) {
    return *reinterpret_cast<const pack<State, N>*>(first);
  }
};

template <class State>
struct carry<State, true> {
  using word = std::conditional_t<sizeof(State) <= sizeof(uint2), uint2, uint4>;
  static constexpr int count = (sizeof(State) + sizeof(word) - 1) / sizeof(word);

  word words[count];

  template <int N>
  STREW_DETAIL_DEVICE static void store(carry* first, const pack<State, N>& states) {
    if constexpr (N > 1 && sizeof(State) == sizeof(uint2)) {  // Two fill the widest word.
      *reinterpret_cast<pack<State, N>*>(first) = states;
    } else {
#pragma unroll
      for (int k = 0; k < N; ++k) {
        word padded[count] = {};
        std::memcpy(padded, static_cast<const void*>(&states.at[k]), sizeof(State));
#pragma unroll
        for (int j = 0; j < count; ++j) __stwb(first[k].words + j, padded[j]);
      }
    }
  }

  template <int N>
  STREW_DETAIL_DEVICE static pack<State, N> load(const carry* first) {
    if constexpr (N > 1 && sizeof(State) == sizeof(uint2)) {
      return *reinterpret_cast<const pack<State, N>*>(first);
    } else {
      pack<State, N> states;
#pragma unroll
      for (int k = 0; k < N; ++k) {
        word padded[count];
#pragma unroll
        for (int j = 0; j < count; ++j) padded[j] = __ldcg(first[k].words + j);  // nvcc would split a plain load.
        std::memcpy(static_cast<void*>(&states.at[k]), padded, sizeof(State));
      }
      return states;
    }
  }
};

/// Neighbouring nodes of one strand, whose states are packs of N.
template <class State, int N>
struct node_span {
  struct alignas(pack<State, N>) alignas(carry<State>) slot {
    carry<State> first[N];

    STREW_DETAIL_DEVICE pack<State, N> load() const { return carry<State>::template load<N>(first); }
    STREW_DETAIL_DEVICE void store(const pack<State, N>& states) { carry<State>::store(first, states); }
  };

  /// Whether slots may lie in shared memory too: they move by plain accesses, and a block's take at most 16 KiB.
  static constexpr bool suits_shared = sizeof(State) <= sizeof(uint2) && sizeof(slot) == sizeof(pack<State, N>) &&
                                       sizeof(slot) <= 2 * vector_bytes && (N > 1 || std::is_arithmetic_v<State>);

  slot* heads;
  slot* tails;
  tally* tallies;

  STREW_DETAIL_DEVICE node_span from(int node) const { return {heads + node, tails + node, tallies + node}; }
};

/// The nodes of one strand in scratch.
template <class State, int N>
struct strand {
  node_span<State, N> leaves;  // Their tallies are not there, but in shared memory.
  node_span<State, N> inner;   // Level after level
  uint32_t* arrivals;          // From the second of those levels on: how many of a node's children are ready
};

/// The shape of the tree of a batch.
struct carry_tree {
  int chunks;
  int fan_shift;  // The log2 of a node's children
  int parents;    // Of the leaves. The children of each lie in one block.
  int leaves;     // The chunks, and the places that the last parent has to spare
  int inner = 0;  // The nodes between the leaves and the root

  /// A node has `most_children`, or in a tree that needs fewer, the least power of two that serves.
  carry_tree(int64_t chunks_in_batch, int most_children) {
    if (chunks_in_batch > INT32_MAX / 4)
      fail<error>({"a call needs ", chunks_in_batch, " chunks, which is more than one grid holds"});
    chunks = static_cast<int>(chunks_in_batch);
    fan_shift = team_shift_for(least(chunks, most_children));
    parents = static_cast<int>(divide_up(chunks, fan()));
    leaves = parents << fan_shift;
    for (int level = parents; level > 1; level = static_cast<int>(divide_up(level, fan()))) inner += level;
    inner += inner % 2;  // Keeps pairs of leaves in one sector.
  }

  STREW_HOST_DEVICE int fan() const { return 1 << fan_shift; }
};

/// All strands of a call. Each starts at the place of its first column, so the scratch is the same for any size of
/// pack.
template <class State>
struct carries {
  carry_tree tree;
  int64_t columns;     // In a batch
  int64_t node_count;  // These three are for one column.
  int64_t tally_count;
  int64_t counter_count;
  carry<State>* heads;
  carry<State>* tails;
  tally* tallies;
  uint32_t* arrivals;

  carries(arena& memory, const carry_tree& shape, int64_t batches, int64_t columns_in_batch)
      : tree(shape),
        columns(columns_in_batch),
        node_count(tree.leaves + tree.inner),
        tally_count(tree.inner),
        counter_count(tree.inner + 1 - tree.parents),
        heads(memory.take<carry<State>>(in_all(batches, node_count))),
        tails(memory.take<carry<State>>(in_all(batches, node_count))),
        tallies(memory.take<tally>(in_all(batches, tally_count))),
        arrivals(memory.take<uint32_t>(in_all(batches, counter_count))) {}

  /// The counts of arrivals, which must start at 0.
  zero_range counters(int64_t batches) const {
    return {arrivals, capped_product(in_all(batches, counter_count), sizeof(uint32_t))};
  }

  template <int N>
  STREW_DETAIL_DEVICE strand<State, N> at(int64_t batch, int64_t column) const {
    const int64_t place = batch * columns + column;
    using slot = typename node_span<State, N>::slot;
    slot* const first_head = reinterpret_cast<slot*>(heads + place * node_count);
    slot* const first_tail = reinterpret_cast<slot*>(tails + place * node_count);
    return {{first_head + tree.inner, first_tail + tree.inner, nullptr},
            {first_head, first_tail, tallies + place * tally_count},
            arrivals + place * counter_count};
  }

 private:
  int64_t in_all(int64_t batches, int64_t in_column) const {
    return capped_product(capped_product(batches, columns), in_column);
  }
};

/// All that the kernels of a reduction along the path share.
template <class Reducer, class Out>
struct chunked_job {
  Reducer reducer;
  Out out;
  layout merged;
  merge_path path;
  addressing line_of_batch;
  int chunk_steps;
  carries<state_t<Reducer>> open;
  block_verdicts verdicts;

  STREW_DETAIL_DEVICE auto out_of(int64_t batch) const {
    if (merged.batch_rank == 0) return out[batch_index{}];
    return out[merged.locate(batch)];
  }
};

}  // namespace strew::detail::gpu
