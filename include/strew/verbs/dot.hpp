// The body of dot: the products are lazy items, whose rows a back end adds up.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/place.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// Returns the shape of the sums of the products' rows. Throws unless the array `name` has it.
geometry check_dot_rows(const char* name, const geometry& array, const geometry& products);

/// Checks the shapes and the overlap of dot. `arguments` has the output, then the items' inputs. The last axis holds
/// the columns, unless it is the only one.
problem check_dot(const geometry& shape, int axis, const settings& asked, const argument_list& arguments);

/// Places the products for an `out` of that shape, and returns the axis of the items.
template <class Products>
int place_products(Products& products, const geometry& out, const settings& asked) {
  const int rank = products.rank();
  const int axis = resolve_axis(asked.dim.value_or(0), rank);
  if (rank > 1 && axis == rank - 1) fail<shape_error>({"dim is axis ", axis, ", which is the one that dot sums over"});
  detail::place_like(out, products, axis, asked);
  return axis;
}

template <class Policy, class A, class B, class Out>
void dot_items(const Policy& policy, const A& a, const B& b, const output_list<Out>& outs, const settings& asked) {
  using value = typename Out::value_type;
  constexpr bool are_numbers =
      is_number<typename A::value_type> && is_number<typename B::value_type> && is_number<value>;
  static_assert(are_numbers, "strew: dot needs numbers.");
  if constexpr (check_reach<Policy, A, B, Out>() && is_writable<Out> && are_numbers) {
    using product = product_t<product_t<typename A::value_type, typename B::value_type>, value>;
    static_assert(is_castable<value, product>, "strew: dot needs a complex out for complex items.");
    const Out& out = at<0>(outs.arrays);
    auto products = detail::lanewise<product>(product_rule{}, a, b);
    const int axis = detail::place_products(products, out.shape, asked);

    argument_list arguments;
    arguments.add_rows(detail::footprint_of("out", out));
    detail::list_inputs(products, arguments);
    const problem call = check_dot(products.shape, axis, asked, arguments);
    backend<Policy>::run(policy, asked,
                         [&](auto& steps) { steps.sum_rows(call, products, detail::batches_of(out, call.merged)); });
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "dot.inl"
#endif
