// One of the partial derivatives that the df of with_derivative returns, as a function of its own.
#pragma once

#include "../core/cast.hpp"
#include "../core/tuple.hpp"

namespace strew::detail {

/// The derivative by argument K of N, as a T.
template <class T, size_t K, size_t N, class Derivative>
struct partial_derivative {
  Derivative derivative;

  template <class Partials>
  STREW_DETAIL_INLINE static T pick(const Partials& partials) {
    constexpr bool has_all = N == 1 ? is_number<Partials> : !is_number<Partials> && count_parts<Partials>() == N;
    static_assert(has_all,
                  "strew: the df of with_derivative must return one partial derivative for each argument of f: a "
                  "tuple or a struct of them, or a number for one argument.");
    if constexpr (has_all) {
      return cast<T>(detail::part<K, N>(partials));
    } else {
      return {};
    }
  }

  STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
  template <class... Values>
  STREW_DETAIL_INLINE T operator()(const Values&... values) const {
    return pick(derivative(values...));
  }
  STREW_DETAIL_ALLOW_CONVERSIONS_END
};

}  // namespace strew::detail
