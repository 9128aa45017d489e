// The layers as serial loops, each of which passes over the edges once. They are built for the host's processor,
// with the flags that let GCC put their sums and branches in vectors.
#include <algorithm>
#include <cmath>
#include <limits>

#include "layers.hpp"

namespace strew::bench::by_hand {
namespace {

using std::int64_t;

void clear(std::vector<float>& values) { std::fill(values.begin(), values.end(), 0.0F); }

/// Calls f(edge, where its source's row starts, where its target's row starts).
template <class F>
void for_each_edge(const layer_inputs& in, const F& f) {
  const std::int32_t* source = in.source.data();
  const std::int32_t* target = in.target.data();
  const int64_t columns = in.columns();
  for (int64_t e = 0; e < in.edges; ++e) f(e, source[e] * columns, target[e] * columns);
}

/// Calls f(column) for a row whose columns are independent.
template <class F>
void across(int64_t columns, const F& f) {
#pragma omp simd
  for (int64_t k = 0; k < columns; ++k) f(k);
}

template <class F>
float sum_across(int64_t columns, const F& f) {
  float sum = 0;
  for (int64_t k = 0; k < columns; ++k) sum += f(k);
  return sum;
}

/// Attention with a running softmax. score(s, t, h) and the backward pass's pass_on(s, t, h, grad_score) take the
/// places at which a head starts in the rows of the source and the target, and in one row.
template <class Score, class PassOn>
layer attending(const layer_inputs& in, layer_outputs& results, const float* values, float* grad_values, Score score,
                PassOn pass_on, const std::vector<std::vector<float>*>& gradients) {
  float* out = results.out.data();
  float* stats = results.stats.data();
  const float* grad_out = in.grad_out.data();
  const int64_t width = in.width;
  const int64_t heads = in.heads;
  const auto for_each_head = [&in, width, heads, stats](const auto& f) {
    for_each_edge(in, [&](int64_t e, int64_t s, int64_t t) {
      float* stat = stats + in.target.data()[e] * heads * 2;
      for (int64_t h = 0; h < heads; ++h) f(s + h * width, t + h * width, h * width, stat + 2 * h);
    });
  };
  const auto forward = [=, &in, &results] {
    clear(results.out);
    for (int64_t row = 0; row < in.nodes * heads; ++row) {
      stats[2 * row] = -std::numeric_limits<float>::infinity();
      stats[2 * row + 1] = 0;
    }
    for_each_head([=](int64_t s, int64_t t, int64_t h, float* stat) {
      const float own = score(s, t, h);
      const float ratio = std::exp(-std::abs(own - stat[0]));
      const float of_earlier = own > stat[0] ? ratio : 1;
      const float of_own = own > stat[0] ? 1 : ratio;
      stat[0] = std::max(stat[0], own);
      stat[1] = stat[1] * of_earlier + of_own;
      across(width, [=](int64_t k) { out[t + k] = out[t + k] * of_earlier + values[s + k] * of_own; });
    });
    for (int64_t row = 0; row < in.nodes * heads; ++row) {
      const float scale = stats[2 * row + 1] > 0 ? 1 / stats[2 * row + 1] : 0;
      across(width, [=](int64_t k) { out[row * width + k] *= scale; });
    }
  };
  const auto backward = [=] {
    for (std::vector<float>* gradient : gradients) clear(*gradient);
    for_each_head([=](int64_t s, int64_t t, int64_t h, const float* stat) {
      const float share = std::exp(score(s, t, h) - stat[0]) / stat[1];
      const float slope = sum_across(width, [=](int64_t k) { return grad_out[t + k] * (values[s + k] - out[t + k]); });
      across(width, [=](int64_t k) { grad_values[s + k] += share * grad_out[t + k]; });
      pass_on(s, t, h, share * slope);
    });
  };
  return {forward, backward};
}

/// The arrays as pointers, which the loops keep in registers.
struct arrays {
  arrays(const layer_inputs& in, layer_outputs& results)
      : x(in.x.data()),
        y(in.y.data()),
        edge(in.edge.data()),
        cutoff(in.cutoff.data()),
        a(in.a.data()),
        grad_out(in.grad_out.data()),
        out(results.out.data()),
        grad_x(results.grad_x.data()),
        grad_y(results.grad_y.data()),
        grad_edge(results.grad_edge.data()),
        grad_a(results.grad_a.data()),
        columns(in.columns()),
        width(in.width) {}

  const float *x, *y, *edge, *cutoff, *a, *grad_out;
  float *out, *grad_x, *grad_y, *grad_edge, *grad_a;
  int64_t columns, width;
};

}  // namespace

layer gine(const layer_inputs& in, layer_outputs& results) {
  const arrays p(in, results);
  const auto forward = [p, &in, &results] {
    clear(results.out);
    for_each_edge(in, [p](int64_t e, int64_t s, int64_t t) {
      across(p.columns, [=](int64_t k) { p.out[t + k] += std::max(p.x[s + k] + p.edge[e * p.columns + k], 0.0F); });
    });
  };
  const auto backward = [p, &in, &results] {
    clear(results.grad_x);
    for_each_edge(in, [p](int64_t e, int64_t s, int64_t t) {
      across(p.columns, [=](int64_t k) {
        const float given = p.grad_out[t + k];
        const float grad = p.x[s + k] + p.edge[e * p.columns + k] > 0 ? given : 0;
        p.grad_edge[e * p.columns + k] = grad;
        p.grad_x[s + k] += grad;
      });
    });
  };
  return {forward, backward};
}

layer schnet(const layer_inputs& in, layer_outputs& results) {
  const arrays p(in, results);
  const auto forward = [p, &in, &results] {
    clear(results.out);
    for_each_edge(in, [p](int64_t e, int64_t s, int64_t t) {
      const float cutoff = p.cutoff[e];
      across(p.columns, [=](int64_t k) { p.out[t + k] += p.x[s + k] * p.edge[e * p.columns + k] * cutoff; });
    });
  };
  const auto backward = [p, &in, &results] {
    clear(results.grad_x);
    for_each_edge(in, [p](int64_t e, int64_t s, int64_t t) {
      const float cutoff = p.cutoff[e];
      across(p.columns, [=](int64_t k) {
        const float grad = p.grad_out[t + k] * cutoff;
        p.grad_edge[e * p.columns + k] = grad * p.x[s + k];
        p.grad_x[s + k] += grad * p.edge[e * p.columns + k];
      });
    });
  };
  return {forward, backward};
}

layer gatv2(const layer_inputs& in, layer_outputs& results) {
  const arrays p(in, results);
  const auto score = [p](int64_t s, int64_t t, int64_t h) {
    return sum_across(p.width, [=](int64_t k) {
      const float sum = p.x[s + k] + p.y[t + k];
      return p.a[h + k] * std::max(sum, leaky_slope * sum);
    });
  };
  const auto pass_on = [p](int64_t s, int64_t t, int64_t h, float grad_score) {
    across(p.width, [=](int64_t k) {
      const float sum = p.x[s + k] + p.y[t + k];
      const float grad = grad_score * (sum > 0 ? 1 : leaky_slope);
      const float of_sum = grad * p.a[h + k];
      p.grad_a[h + k] += grad * sum;
      p.grad_x[s + k] += of_sum;
      p.grad_y[t + k] += of_sum;
    });
  };
  return attending(in, results, p.x, p.grad_x, score, pass_on, {&results.grad_x, &results.grad_y, &results.grad_a});
}

layer transformer(const layer_inputs& in, layer_outputs& results) {
  const arrays p(in, results);
  const auto score = [p](int64_t s, int64_t t, int64_t /*h*/) {
    return score_scale * sum_across(p.width, [=](int64_t k) { return p.y[t + k] * p.x[s + k]; });
  };
  const auto pass_on = [p](int64_t s, int64_t t, int64_t /*h*/, float grad_score) {
    const float grad = grad_score * score_scale;
    across(p.width, [=](int64_t k) {
      p.grad_x[s + k] += grad * p.y[t + k];
      p.grad_y[t + k] += grad * p.x[s + k];
    });
  };
  return attending(in, results, in.z.data(), results.grad_z.data(), score, pass_on,
                   {&results.grad_x, &results.grad_y, &results.grad_z});
}

}  // namespace strew::bench::by_hand
