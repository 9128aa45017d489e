// A graph attention layer with two heads. Each head scores the edges, turns the scores of a node's incoming edges into
// shares, and adds up the neighbours' features by them. Neither the scores nor the messages are ever stored.

#include <cstddef>
#include <iomanip>
#include <iostream>
#include <vector>

#include <strew/strew.hpp>

int main() {
  constexpr std::size_t nodes = 4;
  constexpr std::size_t heads = 2;
  constexpr std::size_t d = 2;
  // A star around node 0, with each edge in both directions, and a loop at each node.
  const std::vector<int> source{0, 1, 0, 2, 0, 3, 0, 1, 2, 3};
  const std::vector<int> target{1, 0, 2, 0, 3, 0, 0, 1, 2, 3};
  const std::size_t edges = source.size();

  // The features, already projected for each head, and what each head looks for at the two ends of an edge.
  const std::vector<float> projected{1, 0, 2, 1, 0, 1, -1, 0, 2, 2, 0, -2, -1, 3, 1, 1};
  const std::vector<float> at_source{1, 0.5F, -1, 1};
  const std::vector<float> at_target{-2, 0, 0.5F, 0.5F};
  const auto x = strew::view(projected, {nodes, heads, d});

  // A stride of 0 repeats the heads' vectors for each node.
  const auto affinity = [&](const std::vector<float>& wanted) {
    std::vector<float> scores(nodes * heads);
    strew::dot(strew::par, x, strew::view(wanted.data(), {nodes, heads, d}, {0, d, 1}),
               strew::view(scores, {nodes, heads}));
    return scores;
  };
  const std::vector<float> as_source = affinity(at_source);
  const std::vector<float> as_target = affinity(at_target);

  const auto leaky_sum = [](float a, float b) { return a + b > 0 ? a + b : 0.2F * (a + b); };
  const auto scores = strew::transformed(leaky_sum, strew::gathered(strew::view(as_source, {nodes, heads}), source),
                                         strew::gathered(strew::view(as_target, {nodes, heads}), target));

  const auto incoming = strew::make_plan(strew::par, strew::by_index(target, nodes));
  std::vector<float> shares(edges * heads);
  const auto attention = strew::view(shares, {edges, heads});
  strew::softmax(strew::par, scores, incoming, attention);

  // out[target[e], h] += attention[e, h] * x[source[e], h]
  std::vector<float> out(projected.size());
  strew::embedding_bag(strew::par, x, source, attention, incoming, strew::view(out, {nodes, heads, d}));

  std::cout << std::fixed << std::setprecision(3);
  for (std::size_t node = 0; node < nodes; ++node) {
    std::cout << "node " << node << ':';
    for (std::size_t k = 0; k < heads * d; ++k) std::cout << ' ' << out[node * heads * d + k];
    std::cout << '\n';
  }
}
