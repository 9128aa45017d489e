// The inner loop for unsorted narrow items that mostly go to one group.
//
// Through memory, each of them would wait for the store of the one before. So the hub's state stays in a register, and
// the items are parted beforehand, with no branch to mispredict.
#pragma once

#include "../ids/id_scan.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The slot that most of the first few items go to, or -1.
inline int64_t find_hub(const item_list& list) {
  constexpr int64_t samples = tuning::hub_samples;
  if (list.size < samples * samples) return -1;
  int64_t hub = -1;
  for (int64_t k = 0, lead = 0; k < samples; ++k) {  // A vote, which a majority is sure to win
    hub = lead == 0 ? list.slots[k] : hub;
    lead += list.slots[k] == hub ? 1 : -1;
  }
  int64_t count = 0;
  for (int64_t k = 0; k < samples; ++k) count += list.slots[k] == hub ? 1 : 0;
  return count >= tuning::least_hub_samples && in_range(hub, list.table_size) ? hub : -1;
}

/// Folds the hub's items alone, in the order of fold_items. They stand at `first_position` plus each of `places`.
template <class Call, class Lanes>
struct fold_hub {
  using frame = kernel_frame<Call, Lanes, 1>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const batch_index& batch, int64_t first_position,
                                             const uint16_t* places, int64_t size, const state_table& slot) {
    const frame f(call);
    const auto items = f.call.items[batch];
    auto total = *slot.row<typename frame::state>(0);
    constexpr int64_t step = Lanes::count == 1 ? tuning::hub_lanes / 2 : 1;  // Items that share a prefetch
    for (int64_t k = 0; k < size; k += step) {
      items.locate(first_position + places[k] + tuning::block, first_column);
      STREW_DETAIL_UNROLL
      for (int64_t j = k; j < k + step; ++j)
        total = f.with_item(total, items[first_position + places[j]], 0, first_position + places[j]);
    }
    *slot.row<typename frame::state>(0) = total;
    if (slot.counts != nullptr) slot.count(0) += static_cast<uint32_t>(size);
  }
};

#if STREW_DETAIL_SIMD

/// Likewise for one column, where a costly reducer would still wait for each item before. Each lane takes a stretch of
/// the items, and the lanes are then folded in order.
template <class Call, class Lanes, class OneLane>
class fold_hub_in_lanes {
  template <class T, class... Each>
  STREW_DETAIL_ALWAYS_INLINE static auto lanes_of(Each... values) {
    return pack<T, Lanes::count>{typename pack<T, Lanes::count>::vector{cast<T>(values)...}};
  }

  template <int64_t... K>
  STREW_DETAIL_ALWAYS_INLINE static auto fold(const void* call, const batch_index& batch, int64_t first_position,
                                              const uint16_t* places, int64_t stretch,
                                              std::integer_sequence<int64_t, K...> /*lanes*/) {
    const kernel_frame<Call, Lanes, 1> f(call);
    const auto items = f.call.items[batch];
    auto totals = f.reducer.identity();
    for (int64_t k = 0; k < stretch; ++k) {
      items.locate(first_position + 2 * tuning::block + k * Lanes::count, first_column);
      const int64_t positions[] = {first_position + places[K * stretch + k]...};
      const auto values = lanes_of<compute_t<typename Call::items_type::value_type>>(
          items[positions[K]].template load<one_lane<>>(0)...);
      totals = detail::append(
          f.reducer, totals, detail::lift(f.reducer, values, lanes_of<typename Lanes::position_type>(positions[K]...)));
    }
    return totals;
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const batch_index& batch, int64_t first_position,
                                             const uint16_t* places, int64_t size, const state_table& slot) {
    static_assert(tuning::hub_lanes % Lanes::count == 0);
    const auto totals = fold(call, batch, first_position, places, size / Lanes::count,
                             std::make_integer_sequence<int64_t, Lanes::count>{});
    const kernel_frame<Call, OneLane, 1> scalar(call);
    using state = typename decltype(scalar)::state;
    state total = *slot.row<state>(0);
    for (int64_t k = 0; k < Lanes::count; ++k)
      total = detail::append(scalar.reducer, total, map_parts<state>(one_of_lanes{k}, totals));
    *slot.row<state>(0) = total;
    if (slot.counts != nullptr) slot.count(0) += static_cast<uint32_t>(size);
  }
};

#endif

/// For at most a block of consecutive items. The hub's kernel gets a whole number of vectors.
inline bool fold_around_hub(const kernel_set& kernels, const batch_index& batch, const item_list list,
                            const state_table& table, int64_t hub) {
  place_list places;
  place_list others;
  find_value(list.slots, list.size, hub, places, others);
  const int64_t size = places.size / tuning::hub_lanes * tuning::hub_lanes;
  for (int64_t k = size; k < places.size; ++k) others.places[others.size++] = places.places[k];
  int64_t slots[tuning::block];
  int64_t positions[tuning::block];
  int64_t kept = 0;
  for (int64_t k = 0; k < others.size; ++k) {
    slots[kept] = list.slots[others.places[k]];
    positions[kept] = list.first_position + others.places[k];
    prefetch(table.states, static_cast<uint64_t>(slots[kept]) * static_cast<uint64_t>(table.pitch));
    kept += in_range(slots[kept], list.table_size) ? 1 : 0;
  }
  kernels.fold_hub(kernels.call, batch, list.first_position, places.places, size, table.from(hub));
  if (kept > 0) kernels.fold_items(kernels.call, batch, {slots, positions, 0, kept, list.table_size}, table);
  return size + kept == list.size;
}

/// fold_items, with a look for a hub now and then.
inline bool fold_list(const kernel_set& kernels, const batch_index& batch, const item_list& list,
                      const state_table& table) {
  if (kernels.fold_hub == nullptr || list.positions != nullptr)
    return kernels.fold_items(kernels.call, batch, list, table);
  bool complete = true;
  for (int64_t first = 0; first < list.size;) {
    const int64_t hub = find_hub(list.part(first, list.size));
    const int64_t last = least(first + (hub < 0 ? kernels.hub_stretch : tuning::block), list.size);
    const item_list part = list.part(std::exchange(first, last), last);
    complete &= hub < 0 ? kernels.fold_items(kernels.call, batch, part, table)
                        : fold_around_hub(kernels, batch, part, table, hub);
  }
  return complete;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
