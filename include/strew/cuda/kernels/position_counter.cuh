// Counts the positions of a partial result on the device, so that each replay of a graph continues the last.
//
// Each step is one thread, in the order of the stream, so the kernels of a batch read the count from before it.
#pragma once

#include "../../core/position_span.hpp"
#include "../checks/error_reporter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The steps that keep a span in device memory.
struct position_counter {
  context& ctx;
  error_reporter& errors;
  position_span* span;

  STREW_DETAIL_CUDA_COMPILED void restart(int64_t first) const;

  /// Adds a batch's items, after its kernels. A batch that throws takes up no positions. One that does not wait takes
  /// them up whatever its faults, as the host's count has it.
  STREW_DETAIL_CUDA_COMPILED void extend(int64_t items) const;

  /// Reports an error, and stops the later steps of the call, if the spans overlap.
  STREW_DETAIL_CUDA_COMPILED void check_apart(const position_span* other) const;

  STREW_DETAIL_CUDA_COMPILED void join(const position_span* other) const;
};

/// Reads a span. It waits for the whole device, since a graph may be replayed on any stream.
STREW_DETAIL_CUDA_COMPILED position_span fetch_span(const position_span* span);

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "position_counter.inl"
#endif
