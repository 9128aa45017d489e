// Which items have the same bits in every kernel. One kernel may fuse a product with a sum where another does not.
#pragma once

#include "input_gradient.hpp"

namespace strew::detail {

/// Whether a rule is made of sums and choices alone.
template <class Rule>
inline constexpr bool has_no_product =
    std::is_same_v<Rule, sum_rule> || std::is_same_v<Rule, difference_rule> || std::is_same_v<Rule, negation_rule> ||
    std::is_same_v<Rule, abs_rule> || std::is_same_v<Rule, relu_rule>;
template <class Rule, class T, bool NumberIsFirst>
inline constexpr bool has_no_product<with_number<Rule, T, NumberIsFirst>> = has_no_product<Rule>;

/// True only if no sum can follow a product. `MayMultiply` is whether none follows these items.
template <class Items, bool MayMultiply = true, class = void>
inline constexpr bool rounds_alike = is_stored<Items>;

template <class Items, bool MayMultiply>
inline constexpr bool rounds_alike<Items, MayMultiply, std::void_t<decltype(std::declval<const Items&>().table())>> =
    rounds_alike<plain_t<decltype(std::declval<const Items&>().table())>, MayMultiply>;

template <class Items, class Weights>
inline constexpr bool rounds_alike<weighted_items<Items, Weights>, true> = (rounds_alike<Items> &&
                                                                            rounds_alike<Weights>);

template <class Function>
using rule_of_t = decltype(detail::rule_of(std::declval<const Function&>().f));

template <class Function, class... Inputs, bool MayMultiply>
inline constexpr bool rounds_alike<transformed_items<Function, Inputs...>, MayMultiply> =
    std::is_same_v<rule_of_t<Function>, product_rule>
        ? MayMultiply && (rounds_alike<Inputs> && ...)
        : has_no_product<rule_of_t<Function>> && (rounds_alike<Inputs, false> && ...);

}  // namespace strew::detail
