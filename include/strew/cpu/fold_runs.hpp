// The inner loops for sorted groups, which keep a run's states in registers.
#pragma once

#include "kernel_frame.hpp"
#include "vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Lanes run across columns. A run is folded from first to last, once for each block of `Block` states.
template <class Call, class Lanes, int Block>
struct fold_rows {
  using frame = kernel_frame<Call, Lanes, Block == 1 ? 1 : 0>;
  using state = typename frame::state;
  static constexpr int64_t states_per_line =
      greatest<int64_t>(columns_per_line<typename Call::items_type> / Lanes::count, 1);

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const batch_index& batch, const run_list& runs,
                                             const state_table& table) {
    run(frame(call), batch, runs, table, std::make_integer_sequence<int64_t, Block>{});
  }

  template <int64_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void run(const frame& f, const batch_index& batch, const run_list runs,
                                             const state_table table, std::integer_sequence<int64_t, K...> /*block*/) {
    const auto items = f.call.items[batch];
    const int64_t last_item = f.call.item_count - 1;
    const int64_t ahead = greatest<int64_t>(
        runs.order != nullptr ? tuning::prefetch_rows : tuning::prefetch_bytes / f.item_row_bytes(), 4);
    for (int64_t r = 0; r < runs.size; ++r) {
      for (int64_t first = 0; first < f.states(); first += Block) {
        const int64_t columns[] = {f.column(first + K)...};
        state totals[] = {(static_cast<void>(K), f.reducer.identity())...};
        for (int64_t i = runs.bounds[r], end = runs.bounds[r + 1]; i < end; ++i) {
          int64_t position = i;
          int64_t later = least(i + ahead, last_item);
          if (runs.order != nullptr) {
            position = runs.order[i];
            later = runs.order[later];
            prefetch_column(items[later], columns[Block - 1] + Lanes::count - 1);  // Rows need not start on a line.
          }
          ((K % states_per_line == 0 ? prefetch_column(items[later], columns[K]) : void()), ...);
          const auto row = items[position];
          ((totals[K] = f.with_item(totals[K], row, columns[K], position)), ...);
        }
        ((table.row<state>(r)[first + K] = totals[K]), ...);
      }
    }
  }
};

#if STREW_DETAIL_SIMD

/// For rows of one column: lanes run along a run's items, and are then folded pairwise into one state of `OneLane`.
/// A run that fits in the lanes takes no branch on its length.
template <class Call, class Lanes, class OneLane>
struct fold_column {
  using frame = kernel_frame<Call, Lanes, 1>;
  using state = typename frame::state;
  using scalar_state = typename kernel_frame<Call, OneLane>::state;
  using position_lanes = typename Lanes::template of<typename Lanes::position_type>;
  using value = typename Call::items_type::value_type;
  static constexpr int64_t lanes = Lanes::count;

  template <size_t Distance>
  struct exchange {
    template <class Pack>
    STREW_DETAIL_ALWAYS_INLINE Pack operator()(const Pack& a) const {
      return a.template exchanged<Distance>();
    }
  };

  struct first_lane {
    template <class Pack>
    STREW_DETAIL_ALWAYS_INLINE auto operator()(const Pack& a) const {
      return a.lanes[0];
    }
  };

  struct keep_lanes {
    typename position_lanes::mask take_first;

    template <class Pack>
    STREW_DETAIL_ALWAYS_INLINE Pack operator()(const Pack& a, const Pack& b) const {
      return choose(take_first, a, b);
    }
  };

  /// Leaves the total in lane 0. Neighbours are combined first, which keeps the lanes' order.
  template <size_t Distance = 1>
  STREW_DETAIL_ALWAYS_INLINE static state fold_lanes(const frame& f, const state& s) {
    if constexpr (Distance < lanes) {
      return fold_lanes<2 * Distance>(f, f.reducer.combine(s, map_packs<state>(exchange<Distance>{}, s)));
    } else {
      return s;
    }
  }

  /// For strided items, and for the last few, past which a vector must not reach.
  STREW_DETAIL_NOINLINE static void collect(const strided_rows<const value*>& items, int64_t first, int64_t count,
                                            value* into) {
    for (int64_t k = 0; k < lanes; ++k) into[k] = *items[first + least(k, count - 1)].first;
  }

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const batch_index& batch, const run_list runs,
                                             const state_table table) {
    constexpr bool keeps_order = traits_of<typename Call::reducer_type>::favours_left;
    const frame f(call);
    const auto items = f.call.items[batch];
    const value* const first = items.first;
    const int64_t last_load = items.row_stride == 1 ? f.call.item_count - lanes : -1;
    for (int64_t r = 0; r < runs.size; ++r) {
      const int64_t end = runs.bounds[r + 1];
      state total = f.reducer.identity();
      int64_t i = runs.bounds[r];
      do {
        alignas(value) std::byte collected[sizeof(value) * lanes];
        const value* from = reinterpret_cast<value*>(collected);
        if (i <= last_load) {
          from = first + i;
          prefetch_ahead(from);
        } else {
          collect(f.call.items[batch], i, end - i, reinterpret_cast<value*>(collected));
        }
        const state lifted =
            f.reducer.lift(Lanes::load(from, 0, 1), add(cast<position_lanes>(i), position_lanes::iota()));
        const state next = map_packs<state>(keep_lanes{position_lanes::iota() < cast<position_lanes>(end - i)}, lifted,
                                            f.reducer.identity());
        total = detail::append(f.reducer, total, keeps_order ? fold_lanes(f, next) : next);
        i += lanes;
      } while (i < end);
      *table.row<scalar_state>(r) = map_packs<scalar_state>(first_lane{}, keeps_order ? total : fold_lanes(f, total));
    }
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
