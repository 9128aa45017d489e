// Threads that share a list of tasks, whether they are OpenMP's, the library's or the user's.
#pragma once

#include "../base/function_ref.hpp"
#include "../base/interval.hpp"
#include "../base/tuning.hpp"
#include "erased_policy.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class team {
 public:
  /// The policy may have fewer usable threads than `size`. Only work for several threads asks it.
  team(int size, erased_policy& policy) : size_(size), policy_(&policy) {}

  /// The most threads that work at once.
  int size() const { return size_; }

  team limited_to(int64_t threads) const { return size_ == 1 || threads < 2 ? alone() : several(threads); }

  /// As many of the threads as streaming through that many bytes can keep busy, with tasks that are worth their cost.
  team for_bytes(int64_t bytes) const {
    return size_ == 1 || bytes < 2 * tuning::grain_bytes ? alone() : several_for_bytes(bytes);
  }

  /// Into how many tasks to cut work that can be cut anywhere.
  int64_t task_count() const { return size_ == 1 ? 1 : size_ * tasks_per_thread_; }

  /// Calls f(task, worker) for each task, in the caller's floating-point mode. No two calls at once have the same
  /// worker. The first exception ends the loop.
  void for_each(int64_t tasks, function_ref<void(int64_t, int)> f) const;

  /// Calls f(part, worker) for parts that together make [0, total).
  void for_parts(int64_t total, function_ref<void(interval, int)> f) const;

  /// Calls f(line, part) for parts that together make `lines` times [0, length), taking about equal time for each task.
  void for_line_parts(int64_t lines, int64_t length, function_ref<void(int64_t, interval)> f) const;

 private:
  team alone() const { return {1, *policy_}; }
  team several(int64_t threads) const;
  team several_for_bytes(int64_t bytes) const;
  void launch_if_it_pays(int workers, int64_t tasks, function_ref<void(int64_t, int)> f) const;
  void launch(int workers, int64_t tasks, function_ref<void(int64_t, int)> f) const;

  int size_;
  int64_t tasks_per_thread_ = tuning::tasks_per_thread;
  int64_t bytes_ = size_limit;  // Of the work, where that is known
  erased_policy* policy_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "team.inl"
#endif
