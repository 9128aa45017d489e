#include <cstdint>

#include "support/make_lazy_operation.hpp"

namespace strew_test::lazy {
namespace {

using std::int32_t, std::int64_t, std::uint16_t;
using strew::bfloat16, strew::half;
using float_rows = gathered<stored<float>, int64_t>;

const operation_set bags{
    lazy_reduction<embedding_bag<float_rows>, family::runs, float>("bag_sum", strew::sum{}, {reference::sum}),
    lazy_reduction<embedding_bag<gathered<stored<half>, int32_t>>, family::runs, half>(
        "bag_mean_half", strew::mean{}, {reference::mean, sample::addends, true}),
    lazy_reduction<embedding_bag<gathered<quantized8, uint16_t>>, family::plans, float>(
        "bag_sqrt_n_quantized8", strew::sqrt_n{}, {reference::sqrt_n, sample::addends, true}),
    lazy_reduction<embedding_bag<float_rows>, family::runs, int64_t>("bag_count", strew::count{}, {reference::count}),
    lazy_reduction<embedding_bag<weighted<float_rows, float>>, family::runs, float>(
        "weighted_bag_weighted_mean", strew::weighted_mean{}, {reference::weighted_mean, sample::addends, true, true}),
    lazy_reduction<embedding_bag<weighted<gathered<stored<bfloat16>, int32_t>, half>>, family::index, float, int64_t>(
        "weighted_bag_argmax_bfloat16", strew::argmax{}, {reference::max, sample::extremes}),
    lazy_reduction<sparse_segment<float_rows>, family::sorted_index, float>("sparse_segment_sum", strew::sum{},
                                                                            {reference::sum}),
};

}  // namespace
}  // namespace strew_test::lazy
