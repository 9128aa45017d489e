#include <cstdint>

#include "support/make_operation.hpp"

namespace strew_test {
namespace {

using std::int32_t, std::int64_t, std::int8_t, std::uint32_t, std::uint64_t;
using strew::bfloat16;
using strew::half;

const oracle smallest{reference::min, sample::extremes};
const oracle largest{reference::max, sample::extremes};

const operation_set selections{
    reduction<int32_t, double, double>("min_double", strew::min{}, smallest),
    reduction<int64_t, float, float, int32_t>("argmin_float", strew::argmin{}, smallest),
    reduction<int32_t, half, half, int64_t>("argmax_half", strew::argmax{}, largest),
    reduction<int32_t, int8_t, int8_t, uint32_t>("argmax_int8", strew::argmax{}, largest),
    reduction<int32_t, uint32_t, uint32_t>("min_uint32_or_99", strew::if_empty(strew::min{}, 99U),
                                           {reference::if_empty(reference::min, 99), sample::extremes}),
    narrowing(reduction<int32_t, int32_t, std::uint8_t>("max_int32_to_uint8", strew::max{}, largest)),
    reduction<uint64_t, bfloat16, bfloat16>("first_bfloat16", strew::first{}, {reference::first}),
    reduction<int64_t, int64_t, int64_t>("last_int64", strew::last{}, {reference::last}),
};

}  // namespace
}  // namespace strew_test
