// The library's own threads, for files built without OpenMP, and for a child after fork.
//
// The caller always works on its job, and idle threads join it if they can. So a nested or concurrent call never waits
// for a thread to come free, and a job finishes even if no thread could be started.
//
// Each shared library has a pool of its own, whose threads run only its code and end when it is unloaded. So nothing
// here may be a symbol that the dynamic linker could swap for another library's.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#define STREW_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#else
#define STREW_DETAIL_HIDDEN
#endif

#include "function_ref.hpp"
#include "tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class STREW_DETAIL_HIDDEN thread_pool {
 public:
  /// Calls work(0) here, and work(1) ... work(workers - 1) on whichever threads arrive before that returns.
  /// `work` does not throw.
  static void run(int workers, function_ref<void(int)> work) {
    if (!is_open_) return work(0);
    job mine{work, workers};
    instance_.post(mine);
    work(0);
    instance_.retire(mine);
  }

  /// Whether this process has come from a fork since the pool's program or library was loaded.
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
    std::thread thread;
    helper* next;
  };

  thread_pool() {
    is_open_ = true;
#if defined(__unix__) || defined(__APPLE__)
    if (!is_in_a_child_) pthread_atfork(nullptr, nullptr, start_over);
#endif
  }

  ~thread_pool() {
    announce([] { is_open_ = false; });
    while (helpers_ != nullptr) {
      helpers_->thread.join();
      delete std::exchange(helpers_, helpers_->next);
    }
  }

  /// A child has none of the threads and may inherit a held lock, so it destroys nothing.
  static void start_over() {
    is_in_a_child_ = true;
    new (&instance_) thread_pool;
  }

  template <class Condition>
  static void spin_until(const Condition& is_met) {
    for (int round = 0; round < tuning::spin_rounds && !is_met(); ++round) {
#if defined(__GNUC__) && defined(__SSE2__) && !defined(__CUDA_ARCH__)
      __builtin_ia32_pause();
#endif
    }
  }

  template <class Change>
  void announce(const Change& change) {
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      change();
      ++announcements_;
    }
    wake_.notify_all();
  }

  void post(job& posted) {
    announce([&] {
      while (size_ < posted.wanted - 1 && try_add_helper()) ++size_;
      posted.next = std::exchange(jobs_, &posted);
    });
  }

  void retire(job& finished) {
    std::unique_lock<std::mutex> lock(mutex_);
    job** link = &jobs_;
    while (*link != &finished) link = &(*link)->next;
    *link = finished.next;
    wait(lock, done_, [&] { return finished.helpers_at_work == 0; });
  }

  template <class Condition>
  static void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& signal, const Condition& is_met) {
    lock.unlock();
    spin_until(is_met);
    lock.lock();
    signal.wait(lock, is_met);
  }

  bool try_add_helper() {
#if STREW_DETAIL_EXCEPTIONS
    try {
#endif
      // With a lambda, std::thread would make code for it that is exported whatever the class's visibility.
      helpers_ = new helper{std::thread(start_serving), helpers_};
      return true;
#if STREW_DETAIL_EXCEPTIONS
    } catch (const std::exception&) {
      return false;
    }
#endif
  }

  static void start_serving() { instance_.serve(); }

  void serve() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (is_open_) {
      job* open = jobs_;
      while (open != nullptr && open->joined == open->wanted) open = open->next;
      if (open == nullptr) {
        const uint64_t seen = announcements_;
        wait(lock, wake_, [&] { return announcements_ != seen; });
        continue;
      }
      const int worker = open->joined++;
      ++open->helpers_at_work;
      lock.unlock();
      open->work(worker);
      lock.lock();
      --open->helpers_at_work;
      done_.notify_all();
    }
  }

  static thread_pool instance_;
  static inline std::atomic<bool> is_open_{false};  // Static constructors and destructors may call when it is not.
  static inline bool is_in_a_child_ = false;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable done_;
  std::atomic<uint64_t> announcements_{0};
  job* jobs_ = nullptr;
  helper* helpers_ = nullptr;
  int size_ = 0;
};

// Made at load, with no threads yet. At first use, it would miss earlier forks, and one might catch it half made.
inline thread_pool thread_pool::instance_;

}  // namespace strew::detail::STREW_DETAIL_CPU
