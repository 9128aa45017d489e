// Another result for empty groups.
#pragma once

#include "contract.hpp"

namespace strew {
namespace detail {

/// Inherits the reducer's fast paths.
template <class Reducer, class Out>
struct if_empty_of : Reducer {
  static constexpr bool needs_count = true;
  static constexpr bool vectors_finish_empty = false;

  Out fallback;

  STREW_DETAIL_INLINE auto finish(const state_t<Reducer>& total, int64_t count) const {
    auto result = Reducer::finish(total, count);
    using result_type = decltype(result);
    if constexpr (is_castable<Out, result_type>) {
      return count > 0 ? cast<Out>(result) : fallback;
    } else {
      auto& value = detail::part<0, count_parts<result_type>()>(result);
      if (count == 0) value = cast<plain_t<decltype(value)>>(fallback);
      return result;
    }
  }
};

template <class Reducer, class Value>
struct unbound_if_empty {
  Reducer reducer;
  Value fallback;

  template <class Item, class Out>
  auto bind() const {
    return bind_outputs<Item, Out>();
  }

  template <class Item, class Out, class... Later>
  auto bind_outputs() const {
    const auto bound = detail::bind_reducer<Item, Out, Later...>(reducer);
    if constexpr (detected<result_t, plain_t<decltype(bound)>>) {
      return if_empty_of<plain_t<decltype(bound)>, Out>{bound, cast<Out>(fallback)};
    } else {
      return bound;  // To be refused with its own message
    }
  }
};

template <class Reducer, class Value>
inline constexpr bool wants_weights<unbound_if_empty<Reducer, Value>> = wants_weights<Reducer>;

}  // namespace detail

/// Like `reducer`, but a group with no item gives `value` in the first output.
template <class Reducer, class Value>
detail::unbound_if_empty<Reducer, Value> if_empty(Reducer reducer, Value value) {
  return {reducer, value};
}

}  // namespace strew
