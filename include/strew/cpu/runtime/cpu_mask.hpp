// CPU affinity.
#pragma once

#include "../base/target.hpp"

#if defined(__linux__) && defined(_GNU_SOURCE) && !defined(__ANDROID__)
#include <pthread.h>
#include <sched.h>
#define STREW_DETAIL_AFFINITY 1
#else
#define STREW_DETAIL_AFFINITY 0
#endif

namespace strew::detail::STREW_DETAIL_UNTYPED {

#if STREW_DETAIL_AFFINITY
/// getpid(). <unistd.h> would take names such as `link` and `pause` from the user's program.
extern "C" int strew_detail_process_id() noexcept __asm__("getpid");

/// The CPUs that a thread may run on. It is empty where the system does not tell.
class cpu_mask {
 public:
  static cpu_mask of_this_thread() { return of(0); }
  static cpu_mask of_main_thread() { return of(strew_detail_process_id()); }

  int count() const { return CPU_COUNT(&cpus_); }
  void add(const cpu_mask& other) { CPU_OR(&cpus_, &cpus_, &other.cpus_); }
  bool operator!=(const cpu_mask& other) const { return !CPU_EQUAL(&cpus_, &other.cpus_); }

  /// The system refuses an empty mask, and the thread then keeps its own.
  void bind(pthread_t thread) const { pthread_setaffinity_np(thread, sizeof cpus_, &cpus_); }

 private:
  static cpu_mask of(int thread) {
    cpu_mask mask;
    return sched_getaffinity(thread, sizeof mask.cpus_, &mask.cpus_) == 0 ? mask : cpu_mask{};
  }

  cpu_set_t cpus_{};
};
#else
struct cpu_mask {
  static cpu_mask of_this_thread() { return {}; }
  static cpu_mask of_main_thread() { return {}; }

  int count() const { return 0; }
  void add(const cpu_mask& /*other*/) {}
  bool operator!=(const cpu_mask& /*other*/) const { return false; }

  template <class Handle>
  void bind(const Handle& /*thread*/) const {}
};
#endif

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
