// Asks the system for the CPUs.
#pragma once

#include <atomic>
#include <thread>

#include "cpu_quota.hpp"
#include "hardware_threads.hpp"
#include "native_thread.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED int hardware_threads::online() {
  static std::atomic<int> count{0};  // A guarded static could be locked for good in a child after fork.
  if (count == 0) count = greatest(static_cast<int>(std::thread::hardware_concurrency()), 1);
  return count;
}

STREW_DETAIL_COMPILED int hardware_threads::in_quota() {
#if defined(__linux__)
  static std::atomic<int> count{0};
  if (count == 0) count = cpu_quota::read();
  return count;
#else
  return cpu_quota::unlimited;
#endif
}

STREW_DETAIL_COMPILED const hardware_threads::affinity& hardware_threads::ask() {
  if (!known_) {
    cpu_mask mask = cpu_mask::of_this_thread();
    const int of_caller = mask.count();
    if (of_caller != online()) mask.add(cpu_mask::of_main_thread());
    const int count = mask.count();
    known_ = affinity{mask, count > 0 ? count : online(), of_caller < count};
  }
  return *known_;
}

STREW_DETAIL_HIDDEN inline const int hardware_threads_at_load = hardware_threads().in_mask();

STREW_DETAIL_COMPILED int hardware_threads::at_load() { return hardware_threads_at_load; }

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
