// The reducer that adds up the gradients of a table's look-ups.
#pragma once

#include "../reducers/mean.hpp"

namespace strew::detail {

/// A sum, or under scale_by_frequency() a mean. That is a choice at run time, so that a call compiles one reduction.
template <class T, class Lanes = one_lane<>>
struct row_gradient_of : scaled_sum_of<T, false, Lanes> {
  using typename scaled_sum_of<T, false, Lanes>::state;

  bool scales;

  bool uses_count() const { return scales; }

  STREW_DETAIL_INLINE state finish(const state& total, int64_t count) const {
    return scales ? scaled_sum_of<T, false, Lanes>::finish(total, count) : total;
  }

  template <class Other>
  STREW_DETAIL_INLINE row_gradient_of<T, Other> across(Other /*lanes*/) const {
    return {{}, scales};
  }
};

}  // namespace strew::detail
