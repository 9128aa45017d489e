// The line between the scheduling, which is compiled once, and the inner loops, which know a call's types.
//
// In general a reduction has two steps. Items are folded into a table that has a row of states for each of some groups
// and fits in a cache. Then rows of that table are finished into the outputs. Short sorted groups skip the table.
#pragma once

#include <cstddef>

#include "../../core/layout.hpp"
#include "../../reducers/writer.hpp"
#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

struct state_table {
  std::byte* states;
  int64_t pitch;
  std::byte* counts;  // Null if nobody needs them
  int64_t count_pitch;

  /// Of a row that is followed by its count, both aligned.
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

  STREW_DETAIL_ALWAYS_INLINE bool finishes() const { return groups != nullptr; }

  run_list part(int64_t first, int64_t last) const {
    return {bounds + first, finishes() ? groups + first : nullptr, finishes() ? nullptr : counts + first, last - first,
            order};
  }
};

/// Item k goes to slots[k], unless that is outside the table.
struct item_list {
  const int64_t* slots;
  const int64_t* positions;  // If null, they count up from first_position.
  int64_t first_position;
  int64_t size;
  int64_t table_size;
  bool ascends = false;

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

inline constexpr size_t max_staged_outputs = 8;

/// An output that is in memory.
struct raw_output {
  std::byte* first;
  int64_t element_bytes;
  const addressing* strides;
};

struct block_kernel {
  void (*fold)(const void* call, const destination&, const run_list&, const state_table&);
  int64_t states;
};

class row_writer;

/// A gather from a reduction's outputs, which are a table with so many rows.
struct sequel {
  const row_writer& write;
  int64_t table_rows;
};

struct kernel_set {
  const void* call;  // The items, the reducer and the outputs, which only the kernels understand

  /// For fold_runs. The blocks get smaller, and a null kernel follows the last.
  block_kernel blocks[5];
  int64_t row_states;
  int64_t tile_items;
  int64_t sweep_lead;

  /// Appends to the slots and their counts. Returns false if it has left an item out.
  bool (*fold_items)(const void* call, const batch_index&, const item_list&, const state_table&);
  /// Null unless a row is one state, and no item can be dropped. See fold_hub.hpp.
  void (*fold_hub)(const void* call, const batch_index&, int64_t first_position, const uint16_t* places, int64_t size,
                   const state_table& slot);
  int64_t hub_stretch = tuning::hub_stretch;
  /// If the table has no counts, slots outside it are passed over.
  void (*clear)(const void* call, const state_table&, const int64_t* slots, int64_t size, int64_t table_size);
  void (*merge)(const void* call, const state_table& into, const state_table& later, int64_t slots);
  void (*finish)(const void* call, const destination&, const result_list&, const state_table&);
  void (*finish_empty)(const void* call, const destination&, int64_t first_group, int64_t last_group);

  int64_t row_bytes;    // Of a table
  int64_t state_bytes;  // For one column, whatever the kernels: unlike row_bytes, it may affect the order of additions.
  int64_t item_bytes;   // For one column
  int64_t out_bytes;    // For one column of all outputs
  int64_t run_lanes = 1;  // How many states share the items of a run
  bool rounds;            // Whether states round in float, so that long groups must be folded in pieces
  bool needs_count;
  bool finishes_any_group;  // Whether finish and fold_runs may be given empty ones
  bool states_are_results;  // Whether out can serve as the table
  bool looks_up_runs;       // Whether results are written between look-ups, which streaming stores would hold up
  write_rules rules;
  const sequel* then;  // Only for sorted groups, and usually null

  size_t dense_outputs;  // Their number if the rows of each follow one another without gaps, and else 0
  raw_output outputs[max_staged_outputs];

  /// The largest block that reaches at most one state past the rest of a row, or else the smallest.
  const block_kernel& block_at(int64_t first_state) const {
    const block_kernel* block = blocks;
    while (block[1].fold != nullptr && block->states > row_states - first_state + 1) ++block;
    return *block;
  }

  bool is_one_block() const { return block_at(0).states >= row_states; }

  /// Where out is the table, all groups start as empty ones. This is whether those with items must then be cleared.
  bool clears_in_place() const { return !rules.include_self && (rules.keep_empty || needs_count); }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
