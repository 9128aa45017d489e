// One operation for each family of kernels. These also run under each of the library's build configurations.

#include <cstdint>

#include "support/make_operation.hpp"

namespace strew_test {
namespace {

using std::int32_t, std::int64_t;

const operation_set basic{
    reduction<int64_t, float, float>("sum_float", strew::sum{}, {reference::sum}),
    reduction<int32_t, strew::half, strew::half>("mean_half", strew::mean{}, {reference::mean, sample::addends, true}),
    reduction<int32_t, float, float>("max_float", strew::max{}, {reference::max, sample::extremes}),
    reduction<int64_t, float, float, int64_t>("argmax_float", strew::argmax{}, {reference::max, sample::extremes}),
    gathering<int64_t, float, float>("gather_float"),
};

}  // namespace
}  // namespace strew_test
