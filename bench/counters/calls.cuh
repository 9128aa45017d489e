// The calls that are counted.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "counters/workload.cuh"

namespace strew::bench {

using policy = std::remove_const_t<decltype(cuda::par)>;

enum class bar { none, sectors, rows_once, atomics };

struct kernel_path {
  const char* name;
  bar own_bar;  // Besides those that hold for all
  double (*argument_bytes)(const workload&);
  void (*run)(const policy&, const workload&, options);
  int64_t narrowest = 1;  // The width from which it meets the bar on sectors
};

template <class Groups, class Reducer = sum<>>
void reduce_by(const Groups& groups, const policy& where, const workload& w, options asked, Reducer reducer = {}) {
  strew::reduce(where, w.items(), groups, w.groups(), reducer, asked);
}

template <class Table>
void bags_of(const Table& table, const policy& where, const workload& w, options asked) {
  embedding_bag(where, table, w.rows, by_offsets(w.offsets), w.groups(), asked);
}

template <class Gradient>
void table_gradient_into(const Gradient& gradient, const policy& where, const workload& w, options asked) {
  embedding_bag_backward(where, w.items(), w.hot_rows, by_offsets(w.offsets), none, w.groups(), gradient, asked);
}

inline const kernel_path paths[] = {
    {"CSR sum", bar::sectors, csr_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_offsets(w.offsets), p, w, o); }},
    {"COO sum", bar::sectors, coo_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_sorted_index(w.sorted_ids), p, w, o); }},
    {"lengths sum", bar::none, csr_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_lengths(w.lengths), p, w, o); }},
    {"scatter sum", bar::none, coo_bytes, [](auto& p, auto& w, options o) { reduce_by(by_index(w.ids), p, w, o); }},
    {"plan sum", bar::none, coo_bytes, [](auto& p, auto& w, options o) { reduce_by(w.plan, p, w, o); }},
    {"`any_order` sum", bar::atomics, coo_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_index(w.ids), p, w, o.any_order()); }},
    {"scatter max", bar::atomics, coo_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_index(w.ids), p, w, o, max{}); }},
    {"CSR gather", bar::sectors, csr_gather_bytes,
     [](auto& p, auto& w, options o) { gather_csr(p, w.groups(), w.offsets, w.items(), o); }},
    {"COO gather", bar::sectors, coo_gather_bytes,
     [](auto& p, auto& w, options o) { gather_coo(p, w.groups(), w.sorted_ids, w.items(), o); }},
    {"bag", bar::sectors, [](auto& w) { return bag_bytes(w, 4 * w.width); },
     [](auto& p, auto& w, options o) { bags_of(w.items(), p, w, o); }},
    {"weighted bag", bar::sectors, [](auto& w) { return bag_bytes(w, 4 * w.width) + 4 * static_cast<double>(w.n); },
     [](auto& p, auto& w, options o) {
       embedding_bag(p, w.items(), w.rows, view(w.weights.data(), {w.n}), by_offsets(w.offsets), w.groups(), o);
     }},
    {"8-bit bag", bar::sectors, [](auto& w) { return bag_bytes(w, quantized8_row_bytes(w.width)); },
     [](auto& p, auto& w, options o) { bags_of(quantized8(w.codes.data(), w.n, w.width), p, w, o); }},
    {"4-bit bag", bar::sectors, [](auto& w) { return bag_bytes(w, quantized4_row_bytes(w.width)); },
     [](auto& p, auto& w, options o) { bags_of(quantized4(w.codes.data(), w.n, w.width), p, w, o); }},
    {"CSR, 8 sets of weights", bar::rows_once, weight_sets_bytes,
     [](auto& p, auto& w, options o) {
       weighted_scatter(p, w.items(), view(w.weights, {weight_sets, w.n}), by_offsets(w.offsets),
                        view(w.per_set, {weight_sets, w.m, w.width}), o);
     }},
    {"CSR logsumexp", bar::sectors, csr_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_offsets(w.offsets), p, w, o, logsumexp{}); }},
    {"CSR mean, min, max and stddev", bar::sectors, four_outputs_bytes,
     [](auto& p, auto& w, options o) {
       segment_csr(p, w.items(), w.offsets, outputs(w.set(0), w.set(1), w.set(2), w.set(3)),
                   fuse(mean{}, min{}, max{}, stddev{}), o);
     },
     4},
    {"CSR softmax", bar::sectors, softmax_bytes,
     [](auto& p, auto& w, options o) { softmax(p, w.items(), by_offsets(w.offsets), w.item_results(), o); }},
    {"table gradient", bar::sectors, table_gradient_bytes,
     [](auto& p, auto& w, options o) { table_gradient_into(w.item_results(), p, w, o); }, 128},
    {"compact table gradient", bar::none, table_gradient_bytes,
     [](auto& p, auto& w, options o) {
       table_gradient_into(compact(view(w.distinct_rows), w.item_results(), view(w.distinct_count)), p, w, o);
     }},
    {"`index_add`", bar::none, update_bytes,
     [](auto& p, auto& w, options o) { index_add(p, w.items(), w.targets, w.item_results(), o); }},
    {"`any_order` `index_add`", bar::none, update_bytes,
     [](auto& p, auto& w, options o) { index_add(p, w.items(), w.targets, w.item_results(), o.any_order()); }},
    {"`scatter_softmax`", bar::none, softmax_bytes,
     [](auto& p, auto& w, options o) { scatter_softmax(p, w.items(), w.ids, w.item_results(), o); }},
};

inline const kernel_path& path_named(const std::string& name) {
  for (const kernel_path& path : paths) {
    if (path.name == name) return path;
  }
  throw std::invalid_argument("there is no call named " + name);
}

}  // namespace strew::bench
