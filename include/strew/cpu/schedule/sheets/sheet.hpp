// A sheet is some items of some consecutive batches, which one call of a kernel takes together.
//
// The other passes take one batch at a time. That is slow if batches are tiny, since each has a fixed cost, and if
// their lines of ids are interleaved in memory, since each then reads a little of every cache line.
#pragma once

#include "../../../core/backend.hpp"

#include "../../base/interval.hpp"
#include "../../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct sheet {
  batch_index first;  // The other batches follow along its first coordinate.
  int64_t batches;
  interval items;
  int64_t groups;
  bool has_batches_inside;  // Whether the inner loop runs across the batches, or else along each

  const int64_t* ids = nullptr;  // The id of the first item, or the first offset, of the first batch
  int64_t batch_step = 0;
  int64_t entry_step = 0;

  STREW_DETAIL_ALWAYS_INLINE batch_index batch(int64_t k) const {
    batch_index index = first;
    index.rank = max_batch_rank;  // A constant, so that picking a batch takes no branch
    index.at[0] += k;
    return index;
  }

  STREW_DETAIL_ALWAYS_INLINE const int64_t* ids_of(int64_t item) const {
    return ids + (item - items.first) * entry_step;
  }
};

/// The states of a sheet's groups. Pitches count bytes.
struct sheet_table {
  std::byte* states;
  int64_t batch_pitch;
  int64_t group_pitch;
  int64_t column_pitch;
  int64_t count_offset;  // Of a slot's count, from its first state. 0 if there are no counts

  /// If not null, the end of a list that gets each slot whose count reaches a multiple of `tuning::sheet_piece_items`.
  std::byte*** full_slots = nullptr;

  STREW_DETAIL_ALWAYS_INLINE std::byte* slot(int64_t batch, int64_t group) const {
    return states + batch * batch_pitch + group * group_pitch;
  }

  template <class State>
  STREW_DETAIL_ALWAYS_INLINE State& state(std::byte* slot, int64_t column) const {
    return *reinterpret_cast<State*>(slot + column * column_pitch);
  }

  STREW_DETAIL_ALWAYS_INLINE uint32_t& count(std::byte* slot) const {
    return *reinterpret_cast<uint32_t*>(slot + count_offset);
  }
};

// The tests below decide the order of additions, so they never depend on the threads.

/// The number of batches that a call would have if its arrays had no gaps.
inline int64_t full_batches(const layout& merged) { return merged.batches / (merged.full_width / merged.width); }

/// Whether a call has several batches, each with few items and, if the call `visits_groups`, few groups.
STREW_DETAIL_NOINLINE inline bool has_tiny_batches(const problem& call, bool visits_groups) {
  const int64_t rows = greatest(call.grouped.items, visits_groups ? call.grouped.groups : 0);
  // Sorted rows that fill vectors cost little more in one batch than in another.
  const bool has_vectors = call.grouped.kind != group_kind::index &&
                           call.merged.full_width >= tuning::least_vector_width && call.merged.inner_lines == 1;
  const int64_t most_values = has_vectors ? tuning::tiny_vector_values : tuning::tiny_batch_values;
  return call.merged.batches > 1 && !call.merged.is_empty() && call.grouped.items > 0 && call.grouped.groups > 0 &&
         rows <= most_values / call.merged.full_width && full_batches(call.merged) >= tuning::least_tiny_batches;
}

/// Whether costly work gains from sheets, whose lanes run across the batches. Rows that fill vectors soon do better
/// alone. Gaps can change the answer, but only for lines so short that a product has the same bits either way.
inline bool fills_sheet_lanes(const problem& call) {
  const layout& merged = call.merged;
  return merged.batch_extent[0] >= tuning::least_costly_batches &&
         (merged.width < tuning::least_vector_width ||
          capped_product(call.grouped.items, merged.width) <= tuning::tiny_vector_values);
}

/// Whether narrow rows with ids of their own lie side by side.
inline bool has_interleaved_lines(const problem& call) {
  return call.merged.inner_lines > 1 && !call.merged.is_empty() && call.grouped.items > 0 && call.grouped.groups > 0 &&
         call.merged.full_width <= tuning::widest_interleaved_row && call.grouped.items <= INT32_MAX;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
