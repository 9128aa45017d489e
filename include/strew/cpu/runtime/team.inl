// How a team shares out its tasks.
#pragma once

#include <atomic>
#include <exception>

#include "../base/processor.hpp"
#include "float_mode.hpp"
#include "helper_ledger.hpp"
#include "native_thread.hpp"
#include "team.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Each worker starts on its own stretch of the tasks, and then helps with the others. So in call after call, a thread
/// mostly works on memory that is in its own caches.
class task_queues {
 public:
  task_queues(int64_t tasks, int workers) : workers_(workers), size_(least(workers, most_queues)) {
    for (int k = 0; k < size_; ++k) {
      const interval own = share(tasks, size_, k);
      queues_[k].next.store(own.first, std::memory_order_relaxed);
      queues_[k].last = own.last;
    }
  }

  void drain(int worker, function_ref<void(int64_t, int)> f) {
    for (int k = 0; k < size_; ++k) {
      queue& tasks = queues_[(worker * size_ / workers_ + k) % size_];
      for (int64_t task = 0; tasks.next < tasks.last && (task = tasks.next++) < tasks.last;) f(task, worker);
    }
  }

  void cancel() {
    for (int k = 0; k < size_; ++k) queues_[k].next = queues_[k].last;
  }

 private:
  static constexpr int most_queues = 64;

  struct alignas(cache_line) queue {
    std::atomic<int64_t> next;
    int64_t last;
  };

  int workers_;
  int size_;
  queue queues_[most_queues];
};

STREW_DETAIL_HIDDEN inline helper_ledger ledger_of_helpers;

inline bool keeps_ledger(const erased_policy& policy) {
  return policy.leaves_the_choice() && !this_processor().has_free_tasks;
}

STREW_DETAIL_COMPILED team team::several(int64_t threads) const {
  team fewer = *this;
  fewer.size_ = least(static_cast<int>(least<int64_t>(threads, size_)), policy_->usable_threads());
  return fewer;
}

STREW_DETAIL_COMPILED team team::several_for_bytes(int64_t bytes) const {
  int64_t& lone_bytes = policy_->lone_bytes;
  if (lone_bytes < 0) lone_bytes = keeps_ledger(*policy_) ? ledger_of_helpers.open_call(steady_nanoseconds()) : 0;
  if (bytes <= lone_bytes) return alone();
  team busy = several(bytes / tuning::grain_bytes);
  const int64_t tasks = this_processor().has_free_tasks ? bytes : bytes / tuning::least_task_bytes;
  busy.tasks_per_thread_ = clamp<int64_t>(tasks / busy.size_, 1, tuning::tasks_per_thread);
  busy.bytes_ = bytes;
  return busy;
}

STREW_DETAIL_COMPILED void team::for_each(int64_t tasks, function_ref<void(int64_t, int)> f) const {
  const int workers = limited_to(tasks).size();
  if (workers == 1) {
    for (int64_t task = 0; task < tasks; ++task) f(task, 0);
  } else if (keeps_ledger(*policy_)) {
    launch_if_it_pays(workers, tasks, f);
  } else {
    launch(workers, tasks, f);
  }
}

/// Unless the size of the work settles it, the caller starts alone, and its pace tells how long the rest will take.
STREW_DETAIL_COMPILED void team::launch_if_it_pays(int workers, int64_t tasks,
                                                   function_ref<void(int64_t, int)> f) const {
  const int64_t start = steady_nanoseconds();
  const int64_t least_work = ledger_of_helpers.least_work(start);
  int64_t now = start;
  int64_t done = 0;
  for (int64_t rest = bytes_ / tuning::most_bytes_per_nanosecond; rest < least_work || done + 1 == tasks;) {
    f(done++, 0);
    now = steady_nanoseconds();
    if (done == tasks) return ledger_of_helpers.note_alone(start, now, bytes_);
    rest = capped_product((now - start) / done, tasks - done);
  }

  struct alignas(cache_line) {
    int64_t tasks = 0;
    int64_t start = 0;
    int64_t end = 0;
  } own;
  const int64_t left = tasks - done;
  launch(static_cast<int>(least<int64_t>(workers, left)), left, [&own, f, done](int64_t task, int worker) {
    if (worker == 0 && own.tasks++ == 0) own.start = steady_nanoseconds();
    f(done + task, worker);
    if (worker == 0) own.end = steady_nanoseconds();
  });
  const int64_t end = steady_nanoseconds();
  const int64_t alone = own.tasks > 0 ? capped_product((own.end - own.start) / own.tasks, left)
                                      : least(bytes_ / tuning::most_bytes_per_nanosecond, end - now);
  ledger_of_helpers.note_shared(end, alone - (end - now));
}

STREW_DETAIL_COMPILED void team::launch(int workers, int64_t tasks, function_ref<void(int64_t, int)> f) const {
  task_queues queues(tasks, workers);
  const auto drain = [&queues, f, mode = float_mode()](int worker) {
    const scoped_float_mode as_the_caller(mode);
    queues.drain(worker, f);
  };
#if STREW_DETAIL_EXCEPTIONS
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  policy_->launch(workers, [&](int worker) {
    try {
      drain(worker);
    } catch (...) {
      queues.cancel();
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
#else
  policy_->launch(workers, drain);
#endif
}

STREW_DETAIL_COMPILED void team::for_parts(int64_t total, function_ref<void(interval, int)> f) const {
  const int64_t tasks = least(total, task_count());
  if (tasks == 1) return f({0, total}, 0);
  for_each(tasks, [&](int64_t task, int worker) { f(share(total, tasks, task), worker); });
}

STREW_DETAIL_COMPILED void team::for_line_parts(int64_t lines, int64_t length,
                                                function_ref<void(int64_t, interval)> f) const {
  if (size_ == 1 && lines == 1 && length > 0) return f(0, {0, length});
  for_parts(lines * length, [&](interval flat, int /*worker*/) {
    for (int64_t line = flat.first / length; line * length < flat.last; ++line) {
      f(line, {greatest<int64_t>(flat.first - line * length, 0), least(flat.last - line * length, length)});
    }
  });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
