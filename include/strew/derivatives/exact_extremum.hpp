// The gradient rule of min and max for 64-bit integers, whose winners a floating type could not tell apart.
#pragma once

#include "grad_rules.hpp"

namespace strew::detail {

/// The type in which a gradient compares the items of min or max, whose accumulator is a T.
template <class Item, class T>
using compared_t =
    std::conditional_t<is_number<T> && (!is_integer<Item> || holds_all<floating_t<T>, Item>), T, exact_real>;

template <bool Largest, class T>
struct grad_rule<extremum_of<exact_real, Largest>, T> : grad_rule<extremum_of<double, Largest>, T> {
  struct share_of_tie {
    template <class Item, class Grad>
    STREW_DETAIL_INLINE T operator()(const Item& item, const Grad& grad, const exact_real& best, int64_t ties) const {
      return beats<Largest>(best, exact_real(item)) ? T{0} : cast<T>(grad) / cast<T>(greatest<int64_t>(ties, 1));
    }
  };

  static winners_of<exact_real, Largest> stats(const stats_settings& asked) { return {{}, asked.split_ties ? 1 : 0}; }

  template <class Target, class Grad, class Best, class Winners>
  auto table(const Target& target, const Grad& grad, [[maybe_unused]] const Best& best, const Winners& winners) const {
    if constexpr (Target::splits_ties) {
      return detail::make_transformed(share_of_tie{}, target.value(), grad, best, winners);
    } else {
      return detail::where_position<T>(grad, winners, target.position(-1));
    }
  }
};

}  // namespace strew::detail
