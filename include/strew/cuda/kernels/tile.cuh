// The narrow kernel's tile in shared memory. Lanes store neighbouring rows there, and each then folds a run of them.
#pragma once

#include "../runtime/lanes.cuh"
#include "../runtime/warp.cuh"

namespace strew::detail::gpu {

/// A state and the number of its items.
template <class State>
struct counted {
  State state;
  int32_t count;

  template <class Reducer>
  STREW_DETAIL_DEVICE counted followed_by(const Reducer& reducer, const counted& later) const {
    const State joined = reducer.combine(state, later.state);
    return {joined, count + later.count};
  }
};

/// The slots of each lane, for a run of that many steps. A long run has one to spare, for whole 16-byte loads.
STREW_HOST_DEVICE constexpr int slots_for(int run) { return run >= longest_run / 2 ? run + 1 : run; }

template <class State>
STREW_HOST_DEVICE constexpr bool tile_fits(int run) {
  return static_cast<size_t>(slots_for(run) * (words_in<State> + 1)) * sizeof(uint32_t) <= most_tile_bytes;
}

/// A place in a tile, which holds a state and a count. Against bank conflicts, their words lie `Slots` apart.
template <class State, int Slots>
struct tile_slot {
  uint32_t* first;

  STREW_DETAIL_DEVICE tile_slot operator+(int slots) const { return {first + slots}; }

  /// Moves on by one addition. nvcc would keep the number of the slot, and compute its address at each use.
  STREW_DETAIL_DEVICE void advance(int slots) {
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(first));
    first = static_cast<uint32_t*>(
        __cvta_shared_to_generic(address + static_cast<uint32_t>(slots) * uint32_t{sizeof(uint32_t)}));
  }

  STREW_DETAIL_DEVICE State state() const {
    uint32_t words[words_in<State>];
#pragma unroll
    for (int k = 0; k < words_in<State>; ++k) words[k] = first[k * Slots];
    pack<State, 1> states;
    std::memcpy(static_cast<void*>(states.at), words, sizeof(State));
    return states.at[0];
  }

  STREW_DETAIL_DEVICE counted<State> get() const {
    return {state(), static_cast<int32_t>(first[words_in<State> * Slots])};
  }

  STREW_DETAIL_DEVICE void set(const counted<State>& both) const {
    set_states(pack<State, 1>(both.state));
    first[words_in<State> * Slots] = static_cast<uint32_t>(both.count);
  }

  /// Sets the states of N slots from this one on, which is a multiple of N, but not their counts.
  template <int N>
  STREW_DETAIL_DEVICE void set_states(const pack<State, N>& states) const {
    uint32_t words[N][words_in<State>] = {};
#pragma unroll
    for (int j = 0; j < N; ++j) std::memcpy(words[j], static_cast<const void*>(&states.at[j]), sizeof(State));
#pragma unroll
    for (int k = 0; k < words_in<State>; ++k)
      *reinterpret_cast<pack<uint32_t, N>*>(first + k * Slots) = gpu::make_pack<N>([&](int j) { return words[j][k]; });
  }
};

/// A slot for each element of some rows, in their order. Long runs are odd, so that those of a hub start in different
/// banks.
template <class State, int Run>
struct alignas(vector_bytes) tile {
  static constexpr int slots = slots_for(Run) * warp_size;
  using slot = tile_slot<State, slots>;

  uint32_t words[(words_in<State> + 1) * slots];
};

/// Gives each lane the fold of its column, from the nearest team that has a boundary up to its own.
template <class Reducer, class State>
STREW_DETAIL_DEVICE counted<State> scan_teams(const Reducer& reducer, counted<State> tail, int team_shift,
                                              bool is_bounded) {
  const int lane = lane_index();
  const lane_mask bounded = __ballot_sync(all_lanes, is_bounded) & low_bits(lane + 1);
  const int reach = lane - ((bit_width(bounded | 1) - 1) >> team_shift << team_shift);
#pragma unroll 1
  for (int distance = 1 << team_shift; __any_sync(all_lanes, distance <= reach); distance *= 2) {
    const counted<State> earlier = gpu::shuffle_up(tail, distance);
    if (distance <= reach) tail = earlier.followed_by(reducer, tail);
  }
  return tail;
}

/// Folds a lane's run of a tile, whose rows have `width` slots. `item` is the first of its items, and the groups that
/// end in it go to `result` and on. Returns the group that is open after the tile.
///
/// Unless `DropsItems`, an absent item counts too: it lies outside all groups, and what it joins is never written.
template <int Run, bool DropsItems, class Reducer, class State, class Slot>
STREW_DETAIL_DEVICE counted<State> fold_tile(const Reducer& reducer, const column_teams& teams, int width,
                                             const counted<State>& carried, lane_mask boundaries, Slot item,
                                             Slot result) {
  const Slot first_result = result;
  const bool has_column = teams.column < width;
  counted<State> open{reducer.identity(), 0};
  if (teams.own == 0) open = carried;
  if (has_column) {
    constexpr int unrolled = traits_of<Reducer>::is_costly || sizeof(State) > most_unrolled_state_bytes ? 1 : Run;
#pragma unroll(unrolled)
    for (int k = 0; k < Run; ++k) {
      if ((boundaries >> k & 1) != 0) {
        result.set(open);
        open = {reducer.identity(), 0};
        result.advance(width);
      } else {
        open = open.followed_by(reducer, DropsItems ? item.get() : counted<State>{item.state(), 1});
        item.advance(width);
      }
    }
  }

  open = gpu::scan_teams(reducer, open, teams.shift, boundaries != 0);
  const counted<State> earlier = teams.from(teams.own - 1, open);
  if (has_column && boundaries != 0 && teams.own > 0)
    first_result.set(earlier.followed_by(reducer, first_result.get()));
  return teams.from(teams.count - 1, open);
}

}  // namespace strew::detail::gpu
