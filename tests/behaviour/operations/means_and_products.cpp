#include <complex>
#include <cstdint>

#include "support/make_operation.hpp"

namespace strew_test {
namespace {

using std::int32_t, std::int64_t, std::int8_t, std::uint32_t;
using strew::bfloat16;
using strew::half;
using complex = std::complex<double>;

const oracle mean{reference::mean, sample::addends, true};
const oracle product{reference::prod, sample::factors};

const operation_set means_and_products{
    reduction<int64_t, float, float>("mean_float", strew::mean{}, mean),
    reduction<uint32_t, bfloat16, bfloat16>("mean_bfloat16", strew::mean{}, mean),
    reduction<int32_t, int8_t, int8_t>("mean_int8", strew::mean{}, {reference::floor_mean}),
    narrowing(reduction<int32_t, int32_t, int8_t>("mean_int32_to_int8", strew::mean{}, {reference::floor_mean})),
    reduction<int32_t, int32_t, float>("mean_int32_to_float", strew::mean{}, mean),
    reduction<int32_t, half, float>("sqrt_n_half_to_float", strew::sqrt_n{},
                                    {reference::sqrt_n, sample::addends, true}),
    reduction<int64_t, float, float>("prod_float", strew::prod{}, product),
    reduction<int32_t, std::int16_t, std::int16_t>("prod_int16", strew::prod{}, product),
    reduction<int32_t, complex, complex>("prod_complex", strew::prod{}, product),
};

}  // namespace
}  // namespace strew_test
