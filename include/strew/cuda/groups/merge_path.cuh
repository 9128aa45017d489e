// The merge path: the one form in which kernels see groups, whatever their kind.
//
// Merge the n items of a line with the m + 1 boundaries of its groups, and write 0 for an item and 1 for a boundary.
// Offsets [0, 2, 2, 3] and sorted ids [0, 0, 2] both give 1 0 0 1 1 0 1. An item's group is the number of boundaries
// before it, less one; in groups -1 and m are the items that belong to none. Equal stretches of the path are equal
// work, however skewed the groups, and with a count of boundaries in each word, a thread can start anywhere.
#pragma once

#include "../../core/layout.hpp"
#include "../checks/id_checker.cuh"

namespace strew::detail::gpu {

/// A word has this many steps. Lines are padded to whole words, with items of group m.
inline constexpr int word_steps = 64;

/// One load gives a thread all that it needs to start at any of these steps.
struct alignas(vector_bytes) path_word {
  uint64_t bits;       // The first step is the lowest.
  int64_t last_group;  // The one that is open after the word

  /// The group that is open before step number `bit`.
  STREW_DETAIL_DEVICE int64_t group_at(unsigned bit) const { return last_group - __popcll(bits >> bit); }
};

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
  const path_word* words;
  const item_range* grouped_items;
  const uint32_t* order;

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
    const path_word word = words[static_cast<uint64_t>(step) / word_steps];
    const unsigned bit = static_cast<unsigned>(step) % word_steps;
    const int64_t group = word.group_at(bit);
    return {(word.bits >> bit & 1) != 0, group, step - group - 1};
  }
};

struct merge_path {
  int64_t items = 0;
  int64_t groups = 0;
  int64_t steps = 0;       // Of a line
  int64_t line_words = 0;  // Likewise
  path_word* words = nullptr;
  item_range* grouped_items = nullptr;  // For each line, the items that belong to a group
  const uint32_t* order = nullptr;      // The permutation that sorts unsorted ids
  abort_flag abort;                     // If it is set, the rest may be nonsense, or unwritten.

  STREW_DETAIL_DEVICE path_line operator[](int64_t line) const {
    return {words + line * line_words, grouped_items + line, order == nullptr ? nullptr : order + line * items};
  }
};

inline int64_t path_steps(const grouping& grouped) { return capped_sum(grouped.items, grouped.groups) + 1; }

/// Whether begin <= k < end, in one comparison, where end is no less than begin.
STREW_DETAIL_DEVICE bool is_between(int k, int begin, int end) {
  return static_cast<unsigned>(k - begin) < static_cast<unsigned>(end - begin);
}

/// The steps of a line that one thread or warp takes. Its items count from its first.
struct path_chunk {
  const path_word* words;
  unsigned first_bit;   // Its first step, in the first of those
  uint64_t first_bits;  // That word's bits from there on
  int steps;
  int items;
  int grouped_begin;
  int grouped_end;  // No less than grouped_begin
  int64_t first_group;
  int64_t first_item;

  /// Chunk number `k`, of which all but the last have `size` steps.
  STREW_DETAIL_DEVICE path_chunk(const merge_path& path, const path_line& line, int k, int size) {
    const int64_t first_step = int64_t{k} * size;
    const int64_t left = path.steps - first_step;
    words = line.words + static_cast<uint64_t>(first_step) / word_steps;
    first_bit = static_cast<unsigned>(first_step) % word_steps;
    steps = static_cast<int>(least<int64_t>(left, size));

    // The end is found from the last step, which exists in every chunk.
    const unsigned last_bit = first_bit + static_cast<unsigned>(steps - 1);
    const path_word first = words[0];
    const path_word last = words[last_bit / word_steps];
    first_bits = first.bits >> first_bit;
    first_group = first.group_at(first_bit);
    first_item = first_step - first_group - 1;
    items = steps - static_cast<int>(last.last_group - first_group) + __popcll(last.bits >> last_bit % word_steps >> 1);

    grouped_begin = 0;
    grouped_end = items;
    if (first_group >= 0 && last.last_group < path.groups) return;
    const item_range grouped_items = *line.grouped_items;
    grouped_begin = static_cast<int>(clamp<int64_t>(grouped_items.begin - first_item, 0, items));
    grouped_end = static_cast<int>(clamp<int64_t>(grouped_items.end - first_item, grouped_begin, items));
  }

  STREW_DETAIL_DEVICE bool is_grouped(int item) const { return is_between(item, grouped_begin, grouped_end); }
};

}  // namespace strew::detail::gpu
