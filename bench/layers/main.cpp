// Times each layer on strew and by hand, in turns, once their results agree. The counters are how many times as fast
// strew is, by the least time of each. The arguments are the nodes, the edges, the heads and the columns of a head.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <random>

#include "layers.hpp"
#include "support/registration.hpp"

namespace strew::bench {
namespace {

using std::int64_t;

std::size_t size_of(int64_t count) { return static_cast<std::size_t>(count); }

/// A graph with uniformly random edges.
layer_inputs random_inputs(int64_t nodes, int64_t edges, int64_t heads, int64_t width) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same inputs in every run
  std::uniform_int_distribution<std::int32_t> node(0, static_cast<std::int32_t>(nodes - 1));
  std::uniform_real_distribution<float> value(-1, 1);
  const auto fill = [&](auto& values, int64_t count, auto& distribution) {
    values.resize(size_of(count));
    for (auto& each : values) each = distribution(random);
  };
  layer_inputs in{nodes, edges, heads, width, {}, {}, {}, {}, {}, {}, {}, {}, {}};
  fill(in.source, edges, node);
  fill(in.target, edges, node);
  std::sort(in.target.begin(), in.target.end());
  for (auto* per_node : {&in.x, &in.y, &in.z, &in.grad_out}) fill(*per_node, nodes * in.columns(), value);
  fill(in.edge, edges * in.columns(), value);
  fill(in.cutoff, edges, value);
  fill(in.a, in.columns(), value);
  return in;
}

layer_outputs outputs_for(const layer_inputs& in) {
  const auto like = [](const std::vector<float>& values) { return std::vector<float>(values.size()); };
  const std::vector<float> stats(size_of(in.nodes * in.heads * 2));
  return {like(in.x), stats, like(in.x), like(in.x), like(in.x), like(in.edge), like(in.a)};
}

/// To a thousandth of the largest element, since the plain loops add up all edges in float.
bool agree(const layer_outputs& a, const layer_outputs& b) {
  for (const auto array : {&layer_outputs::out, &layer_outputs::grad_x, &layer_outputs::grad_y, &layer_outputs::grad_z,
                           &layer_outputs::grad_edge, &layer_outputs::grad_a}) {
    float largest = 0;
    for (const float value : b.*array) largest = std::max(largest, std::abs(value));
    const auto is_close = [&](float x, float y) { return std::abs(x - y) <= 1e-3F * largest; };
    if (!std::equal((a.*array).begin(), (a.*array).end(), (b.*array).begin(), is_close)) return false;
  }
  return true;
}

/// The least processor time of a layer's two directions.
struct least_times {
  double forward = HUGE_VAL;
  double backward = HUGE_VAL;

  void measure(const layer& timed) {
    const auto time = [](const std::function<void()>& call) {
      const std::clock_t start = std::clock();
      call();
      return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    };
    forward = std::min(forward, time(timed.forward));
    backward = std::min(backward, time(timed.backward));
  }
};

void compare(benchmark::State& state, layer_maker make_ours, layer_maker make_plain) {
  const layer_inputs in = random_inputs(state.range(0), state.range(1), state.range(2), state.range(3));
  layer_outputs our_results = outputs_for(in);
  layer_outputs plain_results = outputs_for(in);
  const layer our_layer = make_ours(in, our_results);
  const layer plain_layer = make_plain(in, plain_results);
  least_times ours;
  least_times plain;
  const auto take_turns = [&] {
    ours.measure(our_layer);
    plain.measure(plain_layer);
  };
  take_turns();
  if (!agree(our_results, plain_results)) return state.SkipWithError("the results differ");
  while (state.KeepRunning()) take_turns();
  state.counters["ms"] = 1e3 * (ours.forward + ours.backward);
  state.counters["forward"] = plain.forward / ours.forward;
  state.counters["backward"] = plain.backward / ours.backward;
  state.counters["both"] = (plain.forward + plain.backward) / (ours.forward + ours.backward);
}

void add(const char* name, layer_maker ours, layer_maker plain, int64_t heads, int64_t width) {
  const auto body = [=](benchmark::State& state) { compare(state, ours, plain); };
  register_benchmark(name, body)->Args({100'000, 1'000'000, heads, width})->Iterations(4);
  register_benchmark(name, body)->Args({2'000, 10'000, heads, width})->Iterations(100);
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  namespace on_strew = strew::bench::on_strew;
  namespace by_hand = strew::bench::by_hand;
  using strew::bench::add;
  add("gine", on_strew::gine, by_hand::gine, 1, 64);
  add("schnet", on_strew::schnet, by_hand::schnet, 1, 128);
  for (const auto& [heads, width] : {std::pair{8, 16}, std::pair{4, 32}}) {
    add("gatv2", on_strew::gatv2, by_hand::gatv2, heads, width);
    add("transformer", on_strew::transformer, by_hand::transformer, heads, width);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
