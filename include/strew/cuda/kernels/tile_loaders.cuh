// The two ways in which a warp of the narrow kernel fills a tile: element by element, or 16 bytes at a time. Both put
// the same states in the same order, so the choice cannot change a bit.
#pragma once

#include "../groups/merge_path.cuh"
#include "tile.cuh"
#include "weight_sets.cuh"

namespace strew::detail::gpu {

/// The steps of a team in a tile: as many as shared memory has states for, and registers have loads. Weight sets keep
/// all loads of a tile in registers, and so do without the longest run.
template <class Items, class State>
STREW_HOST_DEVICE constexpr int run_length() {
  constexpr size_t staged = sizeof(row_ref_t<in_batch_t<Items>>) + sizeof(loaded_t<in_batch_t<Items>, 1>);
  int steps = is_cut_for_sets<Items> ? longest_run / 2 : longest_run;
  for (; steps > 1; steps = least(steps - 1, longest_run / 2)) {
    if (tile_fits<State>(steps) &&
        static_cast<size_t>(least(steps, int{staged_elements})) * staged <= most_staged_bytes)
      break;
  }
  return steps;
}

/// A lane's column of one item in each of some rounds. A round has an item for each team.
template <class Rows, int Rounds>
class element_loads {
 public:
  /// Loads the chunk's items from `first` on, as far as they are before `end`.
  STREW_DETAIL_DEVICE element_loads(const Rows& items, const path_line& line, const path_chunk& chunk,
                                    const column_teams& teams, int first, int end) {
    // Counted in lanes rather than in items, rounds are a constant apart.
    const int first_lane = greatest(chunk.grouped_begin - first, 0) * teams.size();
    const int end_lane = greatest((least(chunk.grouped_end, end) - first) * teams.size(), first_lane);
#pragma unroll
    for (int s = 0; s < Rounds; ++s) {
      is_present_[s] = is_between(s * warp_size + lane_index(), first_lane, end_lane);
      positions_[s] = s == 0 ? chunk.first_item + (first + teams.own) : positions_[s - 1] + teams.count;
    }
    line.permute(positions_, is_present_);
#pragma unroll
    for (int s = 0; s < Rounds; ++s) refs_[s] = items.look_up(positions_[s], is_present_[s]);
#pragma unroll
    for (int s = 0; s < Rounds; ++s) {
      if (is_present_[s]) loads_[s] = gpu::load_columns<1>(items, refs_[s], teams.column);
    }
  }

  /// Replaces the items' weights by those of a later set.
  template <class Source>
  STREW_DETAIL_DEVICE void take_weights(const Source& source, int set) {
#pragma unroll
    for (int s = 0; s < Rounds; ++s) {
      if (is_present_[s]) refs_[s].weight = source.later_weight_of(positions_[s], set);
    }
  }

  /// Puts the states of the items at slots that are `stride` apart.
  template <class Reducer, class Slot>
  STREW_DETAIL_DEVICE void store(const Rows& items, const Reducer& reducer, Slot slot, int stride) const {
#pragma unroll
    for (int s = 0; s < Rounds; ++s, slot = slot + stride) {
      pack<state_t<Reducer>, 1> state(reducer.identity());
      if (is_present_[s])
        state.at[0] = detail::lift(reducer, gpu::values_of<1>(items, refs_[s], loads_[s]).at[0], positions_[s]);
      if constexpr (Rows::is_indirect) {
        slot.set({state.at[0], is_present_[s] ? 1 : 0});
      } else {
        slot.set_states(state);
      }
    }
  }

 private:
  bool is_present_[Rounds];
  int64_t positions_[Rounds];
  row_ref_t<Rows> refs_[Rounds];
  loaded_t<Rows, 1> loads_[Rounds];
};

/// This form serves no chunk.
template <class Rows, class Reducer, class Tile, class = void>
struct pack_loader {
  STREW_DETAIL_DEVICE pack_loader(const Rows& /*items*/, const merge_path& /*path*/, const path_chunk& /*chunk*/,
                                  int /*width*/) {}

  STREW_DETAIL_DEVICE static constexpr bool serves() { return false; }
  STREW_DETAIL_DEVICE static int load(const Reducer& /*reducer*/, int /*first*/, int /*count*/,
                                      typename Tile::slot /*to*/) {
    return 0;
  }
};

/// Fills tiles from an array without gaps, by aligned packs. It does not know the position of an element, and needs the
/// room that long runs have to spare.
template <class T, class Reducer, class Tile>
class pack_loader<strided_rows<T*>, Reducer, Tile,
                  std::enable_if_t<(array_traits<T*>::pack_columns > 1) && !may_use_positions<Reducer> &&
                                   (Tile::slots >= staged_elements * warp_size)>> {
 public:
  /// It serves a chunk only if all packs lie within the array.
  STREW_DETAIL_DEVICE pack_loader(const strided_rows<T*>& items, const merge_path& path, const path_chunk& chunk,
                                  int width) {
    const int64_t first = chunk.first_item * width;
    skew_ = computed_once(static_cast<int>(reinterpret_cast<std::uintptr_t>(items.first + first) / sizeof(T) % n));
    own_ = items.first + computed_once(first - skew_ + lane_index() * n);
    serves_ = path.order == nullptr && items.row_stride == width && (width == 1 || items.column_stride == 1) &&
              first >= skew_ && first + (chunk.items * width + n) <= path.items * width;
  }

  STREW_DETAIL_DEVICE bool serves() const { return serves_; }

  /// Loads `count` of the chunk's elements, from number `first` on. Returns the slot of that one.
  STREW_DETAIL_DEVICE int load(const Reducer& reducer, int first, int count, typename Tile::slot to) const {
    constexpr int round = n * warp_size;
    const int skew = (skew_ + first) & (n - 1);
    const T* const packs = own_ + ((skew_ + first) & -n);
    const int left = computed_once(skew + count - lane_index() * n);
    pack<std::remove_const_t<T>, n> loads[Tile::slots / round];
#pragma unroll
    for (int s = 0; s < Tile::slots / round; ++s) {
      if (s * round < left) loads[s] = lanes<n>::load(packs, s * round, 1);
    }
#pragma unroll
    for (int s = 0; s < Tile::slots / round; ++s) {
      if (s * round >= left) break;
      (to + (lane_index() * n + s * round)).set_states(gpu::make_pack<n>([&](int k) -> state_t<Reducer> {
        return detail::lift(reducer, loads[s].at[k], 0);
      }));
    }
    return skew;
  }

 private:
  static constexpr int n = array_traits<T*>::pack_columns;

  const T* own_;  // This lane's pack in the chunk's first round
  int skew_;      // The elements of the chunk's first pack that come before it
  bool serves_;
};

}  // namespace strew::detail::gpu
