// strew-sweep: times seeded calls of all shapes beside the loops that a user would write, and prints the worst.
#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "contest.hpp"
#include "support/registration.hpp"

namespace sweep {
namespace {

/// strew's time over the baseline's.
struct outcome {
  std::string name;
  double one_thread;
  double all_threads;

  double worst() const { return std::max(one_thread, all_threads); }
};

/// Times a second call, since the first moves the arrays to the caches that this contender uses.
template <class F>
double seconds_of(const F& f) {
  f();
  const auto start = std::chrono::steady_clock::now();
  f();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

class tournament {
 public:
  double seconds = 0.05;

  void add(const entry& each) {
    strew::bench::register_benchmark(each.name, [this, each](benchmark::State& state) { run(each, state); })
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }

  /// Returns whether all results agreed, and no call was over the limit.
  bool report(double limit, size_t listed) {
    std::sort(outcomes_.begin(), outcomes_.end(), [](const auto& a, const auto& b) { return a.worst() > b.worst(); });
    const auto over =
        std::count_if(outcomes_.begin(), outcomes_.end(), [&](const auto& o) { return o.worst() > limit; });
    const auto mean_of = [&](double outcome::*ratio) {
      double logs = 0;
      for (const outcome& o : outcomes_) logs += std::log(o.*ratio);
      return std::exp(logs / static_cast<double>(outcomes_.size()));
    };
    std::printf("\nTime over the loop's\n1 thread  all threads\n");
    for (size_t k = 0; k < std::min(listed, outcomes_.size()); ++k)
      std::printf("%8.2f  %11.2f  %s\n", outcomes_[k].one_thread, outcomes_[k].all_threads, outcomes_[k].name.c_str());
    std::printf("%8.2f  %11.2f  geometric mean\n", mean_of(&outcome::one_thread), mean_of(&outcome::all_threads));
    std::printf("%td of %zu calls are over %g, and %d results are wrong.\n", over, outcomes_.size(), limit, wrong_);
    return over == 0 && wrong_ == 0 && !outcomes_.empty();
  }

 private:
  /// The three contenders take turns, and each ratio is the median of its rounds. The time shown is the baseline's.
  void run(const entry& each, benchmark::State& state) {
    constexpr size_t least_rounds = 3;
    const contest rivals = each.prepare();
    if (!rivals.results_agree()) {
      ++wrong_;
      return state.SkipWithError("the results differ");
    }
    std::vector<double> base, one, all;
    while (state.KeepRunning()) {
      for (double spent = 0; spent < seconds || base.size() < least_rounds;) {
        base.push_back(seconds_of(rivals.baseline));
        one.push_back(seconds_of([&] { rivals.strew(false); }) / base.back());
        all.push_back(seconds_of([&] { rivals.strew(true); }) / base.back());
        spent += 2 * base.back() * (1 + one.back() + all.back());
      }
      state.SetIterationTime(median(base));
    }
    outcomes_.push_back(
        {each.name, state.counters["one_thread"] = median(one), state.counters["all_threads"] = median(all)});
  }

  std::vector<outcome> outcomes_;
  int wrong_ = 0;
};

int run(int argc, char** argv) {
  tournament all;
  std::uint32_t seed = 1;
  std::uint32_t draws = 500;
  std::int64_t most_values = 16000000;
  double limit = 1.5;
  size_t listed = 20;
  bool takes_hard_shapes = false;

  CLI::App app(
      "Times strew beside plain loops, and fails if a call is much slower. Google Benchmark's flags apply too.");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", seed, "Chooses the draws");
  app.add_option("--draws", draws, "The number of calls to draw");
  app.add_option("--most-values", most_values, "The size of the largest")->check(CLI::Range(10000, 1000000000));
  app.add_flag("--hard", takes_hard_shapes, "Adds a fixed list of hard shapes, which takes 3 GB");
  app.add_option("--seconds", all.seconds, "The time for each call's rounds");
  app.add_option("--limit", limit, "The largest ratio that passes");
  app.add_option("--worst", listed, "How many calls the summary lists");
  try {
    benchmark::Initialize(&argc, argv, [] { throw CLI::CallForHelp(); });
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }

  if (takes_hard_shapes) {
    for (const draw& call : hard_shapes()) all.add(entry_of(call));
    for (const entry& each : lazy_entries()) all.add(each);
  }
  for (std::uint32_t k = 0; k < draws; ++k) all.add(entry_of(random_draw(seed, k, most_values)));
  benchmark::RunSpecifiedBenchmarks();
  return all.report(limit, listed) ? 0 : 1;
}

}  // namespace
}  // namespace sweep

int main(int argc, char** argv) { return sweep::run(argc, argv); }
