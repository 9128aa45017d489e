// Threads that share a list of tasks, whether they are OpenMP's, the library's or the user's.
#pragma once

#include <atomic>
#include <exception>

#include "function_ref.hpp"
#include "tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Calls work(k) at most once for each k below `workers`, for at least one, and returns when those calls have.
using launcher = function_ref<void(int workers, function_ref<void(int)> work)>;

struct interval {
  int64_t first;
  int64_t last;

  int64_t size() const { return last - first; }
};

/// Part k of [0, total) cut into nearly equal parts.
inline interval share(int64_t total, int64_t parts, int64_t k) {
  const auto start = [&](int64_t j) { return total / parts * j + least(j, total % parts); };
  return {start(k), start(k + 1)};
}

class team {
 public:
  team(int size, launcher launch) : size_(size), launch_(launch) {}

  int size() const { return size_; }

  team limited_to(int64_t threads) const { return {static_cast<int>(clamp<int64_t>(threads, 1, size_)), launch_}; }

  /// As many of the threads as streaming through that many bytes can keep busy.
  team for_bytes(int64_t bytes) const { return limited_to(bytes / tuning::grain_bytes); }

  /// Into how many tasks to cut work that can be cut anywhere.
  int64_t task_count() const { return size_ == 1 ? 1 : size_ * tuning::tasks_per_thread; }

  /// Calls f(task, worker) for each task. No two calls at once have the same worker. The first exception ends the loop.
  STREW_DETAIL_NOINLINE void for_each(int64_t tasks, function_ref<void(int64_t, int)> f) const {
    if (size_ == 1 || tasks <= 1) {
      for (int64_t task = 0; task < tasks; ++task) f(task, 0);
      return;
    }
    std::atomic<int64_t> next{0};
    const auto drain = [&](int worker) {
      for (int64_t task = next++; task < tasks; task = next++) f(task, worker);
    };
#if STREW_DETAIL_EXCEPTIONS
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
    launch_(limited_to(tasks).size(), [&](int worker) {
      try {
        drain(worker);
      } catch (...) {
        next = tasks;
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
#else
    launch_(limited_to(tasks).size(), drain);
#endif
  }

  /// Calls f(part, worker) for parts that together make [0, total).
  void for_parts(int64_t total, function_ref<void(interval, int)> f) const {
    const int64_t tasks = least(total, task_count());
    for_each(tasks, [&](int64_t task, int worker) { f(share(total, tasks, task), worker); });
  }

  /// Calls f(line, part) for parts that together make `lines` times [0, length), taking about equal time for each task.
  void for_line_parts(int64_t lines, int64_t length, function_ref<void(int64_t, interval)> f) const {
    for_parts(lines * length, [&](interval flat, int /*worker*/) {
      for (int64_t line = flat.first / length; line * length < flat.last; ++line) {
        f(line, {greatest<int64_t>(flat.first - line * length, 0), least(flat.last - line * length, length)});
      }
    });
  }

 private:
  int size_;
  launcher launch_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
