// A reducer from an operator and its identity.
#pragma once

#include "../core/operators.hpp"
#include "contract.hpp"

namespace strew {
namespace detail {

template <class Op, class T>
struct monoid_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr unsigned wrapping_outputs = is_standard_operator<Op> ? 1 : 0;  // Sums, products and bits
  using state = T;

  Op op;
  T neutral;

  STREW_DETAIL_INLINE state identity() const { return neutral; }
  template <class Value, std::enable_if_t<is_castable<T, Value>, int> = 0>
  STREW_DETAIL_INLINE state lift(const Value& value, int64_t /*position*/) const {
    return cast<T>(value);
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return detail::apply_operator(op, a, b); }
  STREW_DETAIL_INLINE state finish(const state& total, int64_t /*count*/) const { return total; }
};

/// The accumulator of a monoid. The items' type takes part, so that an identity written as 0 does not make a sum of
/// floats one of ints. Out's type counts only where it is safe: a floating one would break a bit operation, and an
/// unsigned one the order of signed items.
template <class Identity, class Item, class Out>
auto monoid_state() {
  if constexpr (is_real<Identity> && is_real<Item>) {
    using common = std::common_type_t<compute_t<Identity>, compute_t<Item>>;
    if constexpr (is_integer<common> && std::is_signed_v<common> && std::is_signed_v<Item> && is_integer<Out> &&
                  std::is_unsigned_v<Out> && sizeof(Out) >= sizeof(common)) {
      return type_tag<int64_t>{};
    } else if constexpr (is_real<Out> && std::is_integral_v<common> == std::is_integral_v<Out>) {
      return type_tag<std::common_type_t<common, compute_t<Out>>>{};
    } else {
      return type_tag<common>{};
    }
  } else {
    return type_tag<std::conditional_t<is_real<Identity> && is_complex<Item>, Item, Identity>>{};
  }
}

template <class Op, class Identity>
struct unbound_monoid {
  Op op;
  Identity identity;

  template <class Item, class Out>
  auto bind() const {
    using state = typename decltype(monoid_state<Identity, Item, Out>())::type;
    return monoid_of<Op, state>{{}, op, cast<state>(identity)};
  }
};

}  // namespace detail

/// Reduces with `op`, which is associative and commutative; an empty group gives `identity`. Real numbers accumulate in
/// the common type of the identity and the items, other types in the identity's.
template <class Op, class Identity>
detail::unbound_monoid<Op, Identity> monoid(Op op, Identity identity) {
  return {op, identity};
}

}  // namespace strew
