// The inner loops for sorted groups, which keep a run's states in registers.
#pragma once

#include "kernel_frame.hpp"
#include "team.hpp"
#include "vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Lanes run across columns, and a run is folded from first to last into `Block` states. Wider rows take a pass for
/// each block, over a few rows at a time, so that memory is still read in about its own order.
template <class Call, class Lanes, int Block, bool OneBlock>
struct fold_rows {
  using frame = kernel_frame<Call, Lanes, Block == 1 ? 1 : 0>;
  using state = typename frame::state;
  using each_state = std::make_integer_sequence<int64_t, Block>;
  static constexpr int64_t states_per_line =
      greatest<int64_t>(columns_per_line<typename Call::items_type> / Lanes::count, 1);

  template <class Items, int64_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void fold_block(const frame& f, const Items& items, const int64_t* order,
                                                    interval run, int64_t ahead, int64_t first_state, bool resumes,
                                                    state* stored, std::integer_sequence<int64_t, K...> /*block*/) {
    const int64_t columns[] = {f.column(first_state + K)...};
    state totals[] = {(static_cast<void>(K), f.reducer.identity())...};
    if (resumes) ((totals[K] = stored[K]), ...);
    for (int64_t i = run.first; i < run.last; ++i) {
      const int64_t position = order == nullptr ? i : order[i];
      const auto row = items[position];
      if (order == nullptr && f.is_stream) {
        ((K % states_per_line == 0 ? prefetch_stream_at(row, columns[K]) : void()), ...);
      } else {
        const int64_t next = least(i + ahead, f.last_item);
        const auto later = items[order == nullptr ? next : order[next]];
        ((K % states_per_line == 0 ? prefetch_column(later, columns[K]) : void()), ...);
        if (Block > 1) prefetch_column(later, columns[Block - 1] + Lanes::count - 1);  // Rows need not start on a line.
      }
      ((totals[K] = f.with_item(totals[K], row, columns[K], position)), ...);
    }
    ((stored[K] = totals[K]), ...);
  }

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const batch_index& batch, const run_list runs,
                                             const state_table table) {
    const frame f(call);
    const auto items = f.call.items[batch];
    const int64_t ahead = clamp<int64_t>(tuning::prefetch_bytes / f.item_row_bytes(), tuning::min_tile_rows,
                                         runs.order != nullptr ? 2 * tuning::prefetch_rows : tuning::block);
    for (int64_t r = 0; r < runs.size; ++r) {
      const interval run{runs.bounds[r], runs.bounds[r + 1]};
      if constexpr (OneBlock) {
        fold_block(f, items, runs.order, run, ahead, 0, false, table.row<state>(r), each_state{});
      } else {
        const int64_t tile_rows = f.states() > Block ? ahead : run.size();
        for (int64_t i = run.first; i < run.last; i += tile_rows) {
          for (int64_t k = 0; k < f.states(); k += Block) {
            fold_block(f, items, runs.order, {i, least(i + tile_rows, run.last)}, ahead, k, i > run.first,
                       table.row<state>(r) + k, each_state{});
          }
        }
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
          if (f.is_stream) prefetch_stream(from);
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
