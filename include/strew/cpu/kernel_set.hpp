// The line between the scheduling, which is compiled once, and the inner loops, which are compiled for each call's
// types.
//
// Every reduction has two steps. Items are folded into a table that has a row of states for each of some groups and
// fits in a cache. Then rows of that table are finished into the outputs.
#pragma once

#include <cstddef>

#include "../core/layout.hpp"
#include "../reducers/writer.hpp"
#include "target.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

struct state_table {
  std::byte* states;
  int64_t pitch;
  std::byte* counts;  // Null if nobody needs them
  int64_t count_pitch;

  template <class State>
  STREW_DETAIL_ALWAYS_INLINE State* row(int64_t slot) const {
    return reinterpret_cast<State*>(states + slot * pitch);
  }

  STREW_DETAIL_ALWAYS_INLINE uint32_t& count(int64_t slot) const {
    return *reinterpret_cast<uint32_t*>(counts + slot * count_pitch);
  }

  state_table from(int64_t slot) const {
    return {states + slot * pitch, pitch, counts == nullptr ? nullptr : counts + slot * count_pitch, count_pitch};
  }
};

/// Run r is the items from bounds[r] up to bounds[r + 1], at least one, and goes to slot r.
struct run_list {
  const int64_t* bounds;
  int64_t size;
  const int64_t* order;  // If not null, item i stands at order[i].
};

/// Item k goes to slots[k], unless that is outside the table.
struct item_list {
  const int64_t* slots;
  const int64_t* positions;  // If null, they count up from first_position.
  int64_t first_position;
  int64_t size;
  int64_t table_size;
  bool slots_are_stream = false;
};

/// Slot slots[k] holds counts[k] > 0 items, and is the result for group first_group + groups[k].
struct result_list {
  const int64_t* slots;
  const int64_t* groups;
  const int64_t* counts;
  int64_t first_group;
  int64_t size;
  bool clear_slots;
};

/// A batch of the outputs, or else buffers that stand in for them.
struct destination {
  const batch_index& batch;
  std::byte* const* staging;
};

inline constexpr size_t max_staged_outputs = 8;

/// An output whose rows follow one another without gaps.
struct dense_output {
  std::byte* first;
  int64_t element_bytes;
  const addressing* strides;
};

struct kernel_set {
  const void* call;  // The items, the reducer and the outputs, which only the kernels understand

  /// Overwrites the slots.
  void (*fold_runs)(const void* call, const batch_index&, const run_list&, const state_table&);
  /// Appends to the slots and their counts. Returns false if it has left an item out.
  bool (*fold_items)(const void* call, const batch_index&, const item_list&, const state_table&);
  void (*clear)(const void* call, const state_table&, int64_t slots);
  void (*merge)(const void* call, const state_table& into, const state_table& later, int64_t slots);
  void (*finish)(const void* call, const destination&, const result_list&, const state_table&);
  void (*finish_empty)(const void* call, const destination&, int64_t first_group, int64_t last_group);

  int64_t row_bytes;    // Of a table
  int64_t state_bytes;  // For one column, whatever the kernels: unlike row_bytes, it may affect the order of additions.
  int64_t item_bytes;   // For one column
  int64_t out_bytes;    // For one column of all outputs
  bool needs_count;
  write_rules rules;

  size_t dense_outputs;  // 0 unless all are
  dense_output outputs[max_staged_outputs];
};

}  // namespace strew::detail::STREW_DETAIL_CPU
