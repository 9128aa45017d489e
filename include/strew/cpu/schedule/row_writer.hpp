// Runs a gather kernel on lists of items. If `out` is large and dense, rows are put together in the first-level cache
// and streamed out, which saves reading them first; or where that is slow, `out` is prefetched.
#pragma once

#include "../../core/backend.hpp"
#include "../kernels/select_gather.hpp"
#include "../simd/stream_out.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class row_writer {
 public:
  /// Refers to `typed`.
  template <class Table, class Out>
  row_writer(const problem& call, const gather_call<Table, Out>& typed)
      : typed_(&typed),
        kernel_(choose_gather(typed)),
        strides_(typed.out.strides),
        value_bytes_(sizeof(typed.fallback)) {
    using value = typename Out::value_type;
    if constexpr (Out::is_addressable && std::is_trivially_copyable_v<value> && alignof(value) <= cache_line)
      consider_streaming(call, reinterpret_cast<std::byte*>(typed.out.first));
  }

  int64_t value_bytes() const { return value_bytes_; }

  /// Returns false if a slot was outside the table. A thread's last call is followed by end_streaming().
  STREW_DETAIL_NOINLINE bool operator()(const batch_index& batch, const item_list& list,
                                        int64_t items_ahead = 0) const {
    if (streamed_ == nullptr || list.positions != nullptr)
      return kernel_(typed_, {batch, list, {0, list.size}, nullptr, items_ahead, out_ahead_});
    alignas(cache_line) std::byte staging[tuning::staging_bytes];
    std::byte* rows = streamed_ + strides_.offset(batch) * value_bytes_ + list.first_position * row_bytes_;
    const int64_t window = greatest<int64_t>(tuning::gather_staging_bytes / row_bytes_, 1);
    bool complete = true;
    for (int64_t first = 0; first < list.size; first += window) {
      const interval part{first, least(first + window, list.size)};
      complete &= kernel_(typed_, {batch, list, part, staging, items_ahead});
      stream_out(rows + first * row_bytes_, staging, static_cast<size_t>(part.size() * row_bytes_));
    }
    return complete;
  }

 private:
  void consider_streaming(const problem& call, std::byte* out) {
    const int64_t width = call.merged.width;
    row_bytes_ = capped_product(width, value_bytes_);
    const bool is_dense = strides_.row == width && (width == 1 || strides_.column == 1);
    const bool is_large = capped_product(call.grouped.items, row_bytes_) >= tuning::streaming_bytes;
    if (!is_dense || !is_large || row_bytes_ > tuning::staging_bytes || call.asked.overwrites_input) return;
    if (prefers_streaming()) {
      streamed_ = out;
    } else if (stores_wait_for_lines) {
      out_ahead_ = divide_up(tuning::out_prefetch_bytes, row_bytes_);
    }
  }

  const void* typed_;
  gather_function kernel_;
  const addressing& strides_;
  int64_t value_bytes_;
  int64_t row_bytes_ = 0;
  int64_t out_ahead_ = 0;
  std::byte* streamed_ = nullptr;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
