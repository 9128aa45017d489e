// weighted_scatter with several sets of weights.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <strew/strew.hpp>
#include <vector>

#include "measure.hpp"

namespace strew::bench {
namespace {

// Values are small integers, so that sums are exact in any order.
struct scatter_input {
  static constexpr std::size_t n = 400'000;
  static constexpr std::size_t d = 128;
  static constexpr std::size_t t = 8;
  static constexpr std::size_t m = 1'000;

  std::vector<float> src = std::vector<float>(n * d);
  std::vector<float> weights = std::vector<float>(t * n);
  std::vector<std::int64_t> index = std::vector<std::int64_t>(n);
  std::vector<float> expected = std::vector<float>(t * m * d);

  scatter_input() {
    std::minstd_rand random(1);
    for (float& value : src) value = static_cast<float>(random() % 17) - 8;
    for (float& weight : weights) weight = static_cast<float>(random() % 7) - 3;
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t group = random() % m;
      index[i] = static_cast<std::int64_t>(group);
      for (std::size_t k = 0; k < t; ++k) {
        for (std::size_t c = 0; c < d; ++c) expected[(k * m + group) * d + c] += weights[k * n + i] * src[i * d + c];
      }
    }
  }

  static void describe() {
    std::printf("weighted_scatter of floats, n = %zu, d = %zu, t = %zu, m = %zu\n", n, d, t, m);
    std::printf("weights * src would take %.0f MiB. ", static_cast<double>(t * n * d * sizeof(float)) / mebibyte);
  }

  void run(int threads, const counting_allocator<std::byte>& allocator, std::vector<float>& out) const {
    weighted_scatter(par.threads(threads).with(allocator), view(src, {n, d}), view(weights, {t, n}), index,
                     view(out, {t, m, d}));
  }
};

}  // namespace

bool weighted_scatter_meets_target() {
  scatter_input::describe();
  const scatter_input data;
  std::vector<float> out;
  return meets_target({[&] { out.assign(data.expected.size(), -1); },
                       [&](int threads, const auto& allocator) { data.run(threads, allocator, out); },
                       [&] { return out == data.expected; }},
                      40);
}

}  // namespace strew::bench
