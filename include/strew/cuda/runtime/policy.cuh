// cuda::par and cuda::par_nosync, and where their scratch memory comes from.
#pragma once

#include <memory>
#include <utility>

#include "../../core/view.hpp"
#include "status.cuh"

namespace strew {
namespace detail::gpu {
inline namespace STREW_DETAIL_POLICIES {

/// Stands in a policy that takes its scratch from strew's memory pool or from a buffer.
struct no_allocator {};

/// An allocator with its type erased. It refers to the allocator, but a block that it gives does not.
struct memory_source {
  const void* allocator = nullptr;
  std::shared_ptr<void> (*allocate)(const void* allocator, size_t bytes) = nullptr;

  explicit operator bool() const { return allocator != nullptr; }
  std::shared_ptr<void> take(size_t bytes) const { return allocate(allocator, bytes); }
};

/// Stands in a policy in the place of an allocator, for a caller that picks its sources at run time.
struct memory_sources {
  memory_source scratch = {};  // If set, it takes the place of the buffer and of the pool.
  memory_source owned = {};    // If set, it takes the place of cudaMalloc, for what outlives the call.
};

/// All that a policy says about a call, but for its allocator. Users copy policies freely, and GCC warns of copies
/// of over 64 bytes in a loop.
struct policy_config {
  bool waits;
  bool has_buffer = false;  // Whether the user gives the scratch
  void* buffer = nullptr;
  size_t buffer_bytes = 0;
  cudaStream_t stream = nullptr;
  error_slot* slot = nullptr;                 // Where kernels report bad input
  size_t* measured = nullptr;                 // If set, a call only raises this to the scratch that it needs.
  void* (*allocate_array)(size_t) = nullptr;  // If set, it gives each array of scratch, so that tests see overruns.
};

template <class Allocator>
using allocate_t = decltype(detail::raw_pointer(std::declval<Allocator&>().allocate(size_t{1})),
                            sizeof(typename Allocator::value_type));

/// Each member returns a changed copy.
template <class Allocator = no_allocator>
class policy {
 public:
  constexpr policy(const policy_config& config, const Allocator& allocator) : inside_{config, allocator} {}

  /// Runs on `stream` instead of the default stream.
  [[nodiscard]] policy on(cudaStream_t stream) const {
    policy changed = *this;
    changed.inside_.config.stream = stream;
    return changed;
  }

  /// Takes scratch from a copy of a standard allocator of device memory: at most one block a call. par_nosync gives
  /// the block back while kernels are still to use it, so there the allocator must be ordered on the same stream.
  template <class Other>
  [[nodiscard]] policy<Other> with(const Other& allocator) const {
    static_assert(detected<allocate_t, Other>,
                  "strew: with() needs an allocator of device memory, with value_type, allocate and deallocate; or a "
                  "buffer and its size in bytes.");
    return {inside_.config, allocator};
  }

  /// Allocates nothing, and takes scratch from a buffer of any alignment; see scratch_bytes. A call that needs more
  /// throws cuda_error before it starts.
  [[nodiscard]] policy<> with(void* buffer, size_t bytes) const {
    policy_config config = inside_.config;
    config.has_buffer = true;
    config.buffer = buffer;
    config.buffer_bytes = bytes;
    return {config, {}};
  }

  /// Records bad input in `status`, so that no later call throws it. par still throws its own.
  [[nodiscard]] policy report_to(cuda::status& status) const {
    policy changed = *this;
    changed.inside_.config.slot = access::inside(status).get();
    return changed;
  }

 private:
  friend access;

  struct {
    policy_config config;
    Allocator allocator;
  } inside_;
};

/// Owns one block from a copy of a user's allocator.
template <class Allocator>
class allocator_block {
  using value_type = typename Allocator::value_type;

 public:
  allocator_block(const Allocator& allocator, size_t bytes)
      : allocator_(allocator),
        count_((bytes + sizeof(value_type) - 1) / sizeof(value_type)),
        block_(allocator_.allocate(count_)) {}
  allocator_block(const allocator_block&) = delete;
  ~allocator_block() { allocator_.deallocate(block_, count_); }

  static std::shared_ptr<void> make(const void* allocator, size_t bytes) {
    const auto owner = std::make_shared<allocator_block>(*static_cast<const Allocator*>(allocator), bytes);
    return {owner, detail::raw_pointer(owner->block_)};
  }

 private:
  Allocator allocator_;
  size_t count_;
  decltype(std::declval<Allocator&>().allocate(size_t{})) block_;
};

struct launch_config : policy_config, memory_sources {};

/// A policy with the type of its allocator erased. It refers to the policy, and so serves for one call.
struct any_policy {
  launch_config config;

  template <class Allocator>
  any_policy(const policy<Allocator>& where)  // NOLINT(google-explicit-constructor)
      : config{access::inside(where).config, sources_of(access::inside(where).allocator)} {}

 private:
  static memory_sources sources_of(const no_allocator& /*none*/) { return {}; }
  static memory_sources sources_of(const memory_sources& given) { return given; }

  template <class Allocator>
  static memory_sources sources_of(const Allocator& allocator) {
    return {{std::addressof(allocator), allocator_block<Allocator>::make}, {}};
  }
};

}  // namespace STREW_DETAIL_POLICIES
}  // namespace detail::gpu

namespace cuda {
inline namespace STREW_DETAIL_POLICIES {

/// Runs on the current device, returns when done, and throws on bad input.
inline constexpr detail::gpu::policy<> par{{true}, {}};

/// Returns once the work is on the stream, and can be captured in a graph. Items with ids out of range are skipped;
/// with bad offsets or lengths, or sorted ids out of order, reduce writes nothing. The device keeps the first such
/// fault, and synchronize() or a later call throws it. Errors of shapes and memory are thrown at once.
inline constexpr detail::gpu::policy<> par_nosync{{false}, {}};

/// The size of a buffer, for policy.with(buffer, bytes), that serves every call which `calls(policy)` makes with the
/// policy that it is given. Those calls check their shapes, but touch no memory and launch nothing. The size depends on
/// the types, the shapes, the options and the current device; never on values or addresses.
template <class Calls>
std::size_t scratch_bytes(Calls&& calls) {
  std::size_t bytes = 0;
  detail::gpu::policy_config config{false};
  config.measured = &bytes;
  const detail::gpu::policy<> measuring{config, {}};
  std::forward<Calls>(calls)(measuring);
  return bytes;
}

}  // namespace STREW_DETAIL_POLICIES
}  // namespace cuda
}  // namespace strew
