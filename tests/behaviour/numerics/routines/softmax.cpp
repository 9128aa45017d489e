#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

const auto call_softmax = [](const auto& policy, const auto& groups, const auto& a) {
  strew::softmax(policy, a.input(), groups, a.out(), a.options());
};
const auto call_log_softmax = [](const auto& policy, const auto& groups, const auto& a) {
  strew::log_softmax(policy, a.input(), groups, a.out(), a.options());
};

const routine_set softmaxes{
    make_routine<on_any_groups, float>("softmax_float", pass::softmax, {}, call_softmax),
    make_routine<on_runs, strew::half>("softmax_half", pass::softmax, {}, call_softmax),
    make_routine<on_index, float>("log_softmax_float", pass::log_softmax, {}, call_log_softmax),
    make_routine<on_runs, double>("log_softmax_double", pass::log_softmax, {}, call_log_softmax),

    make_routine<on_index | omits_count, float>("scatter_softmax", pass::softmax, {},
                                                [](const auto& policy, const auto&, const auto& a) {
                                                  a.with_index([&](const auto& index) {
                                                    strew::scatter_softmax(policy, a.input(), index, a.out(),
                                                                           a.options());
                                                  });
                                                }),
    make_routine<on_index | omits_count, float>("scatter_log_softmax", pass::log_softmax, {},
                                                [](const auto& policy, const auto&, const auto& a) {
                                                  a.with_index([&](const auto& index) {
                                                    strew::scatter_log_softmax(policy, a.input(), index, a.out(),
                                                                               a.options());
                                                  });
                                                }),

    make_routine<on_plans | gathers | weighs, float>("log_softmax_of_messages", pass::log_softmax, {},
                                                     [](const auto& policy, const auto& groups, const auto& a) {
                                                       strew::log_softmax(policy, a.messages(), groups, a.out(),
                                                                          a.options());
                                                     }),
};

}  // namespace
}  // namespace strew_test::numerics
