// What a reducer is, and how the engine asks one for more than the minimum.
//
//     struct state;                                    // trivially copyable
//     state identity() const;
//     state lift(value, std::int64_t position) const;  // position is -1 for out's old value
//     state combine(state, state) const;               // associative and commutative
//     result finish(state, std::int64_t count) const;  // a tuple or struct for several outputs
//
// or `template <class Item, class Out> auto bind() const`, which returns such a struct.
#pragma once

#include "../core/arithmetic.hpp"
#include "../core/rows.hpp"
#include "../core/traits.hpp"
#include "../core/tuple.hpp"

namespace strew::detail {

/// Properties that let a back end take faster paths. Built-in reducers derive from this, and override the members that
/// differ. They may also offer:
///
///     using accumulator = T;                   // With across(): the type that sizes the vectors
///     auto across(Lanes) const;                // The same reducer on several columns at once
///     state append(state, state later) const;  // combine, for when the order is known
///     void absorb(state&, value) const;        // Quicker than lift and append. A value of 0 adds nothing
///     auto outranks(state, state) const;       // In each lane: true only if append would return the first
///     bool uses_count() const;                 // Where needs_count is known only at run time
///     state resume(old) const;                 // In place of lift(old, -1)
///     state share_with(state, state) const;    // See the function of that name
struct reducer_traits {
  /// Whether finish depends on the count, if only to tell an empty group.
  static constexpr bool needs_count = true;
  /// Whether the result has the same bits however the items are bracketed.
  static constexpr bool is_exact = false;
  /// Whether combine prefers its left operand among values that tie, so that operands must keep their order.
  static constexpr bool favours_left = false;
  /// Whether a group of one item gives that item, so that include_self() leaves empty groups as they are.
  static constexpr bool keeps_single_item = false;
  /// Whether finish returns the state of a group that has items, and out's old value lifts to itself.
  static constexpr bool state_is_result = false;
  /// Whether the form from across() gives the right result for an empty group.
  static constexpr bool vectors_finish_empty = true;
  /// Whether the result is the last item, so that the others need not be read.
  static constexpr bool picks_last = false;
  /// Whether an item takes so many instructions that they bound the speed, and not the memory.
  static constexpr bool is_costly = false;
  static constexpr bool uses_values = true;
  static constexpr bool uses_positions = false;
  /// The most items that a call may have.
  static constexpr int64_t most_items = INT64_MAX;
  /// Bit k is set if output k is a position, which reads n where it is not that of an item.
  static constexpr unsigned position_outputs = 0;
  /// Bit k is set if output k is the same in all columns, and so need not have them.
  static constexpr unsigned count_outputs = 0;
  /// Bit k is set if an integer output k may take just the low bits of a result. Other outputs must hold all of it.
  static constexpr unsigned wrapping_outputs = 0;
  /// Whether resume takes a tuple with the old values of all outputs. If so, `resumes` says whether it can.
  static constexpr bool resumes_all_outputs = false;

  STREW_DETAIL_NOT_EMPTY
};

/// The traits of any reducer. A user's reducer gets the defaults.
template <class Reducer>
using traits_of = std::conditional_t<std::is_base_of_v<reducer_traits, Reducer>, Reducer, reducer_traits>;

template <class Reducer, class Item, class Out>
using bind_t = decltype(std::declval<const Reducer&>().template bind<Item, Out>());

/// Detects bind_outputs, which takes the types of all outputs. The built-in reducers that hold others have it.
template <class Reducer, class Item, class... Outs>
using bind_outputs_t = decltype(std::declval<const Reducer&>().template bind_outputs<Item, Outs...>());

template <class Item, class Out, class... Later, class Reducer>
auto bind_reducer(const Reducer& reducer) {
  if constexpr (detected<bind_outputs_t, Reducer, Item, Out, Later...>) {
    return reducer.template bind_outputs<Item, Out, Later...>();
  } else if constexpr (detected<bind_t, Reducer, Item, Out>) {
    return reducer.template bind<Item, Out>();
  } else {
    return reducer;
  }
}

/// What bind returns after its own static_assert has refused the types.
struct refused {};

template <class Reducer>
using state_t = plain_t<decltype(std::declval<const Reducer&>().identity())>;
template <class Reducer, class Item>
using lift_t = decltype(std::declval<state_t<Reducer>&>() =
                            std::declval<const Reducer&>().lift(std::declval<const Item&>(), int64_t{}));
template <class Reducer, class State = state_t<Reducer>>
using combine_t = decltype(std::declval<State&>() = std::declval<const Reducer&>().combine(
                               std::declval<const State&>(), std::declval<const State&>()));
template <class Reducer>
using result_t =
    plain_t<decltype(std::declval<const Reducer&>().finish(std::declval<const state_t<Reducer>&>(), int64_t{}))>;

template <class Reducer>
using append_t = decltype(&traits_of<Reducer>::append);
template <class Reducer>
using outranks_t = decltype(&traits_of<Reducer>::outranks);

template <class Reducer>
using absorb_t = decltype(&traits_of<Reducer>::template absorb<float>);
template <class Reducer>
inline constexpr bool absorbs = detected<absorb_t, Reducer>;

template <class Reducer>
using share_with_t = decltype(&traits_of<Reducer>::share_with);
template <class Reducer, class Old>
using resume_t = decltype(std::declval<const traits_of<Reducer>&>().resume(std::declval<const Old&>()));
template <class Reducer>
using accumulator_t = typename traits_of<Reducer>::accumulator;

template <class Reducer, class = void>
inline constexpr bool has_vector_form = false;
template <class Reducer>
inline constexpr bool has_vector_form<Reducer, std::void_t<accumulator_t<Reducer>>> = is_lane<accumulator_t<Reducer>>;

template <class Reducer>
using uses_count_t = decltype(&traits_of<Reducer>::uses_count);

template <class Reducer>
bool wants_count([[maybe_unused]] const Reducer& reducer) {
  if constexpr (detected<uses_count_t, Reducer>) {
    return reducer.uses_count();
  } else {
    return traits_of<Reducer>::needs_count;
  }
}

/// Whether a result may depend on the items' positions. That is assumed of a user's reducer, which has no such trait.
template <class Reducer>
inline constexpr bool may_use_positions =
    !std::is_base_of_v<reducer_traits, Reducer> || traits_of<Reducer>::uses_positions;

/// Whether out's old value can be one more item.
template <class Reducer, class Out>
STREW_HOST_DEVICE constexpr bool can_resume() {
  if constexpr (traits_of<Reducer>::resumes_all_outputs) {
    return Reducer::resumes;
  } else {
    return detected<lift_t, Reducer, Out>;
  }
}

/// Combines two states, where the items of `later` all come after those of `earlier`.
template <class Reducer, class State>
STREW_DETAIL_INLINE State append(const Reducer& reducer, const State& earlier, const State& later) {
  if constexpr (detected<append_t, Reducer>) {
    return reducer.append(earlier, later);
  } else {
    return reducer.combine(earlier, later);
  }
}

/// Returns the state `own`, with the parts that are equal in all columns, such as a count, taken from `other`, the
/// state of other columns of the same items. The compiler then computes those parts once.
template <class Reducer, class State>
STREW_DETAIL_INLINE State share_with([[maybe_unused]] const Reducer& reducer, const State& own,
                                     [[maybe_unused]] const State& other) {
  if constexpr (detected<share_with_t, Reducer>) {
    return reducer.share_with(own, other);
  } else {
    return own;
  }
}

STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
template <class Reducer, class Value, class Position>
STREW_DETAIL_INLINE state_t<Reducer> lift(const Reducer& reducer, const Value& value, const Position& position) {
  return reducer.lift(value, position);
}
STREW_DETAIL_ALLOW_CONVERSIONS_END

/// Appends one item to a state.
template <class Reducer, class State, class Value, class Position>
STREW_DETAIL_INLINE State with_item(const Reducer& reducer, const State& so_far, const Value& value,
                                    [[maybe_unused]] const Position& position) {
  if constexpr (absorbs<Reducer>) {
    State total = so_far;
    reducer.absorb(total, value);
    return total;
  } else {
    return detail::append<Reducer, State>(reducer, so_far, detail::lift(reducer, value, position));
  }
}

/// The state of out's old value.
template <class Reducer, class Old>
STREW_DETAIL_INLINE state_t<Reducer> resume(const Reducer& reducer, const Old& old) {
  if constexpr (detected<resume_t, Reducer, Old>) {
    return reducer.resume(old);
  } else {
    return detail::lift(reducer, old, int64_t{-1});
  }
}

/// How many outputs a result fills, of which the first holds an Out.
template <class Result, class Out>
constexpr size_t count_outputs() {
  return !is_tuple<Result> && is_castable<Out, Result> ? 1 : count_parts<Result>();
}

/// The accumulator that the user named, or else the one that the reducer picks.
template <class Named, class Picked>
using named_or_t = std::conditional_t<std::is_void_v<Named>, Picked, compute_t<Named>>;

template <class T>
using floating_t = std::conditional_t<std::is_integral_v<T>, double, T>;

template <class Named, class Item, class Out>
using floating_accumulator_t = floating_t<named_or_t<Named, wider_t<Item, Out>>>;

template <class... T>
constexpr bool check_real_numbers() {
  static_assert((is_real<T> && ...), "strew: logsumexp, variance, stddev, softmax and gradients need real numbers.");
  return (is_real<T> && ...);
}

/// Whether the arithmetic reducers take these types.
template <class Item, class Out>
constexpr bool check_numbers() {
  constexpr bool fits = is_number<Item> && is_number<Out> && is_castable<Out, Item>;
  static_assert(fits,
                "strew: this reducer needs numbers, and a complex out for complex items. For other types use "
                "strew::monoid or a reducer of your own.");
  return fits;
}

}  // namespace strew::detail
