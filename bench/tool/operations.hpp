// What can be timed. The command line, the help and the choice of kernels to compile all read these tables.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace strew::bench {

enum class family { core, fused, statistics, backward, order };
inline constexpr std::array<std::string_view, 5> family_names{"core", "fused", "statistics", "backward", "order"};

enum class reduction { sum, mean, max, argmax, min, logsumexp, variance, stddev, fuse };
inline constexpr std::array<std::string_view, 9> reduction_names{"sum",       "mean",     "max",    "argmax", "min",
                                                                 "logsumexp", "variance", "stddev", "fuse"};

// The outputs of reduction::fuse: principal neighbourhood aggregation.
inline constexpr std::array<reduction, 4> fused_reductions{reduction::mean, reduction::min, reduction::max,
                                                           reduction::stddev};

enum class element { float32, float64, half, bfloat16, quantized8, quantized4 };
inline constexpr std::array<std::string_view, 6> element_names{"float",    "double",     "half",
                                                               "bfloat16", "quantized8", "quantized4"};

constexpr bool is_quantized(element type) { return type == element::quantized8 || type == element::quantized4; }

// Only a table is quantised. Its weights and results are floats.
constexpr element unquantized(element type) { return is_quantized(type) ? element::float32 : type; }

// An operation is a verb on one form of the groups.
enum class verb {
  reduce,
  gather,
  bag,
  weighted_bag,
  weighted_scatter,
  dot,
  softmax,
  log_softmax,
  attention,
  reduce_backward,
  softmax_backward,
  log_softmax_backward,
  bag_backward,
  weighted_bag_backward,
  weighted_scatter_backward,
  attention_backward,
  index_add,
  index_put,
  tables,
  adagrad_step,
  rowwise_step,
  median,
  top_k,
  argsort,
  scan
};
enum class form { index, sorted_index, offsets, plan, graph };

enum class operation {
  scatter,
  coo,
  csr,
  plan,
  gather,
  any_order,
  bag,
  weighted_bag,
  message,
  message_plan,
  message_graph,
  weighted_scatter,
  dot,
  softmax,
  softmax_csr,
  log_softmax,
  attention,
  scatter_backward,
  csr_backward,
  softmax_backward,
  log_softmax_backward,
  bag_backward,
  message_graph_backward,
  weighted_scatter_backward,
  attention_backward,
  index_add,
  index_put,
  tables,
  tables_adagrad,
  tables_rowwise,
  median,
  median_csr,
  top_k,
  argsort,
  scan,
  scan_csr,
  order_free,
  order_free_csr
};

struct operation_facts {
  std::string_view name;
  family its_family;
  verb does;
  form groups;
  unsigned reducers;  // a bit for each that it takes
  std::string_view summary;

  constexpr bool is_sorted() const { return groups != form::index && groups != form::plan; }
};

template <class... Reductions>
constexpr unsigned set_of(Reductions... members) {
  return (0U | ... | (1U << static_cast<unsigned>(members)));
}

inline constexpr unsigned every_reducer = (1U << reduction_names.size()) - 1;
inline constexpr unsigned pooling = set_of(reduction::sum, reduction::mean, reduction::max);
inline constexpr unsigned with_gradients = pooling | set_of(reduction::argmax, reduction::logsumexp, reduction::stddev);

// In the order of `operation`.
inline constexpr std::array<operation_facts, 38> all_operations{{
    {"scatter", family::core, verb::reduce, form::index, every_reducer, "reduces by unsorted ids"},
    {"coo", family::core, verb::reduce, form::sorted_index, every_reducer, "by sorted ids"},
    {"csr", family::core, verb::reduce, form::offsets, every_reducer, "by offsets"},
    {"plan", family::core, verb::reduce, form::plan, every_reducer, "by a plan of the unsorted ids, made beforehand"},
    {"gather", family::core, verb::gather, form::index, 0, "out[i] = x[target[i]]"},
    {"any_order", family::core, verb::reduce, form::index, every_reducer, "scatter under options().any_order()"},
    {"bag", family::fused, verb::bag, form::offsets, pooling, "reduces x[source[i]] by offsets"},
    {"weighted_bag", family::fused, verb::weighted_bag, form::offsets, pooling, "w[i] * x[source[i]] by offsets"},
    {"message", family::fused, verb::weighted_bag, form::index, pooling, "the same by unsorted ids"},
    {"message_plan", family::fused, verb::weighted_bag, form::plan, pooling, "the same by a plan"},
    {"message_graph", family::fused, verb::weighted_bag, form::graph, pooling, "the same by a graph, made beforehand"},
    {"weighted_scatter", family::fused, verb::weighted_scatter, form::index, pooling, "w[i] * x[i] by unsorted ids"},
    {"dot", family::fused, verb::dot, form::index, 0, "out[i] = <x[source[i]], y[target[i]]>"},
    {"softmax", family::statistics, verb::softmax, form::index, 0, "by unsorted ids"},
    {"softmax_csr", family::statistics, verb::softmax, form::offsets, 0, "by offsets"},
    {"log_softmax", family::statistics, verb::log_softmax, form::index, 0, "by unsorted ids"},
    {"attention", family::statistics, verb::attention, form::graph, 0, "sums softmax(w)[i] * x[source[i]] by a graph"},
    {"scatter_backward", family::backward, verb::reduce_backward, form::index, with_gradients, "the items' gradient"},
    {"csr_backward", family::backward, verb::reduce_backward, form::offsets, with_gradients, "the same by offsets"},
    {"softmax_backward", family::backward, verb::softmax_backward, form::index, 0, "by unsorted ids"},
    {"log_softmax_backward", family::backward, verb::log_softmax_backward, form::index, 0, "by unsorted ids"},
    {"bag_backward", family::backward, verb::bag_backward, form::offsets, set_of(reduction::sum, reduction::mean),
     "the table's gradient"},
    {"message_graph_backward", family::backward, verb::weighted_bag_backward, form::graph,
     set_of(reduction::sum, reduction::mean), "the gradient of x"},
    {"weighted_scatter_backward", family::backward, verb::weighted_scatter_backward, form::index,
     set_of(reduction::sum), "the gradients of x and w"},
    {"attention_backward", family::backward, verb::attention_backward, form::graph, 0, "the gradients of x and w"},
    {"index_add", family::backward, verb::index_add, form::index, 0, "out[target[i]] += x[i]"},
    {"index_put", family::backward, verb::index_put, form::index, 0, "out[target[i]] = x[i]"},
    {"tables", family::fused, verb::tables, form::offsets, pooling, "the bags of 26 tables in one call"},
    {"tables_adagrad", family::backward, verb::adagrad_step, form::offsets, set_of(reduction::sum, reduction::mean),
     "a fused step of Adagrad on those tables"},
    {"tables_rowwise", family::backward, verb::rowwise_step, form::offsets, set_of(reduction::sum, reduction::mean),
     "the same of row-wise Adagrad"},
    {"median", family::order, verb::median, form::index, 0, "by unsorted ids"},
    {"median_csr", family::order, verb::median, form::offsets, 0, "by offsets"},
    {"top_k", family::order, verb::top_k, form::offsets, 0, "the 4 largest and their positions, by offsets"},
    {"argsort", family::order, verb::argsort, form::offsets, 0, "by offsets"},
    {"scan", family::order, verb::scan, form::index, set_of(reduction::sum, reduction::max),
     "inclusive, by unsorted ids"},
    {"scan_csr", family::order, verb::scan, form::offsets, set_of(reduction::sum, reduction::max), "by offsets"},
    {"order_free", family::order, verb::reduce, form::index, set_of(reduction::sum, reduction::mean),
     "scatter under options().order_free()"},
    {"order_free_csr", family::order, verb::reduce, form::offsets, set_of(reduction::sum, reduction::mean),
     "the same by offsets"},
}};

constexpr const operation_facts& facts_of(operation op) { return all_operations[static_cast<std::size_t>(op)]; }

inline constexpr auto operation_names = [] {
  std::array<std::string_view, all_operations.size()> names{};
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = all_operations[k].name;
  return names;
}();

constexpr std::string_view name_of(family which) { return family_names[static_cast<std::size_t>(which)]; }
constexpr std::string_view name_of(operation which) { return facts_of(which).name; }
constexpr std::string_view name_of(reduction which) { return reduction_names[static_cast<std::size_t>(which)]; }
constexpr std::string_view name_of(element which) { return element_names[static_cast<std::size_t>(which)]; }

constexpr bool takes(operation op, std::optional<reduction> reducer) {
  return reducer ? (facts_of(op).reducers & set_of(*reducer)) != 0 : facts_of(op).reducers == 0;
}

constexpr bool is_order_free(operation op) { return op == operation::order_free || op == operation::order_free_csr; }

constexpr bool takes(operation op, element type) {
  if (type == element::float64) return !is_order_free(op);
  return !is_quantized(type) || op == operation::bag || op == operation::weighted_bag || op == operation::tables;
}

// Whether a verb is a step of an optimiser, which changes the tables in place.
constexpr bool is_step(verb does) { return does == verb::adagrad_step || does == verb::rowwise_step; }
constexpr bool has_features(verb does) { return does == verb::tables || is_step(does); }

constexpr bool ranks_items(verb does) { return does == verb::median || does == verb::top_k || does == verb::argsort; }

}  // namespace strew::bench
