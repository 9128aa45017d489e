// The backward passes of a small network, in one file. It is compiled to measure the time that this takes.

#include <cstdint>

#include <strew/strew.hpp>

using input = strew::view<const float>;
using output = strew::view<float>;
using integers = strew::view<const std::int64_t>;

void aggregate_backward(const input& items, const integers& index, const input& grad_out, const output& grad_items) {
  const auto groups = strew::by_index(index);
  strew::reduce_backward(strew::par, items, groups, strew::none, grad_out, grad_items, strew::sum{});
  strew::reduce_backward(strew::par, items, groups, strew::none, grad_out, grad_items, strew::mean{});
  strew::reduce_backward(strew::par, items, groups, strew::none, grad_out, grad_items, strew::max{});
  strew::reduce_backward(strew::par, items, groups, strew::none, grad_out, grad_items, strew::stddev{});
}

void attention_backward(const input& out, const integers& index, const input& grad_out, const output& grad_scores) {
  strew::softmax_backward(strew::par, out, strew::by_index(index), grad_out, grad_scores);
}

void embedding_backward(const input& table, const integers& ids, const integers& offsets, const input& grad_out,
                        const output& grad_table) {
  const auto bags = strew::by_offsets(offsets);
  strew::embedding_bag_backward(strew::par, table, ids, bags, strew::none, grad_out, grad_table, strew::sum{});
  strew::embedding_bag_backward(strew::par, table, ids, bags, strew::none, grad_out, grad_table, strew::max{});
}

void messages_backward(const input& src, const input& weights, const integers& index, const input& grad_out,
                       const output& grad_src, const output& grad_weights) {
  strew::weighted_scatter_backward(strew::par, src, weights, index, strew::none, grad_out, grad_src, grad_weights);
}
