// The inner loops that give each item the row that its group looks up in a table.
//
// Lanes run across the columns of a row, or where those are few or apart, along the items. Either way a value is read
// before its place is written, so `out` may be an array that the table reads for each item. Rows are written in
// the order of the list, so where a position repeats, the last one wins.
#pragma once

#include "../../core/checked_output.hpp"
#include "../base/interval.hpp"
#include "../items/item_lanes.hpp"
#include "../simd/short_lanes.hpp"
#include "../simd/verbatim_lanes.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Table, class Out>
struct gather_call {
  using table_type = Table;

  const Table& table;
  const Out& out;
  typename Out::value_type fallback;
  int64_t width;
};

/// What the kernels start from. They work on copies, which their stores cannot alias.
template <class Call>
struct gather_frame {
  STREW_DETAIL_ALWAYS_INLINE gather_frame(const Call& call, const gather_task& given)
      : task(given),
        table(call.table[given.batch]),
        out(call.out[given.batch]),
        fallback(call.fallback),
        first_row(given.staging == nullptr ? 0 : given.list.position(given.part.first)) {
    if (task.staging != nullptr) redirect(out, task.staging);
  }

  STREW_DETAIL_ALWAYS_INLINE bool has(lookup at) const {
    return STREW_DETAIL_LIKELY(in_range(at.row, task.list.table_size)) && STREW_DETAIL_LIKELY(table.has(at));
  }

  /// Gives some columns of an item the fallback.
  STREW_DETAIL_ALWAYS_INLINE void drop(lookup at, interval columns) {
    complete = complete && in_range(at.row, task.list.table_size);
    for (int64_t column = columns.first; column < columns.last; ++column)
      out[at.item - first_row].template store<one_lane<>>(column, fallback);
  }

  const gather_task task;
  const decltype(std::declval<const Call&>().table[batch_index{}]) table;
  decltype(std::declval<const Call&>().out[batch_index{}]) out;
  const decltype(Call::fallback) fallback;
  const int64_t first_row;
  bool complete = true;  // Whether all ids were in range
};

/// Gathers row by row. A row takes exactly `Loads` loads, unless that is 0.
template <class Call, class Lanes, int Loads = 0>
struct gather_rows {
  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const gather_task& task) {
    const Call& call = *static_cast<const Call*>(erased);
    gather_frame<Call> f(call, task);
    const item_list& list = f.task.list;
    const int64_t width = Loads > 0 && !spans_row<Lanes> ? Loads * Lanes::count : call.width;
    const int64_t ahead = rows_ahead<typename Call::table_type>(width, 4, 4 * tuning::prefetch_rows);
    const column_prefetcher<Loads * Lanes::count> columns{0, width, !list.ascends && (Loads == 0 || width > 4)};
    for (int64_t k = f.task.part.first; k < f.task.part.last; ++k) {
      lookup at{list.slots[k], list.first_position + k};
      const int64_t later = least(k + ahead, list.size - 1);
      if (STREW_DETAIL_LIKELY(list.positions == nullptr)) {
        if (f.task.items_ahead > 0) {
          f.table.locate_own(at.item + f.task.items_ahead, columns);
        } else {
          f.table.locate(lookup{list.slots[later], at.item + ahead}, columns);
        }
        if (!STREW_DETAIL_LIKELY(f.task.out_ahead == 0)) f.out.locate(at.item + f.task.out_ahead, columns);
      } else {
        at.item = list.positions[k];
        f.table.locate(lookup{list.slots[later], list.positions[later]}, columns);
        f.out.locate(list.positions[later], columns);
      }
      if (!STREW_DETAIL_LIKELY(f.has(at))) {
        f.drop(at, {0, width});
        continue;
      }
      const auto from = f.table[at];
      const auto to = f.out[at.item - f.first_row];
      // The last load ends with the row. It comes first, since it may overlap the one before.
      const int64_t last = last_load<Lanes>(width);
      const auto last_values = from.template load<Lanes>(last);
      for (int64_t column = 0; Loads != 1 && column < last; column += Lanes::count)
        to.template store<Lanes>(column, from.template load<Lanes>(column));
      to.template store<Lanes>(last, last_values);
    }
    return f.complete;
  }
};

/// Copies one column, or else rows of one to two pieces of `Piece` columns, which may overlap. With so little to do for
/// an item, the loop takes a cache line of ids at a time. If it `Scatters`, the two sides swap: the slots are rows of
/// out, and the positions, which count up, are rows of the table.
template <class Call, int Piece = 1, bool Scatters = false>
struct copy_short_rows {
  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const gather_task& task) {
    const Call& call = *static_cast<const Call*>(erased);
    gather_frame<Call> f(call, task);
    const item_list& list = f.task.list;
    const int64_t width = Piece > 1 ? call.width : 1;
    const bool is_far =
        Piece > 1 && !list.ascends && list.table_size > tuning::near_table_bytes / (width * value_bytes);
    const int64_t slots_ahead = Scatters || is_far ? tuning::slot_prefetch_rows : 0;
    const column_prefetcher<1> row{0, width, Piece > 1};
    int64_t k = f.task.part.first;
    for (; list.positions == nullptr && k + step <= least(f.task.part.last, list.size - slots_ahead); k += step) {
      const int64_t position = list.first_position + k;
      prefetch_stream(list.slots + k);
      if constexpr (Scatters) f.table.locate(lookup{position + tuning::block, 0}, first_column);
      if (!Scatters && f.task.out_ahead > 0) f.out.locate(position + f.task.out_ahead, first_column);
      for (int64_t j = 0; is_far && j < step; ++j) f.table.locate(lookup{list.slots[k + j + slots_ahead], 0}, row);
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; j < step; ++j) {
        if constexpr (Scatters) f.out.locate(list.slots[k + j + slots_ahead], row);
        copy(f, list.slots[k + j], position + j, width);
      }
    }
    for (; k < f.task.part.last; ++k) {
      if (Piece > 1 && list.positions != nullptr)
        f.out.locate(list.positions[least(k + tuning::slot_prefetch_rows, list.size - 1)], row);
      copy(f, list.slots[k], list.position(k), width);
    }
    return f.complete;
  }

 private:
  using lanes = std::conditional_t<Piece == 1, one_lane<>, verbatim_lanes<Piece>>;
  static constexpr int64_t value_bytes = sizeof(Call::fallback);
  static constexpr int64_t step = Piece == 1 ? ids_per_cache_line : cache_line / (2 * Piece * value_bytes);

  STREW_DETAIL_ALWAYS_INLINE static void copy(gather_frame<Call>& f, int64_t slot, int64_t position, int64_t width) {
    const lookup at = Scatters ? lookup{position, slot} : lookup{slot, position};
    if (STREW_DETAIL_LIKELY(in_range(slot, f.task.list.table_size)) && STREW_DETAIL_LIKELY(f.table.has(at))) {
      const auto from = f.table[at];
      const auto to = f.out[at.item - (Scatters ? 0 : f.first_row)];
      const auto last_values = from.template load<lanes>(width - Piece);
      if constexpr (Piece > 1) to.template store<lanes>(0, from.template load<lanes>(0));
      to.template store<lanes>(width - Piece, last_values);
    } else if constexpr (!Scatters) {
      f.drop(at, {0, width});
    }
  }
};

template <class Call, class Isa, int N, int Piece>
struct gather_narrow;

#if STREW_DETAIL_SIMD

/// Gathers as many narrow rows as fill the lanes: a column at a time, or if `Piece` is more than 1, whole rows of up to
/// that width.
template <class Call, class Isa, int N, int Piece>
struct gather_narrow {
  using lanes = item_lanes<Isa, N, Piece>;
  static constexpr int64_t count = lanes::items;

  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const gather_task& task) {
    const Call& call = *static_cast<const Call*>(erased);
    gather_frame<Call> f(call, task);
    const int64_t width = call.width;
    for (int64_t first = f.task.part.first; first < f.task.part.last; first += tuning::block) {
      const interval tile{first, least(first + tuning::block, f.task.part.last)};
      if constexpr (Piece > 1) {
        run(f, tile, last_load<typename lanes::piece>(width), width);
      } else {
        for (int64_t column = 0; column < width; ++column) run(f, tile, column, width);
      }
    }
    return f.complete;
  }

 private:
  STREW_DETAIL_ALWAYS_INLINE static void run(gather_frame<Call>& f, interval tile, int64_t column, int64_t width) {
    const item_list& list = f.task.list;
    const int64_t last = tile.last;
    const int64_t ahead = f.task.items_ahead > 0 ? f.task.items_ahead
                                                 : rows_ahead<typename Call::table_type>(width, 4, 2 * tuning::block);
    int64_t rows[count];
    int64_t positions[count];
    for (int64_t k = tile.first; k < last;) {
      lanes items{list.slots + k, nullptr, list.first_position + k, column};
      bool is_whole = list.positions == nullptr && k + count <= last;
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; j < count; ++j) is_whole = is_whole && f.has({items.rows[j], items.first_position + j});
      if (STREW_DETAIL_LIKELY(is_whole)) {
        f.table.locate_own(items.first_position + ahead, first_column);
        if (f.task.out_ahead > 0) f.out.locate(items.first_position + f.task.out_ahead, first_column);
        prefetch_stream(list.slots + k);
        if (!list.ascends) prefetch_rows(f, k);
        k += count;
      } else {
        // Collects the next items that are not dropped. The last of them fills the spare lanes.
        int64_t size = 0;
        for (; size < count && k < last; ++k) {
          const lookup at{rows[size] = list.slots[k], positions[size] = list.position(k)};
          f.has(at) ? static_cast<void>(++size)
                    : f.drop(at, Piece > 1 ? interval{0, width} : interval{column, column + 1});
        }
        if (size == 0) break;
        for (; size < count; ++size) {
          rows[size] = rows[size - 1];
          positions[size] = positions[size - 1];
        }
        items = {rows, positions, 0, column};
      }
      const auto values = items(f.table);
      detail::note_overflows<N>(f.out, values);
      items.store(f.out, f.first_row, values);
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static void prefetch_rows(const gather_frame<Call>& f, int64_t k) {
    const item_list& list = f.task.list;
    const int64_t later = k + tuning::slot_prefetch_rows;
    if (Piece == 1 || later + count > list.size) return;  // Single columns have enough loads in flight as it is.
    STREW_DETAIL_UNROLL
    for (int64_t j = later; j < later + count; ++j)
      f.table.locate(lookup{list.slots[j], list.first_position + j}, first_column);
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
