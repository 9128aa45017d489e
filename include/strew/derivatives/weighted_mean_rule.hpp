// The gradient rule of weighted_mean and weighted_sqrt_n.
#pragma once

#include "../reducers/weighted_mean.hpp"
#include "grad_rules.hpp"

namespace strew::detail {

/// Finds a group's result, and one over its divisor, or 0 where that is 0.
template <class T, bool ByRoot, class Lanes = one_lane<>>
struct weight_scale_of : weighted_mean_of<T, ByRoot, Lanes> {
  using base = weighted_mean_of<T, ByRoot, Lanes>;
  static constexpr bool keeps_single_item = false;
  using typename base::state;
  using typename base::values;

  STREW_DETAIL_INLINE tuple<values, values> finish(const state& total, int64_t count) const {
    const T weights = Lanes::first(total.weights);
    const T inverse = detail::inverse_of(Lanes::first(total.unit));
    const T scale = weights == 0 ? 0 : inverse / (ByRoot ? math::sqrt(weights) : weights);
    return detail::tuple_of(base::finish(total, count), cast<values>(scale));
  }

  template <class Other>
  STREW_DETAIL_INLINE weight_scale_of<T, ByRoot, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// A product of weight and value gets grad[g] / divisor[g]. A weight also changes the divisor.
template <class U, bool ByRoot, class T>
struct grad_rule<weighted_mean_of<U, ByRoot>, T> : grad_rule_traits {
  static constexpr bool sees_item = false;
  static constexpr bool stats_need_old = true;
  static constexpr bool divides_by_weights = true;

  /// The derivative of the divisor by a weight is 1, or under the root, weight / divisor.
  struct divisor_formula {
    template <class V, class... Weight>
    STREW_DETAIL_INLINE V operator()(const V& grad, const V& result, const V& scale, const Weight&... weight) const {
      V term = multiply(multiply(grad, scale), subtract(cast<V>(0), result));
      ((term = multiply(term, detail::settled(multiply(weight, scale)))), ...);
      return term;
    }
  };

  static weight_scale_of<T, ByRoot> stats(const stats_settings& /*asked*/) { return {}; }

  template <class Target, class Grad, class Result, class Scale>
  auto table(const Target& /*target*/, const Grad& grad, const Result& /*result*/, const Scale& scale) const {
    return detail::lanewise<T>(product_rule{}, grad, scale);
  }

  template <class Target, class... Tables>
  auto divisor_table([[maybe_unused]] const Target& target, const Tables&... tables) const {
    if constexpr (ByRoot) {
      return detail::lanewise<T>(divisor_formula{}, tables..., target.weight());
    } else {
      return detail::lanewise<T>(divisor_formula{}, tables...);
    }
  }
};

}  // namespace strew::detail
