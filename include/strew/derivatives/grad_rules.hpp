// The gradient rule of each reducer. It gives an item's gradient as a lazy table with a row for each group, which may
// read the item that asks for the row.
//
//     auto stats(stats_settings) const;   // Optional: the reducer of group_stats.hpp that finds what table needs
//     auto table(target, grads..., results...) const;
//     auto divisor_table(target, grads..., results...) const;   // Optional: what a weight gets beside its product's
//     share
//
// `grads` are the gradients of the reducer's outputs. `results` are the group statistics, or the forward outputs for a
// rule that reads those. The target (grad_targets.hpp) stands for the item, or for out's old value.
#pragma once

#include "../items/lanewise.hpp"
#include "../items/weighted.hpp"
#include "../reducers/logical.hpp"
#include "../reducers/mean.hpp"
#include "../reducers/normaliser.hpp"
#include "group_stats.hpp"

namespace strew::detail {

/// What the statistics of a rule may depend on.
struct stats_settings {
  bool split_ties;
  bool knows_old;  // Whether the call has out's old values
};

/// The properties of a gradient rule, which derives from this and overrides those that differ.
struct grad_rule_traits {
  static constexpr size_t outputs = 1;           // Of its reducer
  static constexpr size_t gradients = 1;         // How many of those, from the first, have one
  static constexpr bool reads_out = false;       // Whether the table takes the forward outputs
  static constexpr bool sees_item = true;        // Whether the table reads the target, and so drops what the items drop
  static constexpr bool stats_need_old = false;  // Whether the statistics need out's old value, under include_self()
  static constexpr bool out_stands_for_old = false;  // Whether the forward result can replace that old value
  static constexpr bool needs_value = false;         // Whether the gradient depends on the target's value
  static constexpr bool may_split_ties = false;      // Whether split_ties() changes the table
  static constexpr bool saves_positions = false;     // Whether the second output tells which item gets the gradient
  static constexpr bool divides_by_weights =
      false;  // Whether the statistics take weights, and there is a divisor_table

  STREW_DETAIL_NOT_EMPTY
};

/// `grad` where two positions agree, and else 0.
template <class T>
struct at_position : lane_function {
  template <class Grad, class A, class B>
  STREW_DETAIL_INLINE T operator()(const Grad& grad, const A& a, const B& b) const {
    return on_lanes<one_lane<>>(grad, a, b);
  }

  template <class Lanes, class Grad, class A, class B>
  STREW_DETAIL_INLINE auto on_lanes(const Grad& grad, const A& a, const B& b) const {
    using values = typename Lanes::template of<T>;
    return choose(Lanes::same_integers(a, b), cast<values>(grad), cast<values>(0));
  }
};

/// A table that is `grad` where the target has the position that `positions` holds for its group, and else 0.
template <class T, class Grad, class Positions, class Position>
auto where_position(const Grad& grad, const Positions& positions, const Position& position) {
  return detail::make_transformed(at_position<T>{}, grad, positions, position);
}

/// The rule of a bound reducer. `T` is the type in which gradients are computed. Below, g is the item's group.
template <class Reducer, class T>
struct grad_rule;

/// count, any and all have no gradient.
struct no_grad_rule : grad_rule_traits {
  static constexpr size_t gradients = 0;
  static constexpr bool sees_item = false;
};

template <class U, class T>
struct grad_rule<count_of<U>, T> : no_grad_rule {};
template <class Item, bool All, class T>
struct grad_rule<logical_of<Item, All>, T> : no_grad_rule {};

/// sum: grad[g].
template <class U, class T>
struct grad_rule<sum_of<U>, T> : grad_rule_traits {
  static constexpr bool sees_item = false;

  template <class Target, class Grad>
  Grad table(const Target& /*target*/, const Grad& grad) const {
    return grad;
  }
};

/// mean: grad[g] / count[g]. sqrt_n divides by the root of the count.
template <class U, bool ByRoot, class T>
struct grad_rule<scaled_sum_of<U, ByRoot>, T> : grad_rule_traits {
  static constexpr bool sees_item = false;

  static count_scale_of<T, ByRoot> stats(const stats_settings& /*asked*/) { return {}; }

  template <class Target, class Grad, class Scale>
  auto table(const Target& /*target*/, const Grad& grad, const Scale& scale) const {
    return detail::make_weighted(grad, scale.as_array(), false);
  }
};

/// prod: grad[g] times the product of the group's other items.
template <class T>
struct product_grad_rule : grad_rule_traits {
  static constexpr bool stats_need_old = true;
  static constexpr bool needs_value = true;

  /// Divides the item out of its group's product, in which zeros and infinities are counted apart.
  struct formula {
    template <class V>
    STREW_DETAIL_INLINE V operator()(const V& item, const V& grad, const V& fraction, const V& steps, const V& zeros,
                                     const V& infinities) const {
      const V zero = cast<V>(0);
      const auto own = factors<V, V>::of(item);
      const auto regular = detail::extend(fraction / own.regular.fraction, subtract(steps, own.regular.steps));
      const auto others = detail::times(regular, detail::extend(grad, zero));
      const auto lacks_zero = zeros == own.zeros;
      const V if_infinite = multiply(choose(lacks_zero, others.fraction, zero), cast<V>(+highest<T>));
      return choose(infinities == own.infinities, choose(lacks_zero, detail::nearest(others), zero), if_infinite);
    }
  };

  static factors_of<T> stats(const stats_settings& /*asked*/) { return {}; }

  template <class Target, class... Tables>
  auto table(const Target& target, const Tables&... tables) const {
    return detail::lanewise<T>(formula{}, target.value(), tables...);
  }
};

template <class U, class T>
struct grad_rule<integer_product_of<U>, T> : product_grad_rule<T> {};
template <class U, class T>
struct grad_rule<floating_product_of<U>, T> : product_grad_rule<T> {};

/// min and max: grad[g] for the first item that has the extremum, or under split_ties(), grad[g] / ties[g] for all.
template <class U, bool Largest, class T>
struct grad_rule<extremum_of<U, Largest>, T> : grad_rule_traits {
  static constexpr bool stats_need_old = true;
  static constexpr bool needs_value = true;
  static constexpr bool may_split_ties = true;

  struct splitting_formula {
    template <class V>
    STREW_DETAIL_INLINE V operator()(const V& item, const V& grad, const V& best, const V& ties) const {
      // Round the item as the extremum was rounded, whose accumulator may be narrower.
      const V rounded = cast<V>(cast<with_lane_t<V, floating_t<U>>>(item));
      return choose(beats<Largest>(best, rounded), cast<V>(0), grad / choose(ties == cast<V>(0), cast<V>(1), ties));
    }
  };

  static winners_of<floating_t<U>, Largest> stats(const stats_settings& asked) {
    return {{}, asked.split_ties ? 1 : 0};
  }

  template <class Target, class Grad, class Best, class Winners>
  auto table(const Target& target, const Grad& grad, [[maybe_unused]] const Best& best, const Winners& winners) const {
    if constexpr (Target::splits_ties) {
      return detail::lanewise<T>(splitting_formula{}, target.value(), grad, best, winners);
    } else {
      return detail::where_position<T>(grad, winners, target.position(-1));
    }
  }
};

/// argmin and argmax: grad[g] for the item at the position that the forward call found.
template <class U, bool Largest, class T>
struct grad_rule<arg_extremum_of<U, Largest>, T> : grad_rule_traits {
  static constexpr size_t outputs = 2;
  static constexpr bool reads_out = true;
  static constexpr bool saves_positions = true;
  using gradient_type = T;

  template <class Target, class Grad, class Values, class Positions>
  auto table(const Target& target, const Grad& grad, const Values& /*values*/, const Positions& positions) const {
    return detail::where_position<T>(grad, positions, target.position(target.items));
  }
};

/// first and last: grad[g] for the item that was picked.
template <class U, bool Last, class T>
struct grad_rule<end_item_of<U, Last>, T> : grad_rule_traits {
  static end_position_of<T, Last> stats(const stats_settings& /*asked*/) { return {}; }

  template <class Target, class Grad, class Positions>
  auto table(const Target& target, const Grad& grad, const Positions& positions) const {
    return detail::where_position<T>(grad, positions, target.position(-1));
  }
};

/// logsumexp: grad[g] times the item's softmax.
template <class U, class T>
struct grad_rule<logsumexp_of<U>, T> : grad_rule_traits {
  static constexpr bool stats_need_old = true;
  static constexpr bool out_stands_for_old = true;
  static constexpr bool needs_value = true;

  /// Takes the softmax from the statistics, since in the forward result a large item rounds away the sum.
  struct formula {
    template <class V>
    STREW_DETAIL_INLINE V operator()(const V& item, const V& grad, const V& largest, const V& scale) const {
      return choose(detail::is_masked(item), cast<V>(0), multiply(grad, softmax_rule<false>{}(item, largest, scale)));
    }
  };

  static share_scale_of<T> stats(const stats_settings& asked) { return {{}, asked.knows_old}; }

  template <class Target, class... Tables>
  auto table(const Target& target, const Tables&... tables) const {
    return detail::lanewise<T>(formula{}, target.value(), tables...);
  }
};

/// variance: grad[g] * 2 (item - mean[g]) / (count[g] - correction). stddev also divides by twice its result.
template <class U, bool TakesRoot, class T>
struct grad_rule<variance_of<U, TakesRoot>, T> : grad_rule_traits {
  static constexpr bool stats_need_old = true;
  static constexpr bool needs_value = true;

  /// grad * slope * deviation. It takes the item in its own type, since T may round an integer.
  struct formula : lane_function {
    template <class... Values>
    STREW_DETAIL_INLINE T operator()(const Values&... values) const {
      return on_lanes<one_lane<>>(values...);
    }

    template <class Lanes, class Item, class... Values>
    STREW_DETAIL_INLINE static auto on_lanes(const Item& item, const Values&... values) {
      using V = typename Lanes::template of<T>;
      return gradient(detail::halved(cast<V>(item)), detail::residue_of_halved<V>(item), cast<V>(values)...);
    }

    template <class V, class... Inverse>
    STREW_DETAIL_INLINE static V gradient(const V& item, const V& own_residue, const V& grad, const V& mean,
                                          const V& residue, const V& slope, const Inverse&... inverse) {
      V deviation = subtract(detail::settled(subtract(item, mean)), detail::settled(subtract(residue, own_residue)));
      ((deviation = detail::settled(multiply(deviation, inverse))), ...);
      return choose(slope == cast<V>(0), slope, multiply(grad, multiply(slope, deviation)));
    }
  };

  double correction;

  deviation_slope_of<T, TakesRoot> stats(const stats_settings& /*asked*/) const { return {{{}, correction}}; }

  template <class Target, class... Tables>
  auto table(const Target& target, const Tables&... tables) const {
    return detail::make_transformed(formula{}, target.value(), tables...);
  }
};

}  // namespace strew::detail
