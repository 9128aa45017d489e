// The pieces of work that the passes hand to the kernels.
#pragma once

#include <cstddef>

#include "../../core/layout.hpp"
#include "../base/interval.hpp"
#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Run r is the items from bounds[r] up to bounds[r + 1]. Either it is finished as group groups[r], or it goes to slot
/// r, and the number of its items that are not dropped to counts[r].
struct run_list {
  const int64_t* bounds;
  const int64_t* groups;
  int64_t* counts;
  int64_t size;
  const int64_t* order;     // If not null, item i stands at order[i].
  int64_t first_state = 0;  // Of the block that a kernel folds
  bool resumes = false;     // Whether the slots hold earlier items
  int64_t sweep_lead = 0;   // See pass_prefetcher

  static run_list into_results(const int64_t* bounds, int64_t size, const int64_t* groups, const int64_t* order) {
    return {bounds, groups, nullptr, size, order};
  }

  static run_list into_slots(const int64_t* bounds, int64_t size, int64_t* counts, const int64_t* order) {
    return {bounds, nullptr, counts, size, order};
  }

  STREW_DETAIL_ALWAYS_INLINE bool finishes() const { return groups != nullptr; }

  run_list part(int64_t first, int64_t last) const {
    return {bounds + first, finishes() ? groups + first : nullptr, finishes() ? nullptr : counts + first, last - first,
            order};
  }
};

/// Item k belongs to slots[k], unless that is outside [0, table_size). A fold adds it to that slot of a state table,
/// and a gather gives it that row of a table.
struct item_list {
  const int64_t* slots;
  const int64_t* positions;  // If null, they count up from first_position.
  int64_t first_position;
  int64_t size;
  int64_t table_size;
  bool ascends = false;  // Whether the slots never descend

  STREW_DETAIL_ALWAYS_INLINE int64_t position(int64_t k) const {
    return positions == nullptr ? first_position + k : positions[k];
  }

  item_list part(int64_t first, int64_t last) const {
    return {slots + first,
            positions == nullptr ? nullptr : positions + first,
            first_position + first,
            last - first,
            table_size,
            ascends};
  }
};

/// Slot slots[k] holds counts[k] items, and is the result for group groups[k].
struct result_list {
  const int64_t* slots;
  const int64_t* groups;
  const int64_t* counts;
  int64_t size;
};

/// 0, 1, 2, ...: the slots of a table that is used in order.
inline const int64_t* consecutive_slots() {
  struct numbers {
    int64_t values[tuning::block] = {};
    constexpr numbers() {
      for (int64_t k = 0; k < tuning::block; ++k) values[k] = k;
    }
  };
  static constexpr numbers table;
  return table.values;
}

/// A batch of the outputs, or else buffers that stand in for them. Groups are counted from `first_group`.
struct destination {
  const batch_index& batch;
  std::byte* const* staging = nullptr;
  int64_t first_group = 0;
};

/// Some of a list's items, for a gather kernel. Their rows go to `staging` in place of out, unless that is null.
struct gather_task {
  const batch_index& batch;
  item_list list;
  interval part;
  std::byte* staging;
  int64_t items_ahead = 0;  // If not 0, how far ahead the first items are that are not in cache
  int64_t out_ahead = 0;    // Likewise the rows of out
};

/// Returns false if a slot was outside the table. Only the kernel knows the type of `call`.
using gather_function = bool (*)(const void* call, const gather_task&);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
