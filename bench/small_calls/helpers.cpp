// The time of `par` over that of `seq`, whatever state the helpers are in. The argument is the items' size in KiB.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <strew/strew.hpp>
#include <thread>
#include <vector>

#if defined(__linux__)
#include <sched.h>
#endif

namespace {

using namespace std::chrono_literals;
using seconds = std::chrono::duration<double>;

template <class F>
double time_of(const F& f) {
  const auto start = std::chrono::steady_clock::now();
  f();
  return seconds(std::chrono::steady_clock::now() - start).count();
}

/// A sum by offsets, which is the quickest work for its size.
class sum {
 public:
  explicit sum(std::int64_t kibibytes) : n_(kibibytes * 1024 / (width * 4)), m_(n_ / 16) {
    for (std::int64_t g = 0; g <= m_; ++g) offsets_.push_back(g * 16);
  }

  template <class Policy>
  void operator()(const Policy& policy) {
    strew::segment_csr(policy, strew::view(items_, {n_, width}), offsets_, strew::view(out_, {m_, width}));
  }

 private:
  static constexpr std::int64_t width = 64;

  std::int64_t n_;
  std::int64_t m_;
  std::vector<float> items_ = std::vector<float>(static_cast<std::size_t>(n_ * width), 1);
  std::vector<float> out_ = std::vector<float>(static_cast<std::size_t>(m_ * width));
  std::vector<std::int64_t> offsets_;
};

/// Takes turns at measure(call, policy), which returns a time.
template <class Measure>
void compare(benchmark::State& state, const Measure& measure) {
  sum call(state.range(0));
  double serial = 0;
  double parallel = 0;
  while (state.KeepRunning()) {
    serial += measure(call, strew::seq);
    const double time = measure(call, strew::par);
    state.SetIterationTime(time);
    parallel += time;
  }
  state.counters["over_seq"] = parallel / serial;
}

/// The mean time of calls that follow one another.
template <class F>
double in_a_row(seconds total, const F& f) {
  double time = 0;
  int calls = 0;
  for (; time < total.count(); ++calls) time += time_of(f);
  return time / calls;
}

void spinning(benchmark::State& state) {
  compare(state, [](sum& call, const auto& policy) { return in_a_row(5ms, [&] { call(policy); }); });
}

/// Calls that need no helpers first bring the caches and the caller's core back to life.
void after_a_pause(benchmark::State& state, seconds pause) {
  compare(state, [=](sum& call, const auto& policy) {
    std::this_thread::sleep_for(pause);
    sum(16)(strew::par);
    call(strew::seq);
    return time_of([&] { call(policy); });
  });
}

void asleep(benchmark::State& state) { after_a_pause(state, 3ms); }
void ended(benchmark::State& state) { after_a_pause(state, 600ms); }  // A turn has two pauses.

void pin_to([[maybe_unused]] std::size_t cpu) {
#if defined(__linux__)
  cpu_set_t one{};
  CPU_SET(cpu, &one);
  sched_setaffinity(0, sizeof one, &one);
#endif
}

/// Other threads keep every core busy.
void crowded(benchmark::State& state) {
  std::atomic<bool> is_done{false};
  std::vector<std::thread> others(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::size_t cpu = 0; cpu < others.size(); ++cpu) {
    others[cpu] = std::thread([&, cpu] {
      pin_to(cpu);  // Or the caller would have a core to itself in some turns.
      while (!is_done) continue;
    });
  }
  compare(state, [](sum& call, const auto& policy) { return in_a_row(100ms, [&] { call(policy); }); });
  is_done = true;
  for (std::thread& other : others) other.join();
}

[[gnu::noinline]] void serial_code() {
  for (int step = 0; step < 100'000; ++step) benchmark::DoNotOptimize(step);
}

/// Each call is followed by some tens of microseconds of serial work, which counts too.
void before_serial_code(benchmark::State& state) {
  compare(state, [](sum& call, const auto& policy) {
    return in_a_row(5ms, [&] {
      call(policy);
      serial_code();
    });
  });
}

void sizes(benchmark::internal::Benchmark* family) {
  for (const int kibibytes : {16, 512, 1024, 2048, 4096, 8192, 65536}) family->Arg(kibibytes);
  family->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(spinning)->Apply(sizes)->Iterations(8);
BENCHMARK(asleep)->Apply(sizes)->Iterations(30);
BENCHMARK(ended)->Apply(sizes)->Iterations(3);
BENCHMARK(crowded)->Apply(sizes)->Iterations(4);
BENCHMARK(before_serial_code)->Apply(sizes)->Iterations(8);

}  // namespace

BENCHMARK_MAIN();
