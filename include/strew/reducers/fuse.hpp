// Several reducers as one, whose state is a tuple of theirs.
#pragma once

#include "../core/weighted_value.hpp"
#include "conformance.hpp"

namespace strew {
namespace detail {

/// One bound reducer of a fuse. It writes `Outputs` of the call's outputs, starting at `First`.
template <class Reducer, size_t First, size_t Outputs, bool WantsWeights, bool Resumes>
struct fused_part {
  using reducer_type = Reducer;
  using traits = traits_of<Reducer>;
  static constexpr size_t first = First;
  static constexpr size_t outputs = Outputs;
  static constexpr bool resumes = Resumes;

  Reducer reducer;

  template <class Value>
  STREW_DETAIL_INLINE static decltype(auto) item_of(const Value& value) {
    if constexpr (is_weighted_value<Value> && !WantsWeights) {
      return multiply(value.value, value.weight);
    } else {
      return value;
    }
  }

  template <class Value, class Position>
  STREW_DETAIL_INLINE auto lift(const Value& value, const Position& position) const {
    return detail::lift(reducer, item_of(value), position);
  }

  template <class Olds>
  STREW_DETAIL_INLINE auto resume(const Olds& olds) const {
    if constexpr (traits::resumes_all_outputs) {
      return reducer.resume(detail::slice<First, Outputs>(olds));
    } else {
      return detail::resume(reducer, detail::at<First>(olds));
    }
  }

  /// The reducer's results, as a tuple.
  template <class State>
  STREW_DETAIL_INLINE auto finish(const State& state, int64_t count) const {
    return detail::tuple_of_parts(reducer.finish(state, count), std::make_index_sequence<Outputs>{});
  }

  template <class Lanes>
  STREW_DETAIL_INLINE auto across(Lanes lanes) const {
    return fused_part<decltype(reducer.across(lanes)), First, Outputs, WantsWeights, Resumes>{reducer.across(lanes)};
  }
};

/// Gives a fuse the accumulator that sizes its vectors: the widest of its reducers', if all have a vector form.
template <class Void, class... Reducers>
struct fused_accumulator {};

template <class... Reducers>
struct fused_accumulator<std::enable_if_t<(has_vector_form<Reducers> && ...)>, Reducers...> {
  static constexpr size_t bytes =
      greatest_of(traits_of<Reducers>::uses_values ? sizeof(accumulator_t<Reducers>) : 0 ...);
  using accumulator = std::conditional_t<(bytes > sizeof(float)), double, float>;
};

template <class Indices, class... Parts>
struct fused_of;

template <size_t... I, class... Parts>
struct fused_of<std::index_sequence<I...>, Parts...> : reducer_traits,
                                                       fused_accumulator<void, typename Parts::reducer_type...> {
  static constexpr bool needs_count = (Parts::traits::needs_count || ...);
  static constexpr bool is_exact = (Parts::traits::is_exact && ...);
  static constexpr bool favours_left = (Parts::traits::favours_left || ...);
  static constexpr bool keeps_single_item = (Parts::traits::keeps_single_item && ...);
  static constexpr bool vectors_finish_empty = (Parts::traits::vectors_finish_empty && ...);
  static constexpr bool is_costly = sizeof...(Parts) > 2 || (Parts::traits::is_costly || ...);
  static constexpr bool uses_values = (Parts::traits::uses_values || ...);
  static constexpr bool uses_positions = (may_use_positions<typename Parts::reducer_type> || ...);
  static constexpr unsigned position_outputs = ((Parts::traits::position_outputs << Parts::first) | ...);
  static constexpr unsigned count_outputs = ((Parts::traits::count_outputs << Parts::first) | ...);
  static constexpr unsigned wrapping_outputs = ((Parts::traits::wrapping_outputs << Parts::first) | ...);
  static constexpr bool resumes_all_outputs = true;
  static constexpr bool resumes = (Parts::resumes && ...);
  using state = tuple<state_t<typename Parts::reducer_type>...>;

  tuple<Parts...> parts;

  STREW_DETAIL_INLINE state identity() const { return detail::tuple_of(detail::at<I>(parts).reducer.identity()...); }

  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& position) const {
    return detail::tuple_of(detail::at<I>(parts).lift(value, position)...);
  }

  template <class Olds>
  STREW_DETAIL_INLINE state resume(const Olds& olds) const {
    return detail::tuple_of(detail::at<I>(parts).resume(olds)...);
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    return detail::tuple_of<state_t<typename Parts::reducer_type>...>(
        detail::at<I>(parts).reducer.combine(detail::at<I>(a), detail::at<I>(b))...);
  }

  STREW_DETAIL_INLINE state append(const state& a, const state& later) const {
    return detail::tuple_of(detail::append(detail::at<I>(parts).reducer, detail::at<I>(a), detail::at<I>(later))...);
  }

  STREW_DETAIL_INLINE state share_with(const state& own, const state& other) const {
    return detail::tuple_of(
        detail::share_with(detail::at<I>(parts).reducer, detail::at<I>(own), detail::at<I>(other))...);
  }

  STREW_DETAIL_INLINE auto finish(const state& all, int64_t count) const {
    return detail::joined(detail::at<I>(parts).finish(detail::at<I>(all), count)...);
  }

  template <class Lanes>
  STREW_DETAIL_INLINE auto across(Lanes lanes) const {
    using result = fused_of<std::index_sequence<I...>, decltype(std::declval<const Parts&>().across(lanes))...>;
    return result{{}, {}, detail::tuple_of(detail::at<I>(parts).across(lanes)...)};
  }
};

template <class... Parts>
auto fuse_parts(const Parts&... parts) {
  return fused_of<std::index_sequence_for<Parts...>, Parts...>{{}, {}, detail::tuple_of(parts...)};
}

/// Drops the first `Count` types, but never the last one.
template <size_t Count, class First, class... Rest>
constexpr auto types_after(type_list<First, Rest...> types) {
  if constexpr (Count == 0 || sizeof...(Rest) == 0) {
    return types;
  } else {
    return detail::types_after<Count - 1>(type_list<Rest...>{});
  }
}

template <class... Reducers>
struct unbound_fuse {
  tuple<Reducers...> reducers;

  template <class Item, class... Outs>
  auto bind_outputs() const {
    return bind_from<0, 0, Item>(type_list<Outs...>{});
  }

 private:
  /// Binds reducer K and those after it, one at a time, since a reducer's number of outputs is known only once it is
  /// bound.
  template <size_t K, size_t First, class Item, class Out, class... Later, class... Parts>
  auto bind_from(type_list<Out, Later...> outs, const Parts&... parts) const {
    if constexpr (K == sizeof...(Reducers)) {
      return detail::fuse_parts(parts...);
    } else {
      constexpr bool weighs = wants_weights<plain_t<decltype(detail::at<K>(reducers))>>;
      using item = std::conditional_t<weighs, Item, unweighted_t<Item>>;
      const auto reducer = detail::bind_reducer<item, Out, Later...>(detail::at<K>(reducers));
      using bound = plain_t<decltype(reducer)>;
      if constexpr (check_members<bound, item>()) {
        constexpr size_t outputs = count_outputs<result_t<bound>, Out>();
        return bind_from<K + 1, First + outputs, Item>(
            detail::types_after<outputs>(outs), parts...,
            fused_part<bound, First, outputs, weighs, can_resume<bound, Out>()>{reducer});
      } else {
        return refused{};
      }
    }
  }
};

template <class... Reducers>
inline constexpr bool wants_weights<unbound_fuse<Reducers...>> = (wants_weights<Reducers> || ...);

}  // namespace detail

/// Runs all the reducers on one read of the items, into outputs(o1, o2, ...), which has the outputs of each in turn.
///
/// The output of a count may have all of the items' columns, one or none. Under include_self(), each reducer takes the
/// old value of its own first output.
template <class First, class... Rest>
detail::unbound_fuse<First, Rest...> fuse(First reducer, Rest... others) {
  return {detail::tuple_of(reducer, others...)};
}

}  // namespace strew
