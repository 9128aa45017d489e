// strew::seq and strew::par. Both return when the work is done, and give the same bits.
#pragma once

#include <functional>
#include <memory>

#include "../../core/error.hpp"
#include "../../core/view.hpp"
#include "hardware_threads.hpp"
#include "scratch.hpp"
#include "team.hpp"
#include "thread_pool.hpp"

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace strew {
namespace detail::STREW_DETAIL_CPU {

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
    thread_pool::run(workers, work, cpus.mask());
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

  /// GCC's runtime would wait for the threads of a child's parent, and crowd a pinned caller's team on to its core.
  static bool needs_pool(hardware_threads& cpus) {
    if (omp_in_parallel() != 0) return false;
    return thread_pool::is_in_a_child() || (omp_get_proc_bind() == omp_proc_bind_false && cpus.is_caller_pinned());
  }
};
#else
using default_executor = pool_executor;
#endif

struct executor_task {
  function_ref<void(int)> work;

  void operator()(int64_t worker) const { work(static_cast<int>(worker)); }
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

template <class Allocator>
using allocate_t =
    decltype(std::declval<typename Allocator::value_type*>(), std::declval<Allocator&>().allocate(size_t{}));

template <class Executor, class Allocator>
struct resources {
  Executor executor;
  Allocator allocator;
  int threads;  // 0 for the executor's default

  template <class Other>
  auto with(const Other& other) const {
    static_assert(detected<allocate_t, Other>,
                  "strew: with() needs a standard Allocator, such as std::pmr::polymorphic_allocator<std::byte>.");
    using bytes = typename std::allocator_traits<Other>::template rebind_alloc<std::byte>;
    return resources<Executor, bytes>{executor, bytes(other), threads};
  }

  /// Calls f(context).
  void use(function_ref<void(const context&)> f) const {
    using traits = std::allocator_traits<Allocator>;
    Allocator source = allocator;
    hardware_threads cpus;
    const auto usable = [&] { return threads > 0 ? threads : executor.usable_threads(cpus); };
    const auto launch = [&](int workers, function_ref<void(int)> work) { executor.launch(workers, work, cpus); };
    const auto allocate = [&](size_t bytes) -> std::byte* { return traits::allocate(source, bytes); };
    const auto deallocate = [&](std::byte* block, size_t bytes) { traits::deallocate(source, block, bytes); };
    f({team(threads > 0 ? threads : executor.most_threads(), usable, launch), allocate, deallocate});
  }
};

template <class Resources>
class sequenced_policy {
 public:
  constexpr explicit sequenced_policy(Resources inside) : inside_(std::move(inside)) {}

  /// Takes scratch memory from a standard Allocator, always on the calling thread.
  template <class Allocator>
  [[nodiscard]] auto with(const Allocator& allocator) const {
    return sequenced_policy<decltype(inside_.with(allocator))>(inside_.with(allocator));
  }

 private:
  friend access;
  Resources inside_;
};

template <class Executor, class Allocator>
class parallel_policy {
 public:
  constexpr explicit parallel_policy(resources<Executor, Allocator> inside) : inside_(std::move(inside)) {}

  /// Uses at most k threads; small calls use fewer. Throws strew::error unless k is positive.
  [[nodiscard]] parallel_policy threads(std::int64_t k) const {
    if (k < 1) fail<error>({"the number of threads is ", k, ", but must be at least 1"});
    constexpr int64_t more_than_any_machine = 1 << 16;
    return parallel_policy({inside_.executor, inside_.allocator, static_cast<int>(least(k, more_than_any_machine))});
  }

  /// Runs on the user's threads: executor(count, f) calls f(0) ... f(count - 1) in any order, and returns when all
  /// have. An lvalue is held by reference.
  template <class Other>
  [[nodiscard]] auto on(Other&& executor) const {
    static_assert(std::is_invocable_v<Other&, int64_t, executor_task&>,
                  "strew: an executor must be callable as executor(std::int64_t count, f).");
    using held = std::conditional_t<std::is_lvalue_reference_v<Other>,
                                    std::reference_wrapper<std::remove_reference_t<Other>>, plain_t<Other>>;
    return parallel_policy<user_executor<held>, Allocator>(
        {{std::forward<Other>(executor)}, inside_.allocator, inside_.threads});
  }

  /// Takes scratch memory from a standard Allocator, always on the calling thread.
  template <class Other>
  [[nodiscard]] auto with(const Other& allocator) const {
    return parallel_policy<Executor, decltype(inside_.with(allocator).allocator)>(inside_.with(allocator));
  }

 private:
  friend access;
  resources<Executor, Allocator> inside_;
};

/// Unlike std::allocator before C++20, it lets the policies be constants.
struct default_allocator {
  using value_type = std::byte;
  template <class T>
  struct rebind {
    using other = default_allocator;
  };

  static std::byte* allocate(size_t bytes) { return static_cast<std::byte*>(::operator new(bytes)); }
  static void deallocate(std::byte* block, size_t /*bytes*/) { ::operator delete(block); }
};

}  // namespace detail::STREW_DETAIL_CPU

inline namespace STREW_DETAIL_CPU {

/// Runs on the calling thread.
inline constexpr detail::cpu::sequenced_policy seq{
    detail::cpu::resources<detail::cpu::calling_thread, detail::cpu::default_allocator>{}};

/// Runs on as many threads as the process has CPUs for: OpenMP's where the file is built with it, else the library's
/// own.
inline constexpr detail::cpu::parallel_policy par{
    detail::cpu::resources<detail::cpu::default_executor, detail::cpu::default_allocator>{}};

}  // namespace STREW_DETAIL_CPU
}  // namespace strew
