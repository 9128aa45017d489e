#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

const auto call_softmax_backward = [](const auto& policy, const auto& groups, const auto& a) {
  strew::softmax_backward(policy, a.saved(), groups, a.upstream(), a.out(), a.options());
};
const auto call_log_softmax_backward = [](const auto& policy, const auto& groups, const auto& a) {
  strew::log_softmax_backward(policy, a.saved(), groups, a.upstream(), a.out(), a.options());
};

const routine_set softmax_gradients{
    make_routine<on_index | on_runs, float>("softmax_backward_float", pass::softmax_backward, {},
                                            call_softmax_backward),
    make_routine<on_plans, double>("softmax_backward_double", pass::softmax_backward, {}, call_softmax_backward),
    make_routine<on_index, double>("log_softmax_backward_double", pass::log_softmax_backward, {},
                                   call_log_softmax_backward),
    make_routine<on_sorted_index, strew::half>("log_softmax_backward_half", pass::log_softmax_backward, {},
                                               call_log_softmax_backward),
};

}  // namespace
}  // namespace strew_test::numerics
