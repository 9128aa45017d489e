// Checks that a policy, items and outputs have the types that a partial result was made for.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../reducers/conformance.hpp"

namespace strew::detail {

template <class Policy, bool OnDevice>
constexpr bool check_partial_policy() {
  if constexpr (check_policy<Policy>()) {
    constexpr bool matches = backend<Policy>::reaches_device == OnDevice;
    static_assert(matches, "strew: a partial result works only on the back end that made it: the CPU, or CUDA.");
    return matches;
  } else {
    return false;
  }
}

template <class Given, class Stated>
constexpr bool check_partial_item() {
  constexpr bool matches = std::is_same_v<Given, Stated>;
  static_assert(matches,
                "strew: the items must have the value type that make_partial<Item> was given. Weighted items have that "
                "of their products, and weighted_mean and weighted_sqrt_n take no others.");
  return matches;
}

template <class Stated, class Given>
inline constexpr bool is_prefix = std::is_same_v<Stated, type_list<>>;
template <class T, class... Stated, class... Given>
inline constexpr bool is_prefix<type_list<T, Stated...>, type_list<T, Given...>> =
    is_prefix<type_list<Stated...>, type_list<Given...>>;

template <class Policy, class Reducer, class Item, class Stated, class... Outs>
constexpr bool check_partial_outputs(type_tag<output_list<Outs...>> /*out*/) {
  constexpr bool matches = is_prefix<Stated, type_list<typename Outs::value_type...>>;
  static_assert(matches, "strew: the outputs must have the value types that make_partial<Item, Outs...> was given.");
  if constexpr (matches && check_reach<Policy, Outs...>() && (is_writable<Outs> && ...)) {
    return check_reducer<Reducer, Item, typename Outs::value_type...>();
  } else {
    return false;
  }
}

}  // namespace strew::detail
