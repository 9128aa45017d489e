// strew-work: makes a call for each path of the CPU back end under seq, then for 64 threads on an executor that runs
// its tasks one after another. `run` counts the instructions of each, which are then the work of all threads together.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <strew/strew.hpp>
#include <vector>

#include "support/generate.hpp"
#include "tool/problem.hpp"

// Callgrind counts only inside this, and writes a total each time that it returns.
extern "C" __attribute__((noinline)) void strew_counted(const std::function<void()>& call) {
  call();
  asm volatile("");  // not a tail call
}

namespace strew::bench {
namespace {

constexpr int threads = 64;

enum class call { csr, coo, plan, scatter, gather, gather_csr };

struct path {
  const char* name;
  call which;
  std::int64_t items;
  std::int64_t groups;
  std::int64_t width;
  double hub_share = 0;
};

// The shapes choose the path: see bucket_scheme.hpp. Each is large enough to be shared among all the threads.
const path paths[] = {
    {"sorted: offsets", call::csr, 2'000'000, 50'000, 1},
    {"sorted: offsets", call::csr, 500'000, 50'000, 16},
    {"sorted: offsets, hub", call::csr, 500'000, 50'000, 16, 0.9},
    {"sorted: ids", call::coo, 2'000'000, 50'000, 1},
    {"sorted: plan", call::plan, 500'000, 50'000, 16},
    {"whole tables", call::scatter, 2'000'000, 1'000, 1},
    {"whole tables", call::scatter, 500'000, 1'000, 16},
    {"whole tables", call::scatter, 2'000'000, 50'000, 1},
    {"whole tables", call::scatter, 1'000'000, 50'000, 8},
    {"whole tables, partitioned", call::scatter, 500'000, 50'000, 9},
    {"whole tables, partitioned", call::scatter, 500'000, 50'000, 16},
    {"buckets", call::scatter, 250'000, 50'000, 64},
    {"buckets, hub", call::scatter, 250'000, 50'000, 64, 0.9},
    {"in place: sorted", call::coo, 1'000'000, 1'000'000, 1},
    {"in place: unsorted", call::scatter, 1'000'000, 1'000'000, 1},
    {"gather: ids", call::gather, 2'000'000, 50'000, 1},
    {"gather: ids", call::gather, 500'000, 50'000, 16},
    {"gather: offsets", call::gather_csr, 500'000, 50'000, 16},
};

struct one_after_another {
  std::int64_t most_tasks = 1;

  template <class F>
  void operator()(std::int64_t count, F& f) {
    most_tasks = std::max(most_tasks, count);
    for (std::int64_t k = 0; k < count; ++k) f(k);
  }
};

// Returns the array that the call writes.
template <class Policy>
std::vector<float> count(const Policy& policy, const path& shape, const problem& ids, const plan& planned) {
  std::vector<float> per_item(static_cast<std::size_t>(shape.items * shape.width), 1);
  std::vector<float> per_group(static_cast<std::size_t>(shape.groups * shape.width), 2);
  const auto items = view(per_item, {shape.items, shape.width});
  const auto groups = view(per_group, {shape.groups, shape.width});
  strew_counted([&] {
    switch (shape.which) {
      case call::csr: return segment_csr(policy, items, ids.offsets, groups);
      case call::coo: return segment_coo(policy, items, ids.sorted_index, groups);
      case call::plan: return strew::reduce(policy, items, planned, groups);
      case call::scatter: return scatter(policy, items, ids.index, groups);
      case call::gather: return gather(policy, groups, by_index(ids.index), items);
      case call::gather_csr: return gather_csr(policy, groups, ids.offsets, items);
    }
  });
  return shape.which >= call::gather ? per_item : per_group;
}

bool gives_the_same_on_both(const path& shape) {
  const problem ids(uniform(shape.items, shape.groups, shape.hub_share));
  const plan planned = make_plan(seq, by_index(ids.index, shape.groups));
  one_after_another executor;
  const std::vector<float> serial = count(seq, shape, ids, planned);
  const bool agree = count(par.on(executor).threads(threads), shape, ids, planned) == serial;
  std::printf("%s|%jd|%jd|%jd|%jd\n", shape.name, std::intmax_t{shape.items}, std::intmax_t{shape.groups},
              std::intmax_t{shape.width}, std::intmax_t{executor.most_tasks});
  return agree;
}

}  // namespace
}  // namespace strew::bench

int main() {
  for (const auto& shape : strew::bench::paths) {
    if (strew::bench::gives_the_same_on_both(shape)) continue;
    std::fprintf(stderr, "strew-work: the results of '%s' depend on the threads\n", shape.name);
    return EXIT_FAILURE;
  }
}
