// How the table of a sheet lies in scratch. A slot is a row of states, and then perhaps their count.
#pragma once

#include <cstring>

#include "../../runtime/scratch.hpp"
#include "sheet_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class slot_format {
 public:
  slot_format(const sheet_kernels& kernels, bool is_counted)
      : kernels_(kernels), row_bytes_(kernels.call.width * kernels.state_bytes), pitch_(row_bytes_) {
    if (!is_counted) return;
    const int64_t unit = clamp<int64_t>(kernels.state_bytes & -kernels.state_bytes, sizeof(uint32_t), cache_line);
    count_offset_ = divide_up(row_bytes_, unit) * unit;
    pitch_ = count_offset_ + unit;
  }

  int64_t row_bytes() const { return row_bytes_; }
  int64_t pitch() const { return pitch_; }

  /// Slots have the order of the sheet's loops.
  sheet_table at(std::byte* memory, const sheet& some) const {
    if (some.has_batches_inside) return {memory, pitch_, some.batches * pitch_, kernels_.state_bytes, count_offset_};
    return {memory, some.groups * pitch_, pitch_, kernels_.state_bytes, count_offset_};
  }

  /// Empties a slot's states, and leaves its count.
  STREW_DETAIL_NOINLINE void clear_row(std::byte* row) const {
    for (int64_t at = 0; at < row_bytes_; at += kernels_.state_bytes)
      std::memcpy(row + at, kernels_.identity, static_cast<size_t>(kernels_.state_bytes));
  }

  /// Empties consecutive slots, by copying ever more of those that are done.
  STREW_DETAIL_NOINLINE void clear(std::byte* slots, int64_t count) const {
    std::memset(slots, 0, static_cast<size_t>((kernels_.starts_at_zero ? count : 1) * pitch_));
    if (kernels_.starts_at_zero) return;
    clear_row(slots);
    for (int64_t done = 1; done < count;) {
      const int64_t more = least(least(done, tuning::block), count - done);
      std::memcpy(slots + done * pitch_, slots, static_cast<size_t>(more * pitch_));
      done += more;
    }
  }

  /// Appends consecutive slots to others, but not their counts.
  STREW_DETAIL_NOINLINE void merge(std::byte* into, std::byte* later, int64_t count) const {
    kernels_.merge(kernels_.call, {into, pitch_, nullptr, 0}, {later, pitch_, nullptr, 0}, count);
  }

 private:
  const sheet_kernels& kernels_;
  int64_t row_bytes_;
  int64_t pitch_;
  int64_t count_offset_ = 0;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
