// The states of a reduction whose items are still arriving.
#pragma once

#include <utility>

#include "../reducers/widened.hpp"
#include "states.hpp"

namespace strew {
namespace detail {

/// The device's own count of the positions. On the CPU, both members are null.
struct device_span {
  owned_memory memory = nullptr;
  position_span (*fetch)(const position_span*) = nullptr;

  position_span* get() const { return static_cast<position_span*>(memory.get()); }
};

template <class Policy>
device_span allocate_span([[maybe_unused]] const Policy& policy) {
  if constexpr (backend<Policy>::reaches_device) {
    return {backend<Policy>::template allocate<position_span>(policy, 1), &backend<Policy>::fetch_span};
  } else {
    return {};
  }
}

/// The contents of a partial result. Batches are reduced by `reducer`, and merged into states of its widened form,
/// since rounding errors would otherwise grow with the number of batches.
template <class Reducer>
struct partial_contents {
  Reducer reducer;
  geometry shape;
  owned_memory memory;
  device_span counted;
  coverage covered = {};

  kept_states<widened_t<Reducer>> kept() const {
    if (memory == nullptr) fail<error>({"the partial result has been moved from"});
    auto* const first = static_cast<unfinished_t<widened_t<Reducer>>*>(memory.get());
    return {detail::widened(reducer), {first, shape}, covered, counted.get()};
  }

  position_span span() const {
    return covered.is_captured && memory != nullptr ? counted.fetch(counted.get()) : covered.span;
  }

  /// Records what the states hold after a call, unless that call only measured its scratch.
  template <class Policy>
  void record(const Policy& policy, const coverage& reached) {
    if (backend<Policy>::only_measures(policy)) return;
    covered = reached;
    if constexpr (backend<Policy>::reaches_device) covered.is_captured |= backend<Policy>::is_captured(policy);
  }
};

}  // namespace detail

/// What make_partial returns; name it with auto or decltype. It owns its memory, and can be moved but not copied.
/// Under CUDA, destroying it waits for the device, as cudaFree does.
template <bool OnDevice, class Reducer, class Item, class... Outs>
class partial_result {
 public:
  /// Where the next item will stand: the number of items so far, if they began at 0. Once a CUDA graph has captured
  /// a call that changes the partial result, this waits for the device, and so must not be called during a capture.
  std::int64_t next_position() const { return inside_.span().end; }

 private:
  friend detail::access;

  explicit partial_result(detail::partial_contents<Reducer> contents) : inside_(std::move(contents)) {}

  detail::partial_contents<Reducer> inside_;
};

}  // namespace strew
