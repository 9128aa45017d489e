#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

using strew::fuse, strew::outputs;

const routine_set fused{
    make_routine<on_index | on_runs, float>(
        "fused_pna", pass::reduce, {fold::mean, fold::min, fold::max, fold::stddev},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce(policy, a.input(), groups, outputs(a.out(0), a.out(1), a.out(2), a.out(3)),
                        fuse(strew::mean{}, strew::min{}, strew::max{}, strew::stddev{}), a.options());
        }),

    // The outputs nest otherwise than the reducers.
    make_routine<on_runs, double>(
        "fused_nested_double", pass::reduce,
        {fold::prod, fold::argmax, fold::count, {fold::variance, 2}, fold::logsumexp, fold::last},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce(policy, a.input(), groups,
                        outputs(a.out(0), outputs(a.out(1), a.integer_out(2)), a.integer_out(3),
                                outputs(a.out(4), outputs(a.out(5), a.out(6)))),
                        fuse(fuse(strew::prod{}, strew::argmax{}), strew::count{},
                             fuse(strew::variance{2}, strew::logsumexp{}), strew::last{}),
                        a.options());
        }),

    make_routine<on_index, float>(
        "fused_with_a_users_reducer", pass::reduce, {fold::count, fold::energy, fold::argmin, {fold::stddev, 0}},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce(policy, a.input(), groups,
                        outputs(a.integer_out(0), a.out(1), a.out(2), a.integer_out(3), a.out(4)),
                        fuse(strew::count{}, energy<float>{}, strew::argmin{}, strew::stddev<double>{0}), a.options());
        }),

    make_routine<on_sorted_index, strew::half>("fused_half", pass::reduce, {fold::logsumexp, fold::variance},
                                               [](const auto& policy, const auto& groups, const auto& a) {
                                                 strew::reduce(policy, a.input(), groups, outputs(a.out(0), a.out(1)),
                                                               fuse(strew::logsumexp{}, strew::variance{}),
                                                               a.options());
                                               }),

    make_routine<on_plans | gathers | weighs, strew::bfloat16, float>(
        "fused_messages_bfloat16", pass::reduce, {fold::logsumexp, fold::stddev, fold::count},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce(policy, a.messages(), groups, outputs(a.out(0), a.out(1), a.integer_out(2)),
                        fuse(strew::logsumexp{}, strew::stddev{}, strew::count{}), a.options());
        }),

    make_routine<on_runs | gathers | weighs, float>(
        "fused_weighted_means", pass::reduce, {fold::weighted_mean, fold::weighted_sqrt_n},
        [](const auto& policy, const auto& groups, const auto& a) {
          strew::reduce(policy, a.messages(), groups, outputs(a.out(0), a.out(1)),
                        fuse(strew::weighted_mean{}, strew::weighted_sqrt_n{}), a.options());
        }),
};

}  // namespace
}  // namespace strew_test::numerics
