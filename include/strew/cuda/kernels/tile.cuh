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

template <class State>
STREW_HOST_DEVICE constexpr bool tile_fits(size_t run) {
  return run * words_in<State> * sizeof(uint32_t) <= most_tile_bytes;
}

/// `Run` slots for each lane. Against bank conflicts, the words of a state lie apart, and so do rounds of slots.
template <class State, int Run>
class tile {
 public:
  STREW_DETAIL_DEVICE State state(int slot) const {
    uint32_t words[words_in<State>];
#pragma unroll
    for (int k = 0; k < words_in<State>; ++k) words[k] = words_[k][place(slot)];
    pack<State, 1> states;
    std::memcpy(static_cast<void*>(states.at), words, sizeof(State));
    return states.at[0];
  }

  STREW_DETAIL_DEVICE counted<State> get(int slot) const { return {state(slot), counts_[place(slot)]}; }

  STREW_DETAIL_DEVICE void set(int slot, const counted<State>& both) { put<true>(place(slot), both); }

  /// Sets this lane's slot of a round.
  template <bool WithCount>
  STREW_DETAIL_DEVICE void set_own(int round, const counted<State>& both) {
    put<WithCount>(round * pitch + lane_index(), both);
  }

 private:
  // Runs begin a power of two apart, so each round starts in another bank.
  static constexpr int pitch = warp_size + 3;
  static_assert(narrow_rounds * warp_size <= UINT16_MAX, "A count never exceeds the steps of a chunk.");

  STREW_DETAIL_DEVICE static int place(int slot) {
    return slot + static_cast<int>(static_cast<unsigned>(slot) / warp_size) * (pitch - warp_size);
  }

  template <bool WithCount>
  STREW_DETAIL_DEVICE void put(int at, const counted<State>& both) {
    uint32_t words[words_in<State>] = {};
    std::memcpy(words, static_cast<const void*>(&both.state), sizeof(State));
#pragma unroll
    for (int k = 0; k < words_in<State>; ++k) words_[k][at] = words[k];
    if constexpr (WithCount) counts_[at] = static_cast<uint16_t>(both.count);
  }

  uint32_t words_[words_in<State>][Run * pitch];
  uint16_t counts_[Run * pitch];
};

/// Gives each lane the fold of its column, from the nearest team that has a boundary up to its own.
template <class Reducer, class State>
STREW_DETAIL_DEVICE counted<State> scan_teams(const Reducer& reducer, counted<State> tail, int team_shift,
                                              bool is_bounded) {
  const int lane = lane_index();
  const lane_mask bounded = __ballot_sync(all_lanes, is_bounded) & low_bits(lane + 1);
  const int first_lane = (bit_width(bounded | 1) - 1) >> team_shift << team_shift;
#pragma unroll 1
  for (int distance = 1 << team_shift; distance < warp_size; distance *= 2) {
    const counted<State> earlier = gpu::shuffle(tail, lane - distance);
    if (lane - distance >= first_lane) tail = earlier.followed_by(reducer, tail);
  }
  return tail;
}

/// The first rows of the tile hold its items. Puts the groups that end in it after those, and returns the open one.
/// The team's run begins at row `first_item`, and its first result goes to row `first_result`. Unless
/// `DropsItems`, an absent item counts too: it lies outside all groups, and what it joins is never written.
template <bool DropsItems, class Reducer, class State, int Run>
STREW_DETAIL_DEVICE counted<State> fold_tile(const Reducer& reducer, tile<State, Run>& slots, const column_teams& teams,
                                             const counted<State>& carried, lane_mask boundaries, int first_item,
                                             int first_result) {
  int item = teams.place_in(first_item);
  int result = teams.place_in(first_result);
  counted<State> open{reducer.identity(), 0};
  if (teams.own == 0) open = carried;
  constexpr int unrolled = traits_of<Reducer>::is_costly ? 1 : staged_loads;
#pragma unroll(unrolled)
  for (int k = 0; k < Run; ++k) {
    if ((boundaries >> k & 1) != 0) {
      slots.set(result, open);
      open = {reducer.identity(), 0};
      result += teams.size();
    } else {
      open = open.followed_by(reducer, DropsItems ? slots.get(item) : counted<State>{slots.state(item), 1});
      item += teams.size();
    }
  }

  open = gpu::scan_teams(reducer, open, teams.shift, boundaries != 0);
  const counted<State> earlier = teams.from(teams.own - 1, open);
  result = teams.place_in(first_result);
  if (boundaries != 0 && teams.own > 0) slots.set(result, earlier.followed_by(reducer, slots.get(result)));
  return teams.from(teams.count - 1, open);
}

}  // namespace strew::detail::gpu
