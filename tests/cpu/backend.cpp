#include "cpu/backend.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <numeric>
#include <random>
#include <vector>

#if defined(__GLIBC__)
#include <malloc.h>

// Fresh pages for each large array would take a quarter of the larger tests' time.
[[maybe_unused]] static const bool reuses_memory =
    mallopt(M_MMAP_MAX, 0) != 0 && mallopt(M_TRIM_THRESHOLD, 1 << 30) != 0;
#endif

#if defined(__SANITIZE_ADDRESS__) && defined(__linux__)
#include <sys/mman.h>

// Asks for huge pages. ASan maps each large block afresh, and calls this after every allocation.
extern "C" void __sanitizer_malloc_hook(const volatile void* block, std::size_t bytes) {
  constexpr std::uintptr_t page = 4096;
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes < huge_page) return;
  const std::uintptr_t into_page = reinterpret_cast<std::uintptr_t>(block) % page;
  madvise(static_cast<char*>(const_cast<void*>(block)) - into_page, bytes + into_page, MADV_HUGEPAGE);
}
#endif

namespace strew_test {

void run_in_order(std::int64_t count, const task_function& task) {
  for (std::int64_t i = 0; i < count; ++i) task(i);
}

void run_backwards(std::int64_t count, const task_function& task) {
  for (std::int64_t i = count - 1; i >= 0; --i) task(i);
}

void run_shuffled(std::int64_t count, const task_function& task) {
  std::vector<std::int64_t> order(static_cast<std::size_t>(count));
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(order.size()));
  for (const std::int64_t i : order) task(i);
}

void* scratch_meter::allocate(std::size_t bytes, std::size_t alignment) {
  used_by_another_thread |= std::this_thread::get_id() != owner;
  if (requests++ == failing_request) throw std::bad_alloc();
  in_use += bytes;
  peak = std::max(peak, in_use);
  // Aligned as asked, and no better.
  auto* block = static_cast<std::byte*>(::operator new (bytes + alignment, std::align_val_t{2 * alignment}));
  return std::memset(block + alignment, 0xa5, bytes);
}

void scratch_meter::deallocate(void* memory, std::size_t bytes, std::size_t alignment) {
  in_use -= bytes;
  ::operator delete (static_cast<std::byte*>(memory) - alignment, std::align_val_t{2 * alignment});
}

std::shared_ptr<void> cpu_backend::allocate(std::size_t bytes) const {
  static constexpr std::align_val_t alignment{64};
  return {::operator new(bytes, alignment), [](void* memory) { ::operator delete(memory, alignment); }};
}

void cpu_backend::upload(void* to, const void* from, std::size_t bytes) const {
  if (bytes != 0) std::memcpy(to, from, bytes);
}

const std::vector<const backend*>& backends() {
  static const cpu_backend seq = cpu_backend::seq();
  static const cpu_backend par = cpu_backend::par();
  static const cpu_backend threads = cpu_backend::threads(3);
  static const cpu_backend custom = cpu_backend::custom(7, run_shuffled);
  static const std::vector<const backend*> all{&seq, &par, &threads, &custom};
  return all;
}

}  // namespace strew_test
