// Instantiates each kernel of strew, and with ALL_REDUCERS, for each built-in reducer.

#include <cstdint>
#include <functional>
#include <type_traits>

// The toolkit's headers are not strew's to defend against the macros.
#include <cub/device/device_radix_sort.cuh>

#include "../toolchain/windows_macros.hpp"

#include <strew/cuda.cuh>

using strew::view;
using strew::cuda::par;

template <class T, class... Reducers>
void scatter_with(view<T> items, view<int> ids, view<T> out, Reducers... reducers) {
  (strew::scatter(par, items, ids, out, reducers), ...);
}

void every_kernel(view<float> floats, view<int> ints) {
  scatter_with(floats, ints, floats, strew::sum{});
  strew::scatter(par, floats, ints, floats, strew::options().order_free());
  strew::gather(par, floats, strew::make_plan(par, strew::by_lengths(ints)), floats);
  strew::lengths_from_sorted_index(par, ints, ints);
  strew::group_count(par, ints);
  strew::make_plan(par, strew::by_key(ints));
  strew::dot(par, strew::gathered(floats, ints), strew::expanded(floats, strew::by_size(2)), floats);
  strew::median(par, floats, strew::by_index(ints), floats);
}

void many_tables(view<float> floats, view<int> ints) {
  const auto tables = strew::make_tables(par, {floats});
  const auto bags = strew::by_offsets(ints);
  strew::embedding_bags(par, tables, ints, bags, floats);
  strew::embedding_bags_update(par, tables, ints, floats, bags, floats, strew::rowwise_adagrad(tables, 1));
}

#if ALL_REDUCERS
template <class T, class State>
void every_optimizer(view<T> values, view<State> states, view<int> ints) {
  const auto tables = strew::make_tables(par, {values});
  const auto state = strew::make_tables(par, {states});
  const auto bags = strew::by_offsets(ints);
  const auto update_by = [&](const auto&... optimizers) {
    (strew::embedding_bags_update(par, tables, ints, states, bags, values, optimizers, strew::mean{}), ...);
  };
  strew::embedding_bags(par, tables, ints, states, bags, values, strew::mean{});
  update_by(strew::sgd(1), strew::adagrad(state, 1), strew::rowwise_adagrad(state, 1), strew::adam(state, state, 1, 1));
}

template void every_optimizer(view<float>, view<float>, view<int>);
template void every_optimizer(view<strew::half>, view<float>, view<int>);
template void every_optimizer(view<strew::bfloat16>, view<float>, view<int>);
template void every_optimizer(view<double>, view<double>, view<int>);

void quantized_tables(view<std::uint8_t> bytes, view<int> ints, view<float> floats) {
  const auto bags = strew::by_offsets(ints);
  strew::embedding_bags(par, strew::make_tables(par, {strew::quantized8(bytes, 1, 1)}), ints, bags, floats);
  strew::embedding_bags(par, strew::make_tables(par, {strew::quantized4(bytes, 1, 1, strew::scale_bias_first{})}), ints,
                        floats, bags, floats);
}

void every_reducer(view<float> floats, view<strew::half> halves, view<double> doubles, view<int> ints,
                   view<std::int64_t> longs) {
  scatter_with(floats, ints, floats, strew::prod{}, strew::sqrt_n{}, strew::max{}, strew::count{}, strew::first{},
               strew::any{});
  scatter_with(halves, ints, halves, strew::mean{});
  strew::scatter(par, halves, ints, halves, strew::mean{}, strew::options().order_free());
  strew::index_put(par, halves, ints, halves);
  scatter_with(doubles, ints, doubles, strew::if_empty(strew::min{}, 1));
  scatter_with(ints, ints, ints, strew::mean{}, strew::all{});
  strew::scatter(par, floats, ints, strew::outputs(floats, longs), strew::argmin{});
  strew::scatter(par, halves, ints, strew::outputs(halves, longs), strew::argmax{});
}

// Launch bounds go by the sizes of items and states, so each size meets reducers that are light, costly and positional.
template <class T>
void every_weight_of_reducer(view<T> items, view<int> ids, view<std::int64_t> positions) {
  scatter_with(items, ids, items, strew::sum{}, strew::mean{}, strew::max{}, strew::last{});
  strew::scatter(par, items, ids, strew::outputs(items, positions), strew::argmax{});
  if constexpr (!std::is_integral_v<T>) scatter_with(items, ids, items, strew::logsumexp{}, strew::variance{});
}

template void every_weight_of_reducer(view<std::int8_t>, view<int>, view<std::int64_t>);
template void every_weight_of_reducer(view<strew::bfloat16>, view<int>, view<std::int64_t>);
template void every_weight_of_reducer(view<int>, view<int>, view<std::int64_t>);
template void every_weight_of_reducer(view<double>, view<int>, view<std::int64_t>);
template void every_weight_of_reducer(view<std::int64_t>, view<int>, view<std::int64_t>);

void every_kind_of_items(view<float> floats, view<strew::half> halves, view<std::uint8_t> bytes, view<int> ints) {
  const auto bags = strew::by_offsets(ints);
  strew::embedding_bag(par, halves, ints, floats, bags, floats, strew::weighted_mean{});
  strew::embedding_bag(par, strew::quantized4(bytes, 1, 1), ints, bags, floats);
  const auto rows = strew::gathered(strew::quantized8(bytes, 1, 1), ints);
  strew::reduce(par, strew::transformed(std::plus{}, rows, floats), strew::by_index(ints), floats, strew::max{});
}

void statistics_and_gradients(view<float> floats, view<int> ints) {
  using strew::none;
  const auto runs = strew::by_offsets(ints);
  const auto four = strew::outputs(floats, floats, floats, floats);
  strew::reduce(par, floats, runs, floats, strew::logsumexp{});
  strew::reduce(par, floats, runs, four, strew::fuse(strew::mean{}, strew::min{}, strew::max{}, strew::stddev{}));
  strew::softmax(par, floats, runs, floats);
  strew::reduce_backward(par, floats, runs, none, floats, floats, strew::stddev{});
  strew::reduce_backward(par, floats, runs, strew::outputs(floats, ints), floats, floats, strew::argmax{});
  strew::embedding_bag_backward(par, floats, ints, runs, none, floats, strew::compact(ints, floats, ints));
  strew::weighted_scatter_backward(par, floats, floats, runs, none, floats, floats, none);
}

void order_within_groups(view<float> floats, view<strew::half> halves, view<double> doubles, view<int> ints) {
  const auto runs = strew::by_offsets(ints);
  strew::quantile(par, strew::gathered(halves, ints) * floats, runs, halves, 0.9);
  strew::median(par, ints, runs, ints);
  strew::median_backward(par, floats, runs, floats, floats);
  strew::top_k(par, doubles, runs, strew::outputs(doubles, ints));
  strew::argsort(par, halves, runs, ints);
  strew::inclusive_scan(par, floats, runs, floats);
  strew::exclusive_scan(par, strew::gathered(halves, ints) * floats, runs, doubles, strew::stddev{});
}
#endif

// Host-only code is fine under a CPU policy, in a CUDA file too.
void on_the_cpu(view<float> floats) {
  strew::reduce(strew::seq, floats, strew::by_size(2), floats,
                strew::monoid([](float a, float b) { return a + b; }, 0));
  strew::reduce(strew::seq, strew::transformed([](float x) { return -x; }, floats), strew::by_size(2), floats);
}
