// What std::thread lacks: a start that can fail without an exception, and CPU affinity.
#pragma once

#include <exception>
#include <thread>

#include "../base/target.hpp"

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#define STREW_DETAIL_PTHREADS 1
#define STREW_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#else
#define STREW_DETAIL_PTHREADS 0
#define STREW_DETAIL_HIDDEN
#endif

#if defined(__linux__) && defined(_GNU_SOURCE) && !defined(__ANDROID__)
#include <sched.h>
#define STREW_DETAIL_AFFINITY 1
#else
#define STREW_DETAIL_AFFINITY 0
#endif

namespace strew::detail::STREW_DETAIL_CPU {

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

class native_thread {
 public:
  /// Joins the last thread, and returns whether a new one runs body(argument).
  bool restart(void* (*body)(void*), void* argument) {
    join();
#if STREW_DETAIL_PTHREADS
    is_joinable_ = pthread_create(&thread_, nullptr, body, argument) == 0;
#elif STREW_DETAIL_EXCEPTIONS
    try {
      thread_ = std::thread(body, argument);
      is_joinable_ = true;
    } catch (const std::exception&) {
      return false;
    }
#else
    thread_ = std::thread(body, argument);
    is_joinable_ = true;
#endif
    return is_joinable_;
  }

  /// The thread itself may call it: the last one to end runs the program's destructors.
  void join() {
#if STREW_DETAIL_PTHREADS
    if (is_joinable_ && pthread_equal(thread_, pthread_self()) == 0) pthread_join(thread_, nullptr);
#else
    if (is_joinable_) thread_.get_id() == std::this_thread::get_id() ? thread_.detach() : thread_.join();
#endif
    is_joinable_ = false;
  }

  /// The thread must not have ended.
  void bind_to(const cpu_mask& cpus) const { cpus.bind(thread_); }

 private:
#if STREW_DETAIL_PTHREADS
  pthread_t thread_{};
#else
  std::thread thread_;
#endif
  bool is_joinable_ = false;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
