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

  // Rows of one state go in steps that share their prefetches. Beside costly items, those take little time.
  static constexpr int64_t most_step = frame::traits::is_costly ? 2 : ids_per_cache_line;
  static constexpr int64_t step =
      States == 1 && (!items_type::is_indirect || Lanes::count == 1)
          ? clamp<int64_t>(cache_line / greatest<int64_t>(items_type::column_bytes, 1) / Lanes::count, 1, most_step)
          : 1;

  STREW_DETAIL_ALWAYS_INLINE static void prefetch_slot(const frame& f, const state_table& table, int64_t slot) {
    const auto row = static_cast<uint64_t>(slot) * static_cast<uint64_t>(table.pitch);  // The slot is not checked yet.
    for (int64_t j = 0; j < f.states(); j += greatest<int64_t>(cache_line / int64_t{sizeof(state)}, 1)) {
      prefetch(table.states, row + static_cast<uint64_t>(j) * sizeof(state));
    }
  }

  /// Where a group `is_long`, most items may be outranked, and are then only counted.
  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static void fold(const frame& f, const Row& row, int64_t position,
                                              const state_table& table, int64_t slot, bool is_long) {
    state* states = table.row<state>(slot);
    f.for_each_state([&](int64_t j, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
      if constexpr (absorbs<typename frame::reducer_type>) {
        f.reducer.absorb(states[j], row.template load<Lanes>(column));
      } else {
        const state item = f.lift(row, column, position);
        if (is_long && f.outranks(states[j], item)) return;
        store_apart(states[j], detail::append(f.reducer, states[j], item));
      }
    });
    if (table.counts != nullptr) ++table.count(slot);
  }

  /// Reads consecutive rows.
  template <class Items>
  struct row_cursor {
    STREW_DETAIL_ALWAYS_INLINE row_cursor(const Items& /*items*/, int64_t /*position*/) {}
    STREW_DETAIL_ALWAYS_INLINE static auto row(const Items& items, int64_t position) { return items[position]; }
    STREW_DETAIL_ALWAYS_INLINE static void advance(const Items& /*items*/) {}
  };

  /// For an array, it keeps one offset. In an unrolled loop, compilers would keep one for each row, on the stack.
  template <class T>
  struct row_cursor<strided_rows<T*>> {
    int64_t offset;

    STREW_DETAIL_ALWAYS_INLINE row_cursor(const strided_rows<T*>& items, int64_t position)
        : offset(position * items.row_stride) {}
    STREW_DETAIL_ALWAYS_INLINE strided_row<T*> row(const strided_rows<T*>& items, int64_t /*position*/) const {
      return {items.first + offset, items.column_stride};
    }
    STREW_DETAIL_ALWAYS_INLINE void advance(const strided_rows<T*>& items) {
      offset = unhoisted(offset + items.row_stride);
    }
  };

  /// Folds items that stream past, into a table that may be large. Both are prefetched: scattered writes confuse the
  /// hardware's prefetcher. It takes whole steps from item k on, and returns where it has stopped.
  template <int64_t Step, class Items>
  STREW_DETAIL_ALWAYS_INLINE static int64_t fold_steps(const frame& f, const Items items, const item_list list,
                                                       const state_table table, int64_t k, bool& complete) {
    const int64_t ahead = items_type::is_indirect ? lookups_ahead<items_type>(f.width)
                                                  : rows_ahead<items_type>(f.width, 2, tuning::block);
    const bool is_far = !list.ascends && list.table_size * table.pitch > tuning::near_table_bytes;
    const int64_t slots_ahead = is_far ? rows_ahead<items_type>(f.width, 2, tuning::slot_prefetch_rows) : 0;
    const bool is_long = Lanes::count == 1 && f.call.erased.has_long_groups;  // Vectors choose quickly.
    row_cursor<Items> cursor(items, list.first_position + k);
    for (const int64_t last = list.size - Step; k <= last; k += Step) {
      const int64_t position = list.first_position + k;
      prefetch_stream(list.slots + k);
      if (Step > 1) items.locate_entries(position + tuning::block, first_column);
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; reads_rows && j < (items_type::is_indirect ? Step : 1); ++j)
        prefetch_row(items, position + j + ahead, f.width);
      if (is_far) {
        const int64_t* const later = list.slots + least(k + slots_ahead, last);
        STREW_DETAIL_UNROLL
        for (int64_t j = 0; j < Step; ++j) prefetch_slot(f, table, later[j]);
      }
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; j < Step; ++j, cursor.advance(items)) {
        const int64_t slot = list.slots[k + j];
        if (!STREW_DETAIL_LIKELY(in_range(slot, list.table_size))) {
          STREW_DETAIL_KEEP_BRANCH();
          complete = false;
        } else if (STREW_DETAIL_LIKELY(items.has(position + j))) {
          fold(f, cursor.row(items, position + j), position + j, table, slot, is_long);
        }
      }
    }
    return k;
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
      if (k >= 0 && STREW_DETAIL_LIKELY(items.has(list.positions[k])))
        fold(f, items[list.positions[k]], list.positions[k], table, list.slots[k], false);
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
    bool complete = true;
    int64_t k = 0;
    if constexpr (step > 1 && is_strided<plain_t<decltype(items)>>) {
      // Each instruction counts here, so the usual tables get loops of their own.
      using traits = typename frame::traits;
      const state_table plain = state_table::packed(table.states, sizeof(state), false);
      const state_table counted = state_table::packed(table.states, sizeof(state), true);
      if constexpr (traits::needs_count && sizeof(state) < cache_line / 2) {
        if (table == counted) k = fold_steps<step>(f, items, list, counted, k, complete);
      }
      if constexpr (!traits::needs_count || (traits::state_is_result && Lanes::count == 1)) {
        if (table == plain) k = fold_steps<step>(f, items, list, plain, k, complete);
      }
    } else if constexpr (step > 1) {
      k = fold_steps<step>(f, items, list, table, k, complete);
    }
    fold_steps<1>(f, items, list, table, k, complete);
    return complete;
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
