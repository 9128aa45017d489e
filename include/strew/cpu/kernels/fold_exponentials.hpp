// The inner loop for a logsumexp of unsorted items of one column.
//
// An item's exponential needs only the largest item before it. So one scalar loop updates those, vectors then take the
// exponentials, and a second scalar loop updates the totals. The bits are those of fold_items.
#pragma once

#include "../../reducers/logsumexp.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Call, class Lanes>
class fold_exponentials {
  using number = accumulator_t<typename Call::reducer_type>;
  using state = scaled_total<number>;
  static constexpr int64_t tile = tuning::exponential_tile;

 public:
  STREW_DETAIL_ALWAYS_INLINE static bool run(const kernel_arguments& call, const batch_index& batch,
                                             const item_list& listed, const state_table& stored) {
    const auto items = Call{call}.items()[batch];
    const item_list list = listed;
    const state_table table = stored;
    bool complete = true;
    for (int64_t first = 0; first < list.size; first += tile) {
      const int64_t last = least(first + tile, list.size);
      prefetch_ids(list.slots + first, last - first);
      for (int64_t k = first; list.positions == nullptr && k < last; k += ids_per_cache_line)
        items.locate(list.first_position + k + (Call::items_type::is_indirect ? tile : tuning::block), first_column);

      const int64_t* const next = list.slots + (last + tile <= list.size ? last : first);
      state* states[tile];
      number earlier[tile + Lanes::count];
      number later[tile + Lanes::count];
      int64_t size = 0;
      for (int64_t k = first; k < last; ++k) {
        const int64_t slot = list.slots[k];
        const int64_t position = list.position(k);
        if (!STREW_DETAIL_LIKELY(in_range(slot, list.table_size) && items.has(position))) {
          complete = complete && in_range(slot, list.table_size);
          continue;
        }
        state* const own = states[size] = table.row<state>(slot);
        const number largest = earlier[size] = own->largest;
        const number item = later[size++] = cast<number>(items[position].template load<one_lane<>>(0));
        own->largest = detail::at_least(largest, item);
        if (table.counts != nullptr) ++table.count(slot);
      }
      for (int64_t k = 0; k < Lanes::count; ++k) earlier[size + k] = later[size + k] = 0;
      for (int64_t k = 0; k < size; k += Lanes::count) {
        const auto scales = detail::scales_of(Lanes::load(earlier, k, 1), Lanes::load(later, k, 1));
        Lanes::store(earlier, k, 1, at<0>(scales));
        Lanes::store(later, k, 1, at<1>(scales));
      }
      for (int64_t k = 0; k < size; ++k) {
        prefetch(table.states, static_cast<uint64_t>(next[k]) * static_cast<uint64_t>(table.pitch));
        states[k]->total = multiply_add(states[k]->total, earlier[k], later[k]);
      }
    }
    return complete;
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
