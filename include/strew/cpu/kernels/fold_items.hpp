// The inner loop for unsorted groups, and some sorted ones: each item is folded into its group's row of a table.
#pragma once

#include "../../core/parts.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class State>
STREW_DETAIL_ALWAYS_INLINE void store_apart(State& to, const State& from);

template <class State, size_t... I>
STREW_DETAIL_ALWAYS_INLINE void store_parts(State& to, const State& from, std::index_sequence<I...> /*parts*/) {
  const auto store = [](auto& part, const auto& value) STREW_DETAIL_INLINE_LAMBDA {
    using type = plain_t<decltype(value)>;
    if constexpr (std::is_arithmetic_v<type>) {
      *static_cast<volatile type*>(&part) = value;
    } else {
      store_apart(part, value);
    }
  };
  (store(detail::part<I, sizeof...(I)>(to), detail::part<I, sizeof...(I)>(from)), ...);
}

/// Stores a state one scalar at a time. Compilers would join the stores, and a group's next item would then wait for
/// the slowest of them, such as a sum of exponentials, before it could start on any.
template <class State>
STREW_DETAIL_ALWAYS_INLINE void store_apart(State& to, const State& from) {
  if constexpr (is_tuple<State>) {
    store_parts(to, from, std::make_index_sequence<State::size>{});
  } else if constexpr (detected<parts_t, State>) {
    store_parts(to, from, std::make_index_sequence<State::parts>{});
  } else {
    to = from;
  }
}

template <class Call, class Lanes, int States>
class fold_items {
  using frame = kernel_frame<Call, Lanes, States>;
  using state = typename frame::state;
  using items_type = typename Call::items_type;
  static constexpr bool reads_rows = traits_of<typename Call::reducer_type>::uses_values;

  STREW_DETAIL_ALWAYS_INLINE static void prefetch_slot(const frame& f, const state_table& table, int64_t slot) {
    const auto row = static_cast<uint64_t>(slot) * static_cast<uint64_t>(table.pitch);  // The slot is not checked yet.
    for (int64_t j = 0; j < f.states(); j += greatest<int64_t>(cache_line / int64_t{sizeof(state)}, 1)) {
      prefetch(table.states, row + static_cast<uint64_t>(j) * sizeof(state));
    }
  }

  template <class Items>
  STREW_DETAIL_ALWAYS_INLINE static void fold(const frame& f, const Items& items, int64_t position,
                                              const state_table& table, int64_t slot) {
    if (!STREW_DETAIL_LIKELY(items.has(position))) return;
    const auto row = items[position];
    state* states = table.row<state>(slot);
    f.for_each_state([&](int64_t j, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
      store_apart(states[j], f.with_item(states[j], row, column, position));
    });
    if (table.counts != nullptr) ++table.count(slot);
  }

  /// Folds items that stream past, into a table that may be large. Both are prefetched: scattered writes confuse the
  /// hardware's prefetcher.
  template <class Items>
  STREW_DETAIL_ALWAYS_INLINE static bool fold_consecutive(const frame& f, const Items items, const item_list list,
                                                          const state_table table) {
    const int64_t ahead = items_type::is_indirect ? lookups_ahead<items_type>(f.width)
                                                  : rows_ahead<items_type>(f.width, 2, tuning::block);
    const bool is_far = !list.ascends && list.table_size * table.pitch > tuning::near_table_bytes;
    const int64_t slots_ahead = is_far ? rows_ahead<items_type>(f.width, 2, tuning::slot_prefetch_rows) : 0;
    bool complete = true;
    const auto fold_next = [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
      if (STREW_DETAIL_LIKELY(in_range(list.slots[k], list.table_size)))
        return fold(f, items, list.first_position + k, table, list.slots[k]);
      STREW_DETAIL_KEEP_BRANCH();
      complete = false;
    };
    int64_t k = 0;
    constexpr bool shares_cache_lines = States == 1 && (!items_type::is_indirect || Lanes::count == 1);
    if constexpr (shares_cache_lines) {
      constexpr int64_t step =
          clamp<int64_t>(cache_line / items_type::column_bytes / Lanes::count, 1, ids_per_cache_line);
      for (; k + step + slots_ahead <= list.size; k += step) {
        prefetch_stream(list.slots + k);
        items.locate_entries(list.first_position + k + tuning::block, first_column);
        STREW_DETAIL_UNROLL
        for (int64_t j = 0; reads_rows && j < (items_type::is_indirect ? step : 1); ++j)
          prefetch_row(items, list.first_position + k + j + ahead, f.width);
        if (is_far) {
          STREW_DETAIL_UNROLL
          for (int64_t j = 0; j < step; ++j) prefetch_slot(f, table, list.slots[k + j + slots_ahead]);
        }
        STREW_DETAIL_UNROLL
        for (int64_t j = 0; j < step; ++j) fold_next(k + j);
      }
    }
    for (; k < list.size; ++k) {
      if constexpr (!shares_cache_lines) {
        prefetch_stream(list.slots + k);
        prefetch_row(items, list.first_position + k + ahead, f.width);
        if (is_far) prefetch_slot(f, table, list.slots[least(k + slots_ahead, list.size - 1)]);
      }
      fold_next(k);
    }
    return complete;
  }

  /// Folds items that are far apart, into a table that is in cache.
  STREW_DETAIL_ALWAYS_INLINE static void fold_scattered(const frame& f, const batch_index& batch, const item_list list,
                                                        const state_table table) {
    const auto items = f.call.items()[batch];
    const int64_t ahead = rows_ahead<items_type>(f.width, 2, 2 * tuning::prefetch_rows);
    const bool prefetches_pages = !items_type::is_indirect && States != 1 && ahead < tuning::page_prefetch_rows / 2;
    const int64_t last = list.size - 1;
    for (int64_t k = -ahead; k <= last; ++k) {
      const int64_t much_later = list.positions[least(k + ahead + tuning::page_prefetch_rows, last)];
      items.locate_entries(much_later, first_column);
      if (prefetches_pages) items.locate(much_later, first_column);
      const int64_t later = list.positions[least(k + ahead, last)];
      prefetch_row(items, later, f.width, true);
      if (k >= 0) fold(f, items, list.positions[k], table, list.slots[k]);
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static bool run(const kernel_arguments& call, const batch_index& batch,
                                             const item_list& list, const state_table& table) {
    const frame f(call);
    if (list.positions != nullptr) {
      fold_scattered(f, batch, list, table);
      return true;
    }
    const auto items = f.call.items()[batch];
    if constexpr (States == 1 && Lanes::count == 1 && is_strided<plain_t<decltype(items)>>) {
      // Each instruction counts here, so the usual strides get a loop of their own.
      constexpr bool is_counted = traits_of<typename Call::reducer_type>::needs_count;
      const state_table plain = state_table::packed(table.states, sizeof(state), false);
      const state_table counted = state_table::packed(table.states, sizeof(state), true);
      const decltype(items) dense{{}, items.first, 1, 0};
      if (items.row_stride == 1) {
        if (is_counted && table == counted) return fold_consecutive(f, dense, list, counted);
        if ((!is_counted || traits_of<typename Call::reducer_type>::state_is_result) && table == plain)
          return fold_consecutive(f, dense, list, plain);
      }
    }
    return fold_consecutive(f, items, list, table);
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
