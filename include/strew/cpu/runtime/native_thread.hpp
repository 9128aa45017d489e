// What std::thread lacks: a start that can fail without an exception, and CPU affinity.
#pragma once

#include <chrono>
#include <exception>
#include <thread>

#include "cpu_mask.hpp"

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#define STREW_DETAIL_PTHREADS 1
#define STREW_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#else
#define STREW_DETAIL_PTHREADS 0
#define STREW_DETAIL_HIDDEN
#endif

namespace strew::detail::STREW_DETAIL_UNTYPED {

inline int64_t steady_nanoseconds() {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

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

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
