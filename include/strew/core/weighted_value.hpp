// An item that brings its weight along, for the reducers that divide by the weights.
#pragma once

#include "traits.hpp"

namespace strew::detail {

template <class T>
struct weighted_value {
  T value;  // Before it is weighted, since the product may be out of range
  T weight;
};

template <class T>
inline constexpr bool is_weighted_value = false;
template <class T>
inline constexpr bool is_weighted_value<weighted_value<T>> = true;

template <class T>
struct unweighted : type_tag<T> {};
template <class T>
struct unweighted<weighted_value<T>> : type_tag<T> {};
template <class T>
using unweighted_t = typename unweighted<T>::type;

/// Whether a reducer, before it is bound, asks weighted items for such values.
template <class Reducer>
inline constexpr bool wants_weights = false;

}  // namespace strew::detail
