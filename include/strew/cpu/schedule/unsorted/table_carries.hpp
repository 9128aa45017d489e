// Cuts the long groups of a table into pieces, so that no state goes through a long chain of roundings.
//
// The table's slots fall into sets by their low bits, and each set counts its items. When a window of items leaves a
// set full, its states move to a carry and start again. A set's carries are merged pairwise, like the bits of a
// counter, and return to the table at the end.
//
// Sets and windows affect the order of additions, so they must not depend on the threads, which may partition a chunk.
// There, each slot is a set (bucket_scheme.hpp), and windows go by the items' positions.
#pragma once

#include <cstring>
#include <optional>

#include "../../../core/keys.hpp"
#include "../../base/interval.hpp"
#include "../../ids/hubs.hpp"
#include "../../ids/id_scan.hpp"
#include "../../runtime/scratch.hpp"
#include "../reduction_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class table_carries {
 public:
  /// Lays out the carries of a table of up to `slots` slots, which takes up to `items` items. `sets` is a power of two.
  table_carries(const reduction_kernels& kernels, int64_t slots, int64_t sets, int64_t items, arena& memory)
      : kernels_(kernels),
        sets_(sets),
        carry_bytes_(capped_product(divide_up(slots, sets_), kernels_.row_bytes)),
        counters_(memory.take<uint16_t>(least(sets_, slots))),
        latest_(memory.take<link>(least(sets_, slots))) {
    const int64_t pieces = items / tuning::full_set_items;
    const int64_t most = least(pieces, capped_product(sets_, significant_bits(static_cast<uint64_t>(pieces)))) + 1;
    carries_ = memory.take<carry>(most);
    states_ = memory.take<std::byte>(capped_product(most, carry_bytes_));
  }

  /// Starts on a table. Windows count from the position `origin`; without one, each list of scattered items is a
  /// window.
  void open(const state_table& table, int64_t slots, std::optional<int64_t> origin) {
    table_ = table;
    slots_ = slots;
    origin_ = origin;
    std::memset(counters_, 0, static_cast<size_t>(least(sets_, slots)) * sizeof(uint16_t));
  }

  /// Folds items as the kernels' fold_items does, and cuts the sets that become full.
  bool fold(const batch_index& batch, const item_list& list) {
    bool complete = true;
    int64_t folded = 0;
    const auto fold_up_to = [&](int64_t last) {
      if (last > folded) complete &= kernels_.fold_items(batch, list.part(std::exchange(folded, last), last), table_);
    };
    for (int64_t first = 0; first < list.size;) {
      const bool cuts = full_count_ > 0 && (!origin_ || list.position(first) >= next_window_);
      if (cuts || first - folded >= tuning::counted_ahead) fold_up_to(first);
      if (cuts) cut_full_sets();
      if (origin_) next_window_ = window_after(list.position(first));
      const int64_t last = window_end(list, first);
      count(list.part(std::exchange(first, last), last));
    }
    fold_up_to(list.size);
    return complete;
  }

  /// Leaves the whole groups in the table.
  void close() {
    cut_full_sets();
    for (carry* each = carries_; each != carries_ + used_; ++each) {
      if (each->pieces == 0 || each->earlier != nullptr) continue;  // A set's first carry stands for it.
      const int64_t set = each->set;
      carry* total = latest_[set].to;
      move_set(set, *total);
      while (total != each) total = merge_back(total);
      kernels_.merge(states_of_set(set), states_of(*total), size_of(set));
    }
  }

 private:
  /// The states of one set, for a power of two of its pieces.
  struct carry {
    int64_t set;
    int64_t pieces;  // 0 if the carry is free
    carry* earlier;  // The set's carry before this one, or the next free one
  };

  struct link {
    carry* to;
  };

  int64_t window_after(int64_t position) const {
    return position - (position - *origin_) % tuning::block + tuning::block;
  }

  /// Where the current window, which holds a list's item `first`, ends in that list.
  int64_t window_end(const item_list& list, int64_t first) const {
    if (list.positions == nullptr) return least(first + tuning::block, list.size);
    if (!origin_) return list.size;
    // A bucket has few of a window's items, so a search of the whole list would cost more.
    constexpr int64_t stride = 8;
    const auto is_after = [&](int64_t k) { return list.positions[k] >= next_window_; };
    while (first + stride < list.size && !is_after(first + stride)) first += stride;
    return first_where(first + 1, least(first + stride, list.size), is_after);
  }

  /// Adds at most a window of items to their sets' counters, and lists the sets that become full.
  void count(const item_list& list) {
    uint16_t* const counters = counters_;
    const int64_t* const slots = list.slots;
    const int64_t table_size = slots_;
    const int64_t mask = sets_ - 1;
    const auto count_one = [&](int64_t slot) STREW_DETAIL_INLINE_LAMBDA {
      if (!STREW_DETAIL_LIKELY(in_range(slot, table_size))) return;
      if (!STREW_DETAIL_LIKELY(++counters[slot & mask] != tuning::full_set_items)) full_[full_count_++] = slot & mask;
    };
    const auto count_many = [&](int64_t set, int64_t items) {
      const int64_t before = std::exchange(counters[set], static_cast<uint16_t>(counters[set] + items));
      if (before < tuning::full_set_items && counters[set] >= tuning::full_set_items) full_[full_count_++] = set;
    };
    if (sets_ == 1) return count_many(0, list.size);
    const int64_t hub = find_hub(slots, list.size, list.table_size);
    if (hub < 0) {
      STREW_DETAIL_UNROLL
      for (int64_t k = 0, size = list.size; k < size; ++k) count_one(slots[k]);
      return;
    }
    // A hub's items are counted at once, since each increment would wait for the one before.
    place_list places;
    place_list others;
    find_value(slots, list.size, hub, places, others);
    count_many(hub & mask, places.size);
    for (int64_t k = 0; k < others.size; ++k) count_one(slots[others.places[k]]);
  }

  void cut_full_sets() {
    if (full_count_ > 0 && used_ == 0)
      std::memset(latest_, 0, static_cast<size_t>(least(sets_, slots_)) * sizeof(link));
    for (; full_count_ > 0; --full_count_) {
      const int64_t set = full_[full_count_ - 1];
      counters_[set] = 0;
      carry* latest = latest_[set].to;
      if (latest == nullptr || latest->pieces > 1) latest = add_carry(set);
      move_set(set, *latest);
      ++latest->pieces;
      while (latest->earlier != nullptr && latest->earlier->pieces == latest->pieces) latest = merge_back(latest);
      latest_[set].to = latest;
    }
  }

  /// An empty carry after the set's latest.
  carry* add_carry(int64_t set) {
    carry* added = free_ != nullptr ? std::exchange(free_, free_->earlier) : carries_ + used_++;
    *added = {set, 0, latest_[set].to};
    clear(states_of(*added), set);
    return added;
  }

  /// Appends a set's states to a carry, and clears them. Their counts stay in the table.
  void move_set(int64_t set, const carry& to) const {
    kernels_.merge(states_of(to), states_of_set(set), size_of(set));
    clear(states_of_set(set), set);
  }

  /// Appends a carry to the one before it, frees it, and returns that one.
  carry* merge_back(carry* later) {
    carry* earlier = later->earlier;
    kernels_.merge(states_of(*earlier), states_of(*later), size_of(later->set));
    earlier->pieces += std::exchange(later->pieces, 0);
    later->earlier = std::exchange(free_, later);
    return earlier;
  }

  void clear(const state_table& states, int64_t set) const {
    kernels_.clear(states, consecutive_slots(), size_of(set), size_of(set));
  }

  int64_t size_of(int64_t set) const { return divide_up(slots_ - set, sets_); }
  state_table states_of_set(int64_t set) const { return {table_.from(set).states, table_.pitch * sets_, nullptr, 0}; }
  state_table states_of(const carry& held) const {
    return {states_ + (&held - carries_) * carry_bytes_, kernels_.row_bytes, nullptr, 0};
  }

  const reduction_kernels& kernels_;
  int64_t sets_;
  int64_t carry_bytes_;
  uint16_t* counters_;  // Of each set, since it was last cut
  link* latest_;        // Of each set. It is cleared at the first cut, which most tables never see.
  carry* carries_;
  std::byte* states_;
  int64_t used_ = 0;
  carry* free_ = nullptr;

  state_table table_{};
  int64_t slots_ = 0;
  std::optional<int64_t> origin_;
  int64_t next_window_ = 0;  // The position at which the window that was counted last ends
  int64_t full_count_ = 0;
  int64_t full_[tuning::block];
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
