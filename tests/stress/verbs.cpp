// One verb of each family, for the builds that cannot afford the whole suite's: ThreadSanitizer's and the fuzzer's.

#include <cstdint>

#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

const operation_set some_operations{
    reduction<std::int64_t, float, float>("sum", strew::sum{}, {reference::sum}),
    gathering<std::int32_t, float, float>("gather"),
};

const routine_set some_routines{
    make_routine<on_runs | gathers | weighs, float>("weighted_bag_argmax", pass::reduce, {fold::argmax},
                                                    [](const auto& policy, const auto& groups, const auto& a) {
                                                      strew::reduce(policy, a.messages(), groups,
                                                                    strew::outputs(a.out(0), a.integer_out(1)),
                                                                    strew::argmax{}, a.options());
                                                    }),
    make_routine<on_any_groups, float>("softmax", pass::softmax, {},
                                       [](const auto& policy, const auto& groups, const auto& a) {
                                         strew::softmax(policy, a.input(), groups, a.out(), a.options());
                                       }),
    make_routine<on_index, float>("mean_backward", pass::reduce_backward, {fold::mean},
                                  [](const auto& policy, const auto& groups, const auto& a) {
                                    strew::reduce_backward(policy, a.input(), groups, strew::none, a.upstream(),
                                                           a.out(), strew::mean{}, a.options());
                                  }),
    make_routine<on_runs | gathers, float>("bag_backward", pass::reduce_backward, {fold::sum},
                                           [](const auto& policy, const auto& groups, const auto& a) {
                                             a.with_ids([&](const auto& ids) {
                                               strew::embedding_bag_backward(policy, a.input(), ids, groups,
                                                                             strew::none, a.upstream(), a.out(),
                                                                             a.options());
                                             });
                                           }),
};

}  // namespace
}  // namespace strew_test::numerics
