// The inner loop for sorted groups of one column.
//
// Lanes run along a run's items, and a run that fits in them takes no branch on its length. The lanes of as many runs
// as there are lanes are then folded together, pairwise, which transposes them into one vector of totals.
#pragma once

#include "../../reducers/fuse.hpp"
#include "../../reducers/logsumexp.hpp"
#include "../simd/vector_lanes.hpp"
#include "column_window.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Call, class Lanes, class OneLane, bool MayPermute>
class fold_column;

#if STREW_DETAIL_SIMD

/// `MayPermute` is whether runs may come with an order. Positions are then not those of the items.
template <class Call, class Lanes, class OneLane, bool MayPermute>
class fold_column {
  using frame = kernel_frame<Call, Lanes, 1>;
  using state = typename frame::state;
  using scalar_frame = kernel_frame<Call, OneLane, 1>;
  using scalar_state = typename scalar_frame::state;
  using position_lanes = typename Lanes::template of<typename Lanes::position_type>;
  using collector = column_collector<Call, Lanes, MayPermute>;
  using window = typename collector::window;
  using traits = traits_of<typename Call::reducer_type>;
  // Sums and the like do so little else that they gain from taking a vector of runs at once.
  static constexpr bool is_light = traits::state_is_result && !traits::needs_count && Call::writer_type::count == 1;
  static constexpr bool may_drop = Call::items_type::is_indirect;
  static constexpr bool absorbs_values = absorbs<typename frame::reducer_type> && !may_drop;
  static constexpr int64_t lanes = Lanes::count;
  static constexpr uint64_t values_ahead =
      tuning::prefetch_bytes / greatest<int64_t>(Call::items_type::column_bytes, 1);

  using result = result_t<typename scalar_frame::reducer_type>;
  static constexpr bool finishes_in_lanes =
      traits::is_costly && !traits::needs_count && traits::position_outputs == 0 && traits::count_outputs == 0 &&
      (std::is_arithmetic_v<result> || is_tuple<result>)&&!traits::resumes_all_outputs;

  // Folding the lanes takes an exponential for each run. A run of one item needs none, and has the same bits without.
  static constexpr bool skips_single_items =
      std::is_base_of_v<logsumexp_of<accumulator_t<typename Call::reducer_type>>, typename Call::reducer_type>;

  /// Lets the writer store what is a result already.
  struct finished {
    template <class Result>
    STREW_DETAIL_ALWAYS_INLINE static const Result& finish(const Result& done, int64_t /*count*/) {
      return done;
    }
  };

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

  template <class Reducer, class State>
  STREW_DETAIL_ALWAYS_INLINE static State first_lanes(const Reducer& reducer, const State& s, int64_t count) {
    const auto wanted = position_lanes::iota() < cast<position_lanes>(count);
    return map_parts<State>(choose_lanes{wanted}, s, reducer.identity());
  }

  /// Lane k gets the total of the lanes of states[k * step]. Neighbours are combined first, which keeps their order.
  template <size_t Count = lanes, class Reducer, class State>
  STREW_DETAIL_ALWAYS_INLINE static State fold_lanes(const Reducer& reducer, const State* states, size_t step) {
    if constexpr (Count == 1) {
      return *states;
    } else {
      constexpr size_t half = Count / 2;
      const State a = fold_lanes<half>(reducer, states, step);
      const State b = step == 0 ? a : fold_lanes<half>(reducer, states + half * step, step);
      return reducer.combine(map_parts<State>(pair_lanes<half, false>{}, a, b),
                             map_parts<State>(pair_lanes<half, true>{}, a, b));
    }
  }

  /// A vector of items from the start of `rest`, less those that are dropped, which come off `count`.
  STREW_DETAIL_ALWAYS_INLINE static state lift(const frame& f, const window& from, interval rest, int64_t& count) {
    state lifted = f.reducer.lift(Lanes::load(from.at(rest.first), 0, 1),
                                  add(cast<position_lanes>(rest.first), position_lanes::iota()));
    if constexpr (may_drop) {
      if (!STREW_DETAIL_LIKELY(from.gaps == nullptr)) {
        const auto* const gaps = from.gaps + (rest.first - from.first);
        count -= gaps[least(rest.size(), lanes)] - gaps[0];
        const auto is_kept = position_lanes::load(gaps) == position_lanes::load(gaps + 1);
        return map_parts<state>(choose_lanes{is_kept}, lifted, f.reducer.identity());
      }
    }
    return lifted;
  }

  /// Appends a vector of items to a total. Where their order matters, only the first lane keeps that total.
  template <class Reducer, class State>
  STREW_DETAIL_ALWAYS_INLINE static State with_lanes(const Reducer& reducer, const State& total, const State& next) {
    if constexpr (traits_of<Reducer>::favours_left) {
      return first_lanes(reducer, detail::append(reducer, total, fold_lanes(reducer, &next, 0)), 1);
    } else {
      return detail::append(reducer, total, next);
    }
  }

  template <size_t... I, class... Parts, class State>
  STREW_DETAIL_ALWAYS_INLINE static State with_lanes(const fused_of<std::index_sequence<I...>, Parts...>& fused,
                                                     const State& total, const State& next) {
    return detail::tuple_of(with_lanes(at<I>(fused.parts).reducer, at<I>(total), at<I>(next))...);
  }

  STREW_DETAIL_ALWAYS_INLINE static state with_last(const frame& f, const state& total, const window& from,
                                                    interval rest, int64_t& count) {
    if constexpr (absorbs_values) {
      const auto values = Lanes::load(from.at(rest.first), 0, 1);
      const auto wanted = position_lanes::iota() < cast<position_lanes>(rest.size());
      return detail::with_item(f.reducer, total, choose(wanted, values, cast<plain_t<decltype(values)>>(0)), 0);
    } else {
      return detail::append(f.reducer, total, first_lanes(f.reducer, lift(f, from, rest, count), rest.size()));
    }
  }

  /// Takes whole vectors off `rest`, up to its last one or the end of the window.
  STREW_DETAIL_ALWAYS_INLINE static state with_vectors(const frame& f, const state& so_far, const window from,
                                                       interval& rest, int64_t& count) {
    if constexpr (traits::favours_left && traits::state_is_result && !may_drop) {
      // Only among zeros and among NaNs does the order show. So an extremum first tries without it.
      int64_t next = rest.first;
      state any = f.reducer.identity();
      for (; rest.last - next > lanes && next <= from.last_load; next += lanes) {
        if (collector::is_stored) prefetch_stream(from.at(next));
        any = f.reducer.combine(any, lift(f, from, {next, rest.last}, count));
      }
      const state best = fold_lanes(f.reducer, &any, 0);
      if (STREW_DETAIL_LIKELY(magnitude(best[0]) > 0)) {
        rest.first = next;
        return first_lanes(f.reducer, f.reducer.combine(so_far, best), 1);
      }
    }
    state total = so_far;
    for (; rest.size() > lanes && rest.first <= from.last_load; rest.first += lanes) {
      if (collector::is_stored) prefetch_stream(from.at(rest.first));
      if constexpr (absorbs_values) {
        f.reducer.absorb(total, Lanes::load(from.at(rest.first), 0, 1));
      } else {
        total = with_lanes(f.reducer, total, lift(f, from, rest, count));
      }
    }
    return total;
  }

  /// The lanes of one run, and in `count` the number of its items that are not dropped. It may move the window.
  STREW_DETAIL_ALWAYS_INLINE static state fold_run(const frame& f, collector& source, window& items, interval rest,
                                                   int64_t& count) {
    if (may_drop) count = rest.size();
    state total = f.reducer.identity();
    if (STREW_DETAIL_LIKELY(rest.size() <= lanes && rest.first <= items.last_load))
      return traits::is_costly ? first_lanes(f.reducer, lift(f, items, rest, count), rest.size())
                               : with_last(f, total, items, rest, count);
    if (traits::is_costly && !traits::favours_left && rest.first <= items.last_load) {
      total = lift(f, items, rest, count);
      rest.first += lanes;
    }
    // The first window has a loop of its own, since compilers keep in memory a total that outlives a call.
    total = with_vectors(f, total, items, rest, count);
    while (!STREW_DETAIL_LIKELY(rest.first <= items.last_load)) {
      items = source.collect(rest.first);
      total = with_vectors(f, total, items, rest, count);
    }
    return with_last(f, total, items, rest, count);
  }

  /// A bound on the sizes of a whole vector of runs, within a factor of two. It is `lanes` or more unless they are in a
  /// window without gaps.
  STREW_DETAIL_ALWAYS_INLINE static int64_t size_bound(const window items, const int64_t* bounds) {
    int64_t bits = 0;
    STREW_DETAIL_UNROLL
    for (int64_t r = 0; r < lanes; ++r) bits |= bounds[r + 1] - bounds[r];
    return bounds[lanes] > items.last_load || items.gaps != nullptr ? lanes : bits;
  }

  /// Does a whole vector of runs of at most one item, by putting each in its run's lane. It leaves NaN, whose sign may
  /// depend on the way.
  template <size_t... R>
  STREW_DETAIL_ALWAYS_INLINE static bool lift_single_items(const frame& f, const window items, const int64_t* bounds,
                                                           state& totals, int64_t* counts,
                                                           std::index_sequence<R...> /*runs*/) {
    if (size_bound(items, bounds) > 1) return false;
    using number = accumulator_t<typename Call::reducer_type>;
    using values = typename Lanes::template of<number>;
    const values loaded{typename values::vector{cast<number>(*items.at(bounds[R]))...}};
    ((counts[R] = bounds[R + 1] - bounds[R]), ...);
    const position_lanes sizes{typename position_lanes::vector{static_cast<lane_t<position_lanes>>(counts[R])...}};
    totals = map_parts<state>(choose_lanes{cast<position_lanes>(0) < sizes}, f.reducer.lift(loaded, 0),
                              f.reducer.identity());
    return (loaded != loaded).total() == 0;  // NOLINT(misc-redundant-expression)
  }

  /// Does a whole vector of runs with no branch between them, if all are short and in a window without gaps.
  STREW_DETAIL_ALWAYS_INLINE static bool fold_short_runs(const frame& f, const window items, const int64_t* bounds,
                                                         state* partials, int64_t* counts) {
    if (size_bound(items, bounds) >= lanes) return false;
    STREW_DETAIL_UNROLL
    for (int64_t r = 0; r < lanes; ++r) {
      if (may_drop) counts[r] = bounds[r + 1] - bounds[r];
      partials[r] = with_last(f, f.reducer.identity(), items, {bounds[r], bounds[r + 1]}, counts[r]);
    }
    return true;
  }

  /// The totals of up to a vector of runs, each in its lane. It may move the window.
  STREW_DETAIL_ALWAYS_INLINE static state fold_runs(const frame& f, collector& source, window& items,
                                                    const int64_t* bounds, int64_t count, state* partials,
                                                    int64_t* counts) {
    if constexpr (skips_single_items) {
      state totals;
      if (count == lanes && lift_single_items(f, items, bounds, totals, counts, typename position_lanes::each_lane{}))
        return totals;
    }
    bool is_folded = false;
    if constexpr (is_light) is_folded = count == lanes && fold_short_runs(f, items, bounds, partials, counts);
    for (int64_t r = 0; !is_folded && r < count; ++r)
      partials[r] = fold_run(f, source, items, {bounds[r], bounds[r + 1]}, counts[r]);
    return fold_lanes(f.reducer, partials, 1);
  }

  template <class Writer, size_t... I>
  STREW_DETAIL_ALWAYS_INLINE static bool has_adjacent_rows(const Writer& out, std::index_sequence<I...> /*outputs*/) {
    return ((at<I>(out.outputs).row_stride == 1) && ...);
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const destination& to,
                                             const run_list& listed, const state_table& table) {
    const frame f(call);
    const scalar_frame scalar(call);
    const run_list runs = listed;
    const auto out = f.writer(to);
    const int64_t first_group = to.first_group;
    collector source(f.call, to.batch, listed);
    window items = source.uncopied();
    int64_t counts[lanes] = {};
    state partials[lanes];
    for (state& partial : partials) partial = f.reducer.identity();

    for (int64_t first = 0; first < runs.size; first += lanes) {
      const int64_t count = least(lanes, runs.size - first);
      const int64_t* const bounds = runs.bounds + first;
      if (collector::is_stored) prefetch(items.values, static_cast<uint64_t>(bounds[0] - items.first) + values_ahead);
      const state totals = fold_runs(f, source, items, bounds, count, partials, counts);
      [[maybe_unused]] const auto fills_vector = [&]() STREW_DETAIL_INLINE_LAMBDA {
        return count == lanes && has_adjacent_rows(out, typename Call::writer_type::each_output{}) &&
               runs.groups[first + lanes - 1] - runs.groups[first] == lanes - 1;
      };
      const auto size = [&](int64_t r)
                            STREW_DETAIL_INLINE_LAMBDA { return may_drop ? counts[r] : bounds[r + 1] - bounds[r]; };
      const auto total = [&](int64_t r)
                             STREW_DETAIL_INLINE_LAMBDA { return map_parts<scalar_state>(one_of_lanes{r}, totals); };
      if constexpr (is_light) {
        if (runs.finishes() && fills_vector()) {
          out.template store<Lanes>(f.reducer, totals, 1, first_group + runs.groups[first], 0);
          continue;
        }
      }
      if constexpr (finishes_in_lanes) {
        if (runs.finishes()) {
          const auto results = f.reducer.finish(totals, 1);
          if (fills_vector()) {
            out.template store<Lanes>(finished{}, results, 1, first_group + runs.groups[first], 0);
            continue;
          }
          for (int64_t r = 0; r < count; ++r)
            out.template store<OneLane>(finished{}, map_parts<result>(one_of_lanes{r}, results), 1,
                                        first_group + runs.groups[first + r], 0);
          continue;
        }
      } else if (runs.finishes()) {
        STREW_DETAIL_UNROLL
        for (int64_t r = 0; r < count; ++r) {
          out.template store<OneLane>(scalar.reducer, total(r), size(r), first_group + runs.groups[first + r], 0);
        }
        continue;
      }
      for (int64_t r = 0; r < count; ++r) {
        *table.row<scalar_state>(first + r) = total(r);
        runs.counts[first + r] = size(r);
      }
    }
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
