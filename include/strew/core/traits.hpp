// Small tools for asking what a type offers.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace strew::detail {

template <class Void, template <class...> class Expression, class... Args>
struct detector : std::false_type {};

template <template <class...> class Expression, class... Args>
struct detector<std::void_t<Expression<Args...>>, Expression, Args...> : std::true_type {};

/// Whether Expression<Args...> is well formed.
template <template <class...> class Expression, class... Args>
inline constexpr bool detected = detector<void, Expression, Args...>::value;

template <class T>
using plain_t = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T>
struct type_tag {
  using type = T;
};

template <class... T>
struct type_list {
  static constexpr std::size_t size = sizeof...(T);

  template <class... U>
  type_list<T..., U...> operator+(type_list<U...> /*more*/) const;
};

template <class... Lists>
using joined_t = decltype((Lists{} + ...));

template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool>;

}  // namespace strew::detail
