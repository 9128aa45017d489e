// Where a policy's threads come from: nowhere, the library's pool, OpenMP, or the user.
#pragma once

#include <memory>

#include "hardware_threads.hpp"
#include "thread_pool.hpp"

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace strew::detail::STREW_DETAIL_CPU {

// Unless the user gives a number, an executor runs the lesser of most_threads(), which is quick, and usable_threads().

struct calling_thread {
  static int most_threads() { return 1; }
  static int usable_threads(hardware_threads& /*cpus*/) { return 1; }
  static void launch(int /*workers*/, function_ref<void(int)> work, hardware_threads& /*cpus*/) { work(0); }
};

struct pool_executor {
  static int most_threads() { return hardware_threads::online(); }
  static int usable_threads(hardware_threads& cpus) { return cpus.usable(); }
  static void launch(int workers, function_ref<void(int)> work, hardware_threads& cpus) {
    run_on_pool(workers, work, cpus.mask());
  }
};

#if defined(_OPENMP)
/// OpenMP's runtime counts the CPUs of the affinity mask and places its threads, but does not know of quotas.
struct default_executor {
  static int most_threads() { return omp_get_max_threads(); }
  static int usable_threads(hardware_threads& cpus) {
    return needs_pool(cpus) ? cpus.usable() : hardware_threads::in_quota();
  }
  static void launch(int workers, function_ref<void(int)> work, hardware_threads& cpus) {
    if (needs_pool(cpus)) return pool_executor::launch(workers, work, cpus);
#pragma omp parallel num_threads(workers)
    work(omp_get_thread_num());
  }

  /// Whether the pool must stand in for OpenMP. GCC's runtime would wait for the threads of a child's parent, and crowd
  /// a pinned caller's team on to its core.
  static bool needs_pool(hardware_threads& cpus) {
    if (omp_in_parallel() != 0) return false;
    return is_forked_child() || (omp_get_proc_bind() == omp_proc_bind_false && cpus.is_caller_pinned());
  }
};
#else
using default_executor = pool_executor;
#endif

struct executor_task {
  function_ref<void(int)> work;

  void operator()(int64_t worker) const { work(static_cast<int>(worker)); }
};

/// Holds a user's executor by reference. std::ref would cost every file the parsing of <functional>.
template <class Executor>
struct executor_ref {
  executor_ref(Executor& given) : executor(std::addressof(given)) {}  // NOLINT(google-explicit-constructor)

  void operator()(int64_t count, executor_task& task) const { static_cast<void>((*executor)(int64_t{count}, task)); }

  Executor* executor;
};

template <class Executor>
struct user_executor {
  mutable Executor executor;

  static int most_threads() { return hardware_threads::online(); }
  /// The user's threads may run where the pinned main thread and caller no longer do.
  static int usable_threads(hardware_threads& cpus) {
    return least(greatest(cpus.in_mask(), hardware_threads::at_load()), hardware_threads::in_quota());
  }
  void launch(int workers, function_ref<void(int)> work, hardware_threads& /*cpus*/) const {
    executor_task task{work};
    executor(int64_t{workers}, task);
  }
};

template <class Executor>
inline constexpr bool is_users = false;
template <class Executor>
inline constexpr bool is_users<user_executor<Executor>> = true;

}  // namespace strew::detail::STREW_DETAIL_CPU
