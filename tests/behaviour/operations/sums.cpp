#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>

#include "support/make_operation.hpp"

namespace strew_test {
namespace {

using std::int32_t, std::int64_t, std::int8_t, std::uint32_t, std::uint64_t;
using strew::half;
using complex_float = std::complex<float>;

reference::results sum_saturated_to_int32(const reference::group& g) {
  const double sum = reference::sum(g)[0].real();
  return {std::isnan(sum) ? 0 : std::clamp<double>(sum, INT32_MIN, INT32_MAX)};
}

const operation_set sums{
    reduction<uint64_t, double, double>("sum_double", strew::sum{}, {reference::sum}),
    reduction<int32_t, float, float>("sum_float_in_double", strew::sum<double>{}, {reference::sum}),
    reduction<int32_t, float, int32_t>("sum_float_to_int32", strew::sum{}, {sum_saturated_to_int32}),
    reduction<uint32_t, half, half>("sum_half", strew::sum{}, {reference::sum}),
    reduction<int32_t, int32_t, int32_t>("sum_int32", strew::sum{}, {reference::sum}),
    reduction<int64_t, int8_t, int64_t>("sum_int8_to_int64", strew::sum{}, {reference::sum}),
    reduction<int32_t, bool, bool>("sum_bool", strew::sum{}, {reference::any, sample::flags}),
    reduction<int32_t, complex_float, complex_float>("sum_complex", strew::sum{}, {reference::sum}),
};

}  // namespace
}  // namespace strew_test
