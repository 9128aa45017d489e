// No one loop is the fastest on every machine. A few cores are limited by the misses that each keeps in flight, and
// gain from several streams and from prefetching; many cores are limited by the memory itself, where memcpy's
// non-temporal stores help. So all are tried, and the best counts.
#include "support/bandwidth.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/memory.hpp"

namespace strew::bench {

// The unit of a load. Every processor has registers of 16 bytes, and four loads for each cache line outrun main memory.
using word = std::uint64_t __attribute__((vector_size(16)));

struct alignas(64) bandwidth_meter::line {
  word words[4];
};

namespace {

using line = bandwidth_meter::line;
constexpr std::size_t line_bytes = sizeof(line);
constexpr std::size_t prefetch_bytes = 4096;
constexpr std::size_t max_streams = 8;

// A loop that reads or writes each of `count` cache lines once.
using loop = void (*)(line* lines, std::size_t count);

template <std::size_t Streams, bool Prefetch>
void read_loop(line* lines, std::size_t count) {
  const std::size_t length = count / Streams;
  word total{};
  for (std::size_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
    for (std::size_t stream = 0; stream < Streams; ++stream) {
      const line* from = lines + stream * length + i;
      if (Prefetch) __builtin_prefetch(from + prefetch_bytes / line_bytes, 0, 2);
      total += (from->words[0] + from->words[1]) + (from->words[2] + from->words[3]);
    }
  }
  lines->words[0] = total;  // or the compiler drops the loop
}

template <std::size_t Streams>
void copy_loop(line* lines, std::size_t count) {
  const std::size_t length = count / 2 / Streams;
  for (std::size_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
    for (std::size_t stream = 0; stream < Streams; ++stream) {
      line* from = lines + stream * length + i;
      line* to = from + count / 2;
      __builtin_prefetch(from + prefetch_bytes / line_bytes, 0, 2);
      __builtin_prefetch(to + prefetch_bytes / line_bytes, 1, 2);
      *to = *from;
    }
  }
}

void copy_with_memcpy(line* lines, std::size_t count) { std::memcpy(lines + count / 2, lines, count / 2 * line_bytes); }

void fill(line* lines, std::size_t count) { std::memset(lines, 1, count * line_bytes); }

double buffer_bytes() {
  double bytes = 256 << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
  bytes = std::max(bytes, 3 * static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE)));
#endif
  return std::min(bytes, physical_memory() / 4);
}

// Runs `body(0)` … `body(threads - 1)` side by side, on OpenMP's threads where strew would use those.
template <class Body>
void on_threads(int threads, const Body& body) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) schedule(static, 1)
  for (int thread = 0; thread < threads; ++thread) body(thread);
#else
  std::atomic<bool> all_started{false};  // keeps the cost of starting threads out of the time
  std::vector<std::thread> others;
  const auto finish = [&] {
    for (std::thread& other : others) other.join();
  };
  try {
    for (int thread = 1; thread < threads; ++thread) {
      others.emplace_back([&, thread] {
        while (!all_started) std::this_thread::yield();
        body(thread);
      });
    }
  } catch (...) {
    all_started = true;
    finish();
    throw;
  }
  all_started = true;
  body(0);
  finish();
#endif
}

// The seconds from the first thread's start to the last one's end, each running `body` over its own share.
double time_pass(loop body, line* lines, std::size_t share, int threads) {
  using clock = std::chrono::steady_clock;
  std::vector<clock::time_point> starts(static_cast<std::size_t>(threads));
  std::vector<clock::time_point> ends(starts.size());
  on_threads(threads, [&](int thread) {
    const auto k = static_cast<std::size_t>(thread);
    starts[k] = clock::now();
    body(lines + k * share, share);
    ends[k] = clock::now();
  });
  const auto elapsed = *std::max_element(ends.begin(), ends.end()) - *std::min_element(starts.begin(), starts.end());
  return std::chrono::duration<double>(elapsed).count();
}

double best_bandwidth(std::initializer_list<loop> loops, line* lines, std::size_t share, int threads) {
  double seconds = std::numeric_limits<double>::infinity();
  for (const loop body : loops) seconds = std::min(seconds, time_pass(body, lines, share, threads));
  return static_cast<double>(share * line_bytes) * threads / seconds;
}

// Each stream gets an odd number of cache lines, so that the streams do not all compete for one set of the cache.
std::size_t lines_for_each(int threads) {
  if (threads < 1) throw std::invalid_argument("the bandwidth needs at least one thread");
  const auto lines = static_cast<std::size_t>(buffer_bytes() / threads) / line_bytes;
  return (lines / max_streams | 1) * max_streams;
}

}  // namespace

bandwidth_meter::bandwidth_meter(int threads)
    : threads_(threads),
      share_(lines_for_each(threads)),
      lines_(new line[share_ * static_cast<std::size_t>(threads) + prefetch_bytes / line_bytes]) {
  time_pass(fill, lines_.get(), share_, threads_);  // a page lives near the thread that first touches it
}

bandwidth_meter::~bandwidth_meter() = default;

double bandwidth_meter::read() const {
  return best_bandwidth({read_loop<1, true>, read_loop<4, true>, read_loop<max_streams, false>}, lines_.get(), share_,
                        threads_);
}

double bandwidth_meter::copy() const {
  return best_bandwidth({copy_loop<4>, copy_with_memcpy}, lines_.get(), share_, threads_);
}

}  // namespace strew::bench
