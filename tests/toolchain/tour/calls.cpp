#include "calls.hpp"

#include <cstddef>

#include <strew/strew.hpp>

namespace tour::calls {
namespace {

auto par(int threads = 3) { return strew::par.threads(threads); }

std::vector<std::uint8_t> room_for(in<float> table, std::int64_t row_bytes) {
  return std::vector<std::uint8_t>(static_cast<std::size_t>(table.extent(0) * row_bytes));
}

}  // namespace

const char* instruction_set() { return strew::instruction_set(); }

void scatter_sum(in<float> items, integers index, out<float> sums, int threads) {
  strew::scatter(par(threads), items, index, sums);
}

void coo_sum(in<float> items, integers index, out<float> sums, int threads) {
  strew::segment_coo(par(threads), items, index, sums);
}

void csr_mean(in<strew::half> items, integers offsets, out<strew::bfloat16> means) {
  strew::segment_csr(par(), items, offsets, means, strew::mean{});
}

void csr_order_free_mean(in<float> items, integers offsets, out<float> means) {
  strew::segment_csr(par(), items, offsets, means, strew::mean{}, strew::options().order_free());
}

void scatter_logsumexp(in<double> items, integers index, out<double> results) {
  strew::scatter(par(), items, index, results, strew::logsumexp{});
}

void csr_max_and_stddev(in<float> items, integers offsets, out<float> maxima, out<float> deviations) {
  strew::segment_csr(par(), items, offsets, strew::outputs(maxima, deviations),
                     strew::fuse(strew::max{}, strew::stddev{}));
}

std::vector<std::int64_t> argmin_by_key(in<float> items, integers keys, out<float> minima,
                                        out<std::int64_t> positions) {
  const auto used = strew::make_plan(par(), strew::by_key(keys));
  strew::reduce(par(), items, used, strew::outputs(minima, positions), strew::argmin{});
  const auto distinct = used.keys();
  return {distinct.begin(), distinct.end()};
}

void sum_thrice(in<std::int8_t> items, integers offsets, out<std::int32_t> sums) {
  auto first = strew::make_partial<std::int8_t, std::int32_t>(par(), {sums.extent(0), sums.extent(1)});
  auto later = strew::make_partial<std::int8_t, std::int32_t>(par(), {sums.extent(0), sums.extent(1)});
  for (auto* so_far : {&first, &later, &later}) strew::accumulate(par(), items, strew::by_offsets(offsets), *so_far);
  strew::merge(par(), first, later);
  strew::finish(par(), first, sums);
}

void gather(in<float> per_group, integers index, out<float> items) {
  strew::gather(par(), per_group, strew::by_index(index), items);
}

void gather(in<strew::bfloat16> per_group, integers index, out<strew::half> items) {
  strew::gather(par(), per_group, strew::by_index(index), items);
}

void index_add(in<float> src, integers index, out<float> rows) { strew::index_add(par(), src, index, rows); }
void index_put(in<float> src, integers index, out<float> rows) { strew::index_put(par(), src, index, rows); }

void bag8(in<float> table, integers ids, integers offsets, out<float> sums) {
  auto bytes = room_for(table, strew::quantized8_row_bytes(table.extent(1)));
  strew::quantize8(table, bytes);
  strew::embedding_bag(par(), strew::quantized8(bytes, table.extent(0), table.extent(1)), ids,
                       strew::by_offsets(offsets), sums);
}

void weighted_bag4(in<float> table, integers ids, in<float> weights, integers offsets, out<float> sums) {
  auto bytes = room_for(table, strew::quantized4_row_bytes(table.extent(1)));
  strew::quantize4(table, bytes);
  strew::embedding_bag(par(), strew::quantized4(bytes, table.extent(0), table.extent(1)), ids, weights,
                       strew::by_offsets(offsets), sums);
}

void train_and_look_up(out<strew::half> table, out<float> sums, integers ids, in<float> grad_out, out<float> bags) {
  const auto tables = strew::make_tables(par(), {table});
  strew::embedding_bags_update(par(), tables, ids, strew::by_size(1), grad_out,
                               strew::rowwise_adagrad(strew::make_tables(par(), {sums}), 1.0));
  strew::embedding_bags(par(), tables, ids, strew::by_size(1), bags);
}

void dot(in<strew::bfloat16> table, integers ids, in<float> others, out<float> products) {
  strew::dot(par(), strew::gathered(table, ids), others, products);
}

void softmax(in<float> items, integers offsets, out<float> shares) {
  strew::softmax(par(), items, strew::by_offsets(offsets), shares);
}

void max_backward(in<float> items, integers offsets, in<float> grad_out, out<float> grad_items) {
  strew::reduce_backward(par(), items, strew::by_offsets(offsets), strew::none, grad_out, grad_items, strew::max{});
}

}  // namespace tour::calls
