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

/// What a node knows of its head and tail, besides their states. It is the same in all strands, which in scratch share
/// it. Each stores it before it arrives, so the accesses there are volatile.
struct tally {
  static constexpr int64_t no_head = -1;

  int64_t head_group;
  int64_t head_items;  // no_head if the node has no boundary
  int64_t tail_items;
};

// Accesses of global or shared memory that nvcc cannot split.
STREW_DETAIL_DEVICE void store_word(uint2* to, const uint2& word) {
  asm volatile("st.v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(word.x), "r"(word.y) : "memory");
}
STREW_DETAIL_DEVICE void store_word(uint4* to, const uint4& word) {
  asm volatile("st.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.x), "r"(word.y), "r"(word.z), "r"(word.w)
               : "memory");
}
STREW_DETAIL_DEVICE void load_word(uint2& word, const uint2* from) {
  asm volatile("ld.v2.u32 {%0, %1}, [%2];" : "=r"(word.x), "=r"(word.y) : "l"(from) : "memory");
}
STREW_DETAIL_DEVICE void load_word(uint4& word, const uint4* from) {
  asm volatile("ld.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
               : "l"(from)
               : "memory");
}

/// N states in memory. Structs move as whole aligned words, since each member would request all of its sectors again.
template <class State, int N, bool = (sizeof(State) > greatest(alignof(State), sizeof(uint32_t)))>
struct carry {
  pack<State, N> states;

  STREW_DETAIL_DEVICE pack<State, N> load() const { return states; }
  STREW_DETAIL_DEVICE void store(const pack<State, N>& given) { states = given; }
};

template <class State, int N>
struct carry<State, N, true> {
  using word = std::conditional_t<N * sizeof(State) <= sizeof(uint2), uint2, uint4>;
  static constexpr int count = (N * sizeof(State) + sizeof(word) - 1) / sizeof(word);

  word words[count];

  STREW_DETAIL_DEVICE pack<State, N> load() const {
    word padded[count];
#pragma unroll
    for (int k = 0; k < count; ++k) load_word(padded[k], words + k);
    pack<State, N> states;
    std::memcpy(static_cast<void*>(states.at), padded, N * sizeof(State));
    return states;
  }

  STREW_DETAIL_DEVICE void store(const pack<State, N>& states) {
    word padded[count] = {};
    std::memcpy(padded, static_cast<const void*>(states.at), N * sizeof(State));
#pragma unroll
    for (int k = 0; k < count; ++k) store_word(words + k, padded[k]);
  }
};

/// Neighbouring nodes of one strand.
template <class State, int N>
struct node_span {
  carry<State, N>* heads;
  carry<State, N>* tails;
  volatile tally* tallies;

  STREW_DETAIL_DEVICE node_span from(int node) const { return {heads + node, tails + node, tallies + node}; }
};

/// The nodes of one strand in scratch.
template <class State, int N>
struct strand {
  node_span<State, N> leaves;  // Their tallies are in shared memory instead, and so may their states be.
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

  static constexpr int most_chunks = INT32_MAX / 4;

  /// A node has `most_children`, or in a tree that needs fewer, the least power of two that serves.
  carry_tree(int chunks_in_batch, int most_children) : chunks(chunks_in_batch) {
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
  using column_carry = carry<State, 1>;

  carry_tree tree;
  int64_t columns;        // In a batch
  int64_t node_count;     // In a strand
  int64_t counter_count;  // Likewise
  column_carry* heads;
  column_carry* tails;
  tally* tallies;
  uint32_t* arrivals;

  carries(arena& memory, const carry_tree& shape, bool has_leaves, int64_t batches, int64_t columns_in_batch)
      : tree(shape),
        columns(columns_in_batch),
        node_count(tree.inner + (has_leaves ? tree.chunks + tree.chunks % 2 : 0)),
        counter_count(tree.inner + 1 - tree.parents),
        heads(memory.take<column_carry>(in_all(batches, node_count))),
        tails(memory.take<column_carry>(in_all(batches, node_count))),
        tallies(memory.take<tally>(capped_product(batches, tree.inner))),
        arrivals(memory.take<uint32_t>(in_all(batches, counter_count))) {}

  /// The counts of arrivals, which must start at 0.
  zero_range counters(int64_t batches) const {
    return {arrivals, capped_product(in_all(batches, counter_count), sizeof(uint32_t))};
  }

  template <int N>
  STREW_DETAIL_DEVICE strand<State, N> at(int64_t batch, int64_t column) const {
    static_assert(sizeof(carry<State, N>) <= N * sizeof(column_carry));
    const int64_t place = batch * columns + column;
    auto* const first_head = reinterpret_cast<carry<State, N>*>(heads + place * node_count);
    auto* const first_tail = reinterpret_cast<carry<State, N>*>(tails + place * node_count);
    return {{first_head + tree.inner, first_tail + tree.inner, nullptr},
            {first_head, first_tail, tallies + batch * tree.inner},
            arrivals + place * counter_count};
  }

 private:
  int64_t in_all(int64_t batches, int64_t in_column) const {
    return capped_product(capped_product(batches, columns), in_column);
  }
};

/// The steps of a chunk whose items outweigh its carry by chunk_bytes_per_state_byte.
template <class Items>
constexpr int64_t outweighing_steps(int64_t state_bytes) {
  return chunk_bytes_per_state_byte * state_bytes / (Items::column_bytes == 0 ? state_bytes : Items::column_bytes);
}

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
