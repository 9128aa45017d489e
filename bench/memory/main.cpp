// strew-memory: what weighted_scatter needs beyond its arguments, against the temporary that it spares.
// The status is 1 if a result is wrong or the target is missed.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <random>
#include <strew/strew.hpp>
#include <vector>

#include "support/counting_allocator.hpp"

namespace {

constexpr std::size_t n = 400'000;
constexpr std::size_t d = 128;
constexpr std::size_t t = 8;
constexpr std::size_t m = 1'000;
constexpr double mebibyte = 1 << 20;
constexpr double target_mebibytes = 40;

// The process's peak memory. Unlike the allocator's count, it includes the threads' stacks.
double peak_resident_mebibytes() {
  rusage self{};
  getrusage(RUSAGE_SELF, &self);
#ifdef __APPLE__
  return static_cast<double>(self.ru_maxrss) / mebibyte;
#else
  return static_cast<double>(self.ru_maxrss) * 1024 / mebibyte;
#endif
}

// Values are small integers, so that sums are exact in any order.
struct input {
  std::vector<float> src = std::vector<float>(n * d);
  std::vector<float> weights = std::vector<float>(t * n);
  std::vector<std::int64_t> index = std::vector<std::int64_t>(n);
  std::vector<float> expected = std::vector<float>(t * m * d);

  input() {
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
};

bool meets_target(const input& data, int threads) {
  std::vector<float> out(t * m * d, -1);
  strew::bench::memory_use scratch;
  const auto policy = strew::par.threads(threads).with(strew::bench::counting_allocator<std::byte>(scratch));

  const double before = peak_resident_mebibytes();
  strew::weighted_scatter(policy, strew::view(data.src, {n, d}), strew::view(data.weights, {t, n}), data.index,
                          strew::view(out, {t, m, d}));
  const double growth = peak_resident_mebibytes() - before;

  const double allocated = static_cast<double>(scratch.peak) / mebibyte;
  const bool is_right = out == data.expected;
  const bool fits = std::max(allocated, growth) < target_mebibytes;
  std::printf("%7d %13.2f %21.2f%s%s\n", threads, allocated, growth, fits ? "" : "  ABOVE THE TARGET",
              is_right ? "" : "  WRONG RESULT");
  return is_right && fits;
}

// Runs one measurement in a process of its own, since a process's peak memory never falls.
bool meets_target_in_child(const input& data, int threads) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    const bool met = meets_target(data, threads);
    std::fflush(stdout);
    std::_Exit(met ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) {
    std::fprintf(stderr, "strew-memory: the measurement on %d threads did not finish\n", threads);
    return false;
  }
  return WEXITSTATUS(status) == EXIT_SUCCESS;
}

}  // namespace

int main() try {
  std::printf("weighted_scatter of floats, n = %zu, d = %zu, t = %zu, m = %zu\n", n, d, t, m);
  std::printf("weights * src would take %.0f MiB. Target for strew's extra memory: under %.0f MiB.\n\n",
              static_cast<double>(t * n * d * sizeof(float)) / mebibyte, target_mebibytes);
  std::printf("threads   scratch MiB   peak RSS growth MiB\n");
  const input data;
  bool met = true;
  for (const int threads : {1, 2, 64}) met = meets_target_in_child(data, threads) && met;
  return met ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "strew-memory: %s\n", error.what());
  return EXIT_FAILURE;
}
