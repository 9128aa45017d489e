// The layers as a user of strew writes them, on one thread.
#include <strew/strew.hpp>

#include "layers.hpp"

namespace strew::bench::on_strew {
namespace {

template <class Vector>
auto rows(const layer_inputs& in, Vector& values) {
  return strew::view(values, {static_cast<std::int64_t>(values.size()) / in.columns(), in.heads, in.width});
}

template <class Message, class Graph>
layer summing(const layer_inputs& in, layer_outputs& results, const Graph& graph, const Message& message) {
  const auto out = rows(in, results.out);
  const auto grad_out = rows(in, in.grad_out);
  return {[=] { reduce(seq, message, graph.targets(), out); },
          [=] { reduce_backward(seq, message, graph.targets(), out, grad_out, none); }};
}

template <class Scores, class Values, class Graph>
layer attending(const layer_inputs& in, layer_outputs& results, const Graph& graph, const Scores& scores,
                const Values& values) {
  const auto saved = outputs(rows(in, results.out), strew::view(results.stats, {in.nodes, in.heads, 2}));
  const auto grad_out = rows(in, in.grad_out);
  return {[=] { attention(seq, scores, values, graph.targets(), saved); },
          [=] { attention_backward(seq, scores, values, graph.targets(), saved, grad_out); }};
}

}  // namespace

layer gine(const layer_inputs& in, layer_outputs& results) {
  const auto graph = make_graph(seq, in.source, in.target, in.nodes);
  const auto x = tracked(rows(in, in.x), rows(in, results.grad_x));
  const auto edge = tracked(rows(in, in.edge), rows(in, results.grad_edge));
  return summing(in, results, graph, relu(gathered(x, graph.sources()) + edge));
}

layer schnet(const layer_inputs& in, layer_outputs& results) {
  const auto graph = make_graph(seq, in.source, in.target, in.nodes);
  const auto x = tracked(rows(in, in.x), rows(in, results.grad_x));
  const auto filter = tracked(rows(in, in.edge), rows(in, results.grad_edge));
  return summing(in, results, graph, weighted(gathered(x, graph.sources()) * filter, in.cutoff));
}

layer gatv2(const layer_inputs& in, layer_outputs& results) {
  const auto graph = make_graph(seq, in.source, in.target, in.nodes);
  const auto left = gathered(tracked(rows(in, in.x), rows(in, results.grad_x)), graph.sources());
  const auto right = expanded(tracked(rows(in, in.y), rows(in, results.grad_y)), graph.targets());
  const auto a = tracked(rows(in, in.a), rows(in, results.grad_a));
  return attending(in, results, graph, row_sum(a * leaky_relu(left + right, leaky_slope)), left);
}

layer transformer(const layer_inputs& in, layer_outputs& results) {
  const auto graph = make_graph(seq, in.source, in.target, in.nodes);
  const auto keys = gathered(tracked(rows(in, in.x), rows(in, results.grad_x)), graph.sources());
  const auto queries = expanded(tracked(rows(in, in.y), rows(in, results.grad_y)), graph.targets());
  const auto values = gathered(tracked(rows(in, in.z), rows(in, results.grad_z)), graph.sources());
  return attending(in, results, graph, row_sum(queries * keys) * score_scale, values);
}

}  // namespace strew::bench::on_strew
