// Where calls that do not wait leave word of bad input.
#pragma once

#include <memory>

#include "../core/access.hpp"
#include "../core/fault.hpp"
#include "error.cuh"

namespace strew {
namespace detail::gpu {

/// All that the host needs to word an error that a kernel found.
struct verdict {
  int is_bad = 0;
  fault found;  // Of no kind where the input was good, but a result did not fit out's type
  const char* argument = nullptr;
  bool is_unsigned = false;

  void throw_if_bad() const {
    if (is_bad == 0) return;
    if (found.kind != fault_kind::none) report(found, argument, is_unsigned);
    fail<error>({"out's type holds at most ", found.bound, ", but a result is ", found.value});
  }
};

}  // namespace detail::gpu

namespace cuda {

/// Records the first bad input of the calls under par_nosync.report_to(status), until it is cleared.
///
/// The record is in pinned host memory, and no member waits: synchronise the stream before calling one. The status
/// must outlive the calls and graphs that report to it. Throws cuda_error if it cannot be allocated.
class status {
 public:
  status() {
    void* memory = nullptr;
    detail::gpu::check(
        cudaHostAlloc(&memory, sizeof(detail::gpu::verdict), cudaHostAllocPortable | cudaHostAllocMapped),
        "allocating a status");
    inside_.reset(new (memory) detail::gpu::verdict);
  }

  /// Whether no call has met bad input.
  bool ok() const { return inside_->is_bad == 0; }

  /// What index_error::position() would give, or -1 if no entry was bad.
  std::int64_t position() const {
    return inside_->found.kind == detail::fault_kind::none ? -1 : inside_->found.position;
  }

  /// Throws what the call would have thrown under cuda::par, if anything.
  void check() const { inside_->throw_if_bad(); }

  void clear() { *inside_ = {}; }

 private:
  friend detail::access;

  struct release {
    void operator()(void* memory) const { cudaFreeHost(memory); }
  };

  std::unique_ptr<detail::gpu::verdict, release> inside_;
};

}  // namespace cuda
}  // namespace strew
