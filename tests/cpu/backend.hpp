// The CPU policies, as the behaviour suite sees them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "support/backend.hpp"

namespace strew_test {

using task_function = std::function<void(std::int64_t)>;
using executor_function = std::function<void(std::int64_t count, const task_function&)>;

// On the calling thread.
void run_in_order(std::int64_t count, const task_function& task);
void run_backwards(std::int64_t count, const task_function& task);
void run_shuffled(std::int64_t count, const task_function& task);

// Hands out scratch memory full of garbage, and keeps the books.
struct scratch_meter {
  std::size_t in_use = 0;
  std::size_t peak = 0;
  std::int64_t requests = 0;
  std::int64_t failing_request = -1;  // Counted from 0; throws std::bad_alloc.
  std::thread::id owner = std::this_thread::get_id();
  bool used_by_another_thread = false;

  void* allocate(std::size_t bytes, std::size_t alignment);
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment);
};

template <class T>
struct metered_allocator {
  using value_type = T;

  explicit metered_allocator(scratch_meter& books) : meter(&books) {}
  template <class U>
  explicit metered_allocator(const metered_allocator<U>& other) : meter(other.meter) {}

  T* allocate(std::size_t count) { return static_cast<T*>(meter->allocate(count * sizeof(T), alignof(T))); }
  void deallocate(T* memory, std::size_t count) { meter->deallocate(memory, count * sizeof(T), alignof(T)); }
  friend bool operator==(metered_allocator a, metered_allocator b) { return a.meter == b.meter; }
  friend bool operator!=(metered_allocator a, metered_allocator b) { return a.meter != b.meter; }

  scratch_meter* meter;
};

class cpu_backend final : public backend {
 public:
  static cpu_backend seq() { return {"seq", 1, {}}; }
  static cpu_backend par() { return {"par", 0, {}}; }
  static cpu_backend threads(int count) { return {"threads_" + std::to_string(count), count, {}}; }

  // With an executor and a metered allocator.
  static cpu_backend custom(int count, executor_function executor) { return {"custom", count, std::move(executor)}; }

  // With the library's threads and a metered allocator.
  static cpu_backend metered(int count) { return {"metered", count, {}}; }

  bool follows_strides() const override { return true; }
  std::string name() const override { return name_; }
  std::shared_ptr<void> allocate(std::size_t bytes) const override;
  void upload(void* to, const void* from, std::size_t bytes) const override;
  void download(void* to, const void* from, std::size_t bytes) const override { upload(to, from, bytes); }

  int thread_count() const { return threads_; }  // 0 for the default.
  const executor_function& executor() const { return executor_; }
  scratch_meter& meter() const { return meter_; }

 private:
  cpu_backend(std::string name, int threads, executor_function executor)
      : name_(std::move(name)), threads_(threads), executor_(std::move(executor)) {}

  std::string name_;
  int threads_;
  executor_function executor_;
  mutable scratch_meter meter_;
};

}  // namespace strew_test
