// The same reducer with its sums in double, for a state that takes in any number of others, one after another.
#pragma once

#include "fuse.hpp"
#include "if_empty.hpp"
#include "logsumexp.hpp"
#include "variance.hpp"
#include "weighted_mean.hpp"

namespace strew::detail {

/// The widened form of a reducer. One that is not built on sums stays as it is. Both forms have states with the same
/// parts, so map_parts converts them.
template <class Reducer>
Reducer widened(const Reducer& reducer) {
  return reducer;
}

template <class T>
sum_of<long_sum_t<T>> widened(const sum_of<T>& /*reducer*/) {
  return {};
}

template <class T, bool ByRoot>
scaled_sum_of<long_sum_t<T>, ByRoot> widened(const scaled_sum_of<T, ByRoot>& /*reducer*/) {
  return {};
}

template <class T, bool ByRoot>
weighted_mean_of<long_sum_t<T>, ByRoot> widened(const weighted_mean_of<T, ByRoot>& /*reducer*/) {
  return {};
}

template <class T>
logsumexp_of<long_sum_t<T>> widened(const logsumexp_of<T>& /*reducer*/) {
  return {};
}

template <class T, bool TakesRoot>
variance_of<long_sum_t<T>, TakesRoot> widened(const variance_of<T, TakesRoot>& reducer) {
  return {{}, reducer.correction};
}

template <class Reducer, class Out>
auto widened(const if_empty_of<Reducer, Out>& reducer);

template <class Reducer, size_t First, size_t Outputs, bool WantsWeights, bool Resumes>
auto widened(const fused_part<Reducer, First, Outputs, WantsWeights, Resumes>& part);

template <size_t... I, class... Parts>
auto widened(const fused_of<std::index_sequence<I...>, Parts...>& reducer) {
  return detail::fuse_parts(detail::widened(detail::at<I>(reducer.parts))...);
}

template <class Reducer>
using widened_t = decltype(detail::widened(std::declval<const Reducer&>()));

template <class Reducer, class Out>
auto widened(const if_empty_of<Reducer, Out>& reducer) {
  return if_empty_of<widened_t<Reducer>, Out>{detail::widened(static_cast<const Reducer&>(reducer)), reducer.fallback};
}

template <class Reducer, size_t First, size_t Outputs, bool WantsWeights, bool Resumes>
auto widened(const fused_part<Reducer, First, Outputs, WantsWeights, Resumes>& part) {
  return fused_part<widened_t<Reducer>, First, Outputs, WantsWeights, Resumes>{detail::widened(part.reducer)};
}

}  // namespace strew::detail
