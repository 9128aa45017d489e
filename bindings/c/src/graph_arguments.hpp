// From the C descriptions of graphs, messages and scores to strew's lazy items.
#pragma once

#include <tuple>

#include "arguments.hpp"

struct strew_graph : strew::c::handle {};

namespace strew::c {

template <bool IsTracked, strew_type Value>
auto operand_of(const char* name, const strew_operand& operand) {
  const auto values = input<Value>(name, operand.values);
  if constexpr (IsTracked) {
    return tracked(values, output<Value>("a gradient", operand.gradient));
  } else {
    return values;
  }
}

template <strew_message Message, strew_type Value, bool TracksX = false, bool TracksY = false>
auto messages_of(const graph_type& graph, const strew_messages& messages) {
  const auto rows = gathered(operand_of<TracksX, Value>("x", messages.x), graph.sources());
  if constexpr (Message == strew_source) {
    return rows;
  } else if constexpr (Message == strew_weighted_source) {
    return weighted(rows, operand_of<TracksY, Value>("y", messages.y));
  } else {
    const auto of_edges = gathered(operand_of<TracksY, Value>("y", messages.y), graph.order());
    if constexpr (Message == strew_product) {
      return rows * of_edges;
    } else {
      return relu(rows + of_edges);
    }
  }
}

// x[s], y[t] and the factor.
template <strew_type Value, bool IsTracked = false>
auto score_operands_of(const graph_type& graph, const strew_scores& scores) {
  return std::make_tuple(gathered(operand_of<IsTracked, Value>("x", scores.x), graph.sources()),
                         expanded(operand_of<IsTracked, Value>("y", scores.y), graph.targets()),
                         static_cast<type_of<computed(Value)>>(scores.factor));
}

template <strew_score Score, strew_type Value, bool IsTracked = false>
auto scores_of(const graph_type& graph, const strew_scores& scores) {
  const auto [x, y, factor] = score_operands_of<Value, IsTracked>(graph, scores);
  if constexpr (Score == strew_dot_score) {
    return row_sum(x * y) * factor;
  } else if constexpr (Score == strew_gat_score) {
    return leaky_relu(x + y, factor);
  } else {
    return row_sum(operand_of<IsTracked, Value>("a", scores.a) * leaky_relu(x + y, factor));
  }
}

template <strew_score Score, strew_type Value, bool IsTracked = false, class Call>
auto attended_values_of(const graph_type& graph, const Call& call) {
  const strew_operand& values = Score == strew_gatv2_score ? call.scores.x : call.values;
  return gathered(operand_of<IsTracked, Value>("values", values), graph.sources());
}

}  // namespace strew::c
