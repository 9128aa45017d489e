#include <cstddef>
#include <string>
#include <utility>

#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

using strew::fuse, strew::outputs;

// For a reducer whose backward pass does not read the result.
template <unsigned Features, class T, class Reducer>
routine gradient(std::string name, Reducer reducer, formula expected) {
  return make_routine<Features, T>(
      std::move(name), pass::reduce_backward, {expected},
      [reducer](const auto& policy, const auto& groups, const auto& a) {
        if constexpr ((Features & takes_old) != 0) {
          strew::reduce_backward(policy, a.input(), groups, strew::with_old(a.saved(), a.old()), a.upstream(),
                                 outputs(a.out(0), a.out(1)), reducer, a.options());
        } else {
          strew::reduce_backward(policy, a.input(), groups, strew::none, a.upstream(), a.out(), reducer, a.options());
        }
      });
}

// Each of the reducers has one output.
template <class Policy, class Groups, class Arguments, std::size_t... K, class... Reducers>
void fused_with_old(const Policy& policy, const Groups& groups, const Arguments& a, std::index_sequence<K...> /*each*/,
                    Reducers... reducers) {
  strew::reduce_backward(policy, a.input(), groups, strew::with_old(outputs(a.saved(K)...), outputs(a.old(K)...)),
                         outputs(a.upstream(K)...), outputs(a.out(0), outputs(a.out(1 + K)...)), fuse(reducers...),
                         a.options());
}

const routine_set reduction_gradients{
    gradient<on_any_groups, float>("sum_backward_float", strew::sum{}, fold::sum),
    gradient<on_index | on_runs, float>("mean_backward_float", strew::mean{}, fold::mean),
    gradient<on_index | on_runs, float>("max_backward_float", strew::max{}, fold::max),
    gradient<on_sorted_index, float>("stddev_backward_float", strew::stddev{}, fold::stddev),
    gradient<on_runs, float>("variance_backward_float", strew::variance{}, fold::variance),
    gradient<on_index, float>("prod_backward_float", strew::prod{}, fold::prod),
    gradient<on_runs | takes_old, strew::bfloat16>("logsumexp_backward_bfloat16", strew::logsumexp{}, fold::logsumexp),
    gradient<on_plans | takes_old, strew::half>("mean_backward_half", strew::mean{}, fold::mean),
    gradient<on_runs | takes_old, double>("prod_backward_double", strew::prod{}, fold::prod),
    gradient<on_plans | takes_old, double>("users_backward_double", energy<double>{}, fold::energy),

    make_routine<on_index, float>("logsumexp_backward_float", pass::reduce_backward, {fold::logsumexp},
                                  [](const auto& policy, const auto& groups, const auto& a) {
                                    strew::reduce_backward(policy, a.input(), groups, a.saved(), a.upstream(), a.out(),
                                                           strew::logsumexp{}, a.options());
                                  }),
    make_routine<on_index | on_runs, float>("argmax_backward_float", pass::reduce_backward, {fold::argmax},
                                            [](const auto& policy, const auto& groups, const auto& a) {
                                              strew::reduce_backward(
                                                  policy, a.input(), groups, outputs(a.saved(0), a.saved_integers(1)),
                                                  a.upstream(), a.out(), strew::argmax{}, a.options());
                                            }),

    make_routine<on_index | takes_old, float>(
        "argmax_backward_with_old_float", pass::reduce_backward, {fold::argmax},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce_backward(policy, a.input(), groups,
                                 strew::with_old(outputs(a.saved(0), a.saved_integers(1)), a.old()), a.upstream(),
                                 outputs(a.out(0), a.out(1)), strew::argmax{}, a.options());
        }),
    make_routine<on_index | takes_old, double>(
        "fused_backward_with_old_double", pass::reduce_backward,
        {fold::sqrt_n, fold::max, fold::first, fold::last, fold::logsumexp, {fold::variance, 0}, fold::stddev},
        [](const auto& policy, const auto& groups, const auto& a) {
          fused_with_old(policy, groups, a, std::make_index_sequence<7>{}, strew::sqrt_n{}, strew::max{},
                         strew::first{}, strew::last{}, strew::logsumexp{}, strew::variance{0}, strew::stddev{});
        }),

    // Neither the count nor the positions have a gradient.
    make_routine<on_runs, double>(
        "fused_backward_nested_double", pass::reduce_backward,
        {fold::sum, fold::count, fold::argmin, fold::mean, fold::min, fold::argmax},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce_backward(
              policy, a.input(), groups,
              outputs(a.saved(0), a.saved_integers(1), a.saved(2), a.saved_integers(3), a.saved(4), a.saved(5),
                      a.saved(6), a.saved_integers(7)),
              outputs(a.upstream(0), a.upstream(2), a.upstream(3), a.upstream(4), a.upstream(5)), a.out(),
              fuse(strew::sum{}, strew::count{}, fuse(strew::argmin{}, strew::mean{}), strew::min{}, strew::argmax{}),
              a.options());
        }),
};

}  // namespace
}  // namespace strew_test::numerics
