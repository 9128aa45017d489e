// What softmax and its gradient need to know of a group.
#pragma once

#include "logsumexp.hpp"
#include "weighted_mean.hpp"

namespace strew::detail {

/// Gives the largest item, and the sum of the exponentials relative to it: as its logarithm, or else its reciprocal.
/// Adding the two, as logsumexp does, would round away the digits of the second.
template <class T, bool IsLog, class Lanes = one_lane<>>
struct normaliser_of : logsumexp_of<T, Lanes> {
  using typename logsumexp_of<T, Lanes>::state;
  using typename logsumexp_of<T, Lanes>::values;

  STREW_DETAIL_INLINE tuple<values, values> finish(const state& all, int64_t /*count*/) const {
    // Where all items are -inf, they stay so.
    const values shift = is_finite_math ? detail::at_least(all.largest, cast<values>(detail::opaque(+lowest<T>)))
                                        : choose(all.largest == cast<values>(+lowest<T>), cast<values>(0), all.largest);
    // NaN where one is +inf. The total of an empty group is never used.
    const values total = add(choose(all.total == cast<values>(0), cast<values>(1), all.total), subtract(shift, shift));
    return detail::tuple_of(shift, IsLog ? detail::logarithm(total) : cast<values>(1) / total);
  }

  template <class Other>
  STREW_DETAIL_INLINE normaliser_of<T, IsLog, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// Sums the first of two values, but gives +inf for a group in which the second is 0 throughout.
template <class T, class Lanes = one_lane<>>
struct live_sum_of : weighted_mean_of<T, false, Lanes> {
  using typename weighted_mean_of<T, false, Lanes>::state;
  using typename weighted_mean_of<T, false, Lanes>::values;

  STREW_DETAIL_INLINE values finish(const state& total, int64_t /*count*/) const {
    return choose(total.weights == cast<values>(0), cast<values>(+highest<T>), total.products);
  }

  template <class Other>
  STREW_DETAIL_INLINE live_sum_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

}  // namespace strew::detail
