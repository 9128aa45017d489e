// The inner loop for unsorted narrow items that mostly go to one group.
//
// Through memory, each of them would wait for the store of the one before. So the hub's state stays in a register, and
// the items are parted beforehand, with no branch to mispredict. The order of additions is that of fold_items.
#pragma once

#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The slot that most of the first few items go to, or -1.
inline int64_t find_hub(const item_list& list) {
  constexpr int64_t samples = 16;
  constexpr int64_t enough = 11;
  if (list.size < samples * samples) return -1;
  int64_t hub = -1;
  for (int64_t k = 0, lead = 0; k < samples; ++k) {  // A vote, which a majority is sure to win
    hub = lead == 0 ? list.slots[k] : hub;
    lead += list.slots[k] == hub ? 1 : -1;
  }
  int64_t count = 0;
  for (int64_t k = 0; k < samples; ++k) count += list.slots[k] == hub ? 1 : 0;
  return count >= enough && in_range(hub, list.table_size) ? hub : -1;
}

/// Folds the hub's items alone, which stand at `first_position` plus each of `places`.
template <class Call, class Lanes>
struct fold_hub {
  using frame = kernel_frame<Call, Lanes, 1>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const batch_index& batch, int64_t first_position,
                                             const uint16_t* places, int64_t size, const state_table& slot) {
    const frame f(call);
    const auto items = f.call.items[batch];
    auto total = *slot.row<typename frame::state>(0);
    for (int64_t k = 0; k < size; ++k) {
      const int64_t position = first_position + places[k];
      items.locate(position + tuning::block, first_column);
      total = f.with_item(total, items[position], 0, position);
    }
    *slot.row<typename frame::state>(0) = total;
    if (slot.counts != nullptr) slot.count(0) += static_cast<uint32_t>(size);
  }
};

/// For at most a block of consecutive items.
inline bool fold_around_hub(const kernel_set& kernels, const batch_index& batch, const item_list list,
                            const state_table& table, int64_t hub) {
  uint16_t places[tuning::block];
  uint16_t others[tuning::block];
  int64_t size = 0;
  STREW_DETAIL_UNROLL
  for (int64_t k = 0; k < list.size; ++k) {
    places[size] = others[k - size] = static_cast<uint16_t>(k);
    size += list.slots[k] == hub ? 1 : 0;
  }
  int64_t slots[tuning::block];
  int64_t positions[tuning::block];
  int64_t kept = 0;
  for (int64_t k = 0; k < list.size - size; ++k) {
    slots[kept] = list.slots[others[k]];
    positions[kept] = list.first_position + others[k];
    prefetch(table.states, static_cast<uint64_t>(slots[kept]) * static_cast<uint64_t>(table.pitch));
    kept += in_range(slots[kept], list.table_size) ? 1 : 0;
  }
  for (int64_t k = 0; k < list.size; k += ids_per_line) prefetch_stream(list.slots + k);
  kernels.fold_hub(kernels.call, batch, list.first_position, places, size, table.from(hub));
  if (kept > 0) kernels.fold_items(kernels.call, batch, {slots, positions, 0, kept, list.table_size}, table);
  return size + kept == list.size;
}

/// fold_items, with a look for a hub now and then.
inline bool fold_list(const kernel_set& kernels, const batch_index& batch, const item_list& list,
                      const state_table& table) {
  if (kernels.fold_hub == nullptr || list.positions != nullptr)
    return kernels.fold_items(kernels.call, batch, list, table);
  bool complete = true;
  for (int64_t first = 0; first < list.size;) {
    const int64_t hub = find_hub(list.part(first, list.size));
    const int64_t last = least(first + (hub < 0 ? tuning::hub_stretch : tuning::block), list.size);
    const item_list part = list.part(std::exchange(first, last), last);
    complete &= hub < 0 ? kernels.fold_items(kernels.call, batch, part, table)
                        : fold_around_hub(kernels, batch, part, table, hub);
  }
  return complete;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
