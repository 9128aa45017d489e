// Joins the groups that chunks of the path have cut, in order and without atomics.
//
// A chunk leaves two states for each column: its head, up to its first boundary, and its tail, after its last. A chunk
// with no boundary is all tail. Levels of a tree summarise carry_fan tails each in the same way. Each head then takes
// in the tails before it, back to the nearest boundary, and climbs a level wherever its siblings have none. So a group
// across c chunks costs O(log c) steps.
#pragma once

#include "../../reducers/contract.hpp"
#include "../groups/merge_path.cuh"
#include "../runtime/lanes.cuh"

namespace strew::detail::gpu {

/// The number of items in a tail, and whether a boundary comes before them.
class tally {
 public:
  STREW_DETAIL_DEVICE tally(int64_t items, bool is_bounded) : bits_(2 * items + (is_bounded ? 1 : 0)) {}

  STREW_DETAIL_DEVICE int64_t items() const { return bits_ >> 1; }
  STREW_DETAIL_DEVICE bool is_bounded() const { return (bits_ & 1) != 0; }

 private:
  int64_t bits_;
};

/// One level of the tree, among the nodes of a batch.
struct tree_level {
  int64_t first;
  int64_t count;

  STREW_HOST_DEVICE bool is_top() const { return count <= carry_fan; }
  STREW_HOST_DEVICE tree_level above() const { return {first + count, divide_up(count, carry_fan)}; }
};

/// A state in scratch. A struct moves as whole aligned words, since each member would request all of its sectors again.
template <class State, bool IsStruct = (sizeof(State) > greatest(alignof(State), sizeof(uint32_t)))>
struct carry {
  State state;

  template <int N>
  STREW_DETAIL_DEVICE static void store(carry* first, const pack<State, N>& states) {
    *reinterpret_cast<pack<State, N>*>(first) = states;
  }
  STREW_DETAIL_DEVICE State load() const { return state; }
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

  STREW_DETAIL_DEVICE State load() const {
    word padded[count];
#pragma unroll
    for (int j = 0; j < count; ++j) padded[j] = __ldca(words + j);  // nvcc would split a plain load.
    pack<State, 1> states;
    std::memcpy(static_cast<void*>(states.at), padded, sizeof(State));
    return states.at[0];
  }
};

/// The heads and tails of all chunks, and the tree above the tails.
template <class State>
struct carries {
  int64_t width;
  int64_t chunks;  // In a batch
  int64_t nodes;   // In a batch: the chunks, then the levels above them
  carry<State>* heads;
  int32_t* head_items;
  carry<State>* tails;
  tally* tallies;

  template <int N>
  STREW_DETAIL_DEVICE void set_head(int64_t batch, int64_t chunk, int64_t column, const pack<State, N>& states,
                                    int32_t items) const {
    const int64_t slot = batch * chunks + chunk;
    carry<State>::store(heads + slot * width + column, states);
    if (column == 0) head_items[slot] = items;
  }

  template <int N>
  STREW_DETAIL_DEVICE void set_tail(int64_t batch, int64_t node, int64_t column, const pack<State, N>& states,
                                    tally count) const {
    const int64_t slot = batch * nodes + node;
    carry<State>::store(tails + slot * width + column, states);
    if (column == 0) tallies[slot] = count;
  }

  /// Combines the tails of the nodes before `end` into `state`, going back to `begin` or to a boundary. Returns whether
  /// it met a boundary.
  template <class Reducer>
  STREW_DETAIL_DEVICE bool look_back(const Reducer& reducer, int64_t batch, int64_t begin, int64_t end, int64_t column,
                                     State& state, int64_t& items) const {
    const int64_t slot = batch * nodes + end;
    const tally* count = tallies + slot;
    const carry<State>* tail = tails + slot * width + column;
    // Most groups began in the nearest node. Past that one, loads run ahead, or a hub would wait for each in turn.
#pragma unroll 1
    for (int left = static_cast<int>(end - begin), stage = 1; left > 0; stage = least(left, staged_loads)) {
      pack<tally, staged_loads> counts;
      pack<State, staged_loads> earlier;
#pragma unroll
      for (int s = 0; s < staged_loads; ++s) {
        if (s >= stage) break;
        tail -= width;
        counts.at[s] = *--count;
        earlier.at[s] = tail->load();
      }
#pragma unroll
      for (int s = 0; s < staged_loads; ++s) {
        if (s >= stage) break;
        state = reducer.combine(earlier.at[s], state);
        items += counts.at[s].items();
        if (counts.at[s].is_bounded()) return true;
      }
      left -= stage;
    }
    return false;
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
};

inline namespace STREW_DETAIL_ARCHITECTURES {

template <class State>
carries<State> allocate_carries(arena& memory, const layout& merged, int64_t chunks) {
  tree_level level{0, chunks};
  while (!level.is_top()) level = level.above();
  const int64_t nodes = level.first + level.count;
  const int64_t heads = capped_product(merged.batches, chunks);
  const int64_t tails = capped_product(merged.batches, nodes);
  return {merged.width,
          chunks,
          nodes,
          memory.take<carry<State>>(capped_product(heads, merged.width)),
          memory.take<int32_t>(heads),
          memory.take<carry<State>>(capped_product(tails, merged.width)),
          memory.take<tally>(tails)};
}

/// Fills in the level above `level`. A thread takes one column of one node.
template <class Reducer>
STREW_DETAIL_ROOMY_KERNEL void summarise_tails(Reducer reducer, carries<state_t<Reducer>> open, int64_t batches,
                                               tree_level level, abort_flag abort) {
  const tree_level parents = level.above();
  const int64_t row = thread_index() / open.width;
  const int64_t column = thread_index() % open.width;
  if (row >= batches * parents.count || abort.is_set()) return;
  const auto [batch, parent] = split_index(row, batches, parents.count);

  const int64_t begin = level.first + parent * carry_fan;
  pack<state_t<Reducer>, 1> state(reducer.identity());
  int64_t items = 0;
  const bool is_bounded =
      open.look_back(reducer, batch, begin, least(begin + carry_fan, parents.first), column, state.at[0], items);
  open.set_tail(batch, parents.first + parent, column, state, {items, is_bounded});
}

/// Writes the group that each chunk's first boundary ends. A thread takes one column of one chunk.
template <class Reducer, class Out>
STREW_DETAIL_ROOMY_KERNEL void finish_heads(chunked_job<Reducer, Out> job) {
  const auto& open = job.open;
  const int64_t row = thread_index() / open.width;
  const int64_t column = thread_index() % open.width;
  if (row >= job.merged.batches * open.chunks || job.path.abort.is_set()) return;
  const auto [batch, chunk] = split_index(row, job.merged.batches, open.chunks);
  const batch_index index = job.merged.locate(batch);
  const int64_t group = job.path[job.line_of_batch.offset(index)].group_at(chunk * job.chunk_steps);
  if (group < 0 || !open.tallies[batch * open.nodes + chunk].is_bounded()) return;

  state_t<Reducer> state = open.heads[row * open.width + column].load();
  int64_t items = open.head_items[row];
  tree_level level{0, open.chunks};
  // The group began at a boundary in an earlier chunk, so this ends at the top level or before.
  for (int64_t node = chunk;; node /= carry_fan, level = level.above()) {
    const int64_t end = level.first + node;
    if (open.look_back(job.reducer, batch, end - node % carry_fan, end, column, state, items)) break;
  }
  job.out[index].write(job.reducer, state, items, group, column);
}

template <class Reducer, class Out>
void join_chunks(const context& ctx, const chunked_job<Reducer, Out>& job) {
  if (job.open.chunks == 1) return;
  const int64_t columns = job.merged.batches * job.merged.width;
  for (tree_level level{0, job.open.chunks}; !level.is_top(); level = level.above()) {
    ctx.launch(summarise_tails<Reducer>, capped_product(columns, level.above().count), job.reducer, job.open,
               job.merged.batches, level, job.path.abort);
  }
  ctx.launch(finish_heads<Reducer, Out>, capped_product(columns, job.open.chunks), job);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
