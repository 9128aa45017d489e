// The inner loop for sorted groups of one column.
//
// Lanes run along a run's items, and a run that fits in them takes no branch on its length. The lanes of as many runs
// as there are lanes are then folded together, pairwise, which transposes them into one vector of totals.
#pragma once

#include "interval.hpp"
#include "kernel_frame.hpp"
#include "vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD

template <class Call, class Lanes, class OneLane>
class fold_column {
  using frame = kernel_frame<Call, Lanes, 1>;
  using state = typename frame::state;
  using scalar_frame = kernel_frame<Call, OneLane, 1>;
  using scalar_state = typename scalar_frame::state;
  using position_lanes = typename Lanes::template of<typename Lanes::position_type>;
  using value = typename Call::items_type::value_type;
  static constexpr int64_t lanes = Lanes::count;

  template <size_t Distance, bool Later>
  struct pair_lanes {
    template <class Pack>
    STREW_DETAIL_ALWAYS_INLINE Pack operator()(const Pack& a, const Pack& b) const {
      return a.template paired<Distance, Later>(b);
    }
  };

  struct choose_lanes {
    typename position_lanes::mask take_first;

    template <class Pack>
    STREW_DETAIL_ALWAYS_INLINE Pack operator()(const Pack& a, const Pack& b) const {
      return choose(take_first, a, b);
    }
  };

  STREW_DETAIL_ALWAYS_INLINE static state first_lanes(const frame& f, const state& s, int64_t count) {
    const auto wanted = position_lanes::iota() < cast<position_lanes>(count);
    return map_parts<state>(choose_lanes{wanted}, s, f.reducer.identity());
  }

  /// Lane k gets the total of the lanes of states[k * step]. Neighbours are combined first, which keeps their order.
  template <size_t Count = lanes>
  STREW_DETAIL_ALWAYS_INLINE static state fold_lanes(const frame& f, const state* states, size_t step) {
    if constexpr (Count == 1) {
      return *states;
    } else {
      constexpr size_t half = Count / 2;
      const state a = fold_lanes<half>(f, states, step);
      const state b = step == 0 ? a : fold_lanes<half>(f, states + half * step, step);
      return f.reducer.combine(map_parts<state>(pair_lanes<half, false>{}, a, b),
                               map_parts<state>(pair_lanes<half, true>{}, a, b));
    }
  }

  /// For strided items, and for the last few, past which a vector must not reach.
  STREW_DETAIL_NOINLINE static void collect(const Call& call, const batch_index& batch, interval run, value* into) {
    const auto items = call.items[batch];
    for (int64_t k = 0; k < lanes; ++k) into[k] = k < run.size() ? *items[run.first + k].first : value{};
  }

  STREW_DETAIL_ALWAYS_INLINE static state lift(const frame& f, const value* from, int64_t first) {
    return f.reducer.lift(Lanes::load(from, 0, 1), add(cast<position_lanes>(first), position_lanes::iota()));
  }

  /// Where the order of the items matters, only the first lane keeps a total.
  STREW_DETAIL_ALWAYS_INLINE static state with_lanes(const frame& f, const state& total, const state& next) {
    if constexpr (traits_of<typename Call::reducer_type>::favours_left) {
      return first_lanes(f, detail::append(f.reducer, total, fold_lanes(f, &next, 0)), 1);
    } else {
      return detail::append(f.reducer, total, next);
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static state with_last(const frame& f, const state& total, const value* from,
                                                    interval rest) {
    return detail::append(f.reducer, total, first_lanes(f, lift(f, from, rest.first), rest.size()));
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const destination& to, const run_list& listed,
                                             const state_table& table) {
    const frame f(call);
    const scalar_frame scalar(call);
    const run_list runs = listed;
    const auto items = f.call.items[to.batch];
    const auto out = f.writer(to);
    const int64_t first_group = to.first_group;
    const int64_t last_load = items.row_stride == 1 ? f.call.item_count - lanes : -1;
    alignas(value) std::byte buffer[sizeof(value) * lanes];
    auto* const collected = reinterpret_cast<value*>(buffer);
    state partials[lanes];
    for (state& partial : partials) partial = f.reducer.identity();

    for (int64_t first = 0; first < runs.size; first += lanes) {
      const int64_t count = least(lanes, runs.size - first);
      const int64_t* const bounds = runs.bounds + first;
      prefetch(items.first, static_cast<uint64_t>(bounds[0]) + tuning::prefetch_bytes / sizeof(value));
      for (int64_t r = 0; r < count; ++r) {
        interval rest{bounds[r], bounds[r + 1]};
        if (STREW_DETAIL_LIKELY(rest.size() <= lanes && rest.first <= last_load)) {
          partials[r] = with_last(f, f.reducer.identity(), items.first + rest.first, rest);
          continue;
        }
        state total = f.reducer.identity();
        for (; rest.size() > lanes && rest.first <= last_load; rest.first += lanes) {
          prefetch_stream(items.first + rest.first);
          total = with_lanes(f, total, lift(f, items.first + rest.first, rest.first));
        }
        for (; rest.first > last_load; rest.first += lanes) {
          collect(f.call, to.batch, rest, collected);
          if (rest.size() <= lanes) break;
          total = with_lanes(f, total, lift(f, collected, rest.first));
        }
        partials[r] = with_last(f, total, rest.first > last_load ? collected : items.first + rest.first, rest);
      }
      const state totals = fold_lanes(f, partials, 1);
      const auto total = [&](int64_t r)
                             STREW_DETAIL_INLINE_LAMBDA { return map_parts<scalar_state>(one_of_lanes{r}, totals); };
      if (runs.finishes()) {
        STREW_DETAIL_UNROLL
        for (int64_t r = 0; r < count; ++r) {
          out.template store<OneLane>(scalar.reducer, total(r), bounds[r + 1] - bounds[r],
                                      first_group + runs.groups[first + r], 0);
        }
      } else {
        for (int64_t r = 0; r < count; ++r) {
          *table.row<scalar_state>(first + r) = total(r);
          runs.counts[first + r] = bounds[r + 1] - bounds[r];
        }
      }
    }
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
