// The thread pool.
//
// The caller always works on its job, and idle helpers join it if they can. So a nested or concurrent call never waits
// for a thread to come free, and a job finishes even if no thread could be started.
//
// A job wakes only as many helpers as it has places, always from the front of the list, whose caches are warm. A helper
// that nobody wakes ends its thread, and starts a new one when it is next needed.
//
// Each shared library has a pool of its own, whose threads run only its code and end when it is unloaded. So nothing
// here may be a symbol that the dynamic linker could swap for another library's.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>
#include <utility>

#include "../base/function_ref.hpp"
#include "../base/tuning.hpp"
#include "native_thread.hpp"
#include "thread_pool.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class STREW_DETAIL_HIDDEN thread_pool {
 public:
  static void run(int workers, function_ref<void(int)> work, const cpu_mask& cpus) {
    if (!is_open_) return work(0);
    job mine{work, workers};
    instance_.post(mine, cpus);
    work(0);
    instance_.retire(mine);
  }

  static bool is_in_a_child() { return is_in_a_child_; }

  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

 private:
  struct job {
    function_ref<void(int)> work;
    int wanted;
    int joined = 1;
    std::atomic<int> helpers_at_work{0};
    job* next = nullptr;
  };

  struct helper {
    native_thread thread;
    std::condition_variable wake;
    std::atomic<bool> is_called{false};
    bool is_alive = false;
    bool is_at_work = false;
    helper* next = nullptr;
  };

  thread_pool() {
    is_open_ = true;
#if STREW_DETAIL_PTHREADS
    if (!is_in_a_child_) pthread_atfork(nullptr, nullptr, start_over);
#endif
  }

  ~thread_pool() {
    std::unique_lock<std::mutex> lock(mutex_);
    is_open_ = false;
    helper* rest = std::exchange(helpers_, nullptr);
    for (helper* each = rest; each != nullptr; each = each->next) {
      each->is_called = true;
      each->wake.notify_one();
    }
    lock.unlock();
    while (rest != nullptr) {
      rest->thread.join();
      delete std::exchange(rest, rest->next);
    }
  }

  /// A child has none of the threads and may inherit a held lock, so it destroys nothing.
  static void start_over() {
    is_in_a_child_ = true;
    new (&instance_) thread_pool;
  }

  /// Polls for a moment without the lock, since sleeping and waking take longer than the gap between two steps.
  template <class Condition>
  static void spin_until(std::unique_lock<std::mutex>& lock, const Condition& is_met) {
    lock.unlock();
    const int64_t end = steady_nanoseconds() + tuning::spin_nanoseconds;
    while (!is_met() && steady_nanoseconds() < end) {
#if defined(__GNUC__) && defined(__SSE2__) && !defined(__CUDA_ARCH__)
      __builtin_ia32_pause();
#endif
    }
    lock.lock();
  }

  void post(job& posted, const cpu_mask& cpus) {
    std::unique_lock<std::mutex> lock(mutex_);
    posted.next = std::exchange(jobs_, &posted);
    if (!is_open_) return;
    if (cpus != cpus_) move_to(cpus);
    helper* const last = call_helpers(posted.wanted - 1);
    helper* each = helpers_;
    lock.unlock();  // Or the first to wake would sleep again, on the lock.
    for (; last != nullptr; each = each->next) {
      if (each->is_called) each->wake.notify_one();
      if (each == last) break;
    }
  }

  void move_to(const cpu_mask& cpus) {
    cpus_ = cpus;
    for (helper* each = helpers_; each != nullptr; each = each->next) {
      if (each->is_alive) each->thread.bind_to(cpus_);
    }
  }

  /// Calls a free helper for each open place of any job, growing the list to at most `size`. Returns the last, if any.
  helper* call_helpers(int size) {
    int places = 0;
    for (const job* each = jobs_; each != nullptr; each = each->next) places += each->wanted - each->joined;
    helper* last = nullptr;
    for (helper** link = &helpers_; places > 0; link = &(*link)->next, --size) {
      if (*link == nullptr && size > 0) *link = new (std::nothrow) helper;
      if (*link == nullptr || !((*link)->is_alive || start(**link))) break;
      if ((*link)->is_at_work) continue;
      last = *link;
      last->is_called = true;
      --places;
    }
    return last;
  }

  bool start(helper& ended) {
    ended.is_alive = ended.thread.restart(start_serving, &ended);
    if (ended.is_alive) ended.thread.bind_to(cpus_);  // It has inherited the caller's.
    return ended.is_alive;
  }

  void retire(job& finished) {
    std::unique_lock<std::mutex> lock(mutex_);
    job** link = &jobs_;
    while (*link != &finished) link = &(*link)->next;
    *link = finished.next;
    const auto is_done = [&] { return finished.helpers_at_work == 0; };
    if (!is_done()) spin_until(lock, is_done);
    done_.wait(lock, is_done);
  }

  static void* start_serving(void* self) {
    instance_.serve(*static_cast<helper*>(self));
    return nullptr;
  }

  void serve(helper& self) {
    const auto is_called = [&] { return self.is_called.load(); };
    std::unique_lock<std::mutex> lock(mutex_);
    while (is_open_) {
      self.is_called = false;
      job* open = jobs_;
      while (open != nullptr && open->joined == open->wanted) open = open->next;
      if (open == nullptr) {
        spin_until(lock, is_called);
        if (self.wake.wait_for(lock, std::chrono::nanoseconds(tuning::idle_nanoseconds), is_called)) continue;
        break;
      }
      const int worker = open->joined++;
      ++open->helpers_at_work;
      self.is_at_work = true;
      lock.unlock();
      open->work(worker);
      lock.lock();
      self.is_at_work = false;
      if (--open->helpers_at_work == 0) done_.notify_all();
    }
    self.is_alive = false;
  }

  static thread_pool instance_;
  static inline std::atomic<bool> is_open_{false};  // Static constructors and destructors may call when it is not.
  static inline bool is_in_a_child_ = false;

  std::mutex mutex_;
  std::condition_variable done_;
  job* jobs_ = nullptr;
  helper* helpers_ = nullptr;  // The list only grows, at its end.
  cpu_mask cpus_;
};

// Made at load, with no threads yet. At first use, it would miss earlier forks, and one might catch it half made.
inline thread_pool thread_pool::instance_;

STREW_DETAIL_COMPILED void run_on_pool(int workers, function_ref<void(int)> work, const cpu_mask& cpus) {
  thread_pool::run(workers, work, cpus);
}

STREW_DETAIL_COMPILED bool is_forked_child() { return thread_pool::is_in_a_child(); }

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
