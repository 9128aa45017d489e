// cuda::par and cuda::par_nosync, and where their scratch memory comes from.
#pragma once

#include <utility>

#include "../../core/view.hpp"
#include "status.cuh"

namespace strew {
namespace detail::gpu {
inline namespace STREW_DETAIL_POLICIES {

/// The default source of scratch: strew's memory pool on the current device.
struct stream_ordered {};

struct fixed_buffer {
  void* memory;
  size_t bytes;
};

struct launch_config {
  bool waits;
  cudaStream_t stream = nullptr;
  error_slot* status = nullptr;               // Where kernels report bad input
  size_t* measured = nullptr;                 // If set, a call only raises this to the scratch that it needs.
  void* (*allocate_array)(size_t) = nullptr;  // If set, it gives each array of scratch, so that tests see overruns.
};

template <class Allocator>
using allocate_t = decltype(detail::raw_pointer(std::declval<Allocator&>().allocate(size_t{1})),
                            sizeof(typename Allocator::value_type));

/// Each member returns a changed copy.
template <class Source>
class policy {
 public:
  constexpr policy(const launch_config& config, const Source& source) : inside_{config, source} {}

  /// Runs on `stream` instead of the default stream.
  [[nodiscard]] policy on(cudaStream_t stream) const {
    policy changed = *this;
    changed.inside_.config.stream = stream;
    return changed;
  }

  /// Takes scratch from a copy of a standard allocator of device memory: at most one block a call. par_nosync gives
  /// the block back while kernels are still to use it, so there the allocator must be ordered on the same stream.
  template <class Allocator>
  [[nodiscard]] policy<Allocator> with(const Allocator& allocator) const {
    static_assert(detected<allocate_t, Allocator>,
                  "strew: with() needs an allocator of device memory, with value_type, allocate and deallocate; or a "
                  "buffer and its size in bytes.");
    return {inside_.config, allocator};
  }

  /// Allocates nothing, and takes scratch from a buffer of any alignment; see scratch_bytes. A call that needs more
  /// throws cuda_error before it starts.
  [[nodiscard]] policy<fixed_buffer> with(void* buffer, size_t bytes) const {
    return {inside_.config, {buffer, bytes}};
  }

  /// Records bad input in `status`, so that no later call throws it. par still throws its own.
  [[nodiscard]] policy report_to(cuda::status& status) const {
    policy changed = *this;
    changed.inside_.config.status = access::inside(status).get();
    return changed;
  }

 private:
  friend access;

  struct {
    launch_config config;
    Source source;
  } inside_;
};

}  // namespace STREW_DETAIL_POLICIES
}  // namespace detail::gpu

namespace cuda {
inline namespace STREW_DETAIL_POLICIES {

/// Runs on the current device, returns when done, and throws on bad input.
inline constexpr detail::gpu::policy<detail::gpu::stream_ordered> par{{true}, {}};

/// Returns once the work is on the stream, and can be captured in a graph. Items with ids out of range are skipped;
/// with bad offsets or lengths, or sorted ids out of order, reduce writes nothing. The device keeps the first such
/// fault, and synchronize() or a later call throws it. Errors of shapes and memory are thrown at once.
inline constexpr detail::gpu::policy<detail::gpu::stream_ordered> par_nosync{{false}, {}};

/// The size of a buffer, for policy.with(buffer, bytes), that serves every call which `calls(policy)` makes with the
/// policy that it is given. Those calls check their shapes, but touch no memory and launch nothing. The size depends on
/// the types, the shapes, the options and the current device; never on values or addresses.
template <class Calls>
std::size_t scratch_bytes(Calls&& calls) {
  std::size_t bytes = 0;
  const detail::gpu::policy<detail::gpu::stream_ordered> measuring{{false, nullptr, nullptr, &bytes}, {}};
  std::forward<Calls>(calls)(measuring);
  return bytes;
}

}  // namespace STREW_DETAIL_POLICIES
}  // namespace cuda
}  // namespace strew
