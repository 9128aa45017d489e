// What a partial result keeps for each element, and the three reducers that fill, merge and finish it.
#pragma once

#include "../core/parts.hpp"
#include "contract.hpp"
#include "writer.hpp"

namespace strew::detail {

/// A reducer's state and, if its result depends on that, the number of items in it.
template <class State, bool IsCounted>
struct unfinished {
  State state;
  int64_t count;

  STREW_DETAIL_INLINE static unfinished of(const State& total, int64_t items) { return {total, items}; }
};

template <class State>
struct unfinished<State, false> {
  State state;
  static constexpr int64_t count = 1;

  STREW_DETAIL_INLINE static unfinished of(const State& total, int64_t /*items*/) { return {total}; }
};

template <class T>
inline constexpr bool is_unfinished = false;
template <class State, bool IsCounted>
inline constexpr bool is_unfinished<unfinished<State, IsCounted>> = true;

template <class Reducer>
using unfinished_t = unfinished<state_t<Reducer>, traits_of<Reducer>::needs_count>;

struct same_leaf {
  template <class T>
  STREW_DETAIL_INLINE T operator()(const T& leaf) const {
    return leaf;
  }
};

/// Converts the state of a batch to the one that is kept, whose sums and positions may be wider.
template <class To, class From, bool IsCounted>
struct caster<unfinished<To, IsCounted>, unfinished<From, IsCounted>> {
  STREW_DETAIL_INLINE static unfinished<To, IsCounted> apply(const unfinished<From, IsCounted>& from) {
    return unfinished<To, IsCounted>::of(detail::map_parts<To>(same_leaf{}, from.state), from.count);
  }
};

/// Reduces one batch of items, whose positions start at `*first_position`, and leaves it unfinished. Inherits the
/// reducer's fast paths. IsCounted is that of the whole reducer, which its vector form need not share.
template <class Reducer, class Start, bool IsCounted = traits_of<Reducer>::needs_count>
struct batch_of : Reducer {
  static constexpr bool state_is_result = false;
  static constexpr bool resumes_all_outputs = false;
  static constexpr unsigned position_outputs = 0;
  static constexpr unsigned count_outputs = 0;
  using result = unfinished<state_t<Reducer>, IsCounted>;

  Start first_position;

  template <class Value, class Position, std::enable_if_t<!is_unfinished<Value>, int> = 0>
  STREW_DETAIL_INLINE state_t<Reducer> lift(const Value& value, const Position& position) const {
    return detail::lift<Reducer>(*this, value, add(position, cast<Position>(*first_position)));
  }

  STREW_DETAIL_INLINE result finish(const state_t<Reducer>& total, int64_t count) const {
    return result::of(total, count);
  }

  template <class Lanes>
  STREW_DETAIL_INLINE auto across(Lanes lanes) const {
    return batch_of<decltype(Reducer::across(lanes)), Start, IsCounted>{Reducer::across(lanes), first_position};
  }
};

/// Reduces unfinished states into one. It is also the rule by which a batch updates them.
template <class Reducer>
struct merger : reducer_traits {
  static constexpr bool needs_count = false;
  using state = unfinished_t<Reducer>;

  Reducer reducer;

  STREW_DETAIL_INLINE state identity() const { return state::of(reducer.identity(), 0); }
  STREW_DETAIL_INLINE state lift(const state& kept, int64_t /*position*/) const { return kept; }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    return state::of(reducer.combine(a.state, b.state), a.count + b.count);
  }
  STREW_DETAIL_INLINE state finish(const state& total, int64_t /*count*/) const { return total; }
  STREW_DETAIL_INLINE state operator()(const state& kept, const state& later) const { return combine(kept, later); }
};

/// Finishes states, in groups of exactly one. It also replaces positions that belong to no item, in the writer's stead,
/// since `*no_position` may be known only on the device.
template <class Reducer, class End>
struct finisher : merger<Reducer> {
  static constexpr unsigned count_outputs = traits_of<Reducer>::count_outputs;
  static constexpr unsigned wrapping_outputs = traits_of<Reducer>::wrapping_outputs;
  using typename merger<Reducer>::state;

  End no_position;

  STREW_DETAIL_INLINE auto finish(const state& total, int64_t /*count*/) const {
    auto result = this->reducer.finish(total.state, total.count);
    mark_no_position<0>(result);
    return result;
  }

 private:
  /// Replaces those positions in output I and the later ones. A result with positions is a tuple.
  template <size_t I, class Result>
  STREW_DETAIL_INLINE void mark_no_position([[maybe_unused]] Result& result) const {
    constexpr unsigned positions = traits_of<Reducer>::position_outputs >> I;
    if constexpr ((positions & 1U) != 0) detail::at<I>(result) = position_or(detail::at<I>(result), *no_position);
    if constexpr (positions > 1) mark_no_position<I + 1>(result);
  }
};

}  // namespace strew::detail
