// A thread's place in the grid, and shuffles, votes and scans. All lanes of the warp or team must take part in those.
#pragma once

#include "../../core/half.hpp"
#include "config.cuh"

namespace strew::detail::gpu {

/// A bit for each lane.
using lane_mask = uint32_t;
inline constexpr lane_mask all_lanes = ~lane_mask{0};

/// What CUDA's 64-bit atomics take.
using atomic_word = unsigned long long;  // NOLINT(google-runtime-int)

STREW_DETAIL_DEVICE int64_t thread_index() { return int64_t{blockIdx.x} * block_size + threadIdx.x; }
STREW_DETAIL_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }

/// The lowest `count` bits, where count is 0 to warp_size.
STREW_DETAIL_DEVICE lane_mask low_bits(int count) {
  return __funnelshift_lc(all_lanes, 0, static_cast<unsigned>(count));
}

/// The number of bits up to and including the highest one that is set.
STREW_DETAIL_DEVICE int bit_width(lane_mask bits) { return warp_size - __clz(static_cast<int>(bits)); }

/// The number of the lowest bit that is set, or -1.
STREW_DETAIL_DEVICE int lowest_bit(lane_mask bits) { return __ffs(static_cast<int>(bits)) - 1; }

/// Returns `value`, of which nvcc then keeps the result. It would otherwise compute that anew at each use in a loop.
template <class T>
STREW_DETAIL_DEVICE T computed_once(T value) {
  if constexpr (sizeof(T) == sizeof(uint64_t)) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
  return value;
}

template <class T>
inline constexpr int words_in = (sizeof(T) + sizeof(uint32_t) - 1) / sizeof(uint32_t);

/// Applies a shuffle to each word of a value of any trivially copyable type.
template <class T, class Shuffle>
STREW_DETAIL_DEVICE T shuffle_words(const T& value, const Shuffle& shuffle_word) {
  uint32_t words[words_in<T>] = {};
  std::memcpy(words, static_cast<const void*>(&value), sizeof(T));
#pragma unroll
  for (int k = 0; k < words_in<T>; ++k) words[k] = shuffle_word(words[k]);
  T result = value;
  std::memcpy(static_cast<void*>(&result), words, sizeof(T));
  return result;
}

/// The `value` of lane `source`, modulo warp_size.
template <class T>
STREW_DETAIL_DEVICE T shuffle(const T& value, int source, lane_mask members = all_lanes) {
  return gpu::shuffle_words(value, [&](uint32_t word) { return __shfl_sync(members, word, source); });
}

/// The `value` of the lane that is `distance` lower in a team of `size`, or else a lane's own.
template <class T>
STREW_DETAIL_DEVICE T shuffle_up(const T& value, int distance, int size = warp_size, lane_mask members = all_lanes) {
  return gpu::shuffle_words(
      value, [&](uint32_t word) { return __shfl_up_sync(members, word, static_cast<unsigned>(distance), size); });
}

/// Neighbouring lanes, a power of two of them, that work together whatever the rest of the warp does.
class lane_team {
 public:
  STREW_DETAIL_DEVICE explicit lane_team(int size)
      : size_(size), first_(lane_index() & -size), members_(low_bits(size) << first_) {}

  STREW_DETAIL_DEVICE int size() const { return size_; }
  STREW_DETAIL_DEVICE int rank() const { return lane_index() - first_; }
  STREW_DETAIL_DEVICE void sync() const { __syncwarp(members_); }
  STREW_DETAIL_DEVICE lane_mask ballot(bool vote) const { return (__ballot_sync(members_, vote) & members_) >> first_; }
  STREW_DETAIL_DEVICE bool any(bool vote) const { return __any_sync(members_, vote) != 0; }

  template <class T>
  STREW_DETAIL_DEVICE T from(int rank, const T& value) const {
    return gpu::shuffle(value, first_ + rank, members_);
  }

  template <class T>
  STREW_DETAIL_DEVICE T from_below(int distance, const T& value) const {
    return gpu::shuffle_up(value, distance, size_, members_);
  }

 private:
  int size_;
  int first_;
  lane_mask members_;
};

/// The log2 of the lanes in a team that has one for each of `columns`.
inline int team_shift_for(int64_t columns) {
  int shift = 0;
  while (columns > int64_t{1} << shift) ++shift;
  return shift;
}

/// A whole warp, as teams that each take a row.
struct column_teams {
  int shift;
  int count;
  int own;
  int column;

  STREW_DETAIL_DEVICE explicit column_teams(int team_shift)
      : shift(team_shift),
        count(warp_size >> shift),
        own(lane_index() >> shift),
        column(lane_index() - (own << shift)) {}

  STREW_DETAIL_DEVICE int size() const { return 1 << shift; }

  /// Where this lane's column of a row comes, if rows of size() follow one another.
  STREW_DETAIL_DEVICE int place_in(int row) const { return row * size() + column; }

  /// The value of this column in another team, modulo their count.
  template <class T>
  STREW_DETAIL_DEVICE T from(int team, const T& value) const {
    return gpu::shuffle(value, place_in(team));
  }
};

/// The fold of the values of all lanes up to this one.
template <class T, class Op>
STREW_DETAIL_DEVICE T inclusive_scan(T value, const Op& op) {
  const int lane = lane_index();
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = gpu::shuffle_up(value, distance);
    if (lane >= distance) value = op(earlier, value);
  }
  return value;
}

/// The sum of the values of all lanes up to this one. The shuffle itself tells which lanes add.
STREW_DETAIL_DEVICE int inclusive_sum(int value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    asm volatile(
        "{ .reg .b32 earlier; .reg .pred exists;"
        "  shfl.sync.up.b32 earlier|exists, %0, %1, 0, -1;"
        "  @exists add.s32 %0, %0, earlier; }"
        : "+r"(value)
        : "r"(distance));
  }
  return value;
}

/// The sum of the values of the lanes before this one.
STREW_DETAIL_DEVICE int sum_before(int value) { return inclusive_sum(value) - value; }

}  // namespace strew::detail::gpu
