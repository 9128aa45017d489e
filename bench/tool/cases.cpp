#include "tool/cases.hpp"

#include <algorithm>

#include "tool/numbers.hpp"

namespace strew::bench {
namespace {

constexpr double id_bytes = sizeof(std::int64_t);

double row_count(rows_for rows, const problem_size& size) {
  switch (rows) {
    case rows_for::items: return static_cast<double>(size.items);
    case rows_for::groups: return static_cast<double>(size.groups);
    case rows_for::table: return static_cast<double>(size.table_rows);
    default: return 0;
  }
}

// The number of rows that are read. The row of an empty group, or one that no id names, is not.
double rows_in_use(rows_for rows, problem_size size) {
  size.groups -= size.empty_groups;
  size.table_rows -= size.unused_rows;
  return row_count(rows, size);
}

// The bytes of the items and of the forward results that the reducer's gradient depends on.
double forward_bytes_read_backward(reduction reducer, double items, double results, double positions) {
  switch (reducer) {
    case reduction::sum:
    case reduction::mean: return 0;
    case reduction::argmax: return positions;
    case reduction::logsumexp: return items + results;
    default: return items;
  }
}

}  // namespace

std::string name_of(const timed_case& which) {
  std::string name(name_of(which.op));
  if (which.reducer) name.append("/").append(name_of(*which.reducer));
  name += "/" + std::to_string(which.width);
  if (which.type != element::float32) name.append("/").append(name_of(which.type));
  return name + (which.peer.empty() ? "" : "/" + which.peer);
}

family family_of(const timed_case& which) {
  const bool is_statistic = which.does() == verb::reduce && which.reducer >= reduction::logsumexp;
  return is_statistic ? family::statistics : facts_of(which.op).its_family;
}

signature signature_of(verb does) {
  using r = rows_for;
  switch (does) {
    case verb::gather: return {r::groups, r::nothing, r::items};
    case verb::tables:
    case verb::bag: return {r::table, r::nothing, r::groups};
    case verb::weighted_bag:
    case verb::attention: return {r::table, r::nothing, r::groups, true};
    case verb::weighted_scatter: return {r::items, r::nothing, r::groups, true};
    case verb::dot: return {r::table, r::groups, r::items};
    case verb::argsort:
    case verb::scan:
    case verb::softmax:
    case verb::log_softmax: return {r::items, r::nothing, r::items};
    case verb::reduce_backward: return {r::items, r::groups, r::items};
    case verb::softmax_backward:
    case verb::log_softmax_backward: return {r::items, r::items, r::items};
    case verb::adagrad_step:
    case verb::rowwise_step:
    case verb::bag_backward: return {r::table, r::groups, r::table};
    case verb::weighted_bag_backward:
    case verb::attention_backward: return {r::table, r::groups, r::table, true};
    case verb::weighted_scatter_backward: return {r::items, r::groups, r::items, true};
    default: return {r::items, r::nothing, r::groups};
  }
}

std::int64_t heads_of(const timed_case& which) {
  constexpr std::int64_t head_width = 16;
  const bool attends = which.does() == verb::attention || which.does() == verb::attention_backward;
  return attends && which.width % head_width == 0 ? which.width / head_width : 1;
}

double element_count(rows_for rows, const timed_case& which, const problem_size& size) {
  return row_count(rows, size) * static_cast<double>(which.width);
}

double weight_count(const timed_case& which, const problem_size& size) {
  if (!signature_of(which.does()).has_weights) return 0;
  return static_cast<double>(size.items) * static_cast<double>(heads_of(which));
}

double result_count(const timed_case& which, const problem_size& size) {
  if (which.does() == verb::dot) return static_cast<double>(size.items);
  if (which.does() == verb::argsort) return 0;
  const double one_output = element_count(signature_of(which.does()).out, which, size);
  if (which.does() == verb::top_k) return one_output * top_count;
  if (which.does() == verb::weighted_scatter_backward || which.does() == verb::attention_backward) {
    return one_output + weight_count(which, size);
  }
  return which.reducer == reduction::fuse ? one_output * fused_reductions.size() : one_output;
}

double position_count(const timed_case& which, const problem_size& size) {
  if (which.does() == verb::argsort) return element_count(rows_for::items, which, size);
  const bool is_argmax = which.does() == verb::reduce && which.reducer == reduction::argmax;
  return is_argmax || which.does() == verb::top_k ? result_count(which, size) : 0;
}

std::int64_t state_width(const timed_case& which) {
  if (which.does() == verb::adagrad_step) return which.width;
  return which.does() == verb::rowwise_step ? 1 : 0;
}

double floor_bytes(const timed_case& which, const problem_size& size) {
  const signature shapes = signature_of(which.does());
  const auto n = static_cast<double>(size.items);
  const auto width = static_cast<double>(which.width);
  const auto number = static_cast<double>(row_bytes(unquantized(which.type), 1));
  const double used_groups = rows_in_use(rows_for::groups, size) * width;

  double values = rows_in_use(shapes.values, size) * static_cast<double>(row_bytes(which.type, which.width));
  double results = result_count(which, size) * number + position_count(which, size) * id_bytes;
  switch (which.does()) {
    case verb::reduce_backward:
      values = forward_bytes_read_backward(which.reducer.value_or(reduction::sum), values, used_groups * number,
                                           used_groups * id_bytes);
      break;
    case verb::bag_backward:
    case verb::weighted_bag_backward: values = 0; break;
    case verb::attention_backward: values += used_groups * number; break;
    case verb::index_add: results = 2 * used_groups * number; break;
    case verb::index_put: values = results = used_groups * number; break;
    case verb::adagrad_step:
    case verb::rowwise_step:
      values += rows_in_use(rows_for::table, size) * static_cast<double>(state_width(which)) * std::max(number, 4.0);
      results = values;
      break;
    default: break;
  }
  const double others = (rows_in_use(shapes.other, size) * width + weight_count(which, size)) * number;
  // A plan or a graph counts as the ids that it stands for, however it stores them.
  const double groups = facts_of(which.op).groups == form::offsets ? static_cast<double>(size.groups) + 1 : n;
  return values + others + results + (groups + (shapes.values == rows_for::table ? n : 0)) * id_bytes;
}

double peak_bytes(const timed_case& which, const problem_size& size) {
  const signature shapes = signature_of(which.does());
  const double number = which.type == element::float64 ? 8 : which.type == element::float32 ? 4 : 6;  // see `workload`
  const double ids = id_bytes * (6 * row_count(rows_for::items, size) + 2 * row_count(rows_for::groups, size) +
                                 2 * row_count(rows_for::table, size));
  const bool derives_ids =
      facts_of(which.op).groups == form::graph || has_features(which.does()) || family_of(which) == family::order;
  const double derived_ids = derives_ids ? ids : 0;
  const double optimizer =
      2 * sizeof(double) * row_count(rows_for::table, size) * static_cast<double>(state_width(which));
  const double inputs = element_count(shapes.values, which, size) + 2 * element_count(shapes.other, which, size) +
                        weight_count(which, size);
  const double results =
      result_count(which, size) * (number + sizeof(double)) + position_count(which, size) * 2 * id_bytes;
  const double statistics = family_of(which) >= family::statistics ? 3 * sizeof(double) : number;
  const double states = is_order_free(which.op) ? 28 : statistics;
  return ids + derived_ids + optimizer + inputs * number + results +
         element_count(rows_for::groups, which, size) * states;
}

}  // namespace strew::bench
