// The lazy operations that also run under each of the library's build configurations.

#include <cstdint>

#include "support/make_lazy_operation.hpp"

namespace strew_test::lazy {
namespace {

using std::int32_t, std::int64_t;

const operation_set basic_lazy{
    lazy_reduction<embedding_bag<weighted<gathered<quantized4, int32_t>, float>>, family::runs, float>(
        "weighted_bag_sum_quantized4", strew::sum{}, {reference::sum}),
    dot_product<gathered<stored<float>, int64_t>, gathered<stored<float>, int64_t>, float>("dot_float"),
};

}  // namespace
}  // namespace strew_test::lazy
