// The calls through a graph that are counted, and their arguments.
#pragma once

#include "counters/calls.cuh"

namespace strew::bench {

/// A skewed graph has a hub at either end of most edges, so that a gradient meets one too.
inline strew::graph<cuda::plan> make_counted_graph(int64_t edges, double group_size, bool is_skewed) {
  const int64_t nodes = groups_for(edges, group_size);
  const std::vector<int64_t> target = uniform(edges, nodes, is_skewed ? 0.9 : 0).ids;
  const device_array<int64_t> from(std::vector<int64_t>(target.rbegin(), target.rend()));
  const device_array<int64_t> to(target);
  return make_graph(cuda::par, from, to, nodes);
}

struct graph_workload {
  strew::graph<cuda::plan> edges;
  int64_t heads;
  int64_t width;  // Of a head
  int64_t nodes = edges.target_count();
  device_array<float> features{std::vector<float>(static_cast<std::size_t>(nodes * heads * width), 1)};
  device_array<float> results{features.size()};

  view<float> x() const { return view(features, {nodes, heads, width}); }
  view<float> out() const { return view(results, {nodes, heads, width}); }
  auto neighbours() const { return gathered(x(), edges.sources()); }
};

struct graph_path {
  const char* name;
  void (*run)(const policy&, const graph_workload&);
};

inline const graph_path graph_paths[] = {
    {"sum", [](auto& p, auto& w) { strew::reduce(p, w.neighbours(), w.edges.targets(), w.out()); }},
    {"gradient of the sum",
     [](auto& p, auto& w) {
       reduce_backward(p, gathered(tracked(w.x(), w.out()), w.edges.sources()), w.edges.targets(), none, w.x(), none);
     }},
    {"a transformer's `attention`", [](auto& p, auto& w) {
       const auto scores = row_sum(expanded(w.x(), w.edges.targets()) * w.neighbours()) * 0.25F;
       attention(p, scores, w.neighbours(), w.edges.targets(), w.out());
     }}};

}  // namespace strew::bench
