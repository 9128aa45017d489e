// Times a sum through a graph, the same by offsets, and its gradient, in turns and on one thread. The counters are how
// many times as fast the sum is as that by offsets, and the gradient as the sum, by the least time of each.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <strew/strew.hpp>

#include "support/registration.hpp"

namespace strew::bench {
namespace {

using std::size_t;

constexpr size_t nodes = 400'000;
constexpr size_t edges = 10 * nodes;

/// Nine edges in ten stay within a community. The nodes' numbers are shuffled.
auto graph_of_communities(size_t community_size) {
  std::mt19937 random(1);
  std::vector<size_t> number(nodes);
  std::iota(number.begin(), number.end(), 0);
  std::shuffle(number.begin(), number.end(), random);
  std::vector<size_t> source(edges);
  std::vector<size_t> target(edges);
  for (size_t e = 0; e < edges; ++e) {
    const size_t node = random() % nodes;
    const size_t size = e % 10 == 0 ? nodes : community_size;
    source[e] = number[node - node % size + random() % size];
    target[e] = number[node];
  }
  return make_graph(par, source, target, nodes);
}

template <class Call>
void keep_least_time(double& seconds, const Call& call) {
  const std::clock_t start = std::clock();
  call();
  seconds = std::min(seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

void time_in_turns(benchmark::State& state, size_t community_size, size_t width) {
  const auto graph = graph_of_communities(community_size);
  std::vector<std::int32_t> sources(edges);
  std::vector<std::int32_t> targets(edges);
  std::vector<std::int64_t> offsets(nodes + 1);
  copy(par, graph.sources(), sources);
  copy(par, graph.targets(), targets);
  offsets_of(par, make_plan(par, by_sorted_index(targets, nodes)), offsets);

  std::vector<float> x(nodes * width);
  std::iota(x.begin(), x.end(), 0.0F);
  std::vector<float> sums(x.size());
  std::vector<float> plain_sums(x.size());
  std::vector<float> grad_x(x.size());
  const auto rows = [&](std::vector<float>& array) { return strew::view(array, {nodes, width}); };
  double forward = HUGE_VAL;
  double plain = HUGE_VAL;
  double backward = HUGE_VAL;
  while (state.KeepRunning()) {
    keep_least_time(forward, [&] { embedding_bag(seq, rows(x), graph.sources(), graph.targets(), rows(sums)); });
    keep_least_time(plain, [&] { embedding_bag(seq, rows(x), sources, by_offsets(offsets), rows(plain_sums)); });
    keep_least_time(backward, [&] {
      embedding_bag_backward(seq, rows(x), graph.sources(), graph.targets(), none, rows(sums), rows(grad_x));
    });
  }
  if (sums != plain_sums) return state.SkipWithError("the results differ");
  state.counters["ms"] = 1e3 * forward;
  state.counters["sum"] = plain / forward;
  state.counters["gradient"] = forward / backward;
}

void add_case(const std::string& name, size_t community_size, size_t width) {
  register_benchmark(name + "/" + std::to_string(width), [=](benchmark::State& state) {
    time_in_turns(state, community_size, width);
  })->Iterations(8);
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  for (const std::size_t width : {16U, 64U, 128U}) {
    strew::bench::add_case("uniform", strew::bench::nodes, width);
    strew::bench::add_case("communities", 200, width);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
