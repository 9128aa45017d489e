// The inner loops over a table of states: fold unsorted items into it, clear it, merge two, and finish its rows.
#pragma once

#include "kernel_frame.hpp"
#include "team.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Call, class Lanes, int States>
struct fold_items {
  using frame = kernel_frame<Call, Lanes, States>;
  using state = typename frame::state;

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static void prefetch_row(const frame& f, const Row& row) {
    constexpr int64_t step = columns_per_line<typename Call::items_type>;
    if constexpr (States != 1) {
      for (int64_t column = 0; column < f.width - 1; column += step) prefetch_column(row, column);
    }
    prefetch_column(row, f.width - 1);
  }

  STREW_DETAIL_ALWAYS_INLINE static void prefetch_slot(const frame& f, const state_table& table, int64_t slot) {
    // The slot has not been checked yet, so its address is formed as an integer.
    const auto row = static_cast<uint64_t>(slot) * static_cast<uint64_t>(table.pitch);
    for (int64_t j = 0; j < f.states(); j += greatest<int64_t>(cache_line / int64_t{sizeof(state)}, 1)) {
      prefetch_at(table.states, row + static_cast<uint64_t>(j) * sizeof(state));
    }
  }

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static void fold(const frame& f, const Row& row, int64_t position,
                                              const state_table& table, int64_t slot) {
    state* states = table.row<state>(slot);
    for (int64_t j = 0; j < f.states(); ++j) states[j] = f.with_item(states[j], row, f.column(j), position);
    if (table.counts != nullptr) ++table.count(slot);
  }

  /// The items stream past, and the table may be large. Prefetches go out for a few rows at once, which leaves narrow
  /// rows a short inner loop.
  STREW_DETAIL_ALWAYS_INLINE static bool fold_consecutive(const frame& f, const batch_index& batch,
                                                          const item_list list, const state_table table) {
    const auto items = f.call.items[batch];
    const int64_t step =
        States == 1 ? ids_per_line : clamp<int64_t>(4 * cache_line / f.item_row_bytes(), 1, ids_per_line);
    const int64_t ahead = greatest<int64_t>(tuning::prefetch_bytes / f.item_row_bytes(), 2);
    const bool is_far = list.table_size * table.pitch > tuning::near_table_bytes;
    bool complete = true;
    for (int64_t first = 0; first < list.size; first += step) {
      const int64_t last = least(first + step, list.size);
      if (list.slots_are_stream) prefetch_stream(list.slots + first);
      if (f.is_stream) {
        for (int64_t j = 0; j < (last - first) * f.width; j += columns_per_line<typename Call::items_type>) {
          prefetch_stream_at(items[list.first_position + first], j);
        }
      } else if (States != 1) {
        for (int64_t k = first; k < last; ++k)
          prefetch_row(f, items[least(list.first_position + k + ahead, f.last_item)]);
      }
      if (is_far && first + tuning::prefetch_rows + step <= list.size) {
        for (int64_t k = 0; k < step; ++k) prefetch_slot(f, table, list.slots[first + tuning::prefetch_rows + k]);
      }
      for (int64_t k = first; k < last; ++k) {
        if (in_range(list.slots[k], list.table_size)) {
          fold(f, items[list.first_position + k], list.first_position + k, table, list.slots[k]);
        } else {
          complete = false;
        }
      }
    }
    return complete;
  }

  /// The items are far apart, and the table is in cache.
  STREW_DETAIL_ALWAYS_INLINE static void fold_scattered(const frame& f, const batch_index& batch, const item_list list,
                                                        const state_table table) {
    const auto items = f.call.items[batch];
    const int64_t ahead = clamp<int64_t>(tuning::prefetch_bytes / f.item_row_bytes(), 2, 2 * tuning::prefetch_rows);
    const auto item = [&](int64_t k) { return items[list.positions[least(k, list.size - 1)]]; };
    for (int64_t k = -ahead; k < list.size; ++k) {
      if (States != 1 && ahead < tuning::page_prefetch_rows / 2)
        prefetch_column(item(k + tuning::page_prefetch_rows), 0);
      prefetch_row(f, item(k + ahead));
      if (k >= 0) fold(f, items[list.positions[k]], list.positions[k], table, list.slots[k]);
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* call, const batch_index& batch, const item_list& list,
                                             const state_table& table) {
    const frame f(call);
    if (list.positions == nullptr) return fold_consecutive(f, batch, list, table);
    fold_scattered(f, batch, list, table);
    return true;
  }
};

template <class Call, class Lanes, int States>
struct clear_slots {
  using frame = kernel_frame<Call, Lanes, States>;

  STREW_DETAIL_ALWAYS_INLINE static void clear(const frame& f, const state_table& table, int64_t slot) {
    for (int64_t j = 0; j < f.states(); ++j) table.row<typename frame::state>(slot)[j] = f.reducer.identity();
    if (table.counts != nullptr) table.count(slot) = 0;
  }

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const state_table table, int64_t slots) {
    const frame f(call);
    for (int64_t slot = 0; slot < slots; ++slot) clear(f, table, slot);
  }
};

template <class Call, class Lanes, int States>
struct merge_slots {
  using frame = kernel_frame<Call, Lanes, States>;
  using state = typename frame::state;

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const state_table into, const state_table later,
                                             int64_t slots) {
    const frame f(call);
    for (int64_t slot = 0; slot < slots; ++slot) {
      state* total = into.row<state>(slot);
      for (int64_t j = 0; j < f.states(); ++j)
        total[j] = detail::append(f.reducer, total[j], later.row<state>(slot)[j]);
    }
  }
};

template <class Iterator>
STREW_DETAIL_ALWAYS_INLINE void redirect([[maybe_unused]] strided_rows<Iterator>& out,
                                         [[maybe_unused]] std::byte* buffer) {
  if constexpr (std::is_pointer_v<Iterator>) out.first = reinterpret_cast<Iterator>(buffer);
}

template <class Writer, size_t... I>
STREW_DETAIL_ALWAYS_INLINE auto writer_for(const Writer& all, const destination& to,
                                           std::index_sequence<I...> /*outputs*/) {
  auto out = all[to.batch];
  if (to.staging != nullptr) (redirect(at<I>(out.outputs), to.staging[I]), ...);
  return out;
}

template <class Call, class Lanes, int States>
struct finish_slots {
  using frame = kernel_frame<Call, Lanes, States>;
  using state = typename frame::state;

  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const destination& to, const result_list results,
                                             const state_table table) {
    const frame f(call);
    const auto out = writer_for(f.call.out, to, typename Call::writer_type::each_output{});
    // Old values are all read first, since the last state's columns may overlap those before.
    for (int64_t k = 0; out.rules.include_self && k < results.size; ++k) {
      state* states = table.row<state>(results.slots[k]);
      for (int64_t j = 0; j < f.states(); ++j) {
        states[j] =
            out.template with_old<Lanes>(f.reducer, states[j], results.first_group + results.groups[k], f.column(j));
      }
    }
    const int64_t self = out.rules.include_self ? 1 : 0;
    for (int64_t k = 0; k < results.size; ++k) {
      const int64_t slot = results.slots[k];
      const int64_t group = results.first_group + results.groups[k];
      const int64_t count = results.counts[k] + self;
      for (int64_t j = 0; j < f.states(); ++j) {
        out.template store<Lanes>(f.reducer, table.row<state>(slot)[j], count, group, f.column(j));
      }
      if (results.clear_slots) clear_slots<Call, Lanes, States>::clear(f, table, slot);
    }
  }
};

template <class Iterator, class Value>
void fill_rows(const strided_rows<Iterator>& out, interval groups, int64_t width, const Value& result) {
  const auto value = cast<iterator_value_t<Iterator>>(result);
  const bool is_contiguous = width == 1 || out.column_stride == 1;
  if (is_contiguous && out.row_stride == width) {
    width *= groups.size();
    groups.last = groups.first + 1;
  }
  for (int64_t group = groups.first; group < groups.last; ++group) {
    const Iterator row = out[group].first;
    constexpr int64_t lanes = greatest<int64_t>(cache_line / int64_t{sizeof(value)}, 1);
    int64_t column = 0;
    for (; is_contiguous && column + lanes <= width; column += lanes) {
      if constexpr (std::is_pointer_v<Iterator>)
        prefetch(row + least(column + tuning::prefetch_rows * lanes, width - 1));
      for (int64_t k = 0; k < lanes; ++k) one_lane<>::store(row, column + k, 1, value);
    }
    for (; column < width; ++column) one_lane<>::store(row, column, is_contiguous ? 1 : out.column_stride, value);
  }
}

template <class Call>
struct finish_empty {
  using reducer_type = typename Call::reducer_type;

  static void run(const void* erased, const destination& to, int64_t first, int64_t last) {
    run(*static_cast<const Call*>(erased), to, {first, last}, typename Call::writer_type::each_output{});
  }

  template <size_t... I>
  static void run(const Call& call, const destination& to, interval groups, std::index_sequence<I...> outputs) {
    const auto out = writer_for(call.out, to, outputs);
    if (out.rules.overwrites()) {
      const auto result = call.reducer.finish(call.reducer.identity(), 0);
      (fill_rows(at<I>(out.outputs), groups, call.width, out.template output_value<I, reducer_type>(result)), ...);
    } else if (!out.rules.keep_empty || traits_of<reducer_type>::position_outputs != 0) {
      for (int64_t group = groups.first; group < groups.last; ++group) {
        for (int64_t column = 0; column < call.width; ++column)
          out.write(call.reducer, call.reducer.identity(), 0, group, column);
      }
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
