// The gradient of weights: for each, the dot product of the values that it scales with their gradients.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/place.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// How products are added up into the gradient of their weights.
struct weight_sums {
  problem first;  // Sums the products along the columns of each row
  geometry sums;  // Of the results of that
  unsigned kept;  // Bit k is set if the weights vary along axis k.
  bool is_final;  // False if several rows share a weight, so that their sums must be added in turn
};

/// Finds the sums that lead from the products to the weights. `arguments` are the inputs of the products.
weight_sums find_weight_sums(const geometry& products, const geometry& weights, int axis, const settings& asked,
                             const argument_list& arguments);

/// The problem that adds up the sums of the rows that share a weight.
problem sum_of_sums(const weight_sums& found);

/// Checks grad_weights against the weights, and puts it on the items' axes. `is_flat` is that of the weighted items.
void place_weight_gradient(geometry& gradient, const geometry& weights, bool is_flat, int axis);

/// The steps that write the gradient of weights. `Outputs` is a list of one array, or of none.
template <class Outputs>
class weight_gradient {
 public:
  /// Checks the shapes.
  template <class Items>
  weight_gradient([[maybe_unused]] const Items& items, const Outputs& outputs, int axis)
      : outputs_(outputs), axis_(axis) {
    if constexpr (Outputs::count == 1)
      place_weight_gradient(at<0>(outputs_.arrays).shape, items.weights.shape, items.is_flat, axis);
  }

  /// grad_weights = dot(gradients, values), for placed items.
  template <class Steps, class Gradients, class Values>
  void write([[maybe_unused]] Steps& steps, [[maybe_unused]] const settings& asked,
             [[maybe_unused]] const Gradients& gradients, [[maybe_unused]] const Values& values) const {
    if constexpr (Outputs::count == 1) {
      const auto& out = at<0>(outputs_.arrays);
      using type = product_t<product_t<typename Gradients::value_type, typename Values::value_type>,
                             typename plain_t<decltype(out)>::value_type>;
      auto products = detail::lanewise<type>(product_rule{}, gradients, values);
      products.shape = values.shape;
      argument_list arguments;
      detail::list_parts(products, arguments);
      const weight_sums found = find_weight_sums(products.shape, out.shape, axis_, asked, arguments);
      const problem& call = found.first;
      if (found.is_final) return steps.sum_rows(call, products, detail::batches_of(out, call.merged));

      const array<type*> sums{steps.template take<type>(found.sums.size()), found.sums};
      steps.sum_rows(call, products, detail::batches_of(sums, call.merged));
      const problem rest = sum_of_sums(found);
      steps.sum_rows(rest, detail::as_items(sums, "scratch"), detail::batches_of(out, rest.merged));
    }
  }

 private:
  Outputs outputs_;
  int axis_;
};

}  // namespace strew::detail

#if !defined(STREW_SEPARATE_COMPILATION)
#include "weight_gradient.inl"
#endif
