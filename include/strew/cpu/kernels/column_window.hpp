// Consecutive items of one column, side by side in memory, so that vectors can load them.
//
// Items that are stored that way are read where they are. Others, and the last few, past which a vector must not reach,
// are collected in a loop of their own, which takes no branch on the runs and so keeps many look-ups in flight.
#pragma once

#include "../base/interval.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Value, class Count>
struct column_window {
  const Value* values;
  int64_t first;      // The item of values[0]
  int64_t last_load;  // The last item at which a vector may start
  const Count* gaps;  // How many items before each are dropped. Null if none is.

  STREW_DETAIL_ALWAYS_INLINE const Value* at(int64_t item) const { return values + (item - first); }
};

template <class Call, class Lanes, bool MayPermute>
class column_collector {
  using items_type = typename Call::items_type;
  using value = typename items_type::value_type;
  using count = typename Lanes::position_type;
  static constexpr int64_t lanes = Lanes::count;
  static constexpr bool reads_values = traits_of<typename Call::reducer_type>::uses_values;  // Else there may be none.

 public:
  using window = column_window<value, count>;
  static constexpr bool is_stored = is_strided<decltype(std::declval<items_type>()[batch_index{}])>;

  STREW_DETAIL_ALWAYS_INLINE column_collector(const Call& call, const batch_index& batch, const run_list& runs)
      : call_(call), batch_(batch), order_(MayPermute ? runs.order : nullptr), last_(runs.bounds[runs.size]) {}

  /// The items that need no collecting, if any.
  STREW_DETAIL_ALWAYS_INLINE window uncopied() const {
    if constexpr (is_stored && reads_values) {
      const auto items = call_.items()[batch_];
      if (items.row_stride == 1 && order_ == nullptr) return {items.first, 0, call_.item_count() - lanes, nullptr};
    }
    return {nullptr, 0, -1, nullptr};
  }

  /// Copies up to a block of items, from `first` on, into a window that replaces the one before.
  STREW_DETAIL_NOINLINE window collect(int64_t first) {
    const int64_t size = least(tuning::block, last_ - first);
    const auto* const order = order_;
    const int64_t last_item = call_.item_count() - 1;
    if constexpr (MayPermute) {
      if (order != nullptr) {
        const auto position = [=](int64_t i) STREW_DETAIL_INLINE_LAMBDA { return order[least(i, last_item)]; };
        return collect(first, size, tuning::entries_ahead, position, std::make_integer_sequence<int64_t, 1>{});
      }
    }
    const auto position = [](int64_t i) STREW_DETAIL_INLINE_LAMBDA { return i; };
    return collect(first, size, tuning::block, position, std::make_integer_sequence < int64_t,
                   is_stored ? 4 : ids_per_cache_line > {});
  }

 private:
  /// Copies in steps of J... items, which share a prefetch.
  template <class Position, int64_t... J>
  STREW_DETAIL_ALWAYS_INLINE window collect(int64_t first, int64_t size, int64_t ahead, const Position position,
                                            std::integer_sequence<int64_t, J...> /*step*/) {
    const auto items = call_.items()[batch_];
    auto* const values = reinterpret_cast<value*>(buffer_);
    const auto take = [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
      const int64_t item = position(first + k);
      if (!STREW_DETAIL_LIKELY(items.has(item))) return false;
      values[k] = reads_values ? cast<value>(items[item].template load<one_lane<>>(0)) : value{};
      return true;
    };
    bool are_apart = false;  // Whether a step takes more than a cache line
    if constexpr (is_stored) are_apart = items.row_stride > cache_line / int64_t{sizeof(value) * sizeof...(J)};
    int64_t k = 0;
    for (; k + int64_t{sizeof...(J)} <= size; k += int64_t{sizeof...(J)}) {
      items.locate_entries(position(first + k + ahead), first_column);
      if (!items_type::is_indirect) items.locate(position(first + k + ahead), first_column);
      if (are_apart) ((J > 0 ? items.locate(position(first + k + J + ahead), first_column) : void()), ...);
      if (!(take(k + J) && ...)) break;
    }
    bool has_gaps = false;
    for (; k < size; ++k) {
      if (take(k)) continue;
      values[k] = value{};
      has_gaps = true;
    }
    for (k = 0; k < lanes; ++k) values[size + k] = value{};

    if (has_gaps) {
      gaps_[0] = 0;
      for (k = 0; k < size + lanes; ++k)
        gaps_[k + 1] = gaps_[k] + (k < size && !items.has(position(first + k)) ? 1 : 0);
    }
    return {values, first, first + size == last_ ? last_ : first + size - lanes, has_gaps ? gaps_ : nullptr};
  }

  alignas(cache_line) std::byte buffer_[sizeof(value) * (tuning::block + lanes)];
  Call call_;
  const batch_index& batch_;
  const int64_t* order_;
  int64_t last_;
  count gaps_[items_type::is_indirect ? tuning::block + lanes + 1 : 1];
};

}  // namespace strew::detail::STREW_DETAIL_CPU
