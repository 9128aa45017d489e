// Times a graph transformer's attention beside the three calls that it replaces: dot, softmax and embedding_bag. They
// run in turns, once their results agree. The counter `gain` is how many times as fast attention is, by the least time
// of each.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <random>
#include <strew/strew.hpp>
#include <string>
#include <utility>
#include <vector>

#include "support/generate.hpp"
#include "support/registration.hpp"

namespace strew::bench {
namespace {

using std::int64_t;

struct graph_kind {
  const char* name;
  int64_t nodes;
  int64_t edges;
  double exponent;  // Of the power law that targets follow. Sources are uniform.
  int turns;
};

constexpr graph_kind graph_kinds[] = {
    {"large", 100'000, 1'000'000, 0, 5}, {"hubs", 100'000, 1'000'000, 1, 5}, {"batch", 2'000, 10'000, 0, 200}};

std::vector<float> random_values(int64_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::uniform_real_distribution<float> value(-1, 1);
  std::vector<float> values(static_cast<std::size_t>(count));
  for (float& each : values) each = value(random);
  return values;
}

auto graph_of(const graph_kind& kind) {
  return make_graph(par, random_sources(kind.edges, kind.nodes).ids,
                    power_law(kind.edges, kind.nodes, kind.exponent).ids, kind.nodes);
}

/// A layer's arrays, and the two ways to compute it. Neither allocates an array while it is timed.
class transformer {
 public:
  transformer(const graph_kind& kind, int64_t heads, int64_t width) : kind_(kind), heads_(heads), width_(width) {
    for (float& query : scaled_queries_) query *= scale_;
  }

  void attend(int threads) {
    const auto scores = row_sum(expanded(rows(queries_), graph_.targets()) * gathered(rows(keys_), graph_.sources()));
    attention(par.threads(threads), scores * scale_, gathered(rows(values_), graph_.sources()), graph_.targets(),
              rows(fused_out_));
  }

  /// The queries have been scaled beforehand, so that each call reads plain arrays.
  void take_steps(int threads) {
    const auto policy = par.threads(threads);
    const auto scores = strew::view(scores_, {kind_.edges, heads_});
    const auto shares = strew::view(shares_, {kind_.edges, heads_});
    dot(policy, expanded(rows(scaled_queries_), graph_.targets()), gathered(rows(keys_), graph_.sources()), scores);
    softmax(policy, scores, graph_.targets(), shares);
    embedding_bag(policy, rows(values_), graph_.sources(), shares, graph_.targets(), rows(stepped_out_));
  }

  /// Results are means of values from -1 to 1.
  bool results_agree() const {
    return std::equal(fused_out_.begin(), fused_out_.end(), stepped_out_.begin(),
                      [](float a, float b) { return std::abs(a - b) <= 1e-5F; });
  }

 private:
  strew::view<float> rows(std::vector<float>& array) const { return strew::view(array, {kind_.nodes, heads_, width_}); }

  graph_kind kind_;
  int64_t heads_;
  int64_t width_;
  float scale_ = 1 / std::sqrt(static_cast<float>(width_));
  strew::graph<plan> graph_ = graph_of(kind_);
  std::vector<float> queries_ = random_values(kind_.nodes * heads_ * width_, 1);
  std::vector<float> scaled_queries_ = queries_;
  std::vector<float> keys_ = random_values(kind_.nodes * heads_ * width_, 2);
  std::vector<float> values_ = random_values(kind_.nodes * heads_ * width_, 3);
  std::vector<float> scores_ = std::vector<float>(static_cast<std::size_t>(kind_.edges * heads_));
  std::vector<float> shares_ = scores_;
  std::vector<float> fused_out_ = queries_;
  std::vector<float> stepped_out_ = keys_;
};

/// In seconds. One thread is timed by the processor's clock, which leaves out other programs' turns.
double now(int threads) {
  if (threads == 1) return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void time_in_turns(benchmark::State& state, transformer layer, int threads) {
  layer.attend(threads);
  layer.take_steps(threads);
  if (!layer.results_agree()) return state.SkipWithError("the results differ");
  double fused = HUGE_VAL;
  double steps = HUGE_VAL;
  while (state.KeepRunning()) {
    const double start = now(threads);
    layer.attend(threads);
    const double middle = now(threads);
    layer.take_steps(threads);
    steps = std::min(steps, now(threads) - middle);
    fused = std::min(fused, middle - start);
  }
  state.counters["attention_ms"] = 1e3 * fused;
  state.counters["steps_ms"] = 1e3 * steps;
  state.counters["gain"] = steps / fused;
}

void add_case(const graph_kind& kind, int heads, int width, int threads) {
  const std::string name = std::string(kind.name) + "/" + std::to_string(heads) + "x" + std::to_string(width) +
                           "/threads:" + std::to_string(threads);
  register_benchmark(name,
                     [=](benchmark::State& state) { time_in_turns(state, transformer(kind, heads, width), threads); })
      ->Iterations(kind.turns)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  for (const int threads : {1, 2}) {
    for (const auto& kind : strew::bench::graph_kinds) {
      for (const auto& [heads, width] : {std::pair{1, 64}, std::pair{4, 32}, std::pair{8, 16}, std::pair{8, 32}})
        strew::bench::add_case(kind, heads, width, threads);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
