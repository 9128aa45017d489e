// The body of dot_backward: grad_out is a factor for each row of the products.
#pragma once

#include "../verbs/dot.hpp"
#include "backpropagation.hpp"

namespace strew::detail {

template <class Policy, class A, class B, class GradOut>
void dot_gradients(const Policy& policy, const A& a, const B& b, const GradOut& grad_out, const settings& asked) {
  using tracking = tracking_of<A, B>;
  using grad = typename GradOut::value_type;
  if constexpr (check_reach<Policy, A, B, GradOut, tracking>() && check_tracks<tracking>() &&
                check_real_numbers<typename A::value_type, typename B::value_type, grad>()) {
    using type = floating_t<product_t<product_t<typename A::value_type, typename B::value_type>, grad>>;
    auto products = detail::make_operation<type>(product_rule{}, a, b);
    const int axis = detail::place_products(products, grad_out.shape, asked);
    const geometry rows = check_dot_rows("grad_out", grad_out.shape, products.shape);

    gradient_list gradients;
    detail::add_gradients(products, gradients);
    argument_list arguments;
    gradients.list(arguments);
    const size_t outputs = arguments.size;
    detail::list_tracked_inputs(arguments, products, grad_out);
    check_overlap(arguments.all, outputs, arguments.size);

    backend<Policy>::run(policy, asked, [&](auto& steps) {
      backpropagation<plain_t<decltype(steps)>, tracking, type> pass(steps, asked, axis, gradients);
      const auto given = detail::filtered(detail::lanewise<type>(sum_rule{}, grad_out), products);
      pass.through(products, detail::terms_of(pass.factors_of(detail::terms_of(given, rows), rows), products.shape));
    });
  }
}

}  // namespace strew::detail
