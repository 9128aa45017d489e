// Where kernels leave the errors of calls that do not wait, and cuda::status, through which users read them.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "../../core/access.hpp"
#include "../../core/fault.hpp"
#include "../../core/overflow.hpp"
#include "error.cuh"

namespace strew {
namespace detail::gpu {

/// A copy of an argument's name. A pointer would dangle if the library that made the call were unloaded.
struct short_name {
  char text[24] = {};

  short_name() = default;
  explicit short_name(const char* name) { std::string_view(name).copy(text, sizeof(text) - 1); }
};

/// All that the host needs to word an error that a kernel found.
struct error_info {
  fault found;  // Of no kind where the input was good, but a result did not fit out's type
  short_name argument;
  bool is_unsigned = false;
  signed_magnitude result = {};
  output_range out = {};

  /// Throws the error. `whose` goes before the argument's name.
  [[noreturn]] void raise(const char* whose = "") const {
    if (found.kind != fault_kind::none) report(found, (std::string(whose) + argument.text).c_str(), is_unsigned);
    report(result, out, "a result", whose);
  }
};

/// Holds the first error that kernels post, until the host clears it. It lies in mapped host memory, and the host may
/// use it while kernels run. Each counter has only one side as its writer, since a device's atomics on host memory are
/// atomic only within that device.
class error_slot {
 public:
  STREW_DETAIL_DEVICE void post(const error_info& what) {
    const unsigned turn = cleared_;
    if (atomicCAS(&claimed_, turn, turn + 1) != turn) return;
    held_ = what;
    __threadfence_system();
    posted_ = turn + 1;
  }

  std::optional<error_info> peek() const {
    if (posted_ == cleared_) return std::nullopt;
    std::atomic_thread_fence(std::memory_order_acquire);
    return held_;
  }

  void clear() {
    std::atomic_thread_fence(std::memory_order_release);
    cleared_ = posted_;
  }

  /// Gives up the claim of a kernel that was ended halfway. No kernel may be running.
  void drop_claim() { claimed_ = posted_; }

 private:
  unsigned claimed_ = 0;
  volatile unsigned posted_ = 0;
  volatile unsigned cleared_ = 0;
  error_info held_;
};

}  // namespace detail::gpu

namespace cuda {

/// Records the first bad input of the calls under par_nosync.report_to(status), until it is cleared.
///
/// The record is in pinned host memory, and no member waits: synchronise the stream before calling one. The status
/// must outlive the calls and graphs that report to it, and serves one device at a time. Throws cuda_error if it cannot
/// be allocated.
class status {
 public:
  status() {
    void* memory = nullptr;
    detail::gpu::check(
        cudaHostAlloc(&memory, sizeof(detail::gpu::error_slot), cudaHostAllocPortable | cudaHostAllocMapped),
        "allocating a status");
    inside_.reset(new (memory) detail::gpu::error_slot);
  }

  /// Whether no call has met bad input.
  bool ok() const { return !inside_->peek(); }

  /// What index_error::position() would give, or -1 if no entry was bad.
  std::int64_t position() const {
    const auto held = inside_->peek();
    return held && held->found.kind != detail::fault_kind::none ? held->found.position : -1;
  }

  /// Throws what the call would have thrown under cuda::par, if anything.
  void check() const {
    if (const auto held = inside_->peek()) held->raise();
  }

  void clear() { inside_->clear(); }

 private:
  friend detail::access;

  struct release {
    void operator()(void* memory) const { cudaFreeHost(memory); }
  };

  std::unique_ptr<detail::gpu::error_slot, release> inside_;
};

}  // namespace cuda
}  // namespace strew
