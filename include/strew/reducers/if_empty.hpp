// Another result for empty groups.
#pragma once

#include "contract.hpp"
#include "wide_integer.hpp"

namespace strew {
namespace detail {

/// A bound reducer with another result for empty groups. It derives from the reducer, to keep its fast paths.
template <class Reducer, class Out>
struct if_empty_of : Reducer {
  static constexpr bool needs_count = true;
  static constexpr bool vectors_finish_empty = false;

  Out fallback;

  STREW_DETAIL_INLINE auto finish(const state_t<Reducer>& total, int64_t count) const {
    auto result = Reducer::finish(total, count);
    using result_type = decltype(result);
    if constexpr (may_overflow<Out, result_type> && traits_of<Reducer>::wrapping_outputs == 0) {
      // Narrowing is left to the store, which checks it.
      using type = std::conditional_t<holds_all<result_type, Out>, result_type, wide_integer>;
      return count > 0 ? cast<type>(result) : cast<type>(fallback);
    } else if constexpr (is_castable<Out, result_type>) {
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
    if constexpr (may_overflow<Out, Value>) {
      if (excess_bits(fallback, type_tag<Out>{}) != 0)
        report(as_signed_magnitude(fallback), range_of<Out>(), "the value of if_empty");
    }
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

/// Like `reducer`, but a group with no item gives `value` in the first output. A call throws strew::error for an
/// integer value that this output cannot hold.
template <class Reducer, class Value>
detail::unbound_if_empty<Reducer, Value> if_empty(Reducer reducer, Value value) {
  return {reducer, value};
}

}  // namespace strew
