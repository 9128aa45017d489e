// The body of dot: the products are lazy items, whose rows a back end adds up.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/place.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// `arguments` has the output, then the items' inputs. The last axis holds the columns, unless it is the only one.
inline problem check_dot(const geometry& shape, int axis, const settings& asked, const argument_list& arguments) {
  geometry rows = shape;
  const int last = clamp(shape.rank, 1, max_rank) - 1;  // The bounds always hold, but analysers cannot tell.
  if (last > 0) rows.extent[last] = 1;
  const geometry& out = *arguments.all[0].shape;
  if (last > 0 && out.rank == last) rows.rank = last;
  if (!same_extents(out, rows)) {
    fail<shape_error>(
        {"out has shape ", to_text(out), " and the items ", to_text(shape), ": they must agree but for the last axis"});
  }
  if (last > 0 && ((arguments.id_axes | arguments.weight_axes) >> last & 1U) != 0) {
    fail<shape_error>(
        {"dot needs weights and groups that are the same all along the last axis; use strew::transformed"});
  }
  check_overlap(arguments.all, 1, arguments.size);
  const grouping grouped{group_kind::size,       {}, axis, shape.extent[axis], shape.extent[axis], 1,
                         asked.skip_out_of_range};
  layout merged = make_layout(rows, grouped, nullptr, 0, ~0U);
  merged.column_axis = last > 0 ? last : -1;
  merged.width = merged.full_width = last > 0 ? shape.extent[last] : 1;
  return {grouped, merged, asked};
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
    const int rank = products.rank();
    const int axis = resolve_axis(asked.dim.value_or(0), rank);
    if (rank > 1 && axis == rank - 1)
      fail<shape_error>({"dim is axis ", axis, ", which is the one that dot sums over"});
    detail::place_like(out.shape, products, axis, asked);

    argument_list arguments;
    arguments.add_rows(detail::footprint_of("out", out));
    detail::list_inputs(products, arguments);
    const problem call = check_dot(products.shape, axis, asked, arguments);
    backend<Policy>::run(policy, asked,
                         [&](auto& steps) { steps.sum_rows(call, products, detail::batches_of(out, call.merged)); });
  }
}

}  // namespace strew::detail
