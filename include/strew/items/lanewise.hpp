// strew's own functions of items, which are written once for scalars and vectors.
#pragma once

#include "transformed.hpp"

namespace strew::detail {

/// Converts all arguments to lanes of T, and calls `Rule` on them.
template <class T, class Rule>
struct lanewise_function : lane_function {
  Rule rule;

  template <class... Values>
  STREW_DETAIL_INLINE T operator()(const Values&... values) const {
    return on_lanes<one_lane<>>(values...);
  }

  template <class Lanes, class... Values>
  STREW_DETAIL_INLINE auto on_lanes(const Values&... values) const {
    return rule(cast<typename Lanes::template of<T>>(values)...);
  }
};

/// Items of type T that are rule(inputs[i]...). The rule is a template over scalars and vectors (core/arithmetic.hpp).
template <class T, class Rule, class... Inputs>
auto lanewise(const Rule& rule, const Inputs&... inputs) {
  return detail::make_transformed(lanewise_function<T, Rule>{{}, rule}, inputs...);
}

struct product_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& a, const V& b) const {
    return multiply(a, b);
  }
};

struct sum_rule {
  template <class V, class... Rest>
  STREW_DETAIL_INLINE V operator()(const V& first, const Rest&... rest) const {
    V total = first;
    ((total = add(total, rest)), ...);
    return total;
  }
};

}  // namespace strew::detail
