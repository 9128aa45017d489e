// States as trees: tuples, and structs that state their number of `parts`, with numbers or vectors as leaves.
#pragma once

#include "cast.hpp"
#include "tuple.hpp"

namespace strew::detail {

template <class T>
using parts_t = std::make_index_sequence<T::parts>;

template <class To, class F, class... States>
STREW_DETAIL_INLINE To map_parts(const F& f, const States&... states);

template <class To, size_t I, size_t N, class F, class... States>
STREW_DETAIL_INLINE auto map_part(const F& f, const States&... states) {
  using part_type = plain_t<decltype(detail::part<I, N>(std::declval<To&>()))>;
  return detail::map_parts<part_type>(f, detail::part<I, N>(states)...);
}

template <class To, size_t... I, class F, class... States>
STREW_DETAIL_INLINE To map_each_part(std::index_sequence<I...> /*parts*/, const F& f, const States&... states) {
  if constexpr (is_tuple<To>) {
    return detail::tuple_of(detail::map_part<To, I, sizeof...(I)>(f, states...)...);
  } else {
    return {detail::map_part<To, I, sizeof...(I)>(f, states...)...};
  }
}

/// Applies f to the leaves of some states side by side, and casts each result to the leaf of To.
template <class To, class F, class... States>
STREW_DETAIL_INLINE To map_parts(const F& f, const States&... states) {
  if constexpr (is_tuple<To>) {
    return detail::map_each_part<To>(std::make_index_sequence<To::size>{}, f, states...);
  } else if constexpr (detected<parts_t, To>) {
    return detail::map_each_part<To>(parts_t<To>{}, f, states...);
  } else {
    return cast<To>(f(states...));
  }
}

}  // namespace strew::detail
