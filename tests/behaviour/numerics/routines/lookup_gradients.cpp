#include <string>
#include <utility>

#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

// The gradients of the source and of the weights, or strew::none.
template <unsigned Features, class Arguments, class Use>
void with_gradients(const Arguments& a, Use use) {
  if constexpr ((Features & omits_source_gradient) != 0) {
    use(strew::none, a.out());
  } else if constexpr ((Features & omits_weight_gradient) != 0) {
    use(a.out(), strew::none);
  } else {
    use(a.out(0), a.out(1));
  }
}

template <unsigned Features, class T, class Reducer>
routine bag_gradient(std::string name, Reducer reducer, formula expected) {
  return make_routine<Features | gathers, T>(
      std::move(name), pass::reduce_backward, {expected},
      [reducer](const auto& policy, const auto& groups, const auto& a) {
        a.with_ids([&](const auto& ids) {
          if constexpr ((Features & weighs) == 0) {
            strew::embedding_bag_backward(policy, a.input(), ids, groups, strew::none, a.upstream(), a.out(), reducer,
                                          a.options());
          } else {
            with_gradients<Features>(a, [&](const auto& of_table, const auto& of_weights) {
              strew::embedding_bag_backward(policy, a.input(), ids, a.weights(), groups, a.saved(), a.upstream(),
                                            of_table, of_weights, reducer, a.options());
            });
          }
        });
      });
}

template <unsigned Features, class T, class Reducer>
routine scatter_gradient(std::string name, Reducer reducer, formula expected) {
  return make_routine<Features | weighs | takes_sets, T>(
      std::move(name), pass::reduce_backward, {expected},
      [reducer](const auto& policy, const auto& groups, const auto& a) {
        with_gradients<Features>(a, [&](const auto& of_source, const auto& of_weights) {
          strew::weighted_scatter_backward(policy, a.input(), a.weights(), groups, strew::none, a.upstream(), of_source,
                                           of_weights, reducer, a.options());
        });
      });
}

const routine_set lookup_gradients{
    bag_gradient<on_runs, float>("bag_sum_backward_float", strew::sum{}, fold::sum),
    bag_gradient<on_sorted_index, strew::half>("bag_mean_backward_half", strew::mean{}, fold::mean),
    bag_gradient<on_runs | weighs, double>("weighted_bag_max_backward_double", strew::max{}, fold::max),
    bag_gradient<on_index | weighs, double>("weighted_bag_mean_backward_double", strew::mean{}, fold::mean),
    bag_gradient<on_plans | weighs | omits_weight_gradient, double>("weighted_bag_logsumexp_backward_double",
                                                                    strew::logsumexp{}, fold::logsumexp),
    scatter_gradient<on_index, double>("weighted_scatter_backward_double", strew::sum{}, fold::sum),
    scatter_gradient<on_runs, double>("weighted_scatter_max_backward_double", strew::max{}, fold::max),
    scatter_gradient<on_plans | omits_source_gradient, float>("weighted_scatter_mean_backward_float", strew::mean{},
                                                              fold::mean),
};

}  // namespace
}  // namespace strew_test::numerics
