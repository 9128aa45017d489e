// Whole GNN layers, forward and backward, once on strew and once as loops that are fused by hand.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace strew::bench {

/// The edges are sorted by target. A node or an edge has `heads` times `width` columns.
struct layer_inputs {
  std::int64_t nodes, edges, heads, width;
  std::vector<std::int32_t> source, target;
  std::vector<float> x, y, z;  // For each node
  std::vector<float> edge, cutoff;
  std::vector<float> a;  // One row
  std::vector<float> grad_out;

  std::int64_t columns() const { return heads * width; }
};

/// A layer writes only some of these.
struct layer_outputs {
  std::vector<float> out, stats, grad_x, grad_y, grad_z, grad_edge, grad_a;
};

struct layer {
  std::function<void()> forward, backward;
};

/// Binds a layer to its arrays, and prepares what it can.
using layer_maker = layer (*)(const layer_inputs&, layer_outputs&);

inline constexpr float leaky_slope = 0.2F;
inline constexpr float score_scale = 0.25F;

// gine:         the sum of relu(x[s] + edge)
// schnet:       the sum of x[s] * edge * cutoff
// gatv2:        attention to x[s], by the scores a . leaky_relu(x[s] + y[t])
// transformer:  attention to z[s], by the scaled scores y[t] . x[s]

namespace on_strew {
layer gine(const layer_inputs& in, layer_outputs& results);
layer schnet(const layer_inputs& in, layer_outputs& results);
layer gatv2(const layer_inputs& in, layer_outputs& results);
layer transformer(const layer_inputs& in, layer_outputs& results);
}  // namespace on_strew

namespace by_hand {
layer gine(const layer_inputs& in, layer_outputs& results);
layer schnet(const layer_inputs& in, layer_outputs& results);
layer gatv2(const layer_inputs& in, layer_outputs& results);
layer transformer(const layer_inputs& in, layer_outputs& results);
}  // namespace by_hand

}  // namespace strew::bench
