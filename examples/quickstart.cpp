// Averages the features of each node's incoming edges, then finds the largest value of each row of a CSR matrix.

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <vector>

#include <strew/strew.hpp>

int main() {
  // Four edges with two features each, and the node that each edge points to.
  const std::vector<float> messages{1, 10, 2, 20, 3, 30, 4, 40};
  const std::vector<int> target{2, 0, 2, 0};
  std::vector<float> nodes(6);

  strew::scatter(strew::par, strew::view(messages, {4, 2}), target, strew::view(nodes, {3, 2}), strew::mean{});
  for (std::size_t node = 0; node < 3; ++node) {
    std::cout << "node " << node << ": " << nodes[2 * node] << ' ' << nodes[2 * node + 1] << '\n';
  }

  // Row r holds the values from offsets[r] up to offsets[r + 1].
  const std::vector<float> values{5, 9, 7, -3, -1};
  const std::vector<int> offsets{0, 3, 5};
  std::vector<float> largest(2);
  std::vector<std::int64_t> position(2);

  strew::segment_csr(strew::par, values, offsets, strew::outputs(largest, position), strew::argmax{});
  for (std::size_t row = 0; row < 2; ++row) {
    std::cout << "row " << row << ": " << largest[row] << " at " << position[row] << '\n';
  }
}
