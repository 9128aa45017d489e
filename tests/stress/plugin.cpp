// A shared library that uses `par`. Any call would do, and this one compiles quickest.

#include <cstdint>
#include <vector>

#include "strew/strew.hpp"

extern "C" {

[[gnu::visibility("default")]] bool call_on_threads(int threads) {
  strew::detail::cpu::processor facts = strew::detail::cpu::this_processor();
  facts.has_free_tasks = true;  // Or so short a call would start no threads.
  strew::detail::cpu::assume_processor(facts);
  std::vector<std::int32_t> ids(1 << 19);
  ids.back() = 41;
  return strew::group_count(threads > 0 ? strew::par.threads(threads) : strew::par, ids) == 42;
}

// Into how many tasks a call is cut for an executor, if it is given no number of threads.
[[gnu::visibility("default")]] int tasks_for_an_executor() {
  std::int64_t tasks = 1;
  const auto executor = [&](std::int64_t count, const auto& task) {
    for (tasks = 0; tasks < count; ++tasks) task(tasks);
  };
  const std::vector<std::int32_t> ids(1 << 19);
  return strew::group_count(strew::par.on(executor), ids) == 1 ? static_cast<int>(tasks) : 0;
}

#ifdef _OPENMP
// Calls f on each thread of a region, in which others may nest if `levels` is 2. Returns how many calls gave true.
[[gnu::visibility("default")]] int in_a_region(int threads, int levels, bool (*f)(int)) {
  omp_set_max_active_levels(levels);
  int right = 0;
#pragma omp parallel num_threads(threads) reduction(+ : right)
  right += f(2 + omp_get_thread_num()) ? 1 : 0;
  return right;
}
#endif
}
