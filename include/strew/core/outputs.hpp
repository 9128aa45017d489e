// Several outputs of one call.
#pragma once

#include "array.hpp"
#include "tuple.hpp"

namespace strew {
namespace detail {

template <class... Arrays>
struct output_list {
  static constexpr size_t count = sizeof...(Arrays);
  static constexpr bool on_device = (Arrays::on_device || ...);

  tuple<Arrays...> arrays;
};

template <class T>
inline constexpr bool is_output_list = false;
template <class... Arrays>
inline constexpr bool is_output_list<output_list<Arrays...>> = true;

template <class T>
inline constexpr bool is_output = is_output_list<borrowed_t<T>> || is_array_like<T>;

template <class... A, class... B>
output_list<A..., B...> operator+(const output_list<A...>& left, const output_list<B...>& right) {
  return {unpack(left.arrays, [&](const A&... a) {
    return unpack(right.arrays, [&](const B&... b) { return detail::tuple_of(a..., b...); });
  })};
}

template <class Array>
inline constexpr bool is_writable =
    std::is_assignable_v<decltype(*std::declval<typename Array::iterator&>()), const typename Array::value_type&>;

/// The output_list of an argument that is an array or outputs(...).
template <class T>
auto as_list(T& arrays) {
  if constexpr (is_output_list<borrowed_t<T>>) {
    return detail::borrowed(arrays);
  } else {
    return output_list<decltype(detail::as_array(arrays))>{{{{detail::as_array(arrays)}}}};
  }
}

template <class... Arrays>
void check_writable(const output_list<Arrays...>& /*list*/) {
  static_assert((is_writable<Arrays> && ...), "strew: an output must be writable, not const.");
}

template <class Out>
auto as_outputs(Out& out) {
  auto list = detail::as_list(out);
  detail::check_writable(list);
  return list;
}

}  // namespace detail

/// The outputs of a reducer that has several, such as outputs(values, positions) for argmax. Lists may nest.
/// Where a backward pass only reads them, the arrays may be const.
template <class First, class... Rest>
auto outputs(First&& first, Rest&&... rest) {
  detail::keeper kept;
  return kept.wrap(
      (detail::as_list(kept(std::forward<First>(first))) + ... + detail::as_list(kept(std::forward<Rest>(rest)))));
}

}  // namespace strew
