// The inner loop for unsorted narrow items that mostly go to one group.
//
// Through memory, each of them would wait for the store of the one before. So the hub's state stays in a register, and
// the items are parted beforehand, with no branch to mispredict.
#pragma once

#include "../simd/pack.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Folds the hub's items alone, in the order of fold_items. They stand at `first_position` plus each of `places`.
template <class Call, class Lanes>
struct fold_hub {
  using frame = kernel_frame<Call, Lanes, 1>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const batch_index& batch,
                                             int64_t first_position, const uint16_t* places, int64_t size,
                                             const state_table& slot) {
    const frame f(call);
    const auto items = f.call.items()[batch];
    auto total = *slot.row<typename frame::state>(0);
    constexpr int64_t step = Lanes::count == 1 ? tuning::hub_lanes / 2 : 1;  // Items that share a prefetch
    for (int64_t k = 0; k < size; k += step) {
      items.locate(first_position + places[k] + tuning::block, first_column);
      STREW_DETAIL_UNROLL
      for (int64_t j = k; j < k + step; ++j) {
        const int64_t position = first_position + places[j];
        if constexpr (absorbs<typename frame::reducer_type>) {
          total = f.with_item(total, items[position], f.column(0), position);
        } else {
          const auto item = f.lift(items[position], f.column(0), position);
          if (!f.outranks(total, item)) total = detail::append(f.reducer, total, item);
        }
      }
    }
    *slot.row<typename frame::state>(0) = total;
    if (slot.counts != nullptr) slot.count(0) += static_cast<uint32_t>(size);
  }
};

template <class Call, class Lanes, class OneLane>
class fold_hub_in_lanes;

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
  STREW_DETAIL_ALWAYS_INLINE static auto fold(const kernel_arguments& call, const batch_index& batch,
                                              int64_t first_position, const uint16_t* places, int64_t stretch,
                                              std::integer_sequence<int64_t, K...> /*lanes*/) {
    const kernel_frame<Call, Lanes, 1> f(call);
    const auto items = f.call.items()[batch];
    auto totals = f.reducer.identity();
    for (int64_t k = 0; k < stretch; ++k) {
      items.locate(first_position + 2 * tuning::block + k * Lanes::count, first_column);
      const int64_t positions[] = {first_position + places[K * stretch + k]...};
      const auto values = lanes_of<compute_t<typename Call::items_type::value_type>>(
          items[positions[K]].template load<one_lane<>>(0)...);
      totals = detail::with_item(f.reducer, totals, values, lanes_of<typename Lanes::position_type>(positions[K]...));
    }
    return totals;
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const batch_index& batch,
                                             int64_t first_position, const uint16_t* places, int64_t size,
                                             const state_table& slot) {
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

}  // namespace strew::detail::STREW_DETAIL_CPU
