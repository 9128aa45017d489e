#include <complex>
#include <cstdint>

#include "support/make_operation.hpp"

namespace strew_test {
namespace {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint8_t;
using complex = std::complex<double>;

const operation_set counts_and_gathers{
    reduction<int32_t, float, int64_t>("count_float", strew::count{}, {reference::count}),
    reduction<int32_t, float, bool>("any_float", strew::any{}, {reference::any, sample::flags}),
    reduction<int64_t, bool, bool>("all_bool", strew::all{}, {reference::all, sample::flags}),
    gathering<int32_t, strew::half, float>("gather_half_to_float"),
    narrowing(gathering<int32_t, int64_t, int8_t>("gather_int64_to_int8")),
    gathering<uint16_t, bool, bool>("gather_bool"),
    gathering<int8_t, complex, complex>("gather_complex"),
    // Id types too narrow for large problems share a kernel.
    reduction<int8_t, float, int64_t>("count_by_int8", strew::count{}, {reference::count}),
    reduction<uint8_t, float, int64_t>("count_by_uint8", strew::count{}, {reference::count}),
    reduction<int16_t, float, int64_t>("count_by_int16", strew::count{}, {reference::count}),
    reduction<uint16_t, float, int64_t>("count_by_uint16", strew::count{}, {reference::count}),
};

}  // namespace
}  // namespace strew_test
