#include <cstdint>

#include "support/make_lazy_operation.hpp"

namespace strew_test::lazy {
namespace {

using std::int32_t, std::int64_t, std::int8_t, std::uint8_t;
using strew::half;
using float_rows = gathered<stored<float>, int64_t>;

struct relu_of_difference {
  STREW_HOST_DEVICE float operator()(float a, float b) const { return a > b ? a - b : 0; }
};

// Not 0 at 0, so that a dropped item differs from a row of zeros.
struct affine {
  STREW_HOST_DEVICE float operator()(float x) const { return 1 - x / 2; }
};

using nested_rows = gathered<weighted<gathered<stored<int8_t>, uint8_t>, int8_t>, int32_t>;
using by_any_groups = expanded<stored<half>, int32_t, family::any>;
using scaled_codes = weighted<gathered<quantized8, int32_t>, float>;

void dot_by_any_groups(const backend& where, const raw_call& call) {
  const raw_items& first = call.lazy[0];
  with_policy(where, [&](const auto& policy) {
    with_family<family::any, int32_t>(policy, first.groups, typed_options(first.plan_options), [&](const auto& groups) {
      strew::dot(policy, strew::expanded(stored<half>::build(first.inputs[0]), groups),
                 scaled_codes::build(call.lazy[1]), typed<double>(call.outs[0]), typed_options(call.options));
    });
  });
}

const operation_set messages{
    lazy_reduction<reduce<weighted<float_rows, float>>, family::index, float>("message_sum", strew::sum{},
                                                                              {reference::sum}),
    lazy_reduction<reduce<transformed<relu_of_difference, float_rows, expanded<stored<float>, int32_t, family::index>>>,
                   family::index, float>("transformed_pair_max_or_minus_one", strew::if_empty(strew::max{}, -1),
                                         {reference::if_empty(reference::max, -1), sample::extremes}),
    lazy_reduction<reduce<transformed<affine, expanded<stored<half>, int64_t, family::runs>>>, family::runs, float>(
        "transformed_expanded_sum", strew::sum{}, {reference::sum}),
    lazy_reduction<reduce<nested_rows>, family::index, int32_t>("nested_last_int8", strew::last{}, {reference::last}),
    lazy_reduction<weighted_scatter<weighted<stored<float>, float>>, family::index, float>(
        "weighted_scatter_mean", strew::mean{}, {reference::mean, sample::addends, true}),
    lazy_reduction<weighted_scatter<weighted<float_rows, double>>, family::plans, double>(
        "weighted_scatter_weighted_sqrt_n", strew::weighted_sqrt_n{},
        {reference::weighted_sqrt_n, sample::addends, true, true}),
    dot_product<by_any_groups, scaled_codes, double>("dot_expanded_quantized8", dot_by_any_groups),
};

}  // namespace
}  // namespace strew_test::lazy
