// The aggregation of a graph convolution: each node adds up its neighbours' features, weighted by
// 1 / sqrt(degree(source) * degree(target)). No call builds a message for each edge.

#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iostream>
#include <vector>

#include <strew/strew.hpp>

int main() {
  constexpr std::size_t nodes = 4;
  constexpr std::size_t d = 2;
  // A star around node 0, with each edge in both directions, and a loop at each node.
  const std::vector<int> source{0, 1, 0, 2, 0, 3, 0, 1, 2, 3};
  const std::vector<int> target{1, 0, 2, 0, 3, 0, 0, 1, 2, 3};
  std::vector<float> x{4, 0, 0, 2, 0, 4, 0, 6};

  // The graph is the same in every layer, so sort its edges once.
  const auto incoming = strew::make_plan(strew::par, strew::by_index(target, nodes));

  std::vector<float> degree(nodes);
  strew::reduce(strew::par, source, incoming, degree, strew::count{});
  std::vector<float> weight(source.size());
  const auto inverse_root = strew::transformed([](float k) { return 1 / std::sqrt(k); }, degree);
  strew::dot(strew::par, strew::gathered(inverse_root, source), strew::gathered(inverse_root, target), weight);

  std::vector<float> out(x.size());
  for (int layer = 0; layer < 2; ++layer) {
    // out[target[e]] += weight[e] * x[source[e]]
    const auto messages = strew::weighted(strew::gathered(strew::view(x, {nodes, d}), source), weight);
    strew::reduce(strew::par, messages, incoming, strew::view(out, {nodes, d}));
    x.swap(out);
  }

  std::cout << std::fixed << std::setprecision(3);
  for (std::size_t node = 0; node < nodes; ++node) {
    std::cout << "node " << node << ": " << x[d * node] << ' ' << x[d * node + 1] << '\n';
  }
}
