// Tests of how ids are spread. Each depends only on the ids, since it decides the order of additions.
#pragma once

#include <cstring>
#include <iterator>

#include "../../core/keys.hpp"
#include "../runtime/scratch.hpp"
#include "../simd/prefetch.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The id that most of a few samples from the first block of `size` ids have, if it is in [0, limit), or else -1. It is
/// quick enough to be asked for each block. The samples lie apart, or any short run of one id would pass for a hub.
inline int64_t find_hub(const int64_t* ids, int64_t size, int64_t limit) {
  constexpr int64_t samples = tuning::hub_samples;
  if (size < samples * samples) return -1;
  // The steps are uneven, so that ids which come round in turn do not seem to be one.
  const auto sample = [ids](int64_t k) { return ids[k * samples + static_cast<int64_t>(scramble(k) >> 28)]; };
  static_assert(samples == 16);
  int64_t pairs = 0;  // A hub fills some, and most blocks have none.
  STREW_DETAIL_UNROLL
  for (int64_t k = 0; k < samples; k += 2) pairs += sample(k) == sample(k + 1) ? 1 : 0;
  if (pairs < tuning::least_hub_samples - samples / 2) return -1;
  int64_t hub = -1;
  for (int64_t k = 0, lead = 0; k < samples; ++k) {  // A vote, which a majority is sure to win
    hub = lead == 0 ? sample(k) : hub;
    lead += sample(k) == hub ? 1 : -1;
  }
  int64_t count = 0;
  for (int64_t k = 0; k < samples; ++k) count += sample(k) == hub ? 1 : 0;
  return count >= tuning::least_hub_samples && in_range(hub, limit) ? hub : -1;
}

/// Whether one id has more than its `hub_share` of a fixed sample from all lines.
inline bool has_common_id(const id_lines& ids) {
  const grouping& grouped = ids.grouped;
  constexpr int64_t samples = tuning::update_samples;
  if (grouped.items < tuning::hub_share * samples) return false;
  uint8_t counts[8 * samples] = {};
  for (int64_t k = 0; k < samples; ++k) {
    const int64_t id = ids.line(k % grouped.lines())[static_cast<int64_t>(scramble(k)) % grouped.items];
    if (in_range(id, grouped.groups) && ++counts[scramble(id) * std::size(counts) >> 32] > samples / tuning::hub_share)
      return true;
  }
  return false;
}

/// Whether most ids of a line are close to the ones before them, in a fixed sample.
inline bool seem_local(const id_line& ids, int64_t items, int64_t distance) {
  constexpr int64_t window = 8;
  if (items < tuning::local_samples * window) return false;
  int64_t buffer[window];
  int64_t jumps = 0;
  for (int64_t k = 0; k < tuning::local_samples; ++k) {
    const int64_t* const some = ids.read(share(items, tuning::local_samples, k).first, window, buffer);
    for (int64_t i = 1; i < window; ++i) {
      const uint64_t step = static_cast<uint64_t>(some[i]) - static_cast<uint64_t>(some[i - 1]);
      jumps += least(step, 0 - step) > static_cast<uint64_t>(distance) ? 1 : 0;
    }
    if (jumps > tuning::local_samples / 2) return false;
  }
  return true;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
