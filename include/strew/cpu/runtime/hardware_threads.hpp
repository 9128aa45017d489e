// The CPUs that one call may use.
//
// Affinity belongs to threads. Like `taskset -p`, strew takes the main thread's for the process's, and adds the
// caller's. It may change at any time, so a call asks anew: but at most once, and only if it is worth a second thread.
#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "cpu_quota.hpp"
#include "native_thread.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class hardware_threads {
 public:
  /// Those of the machine.
  static int online() {
    static std::atomic<int> count{0};  // A guarded static could be locked for good in a child after fork.
    if (count == 0) count = greatest(static_cast<int>(std::thread::hardware_concurrency()), 1);
    return count;
  }

  /// How many the process's CPU quota can keep busy.
  static int in_quota() {
#if defined(__linux__)
    static std::atomic<int> count{0};
    if (count == 0) count = cpu_quota::read();
    return count;
#else
    return cpu_quota::unlimited;
#endif
  }

  /// How many the process had when this program or library was loaded, before it could pin its threads.
  static int at_load() { return at_load_; }

  const cpu_mask& mask() { return ask().mask; }
  int in_mask() { return ask().count; }
  int usable() { return least(in_mask(), in_quota()); }

  /// Whether the caller may run on fewer than the process.
  bool is_caller_pinned() { return ask().is_caller_pinned; }

 private:
  struct affinity {
    cpu_mask mask;
    int count;
    bool is_caller_pinned;
  };

  STREW_DETAIL_NOINLINE const affinity& ask() {
    if (!known_) {
      cpu_mask mask = cpu_mask::of_this_thread();
      const int of_caller = mask.count();
      if (of_caller != online()) mask.add(cpu_mask::of_main_thread());
      const int count = mask.count();
      known_ = affinity{mask, count > 0 ? count : online(), of_caller < count};
    }
    return *known_;
  }

  STREW_DETAIL_HIDDEN static const int at_load_;
  std::optional<affinity> known_;
};

inline const int hardware_threads::at_load_ = hardware_threads().in_mask();

}  // namespace strew::detail::STREW_DETAIL_CPU
