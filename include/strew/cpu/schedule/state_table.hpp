// A state table has a slot for each of some groups: a row of unfinished states, and perhaps a count of items.
#pragma once

#include <cstddef>

#include "../base/target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct state_table {
  std::byte* states;
  int64_t pitch;
  std::byte* counts;  // Null if nobody needs them
  int64_t count_pitch;

  /// The pitch of rows that are each followed by their count, both aligned.
  static constexpr int64_t counted_pitch(int64_t row_bytes) {
    const int64_t unit = clamp<int64_t>(row_bytes & -row_bytes, sizeof(uint32_t), cache_line);
    return divide_up(row_bytes, unit) * unit + unit;
  }

  /// Rows without gaps, each followed by its count if there are any.
  STREW_DETAIL_ALWAYS_INLINE static state_table packed(std::byte* states, int64_t row_bytes, bool is_counted) {
    if (!is_counted) return {states, row_bytes, nullptr, 0};
    const int64_t pitch = counted_pitch(row_bytes);
    return {states, pitch, states + pitch - sizeof(uint32_t), pitch};
  }

  template <class State>
  STREW_DETAIL_ALWAYS_INLINE State* row(int64_t slot) const {
    return reinterpret_cast<State*>(states + slot * pitch);
  }

  STREW_DETAIL_ALWAYS_INLINE uint32_t& count(int64_t slot) const {
    return *reinterpret_cast<uint32_t*>(counts + slot * count_pitch);
  }

  STREW_DETAIL_ALWAYS_INLINE bool operator==(const state_table& other) const {
    return states == other.states && pitch == other.pitch && counts == other.counts && count_pitch == other.count_pitch;
  }

  state_table from(int64_t slot) const {
    return {states + slot * pitch, pitch, counts == nullptr ? nullptr : counts + slot * count_pitch, count_pitch};
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
