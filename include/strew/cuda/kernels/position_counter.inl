// The bodies of position_counter.cuh.
#pragma once

#include "position_counter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class...>
STREW_DETAIL_KERNEL void restart_span(position_span* span, int64_t first) {
  if (threadIdx.x == 0) *span = {first, first};
}

template <class...>
STREW_DETAIL_KERNEL void extend_span(position_span* span, int64_t items, abort_flag abort) {
  if (threadIdx.x == 0 && !abort.is_set()) span->end += items;
}

template <class...>
STREW_DETAIL_KERNEL void join_spans(position_span* span, const position_span* other, abort_flag abort) {
  if (threadIdx.x == 0 && !abort.is_set()) *span = span->joined(*other);
}

template <class...>
STREW_DETAIL_KERNEL void find_overlap(const position_span* span, const position_span* other, error_record* record,
                                      error_slot* slot) {
  if (threadIdx.x != 0) return;
  const position_span shared = span->shared_with(*other);
  if (!shared.is_empty()) record->abort_with({{fault_kind::spans_overlap, -1, shared.first, shared.end}}, slot);
}

STREW_DETAIL_CUDA_COMPILED void position_counter::restart(int64_t first) const {
  ctx.launch(restart_span<>, 1, span, first);
}

STREW_DETAIL_CUDA_COMPILED void position_counter::extend(int64_t items) const {
  ctx.launch(extend_span<>, 1, span, items, ctx.config.waits ? errors.abort() : abort_flag{});
}

STREW_DETAIL_CUDA_COMPILED void position_counter::check_apart(const position_span* other) const {
  if (error_record* const record = errors.open_record())
    ctx.launch(find_overlap<>, 1, span, other, record, ctx.config.slot);
}

STREW_DETAIL_CUDA_COMPILED void position_counter::join(const position_span* other) const {
  ctx.launch(join_spans<>, 1, span, other, errors.abort());
}

STREW_DETAIL_CUDA_COMPILED position_span fetch_span(const position_span* span) {
  position_span fetched;
  check(cudaDeviceSynchronize(), "waiting for the next position of a partial result");
  check(cudaMemcpy(&fetched, span, sizeof(fetched), cudaMemcpyDeviceToHost), "reading the next position");
  return fetched;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
