// Counts the positions of a partial result on the device, so that each replay of a graph continues where the last
// ended.
//
// Each step is one thread, in the order of the stream, so the kernels of a batch read the count from before it.
#pragma once

#include "../../core/position_span.hpp"
#include "../checks/error_reporter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Lazy = void>
STREW_DETAIL_KERNEL void restart_span(position_span* span, int64_t first) {
  if (threadIdx.x == 0) *span = {first, first};
}

template <class Lazy = void>
STREW_DETAIL_KERNEL void extend_span(position_span* span, int64_t items, abort_flag abort) {
  if (threadIdx.x == 0 && !abort.is_set()) span->end += items;
}

template <class Lazy = void>
STREW_DETAIL_KERNEL void join_spans(position_span* span, const position_span* other, abort_flag abort) {
  if (threadIdx.x == 0 && !abort.is_set()) *span = span->joined(*other);
}

/// Writes findings for the call to inherit.
template <class Lazy = void>
STREW_DETAIL_KERNEL void find_overlap(const position_span* span, const position_span* other, error_record* found) {
  if (threadIdx.x != 0) return;
  const position_span shared = span->shared_with(*other);
  found->first_fault = found->first_fatal = shared.is_empty() ? error_record::nothing : 0;
  found->overflow = error_record::nothing;
  found->first = {{fault_kind::spans_overlap, -1, shared.first, shared.end}};
}

/// The steps that keep a span in device memory.
class position_counter {
 public:
  position_counter(error_reporter& errors, position_span* span) : errors_(errors), span_(span) {}

  template <class Lazy = void>
  void restart(int64_t first) const {
    errors_.ctx().launch(restart_span<Lazy>, 1, span_, first);
  }

  /// Comes after a batch. One that throws takes up no positions. One that does not wait takes them up whatever its
  /// faults, as the host's count has it.
  template <class Lazy = void>
  void extend(int64_t items) const {
    const context& ctx = errors_.ctx();
    ctx.launch(extend_span<Lazy>, 1, span_, items, ctx.config.waits ? errors_.abort() : abort_flag{});
  }

  /// Stops the later steps of the call if the spans overlap.
  template <class Lazy = void>
  void check_apart(const position_span* other) const {
    context& ctx = errors_.ctx();
    error_record* const found = ctx.scratch.take<error_record>(1);
    ctx.launch(find_overlap<Lazy>, 1, span_, other, found);
    errors_.inherit<Lazy>(found);
  }

  template <class Lazy = void>
  void join(const position_span* other) const {
    errors_.ctx().launch(join_spans<Lazy>, 1, span_, other, errors_.abort());
  }

 private:
  error_reporter& errors_;
  position_span* span_;
};

/// Waits for the whole device, since a graph may be replayed on any stream.
inline position_span fetch_span(const position_span* span) {
  position_span fetched;
  check(cudaDeviceSynchronize(), "waiting for the next position of a partial result");
  check(cudaMemcpy(&fetched, span, sizeof(fetched), cudaMemcpyDeviceToHost), "reading the next position");
  return fetched;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
