// A tuple that device code can use, and access to the parts of whatever a reducer returns.
#pragma once

#include <tuple>

#include "sizes.hpp"
#include "traits.hpp"

namespace strew::detail {

/// nvcc searches each const variable for a mutable member, in a time that doubles with each nested base class: minutes
/// for an expression of ten nodes. Here it finds one at once. `at` keeps the value const.
template <size_t I, class T>
struct tuple_leaf {
#if defined(__NVCC__)
  mutable T value;
#else
  T value;
#endif
};

template <class Indices, class... T>
struct tuple_leaves;
template <size_t... I, class... T>
struct tuple_leaves<std::index_sequence<I...>, T...> : tuple_leaf<I, T>... {};

template <class... T>
struct tuple : tuple_leaves<std::index_sequence_for<T...>, T...> {
  static constexpr size_t size = sizeof...(T);
};

template <class... T, std::enable_if_t<(std::is_trivially_destructible_v<T> && ...), int> = 0>
STREW_DETAIL_INLINE tuple<T...> tuple_of(const T&... values) {
  return {{{values}...}};
}

/// The same on the host alone, for values that own memory, as items that are expanded by a plan do. If device code
/// could copy those, nvcc would warn of it at a place that no pragma covers.
template <class... T, std::enable_if_t<!(std::is_trivially_destructible_v<T> && ...), int> = 0>
tuple<T...> tuple_of(const T&... values) {
  return {{{values}...}};
}

template <size_t I, class T>
STREW_DETAIL_INLINE const T& at(const tuple_leaf<I, T>& leaf) {
  return leaf.value;
}

template <size_t I, class T>
STREW_DETAIL_INLINE T& at(tuple_leaf<I, T>& leaf) {
  return leaf.value;
}

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<tuple<T...>> = true;

template <size_t First, class Tuple, size_t... I>
STREW_DETAIL_INLINE auto slice([[maybe_unused]] const Tuple& whole, std::index_sequence<I...> /*elements*/) {
  return detail::tuple_of(detail::at<First + I>(whole)...);
}

template <size_t First, size_t Count, class Tuple>
STREW_DETAIL_INLINE auto slice(const Tuple& whole) {
  return detail::slice<First>(whole, std::make_index_sequence<Count>{});
}

/// Appends the elements of tuples to the values `A`. It makes no tuples on the way, since they might own memory.
template <class... A>
struct joiner {
  STREW_DETAIL_INLINE static tuple<A...> join(const A&... a) { return detail::tuple_of(a...); }

  template <size_t... I, class... B, class... Rest>
  STREW_DETAIL_INLINE static auto join(const A&... a,
                                       [[maybe_unused]] const tuple_leaves<std::index_sequence<I...>, B...>& b,
                                       const Rest&... rest) {
    return joiner<A..., B...>::join(a..., detail::at<I>(b)..., rest...);
  }
};

/// The elements of all the tuples.
template <class... Tuples>
STREW_DETAIL_INLINE auto joined(const Tuples&... tuples) {
  return joiner<>::join(tuples...);
}

/// Host only: f(elements...).
template <class F, size_t... I, class... T>
decltype(auto) unpack(const tuple_leaves<std::index_sequence<I...>, T...>& elements, F&& f) {
  return f(detail::at<I>(elements)...);
}

template <size_t I, class First, class... Rest>
STREW_DETAIL_INLINE auto& nth(First& first, Rest&... rest) {
  if constexpr (I == 0) {
    return first;
  } else {
    return detail::nth<I - 1>(rest...);
  }
}

/// The most parts that a tuple of another library, or a struct, may have.
inline constexpr size_t max_parts = 6;

template <class T>
using tuple_size_t = decltype(std::tuple_size<T>::value);

struct any_part {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

template <class T, class... Parts>
using braced_t = decltype(T{std::declval<Parts>()...});

/// The number of elements of any kind of tuple, or of members of a plain struct; 1 for anything else.
template <class T, class... Parts>
STREW_HOST_DEVICE constexpr size_t count_parts() {
  if constexpr (is_tuple<T>) {
    return T::size;
  } else if constexpr (detected<tuple_size_t, T>) {
    return std::tuple_size<T>::value;
  } else if constexpr (!std::is_aggregate_v<T>) {
    return 1;
  } else if constexpr (detected<braced_t, T, any_part, Parts...>) {
    return count_parts<T, any_part, Parts...>();
  } else {
    return sizeof...(Parts);
  }
}

/// Part I of a value with N parts: the value itself, an element of any kind of tuple, or a member of a struct.
template <size_t I, size_t N, class T>
STREW_DETAIL_INLINE auto& part(T& whole) {
  if constexpr (is_tuple<plain_t<T>>) {
    return detail::at<I>(whole);
  } else if constexpr (N == 1) {
    return whole;
  } else if constexpr (N == 2) {
    auto& [a, b] = whole;
    return detail::nth<I>(a, b);
  } else if constexpr (N == 3) {
    auto& [a, b, c] = whole;
    return detail::nth<I>(a, b, c);
  } else if constexpr (N == 4) {
    auto& [a, b, c, d] = whole;
    return detail::nth<I>(a, b, c, d);
  } else if constexpr (N == 5) {
    auto& [a, b, c, d, e] = whole;
    return detail::nth<I>(a, b, c, d, e);
  } else {
    auto& [a, b, c, d, e, f] = whole;
    return detail::nth<I>(a, b, c, d, e, f);
  }
}

template <class T, size_t... I>
STREW_DETAIL_INLINE auto tuple_of_parts(const T& whole, std::index_sequence<I...> /*parts*/) {
  return detail::tuple_of(detail::part<I, sizeof...(I)>(whole)...);
}

}  // namespace strew::detail
