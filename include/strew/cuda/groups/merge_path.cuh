// The merge path: the one form in which kernels see groups, whatever their kind.
//
// Merge the n items of a line with the m + 1 boundaries of its groups, and write 0 for an item and 1 for a boundary.
// Offsets [0, 2, 2, 3] and sorted ids [0, 0, 2] both give 1 0 0 1 1 0 1. An item's group is the number of boundaries
// before it, less one; in groups -1 and m are the items that belong to none. Equal stretches of the path are equal
// work, however skewed the groups, and with a count of boundaries now and then, a thread can start anywhere.
#pragma once

#include "../../core/layout.hpp"
#include "../checks/id_checker.cuh"

namespace strew::detail::gpu {

/// A word has a step for each lane, the first in its lowest bit.
inline constexpr int word_steps = warp_size;

/// The distance between checkpoints, each of which counts the boundaries before it. Lines are padded to it, with items
/// of group m.
inline constexpr int checkpoint_steps = 2 * word_steps;

/// What a step of the path stands for.
struct path_step {
  bool is_boundary;
  int64_t group;  // That of the item, or the one that the boundary ends
  int64_t item;   // The number of items before the step
};

struct alignas(vector_bytes) item_range {
  int64_t begin;
  int64_t end;
};

struct path_line {
  const lane_mask* words;
  const int64_t* checkpoints;
  const item_range* grouped_items;
  const uint32_t* order;

  /// The group that is open before `step`, a multiple of checkpoint_steps.
  STREW_DETAIL_DEVICE int64_t group_at(int64_t step) const { return checkpoints[step / checkpoint_steps] - 1; }

  /// Where the item that the path counts as `item` stands among the user's.
  STREW_DETAIL_DEVICE int64_t position(int64_t item) const { return order == nullptr ? item : order[item]; }

  /// Replaces each of several items that is present by its position.
  template <int N>
  STREW_DETAIL_DEVICE void permute(int64_t (&items)[N], const bool (&is_present)[N]) const {
    if (order == nullptr) return;
#pragma unroll
    for (int s = 0; s < N; ++s) items[s] = is_present[s] ? order[items[s]] : 0;
  }

  STREW_DETAIL_DEVICE path_step operator[](int64_t step) const {
    const uint64_t bits = reinterpret_cast<const uint64_t*>(words)[step / checkpoint_steps];
    const auto bit = static_cast<int>(step % checkpoint_steps);
    const int64_t group = group_at(step - bit) + __popcll(bits & ((uint64_t{1} << bit) - 1));
    return {(bits >> bit & 1) != 0, group, step - group - 1};
  }
};

struct merge_path {
  int64_t items = 0;
  int64_t groups = 0;
  lane_mask* words = nullptr;
  int64_t* checkpoints = nullptr;
  item_range* grouped_items = nullptr;  // For each line, the items that belong to a group
  const uint32_t* order = nullptr;      // The permutation that sorts unsorted ids
  abort_flag abort;                     // If it is set, the rest may be nonsense, or unwritten.

  STREW_HOST_DEVICE int64_t steps() const { return items + groups + 1; }
  STREW_HOST_DEVICE int64_t padded_steps() const { return (steps() + checkpoint_steps - 1) & -checkpoint_steps; }

  STREW_DETAIL_DEVICE path_line operator[](int64_t line) const {
    const int64_t first = line * (padded_steps() / checkpoint_steps);
    return {words + first * (checkpoint_steps / word_steps), checkpoints + first, grouped_items + line,
            order == nullptr ? nullptr : order + line * items};
  }
};

/// Whether begin <= k < end, in one comparison, where end is no less than begin.
STREW_DETAIL_DEVICE bool is_between(int k, int begin, int end) {
  return static_cast<unsigned>(k - begin) < static_cast<unsigned>(end - begin);
}

/// The steps of a line that one thread or warp takes. Its items count from its first.
struct path_chunk {
  const lane_mask* words;
  int steps;
  int items;
  int grouped_begin;
  int grouped_end;  // No less than grouped_begin
  int64_t first_group;
  int64_t first_item;

  /// Chunk number `k`, of which all but the last have `size` steps, a multiple of checkpoint_steps.
  STREW_DETAIL_DEVICE path_chunk(const merge_path& path, const path_line& line, int64_t k, int size) {
    const int64_t first_step = k * size;
    const bool is_last = first_step + size >= path.steps();
    const int64_t last_group = is_last ? path.groups : line.group_at(first_step + size);
    const item_range grouped_items = *line.grouped_items;
    words = line.words + first_step / word_steps;
    steps = is_last ? static_cast<int>(path.steps() - first_step) : size;
    first_group = line.group_at(first_step);
    first_item = first_step - first_group - 1;
    items = steps - static_cast<int>(last_group - first_group);
    grouped_begin = static_cast<int>(clamp<int64_t>(grouped_items.begin - first_item, 0, items));
    grouped_end = static_cast<int>(clamp<int64_t>(grouped_items.end - first_item, grouped_begin, items));
  }

  STREW_DETAIL_DEVICE bool is_grouped(int item) const { return is_between(item, grouped_begin, grouped_end); }
};

}  // namespace strew::detail::gpu
