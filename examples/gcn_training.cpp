// Trains a two-layer graph convolutional network to find planted communities. Every product and sum, forward and
// backward, is a call of strew. A node's own features say little, so the same model without its neighbours does worse.

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <random>
#include <vector>

#include <strew/strew.hpp>

namespace {

constexpr std::size_t nodes = 400;
constexpr std::size_t communities = 4;  // Node i is in community i % 4.
constexpr std::size_t labelled = 80;    // The first so many nodes. The others are held out.
constexpr std::size_t features = 8;
constexpr std::size_t hidden = 16;

// In [-1, 1]. Unlike the standard's distributions, the same everywhere.
float noise(std::mt19937& random) { return static_cast<float>(random() % 2001) / 1000 - 1; }

struct matrix {
  std::size_t rows;
  std::size_t columns;
  std::vector<float> values = std::vector<float>(rows * columns);

  auto view() { return strew::view(values, {rows, columns}); }
};

// Node i has the neighbours from offsets[i] up to offsets[i + 1]: itself, and `degree` others, most of its community.
struct graph {
  std::vector<std::size_t> neighbours;
  std::vector<std::size_t> offsets{0};

  explicit graph(std::size_t degree) {
    std::mt19937 random(1);
    for (std::size_t node = 0; node < nodes; ++node) {
      neighbours.push_back(node);
      for (std::size_t k = 0; k < degree; ++k) {
        const std::size_t any = random() % nodes;
        neighbours.push_back(random() % 3 == 0 ? any : any - any % communities + node % communities);
      }
      offsets.push_back(neighbours.size());
    }
  }
};

// The mean, over each node's neighbours, of x times the weights.
class layer {
 public:
  layer(const graph& edges, std::size_t inputs, std::size_t outputs, std::mt19937& random)
      : edges_(edges), weights_{inputs, outputs}, projected_{nodes, outputs} {
    for (float& weight : weights_.values) weight = noise(random) / 2;
  }

  matrix forward(matrix& x) {
    // A matrix product is a weighted scatter into one group, with each row of x as a set of weights.
    strew::weighted_scatter(strew::par, weights_.view(), x.view(), one_group(), as_sets(projected_));
    matrix out{nodes, projected_.columns};
    strew::embedding_bag(strew::par, projected_.view(), edges_.neighbours, strew::by_offsets(edges_.offsets),
                         out.view(), strew::mean{});
    return out;
  }

  // Takes a step of gradient descent, and returns the gradient of x.
  matrix backward(matrix& x, matrix& grad_out) {
    matrix grad_projected{nodes, projected_.columns};
    strew::embedding_bag_backward(strew::par, projected_.view(), edges_.neighbours, strew::by_offsets(edges_.offsets),
                                  strew::none, grad_out.view(), grad_projected.view(), strew::mean{});
    matrix grad_weights{weights_.rows, weights_.columns};
    matrix grad_x{nodes, x.columns};
    strew::weighted_scatter_backward(strew::par, weights_.view(), x.view(), one_group(), strew::none,
                                     as_sets(grad_projected), grad_weights.view(), grad_x.view());
    for (std::size_t k = 0; k < weights_.values.size(); ++k) weights_.values[k] -= 0.5F * grad_weights.values[k];
    return grad_x;
  }

 private:
  decltype(strew::by_size(1)) one_group() const { return strew::by_size(static_cast<std::ptrdiff_t>(weights_.rows)); }
  static strew::view<float> as_sets(matrix& rows) { return strew::view(rows.values, {nodes, 1, rows.columns}); }

  const graph& edges_;
  matrix weights_;
  matrix projected_;
};

// In percent, over the nodes that training did not see the labels of.
std::size_t held_out_accuracy(const graph& edges) {
  std::mt19937 random(2);
  matrix x{nodes, features};
  for (float& feature : x.values) feature = noise(random);
  for (std::size_t node = 0; node < nodes; ++node) x.values[node * features + node % communities] += 0.6F;

  // The loss is minus the mean, over the labelled nodes, of the log-probability of the right community.
  std::vector<float> grad_loss(nodes * communities);
  for (std::size_t node = 0; node < labelled; ++node)
    grad_loss[node * communities + node % communities] = -1.0F / labelled;

  layer first(edges, features, hidden, random);
  layer second(edges, hidden, communities, random);
  const auto each_node = strew::by_size(communities);
  std::vector<float> log_probabilities(nodes * communities);
  for (int epoch = 0; epoch < 100; ++epoch) {
    matrix active = first.forward(x);
    for (float& value : active.values) value = std::max(value, 0.0F);
    const matrix logits = second.forward(active);
    strew::log_softmax(strew::par, logits.values, each_node, log_probabilities);

    matrix grad_logits{nodes, communities};
    strew::log_softmax_backward(strew::par, log_probabilities, each_node, grad_loss, grad_logits.values);
    matrix grad_active = second.backward(active, grad_logits);
    for (std::size_t k = 0; k < active.values.size(); ++k) grad_active.values[k] *= active.values[k] > 0 ? 1.0F : 0.0F;
    first.backward(x, grad_active);
  }

  std::size_t right = 0;
  for (std::size_t node = labelled; node < nodes; ++node) {
    const float* row = &log_probabilities[node * communities];
    if (std::max_element(row, row + communities) == row + node % communities) ++right;
  }
  return 100 * right / (nodes - labelled);
}

}  // namespace

int main() {
  std::cout << "held-out accuracy with aggregation: " << held_out_accuracy(graph(10)) << "%\n";
  std::cout << "held-out accuracy without: " << held_out_accuracy(graph(0)) << "%\n";
}
