// The gradient that each reducer passes to an item, as a lazy table with a row for each group: a term.
//
//     auto summary(summary_settings) const;   // Optional: a reducer of group_stats.hpp
//     auto table(site, grads..., results...) const;
//
// `grads` are those of the reducer's outputs, and `results` come from the summary, or else are the forward outputs. The
// site has the item's value() and position(old), where `old` is the position by which the term knows out's old value.
#pragma once

#include "../items/lanewise.hpp"
#include "../items/weighted.hpp"
#include "../reducers/logical.hpp"
#include "../reducers/mean.hpp"
#include "../reducers/normaliser.hpp"
#include "group_stats.hpp"

namespace strew::detail {

struct summary_settings {
  bool split_ties;
  bool knows_old;  // Whether the call has out's old values
};

/// A term derives from this, and hides what differs.
struct term_traits {
  static constexpr size_t outputs = 1;    // Of its reducer
  static constexpr size_t gradients = 1;  // How many of those, from the first, have one
  static constexpr bool reads_out = false;
  static constexpr bool sees_item = true;  // If not, something else must tell which items are dropped.
  static constexpr bool summary_needs_old = false;
  static constexpr bool out_stands_for_old = false;  // Whether the summary can make do with the forward result
  static constexpr bool needs_value = false;
  static constexpr bool may_split_ties = false;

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

template <class T, class Grad, class Positions, class Position>
auto where_position(const Grad& grad, const Positions& positions, const Position& position) {
  return detail::make_transformed(at_position<T>{}, grad, positions, position);
}

/// `T` is the type in which gradients are computed.
template <class Reducer, class T>
struct term_of;

struct no_term : term_traits {
  static constexpr size_t gradients = 0;
  static constexpr bool sees_item = false;
};

template <class U, class T>
struct term_of<count_of<U>, T> : no_term {};
template <class Item, bool All, class T>
struct term_of<logical_of<Item, All>, T> : no_term {};

template <class U, class T>
struct term_of<sum_of<U>, T> : term_traits {
  static constexpr bool sees_item = false;

  template <class Site, class Grad>
  Grad table(const Site& /*site*/, const Grad& grad) const {
    return grad;
  }
};

template <class U, bool ByRoot, class T>
struct term_of<scaled_sum_of<U, ByRoot>, T> : term_traits {
  static constexpr bool sees_item = false;

  static count_scale_of<T, ByRoot> summary(const summary_settings& /*asked*/) { return {}; }

  template <class Site, class Grad, class Scale>
  auto table(const Site& /*site*/, const Grad& grad, const Scale& scale) const {
    return detail::make_weighted(grad, scale.as_array(), false);
  }
};

template <class T>
struct product_term : term_traits {
  static constexpr bool summary_needs_old = true;
  static constexpr bool needs_value = true;

  /// The product of the others: that of the group, less the item's part in it.
  struct rule {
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

  static factors_of<T> summary(const summary_settings& /*asked*/) { return {}; }

  template <class Site, class... Tables>
  auto table(const Site& site, const Tables&... tables) const {
    return detail::lanewise<T>(rule{}, site.value(), tables...);
  }
};

template <class U, class T>
struct term_of<integer_product_of<U>, T> : product_term<T> {};
template <class U, class T>
struct term_of<floating_product_of<U>, T> : product_term<T> {};

template <class U, bool Largest, class T>
struct term_of<extremum_of<U, Largest>, T> : term_traits {
  static constexpr bool summary_needs_old = true;
  static constexpr bool needs_value = true;
  static constexpr bool may_split_ties = true;

  struct splitting_rule {
    template <class V>
    STREW_DETAIL_INLINE V operator()(const V& item, const V& grad, const V& best, const V& ties) const {
      const V rounded =
          cast<V>(cast<with_lane_t<V, floating_t<U>>>(item));  // As the best was, by a narrower accumulator
      return choose(beats<Largest>(best, rounded), cast<V>(0), grad / choose(ties == cast<V>(0), cast<V>(1), ties));
    }
  };

  static winners_of<floating_t<U>, Largest> summary(const summary_settings& asked) {
    return {{}, asked.split_ties ? 1 : 0};
  }

  template <class Site, class Grad, class Best, class Winners>
  auto table(const Site& site, const Grad& grad, [[maybe_unused]] const Best& best, const Winners& winners) const {
    if constexpr (Site::splits_ties) {
      return detail::lanewise<T>(splitting_rule{}, site.value(), grad, best, winners);
    } else {
      return detail::where_position<T>(grad, winners, site.position(-1));
    }
  }
};

template <class U, bool Largest, class T>
struct term_of<arg_extremum_of<U, Largest>, T> : term_traits {
  static constexpr size_t outputs = 2;
  static constexpr bool reads_out = true;

  template <class Site, class Grad, class Values, class Positions>
  auto table(const Site& site, const Grad& grad, const Values& /*values*/, const Positions& positions) const {
    return detail::where_position<T>(grad, positions, site.position(site.items));
  }
};

template <class U, bool Last, class T>
struct term_of<end_item_of<U, Last>, T> : term_traits {
  static end_position_of<T, Last> summary(const summary_settings& /*asked*/) { return {}; }

  template <class Site, class Grad, class Positions>
  auto table(const Site& site, const Grad& grad, const Positions& positions) const {
    return detail::where_position<T>(grad, positions, site.position(-1));
  }
};

template <class U, class T>
struct term_of<logsumexp_of<U>, T> : term_traits {
  static constexpr bool summary_needs_old = true;
  static constexpr bool out_stands_for_old = true;
  static constexpr bool needs_value = true;

  /// The item's softmax. It is not taken from the forward result, in which a large item rounds away the sum.
  struct rule {
    template <class V>
    STREW_DETAIL_INLINE V operator()(const V& item, const V& grad, const V& largest, const V& scale) const {
      return choose(detail::is_masked(item), cast<V>(0), multiply(grad, softmax_rule<false>{}(item, largest, scale)));
    }
  };

  static share_scale_of<T> summary(const summary_settings& asked) { return {{}, asked.knows_old}; }

  template <class Site, class... Tables>
  auto table(const Site& site, const Tables&... tables) const {
    return detail::lanewise<T>(rule{}, site.value(), tables...);
  }
};

template <class U, bool TakesRoot, class T>
struct term_of<variance_of<U, TakesRoot>, T> : term_traits {
  static constexpr bool summary_needs_old = true;
  static constexpr bool needs_value = true;

  /// It takes the item in its own type, since T may round an integer.
  struct rule : lane_function {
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

  deviation_slope_of<T, TakesRoot> summary(const summary_settings& /*asked*/) const { return {{{}, correction}}; }

  template <class Site, class... Tables>
  auto table(const Site& site, const Tables&... tables) const {
    return detail::make_transformed(rule{}, site.value(), tables...);
  }
};

}  // namespace strew::detail
