// Large dense outputs are put together a few rows at a time in the first-level cache, and then streamed out. That saves
// reading them first, and spares the caches.
#pragma once

#include "../base/processor.hpp"
#include "../base/tuning.hpp"
#include "../simd/stream_out.hpp"
#include "raw_output.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

inline bool is_large_output(int64_t rows, int64_t row_bytes) {
  return capped_product(rows, row_bytes) >= tuning::streaming_bytes;
}

inline bool prefers_streaming() { return uses_avx2() && this_processor().streams_large_outputs; }

/// Copies some rows of a dense output from `staging`. A thread's last call is followed by end_streaming().
inline void stream_rows(const raw_output& out, const batch_index& batch, int64_t first_row, int64_t rows,
                        const std::byte* staging) {
  stream_out(out.row(batch, first_row), staging, static_cast<size_t>(rows * out.row_pitch()));
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
