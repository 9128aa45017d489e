// Who a thread is, and what the lanes of a warp do together. All lanes must take part, or all of a team.
#pragma once

#include "../core/half.hpp"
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

/// The `value` of lane `source`, modulo warp_size, for any trivially copyable type.
template <class T>
STREW_DETAIL_DEVICE T shuffle(const T& value, int source, lane_mask members = all_lanes) {
  constexpr int count = (sizeof(T) + sizeof(uint32_t) - 1) / sizeof(uint32_t);
  uint32_t words[count] = {};
  std::memcpy(words, static_cast<const void*>(&value), sizeof(T));
#pragma unroll
  for (int k = 0; k < count; ++k) words[k] = __shfl_sync(members, words[k], source);
  T result = value;
  std::memcpy(static_cast<void*>(&result), words, sizeof(T));
  return result;
}

/// Neighbouring lanes, a power of two of them, that work together whatever the rest of the warp does.
class lane_team {
 public:
  STREW_DETAIL_DEVICE explicit lane_team(int size)
      : size_(size), first_(lane_index() & -size), members_(low_bits(size) << first_) {}

  STREW_DETAIL_DEVICE int size() const { return size_; }
  STREW_DETAIL_DEVICE int rank() const { return lane_index() - first_; }
  STREW_DETAIL_DEVICE lane_mask ballot(bool vote) const { return (__ballot_sync(members_, vote) & members_) >> first_; }

  template <class T>
  STREW_DETAIL_DEVICE T from(int rank, const T& value) const {
    return gpu::shuffle(value, first_ + rank, members_);
  }

 private:
  int size_;
  int first_;
  lane_mask members_;
};

/// The fold of the values of all lanes up to this one.
template <class T, class Op>
STREW_DETAIL_DEVICE T inclusive_scan(T value, const Op& op) {
  const int lane = lane_index();
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = gpu::shuffle(value, lane - distance);
    if (lane >= distance) value = op(earlier, value);
  }
  return value;
}

}  // namespace strew::detail::gpu
