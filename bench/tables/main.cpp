// Times the bags of 26 tables, and a step of Adagrad on them, beside the loops that a user would write. They run in
// turns and on one thread. The counters are strew's least time in microseconds, and that over the loop's.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <strew/strew.hpp>

#include "support/registration.hpp"

namespace strew::bench {
namespace {

using std::size_t;

constexpr size_t features = 26;
constexpr size_t rows = 100'000;

size_t width_of(size_t feature) { return size_t{16} << feature % 4; }

/// An array for each feature.
struct feature_arrays {
  std::vector<std::vector<float>> values;

  explicit feature_arrays(float value) {
    for (size_t f = 0; f < features; ++f) values.emplace_back(rows * width_of(f), value);
  }

  table_set<float> as_tables() {
    std::vector<view<float>> views;
    for (size_t f = 0; f < features; ++f) views.push_back(strew::view(values[f], {rows, width_of(f)}));
    return make_tables(seq, views);
  }
};

struct bag_batch {
  size_t samples;
  size_t columns;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> ids;

  /// Calls f(row, the bag's first place in out) for each look-up of a feature, which it checks.
  template <class F>
  void for_each_lookup(size_t feature, size_t first_column, const F& f) const {
    for (size_t sample = 0, bag = feature * samples; sample < samples; ++sample, ++bag) {
      for (auto i = static_cast<size_t>(offsets[bag]); i < static_cast<size_t>(offsets[bag + 1]); ++i) {
        const auto row = static_cast<size_t>(ids[i]);
        if (row >= rows) throw std::out_of_range("an id");
        f(row, sample * columns + first_column);
      }
    }
  }
};

void bags_by_loop(const feature_arrays& tables, const bag_batch& batch, std::vector<float>& out) {
  std::fill(out.begin(), out.end(), 0.0F);
  for (size_t f = 0, first = 0; f < features; first += width_of(f++)) {
    const size_t width = tables.values[f].size() / rows;
    const float* const table = tables.values[f].data();
    batch.for_each_lookup(f, first, [&, sums = out.data()](size_t row, size_t place) {
      for (size_t c = 0; c < width; ++c) sums[place + c] += table[row * width + c];
    });
  }
}

/// Adds up each row's gradient in a slot, which `slots` remembers until the row is updated.
void step_by_loop(feature_arrays& tables, feature_arrays& sums, const bag_batch& batch,
                  const std::vector<float>& grad_out, float rate) {
  static std::vector<size_t> slots(rows);
  static std::vector<size_t> touched;
  static std::vector<float> gradients;
  for (size_t f = 0, first = 0; f < features; first += width_of(f++)) {
    const size_t width = tables.values[f].size() / rows;
    touched.clear();
    gradients.clear();
    batch.for_each_lookup(f, first, [&](size_t row, size_t place) {
      if (slots[row] == 0) {
        touched.push_back(row);
        slots[row] = touched.size();
        gradients.resize(touched.size() * width);
      }
      for (size_t c = 0; c < width; ++c) gradients[(slots[row] - 1) * width + c] += grad_out[place + c];
    });
    for (const size_t row : touched) {
      for (size_t c = 0; c < width; ++c) {
        const float g = gradients[(slots[row] - 1) * width + c];
        tables.values[f][row * width + c] -= rate * g / (std::sqrt(sums.values[f][row * width + c] += g * g) + 1e-10F);
      }
      slots[row] = 0;
    }
  }
}

/// A call of a few microseconds is repeated, and so finds its rows in cache.
template <class Call>
void keep_least_time(double& microseconds, size_t lookups, const Call& call) {
  const size_t repeats = std::max<size_t>(10'000 / lookups, 1);
  const auto start = std::chrono::steady_clock::now();
  for (size_t k = 0; k < repeats; ++k) call();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  microseconds = std::min(microseconds, time.count() / static_cast<double>(repeats));
}

void time_in_turns(benchmark::State& state, size_t samples, size_t bag_size) {
  static feature_arrays weights(1);
  static feature_arrays sums(0);
  static feature_arrays loop_weights(1);
  static feature_arrays loop_sums(0);
  const auto tables = weights.as_tables();
  const auto optimizer = adagrad(sums.as_tables(), 0.01);

  std::mt19937 random(1);
  bag_batch batch{samples, static_cast<size_t>(tables.total_width()), {0}, {}};
  for (size_t bag = 0; bag < features * samples; ++bag) {
    for (size_t k = 0; k < bag_size; ++k) batch.ids.push_back(static_cast<std::int64_t>(random() % rows));
    batch.offsets.push_back(static_cast<std::int64_t>(batch.ids.size()));
  }
  std::vector<float> out(samples * batch.columns);
  std::vector<float> loop_out(out.size());
  const std::vector<float> grad_out(out.size(), 0.5F);
  const auto matrix = [&](auto& array) { return strew::view(array, {samples, batch.columns}); };

  double times[] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const size_t n = batch.ids.size();
  while (state.KeepRunning()) {
    keep_least_time(times[0], n, [&] {
      embedding_bags_update(seq, tables, batch.ids, by_offsets(batch.offsets), matrix(grad_out), optimizer);
    });
    keep_least_time(times[1], n, [&] { step_by_loop(loop_weights, loop_sums, batch, grad_out, 0.01F); });
    keep_least_time(times[2], n,
                    [&] { embedding_bags(seq, tables, batch.ids, by_offsets(batch.offsets), matrix(out)); });
    keep_least_time(times[3], n, [&] { bags_by_loop(loop_weights, batch, loop_out); });
  }
  const auto is_near = [&](float a, float b) { return std::abs(a - b) < 1e-3F * static_cast<float>(bag_size); };
  if (!std::equal(out.begin(), out.end(), loop_out.begin(), is_near)) return state.SkipWithError("the results differ");
  state.counters["bags"] = times[2];
  state.counters["bags/loop"] = times[2] / times[3];
  state.counters["step"] = times[0];
  state.counters["step/loop"] = times[0] / times[1];
}

void add_case(size_t samples, size_t bag_size) {
  register_benchmark("batch:" + std::to_string(samples) + "/bag:" + std::to_string(bag_size),
                     [=](benchmark::State& state) { time_in_turns(state, samples, bag_size); })
      ->Iterations(samples * bag_size < 10'000 ? 20 : 5);
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  for (const std::size_t samples : {1U, 64U, 2048U}) {
    for (const std::size_t bag_size : {1U, 5U, 20U}) strew::bench::add_case(samples, bag_size);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
