// Averages the features of each node's incoming edges.

#include <iostream>
#include <vector>

#include <strew/strew.hpp>

int main() {
  const std::vector<float> messages{1, 10, 2, 20, 3, 30, 4, 40};  // Four edges with two features each
  const std::vector<int> target{2, 0, 2, 0};                      // The node that each edge points to
  std::vector<float> nodes(3 * 2);

  strew::scatter(strew::par, strew::view(messages, {4, 2}), target, strew::view(nodes, {3, 2}), strew::mean{});
  for (unsigned k = 0; k < 3; ++k) std::cout << "node " << k << ": " << nodes[2 * k] << ' ' << nodes[2 * k + 1] << '\n';
}
