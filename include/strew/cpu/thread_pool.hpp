// The library's own threads, for programs built without OpenMP.
//
// The caller always works on its job, and idle threads join it if they can. So a nested or concurrent call never waits
// for a thread to come free, and a job finishes even if no thread could be started.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#endif

#include "function_ref.hpp"
#include "tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class thread_pool {
 public:
  /// Calls work(0) here, and work(1) ... work(workers - 1) on whichever threads arrive before that returns.
  /// `work` does not throw.
  static void run(int workers, function_ref<void(int)> work) {
    if (closed().load(std::memory_order_acquire)) return work(0);
    job mine{work, workers};
    instance().post(mine);
    work(0);
    instance().retire(mine);
  }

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

  thread_pool() = default;

  /// Joining lets a shared library that holds the pool be unloaded.
  ~thread_pool() {
    closed().store(true, std::memory_order_release);
    announce([] {});
    while (helpers_ != nullptr) {
      helpers_->thread.join();
      delete std::exchange(helpers_, helpers_->next);
    }
  }

  /// Outlives the pool, for calls from static destructors.
  static std::atomic<bool>& closed() {
    static std::atomic<bool> flag{false};
    return flag;
  }

  static thread_pool& instance() {
    static thread_pool pool;
#if defined(__unix__) || defined(__APPLE__)
    // A child has none of the threads and may inherit a held lock, so it starts over without destroying anything.
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { new (&pool) thread_pool; });
#endif
    return pool;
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
      helpers_ = new helper{std::thread([this] { serve(); }), helpers_};
      return true;
#if STREW_DETAIL_EXCEPTIONS
    } catch (const std::exception&) {
      return false;
    }
#endif
  }

  void serve() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!closed().load(std::memory_order_acquire)) {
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

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable done_;
  std::atomic<uint64_t> announcements_{0};
  job* jobs_ = nullptr;
  helper* helpers_ = nullptr;
  int size_ = 0;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
