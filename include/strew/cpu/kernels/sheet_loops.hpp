// The inner loops over sheets (schedule/sheets/sheet.hpp).
//
// They take one value at a time, and so serve any types and strides. Their loops nest as memory does.
#pragma once

#include "../../reducers/rounding.hpp"
#include "../schedule/sheets/sheet_kernels.hpp"
#include "gather_kernels.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Calls f(width), where a width of 1 is a constant if the loop `IsLight`.
template <bool IsLight, class F>
STREW_DETAIL_ALWAYS_INLINE bool with_sheet_width(int64_t width, const F& f) {
  if constexpr (IsLight) {
    if (width == 1) return f(std::integral_constant<int64_t, 1>{});
  }
  return f(width);
}

/// Calls f(batch, row) for some rows of each of `batches`. There must be at least one of each. One loop serves both
/// nestings, since each costs compile time.
template <class F>
STREW_DETAIL_ALWAYS_INLINE void for_each_cell(int64_t batches, interval rows, bool has_batches_inside, const F& f) {
  const int64_t across = has_batches_inside ? 1 : 0;
  const int64_t along = 1 - across;
  const int64_t outer_size = has_batches_inside ? rows.size() : batches;
  const int64_t inner_size = has_batches_inside ? batches : rows.size();
  for (int64_t outer = 0; outer < outer_size; ++outer) {
    int64_t inner = 0;
    do {
      f(outer * along + inner * across, rows.first + outer * across + inner * along);
    } while (++inner != inner_size);
  }
}

/// Calls f(batch, item, id) for each item whose id is in range, and else skip(batch, item). Returns whether all were.
template <class F, class Skip>
STREW_DETAIL_ALWAYS_INLINE bool for_each_id(const sheet& some, const F& f, const Skip& skip) {
  bool complete = true;
  for_each_cell(some.batches, some.items, some.has_batches_inside,
                [&](int64_t k, int64_t item) STREW_DETAIL_INLINE_LAMBDA {
                  const int64_t id = some.ids_of(item)[k * some.batch_step];
                  if (STREW_DETAIL_LIKELY(in_range(id, some.groups))) return f(k, item, id);
                  STREW_DETAIL_KEEP_BRANCH();
                  complete = false;
                  skip(k, item);
                });
  return complete;
}

/// Counts an item, and lists its slot if that has become full. `table` is a copy of `stored`, in registers.
template <class Reducer>
STREW_DETAIL_ALWAYS_INLINE void count_item(const sheet_table& table, [[maybe_unused]] const sheet_table& stored,
                                           std::byte* slot) {
  [[maybe_unused]] const uint32_t count = ++table.count(slot);
  if constexpr (rounds_in_float<Reducer>) {
    if (!STREW_DETAIL_LIKELY(count % tuning::sheet_piece_items != 0) && stored.full_slots != nullptr)
      *(*stored.full_slots)++ = slot;
  }
}

template <class Call>
struct fold_sheet {
  using frame = kernel_frame<Call, one_lane<>>;
  using state = typename frame::state;

  STREW_DETAIL_ALWAYS_INLINE static bool run(const kernel_arguments& call, const sheet& given,
                                             const sheet_table& stored) {
    const frame f(call);
    const sheet some = given;
    const sheet_table table = stored;
    const auto all = f.call.items();
    return with_sheet_width<!frame::traits::is_costly>(f.width, [&](auto width) STREW_DETAIL_INLINE_LAMBDA {
      const auto fold = [&](int64_t k, int64_t item, int64_t id) STREW_DETAIL_INLINE_LAMBDA {
        const auto items = all[some.batch(k)];
        if (!STREW_DETAIL_LIKELY(items.has(item))) return;
        const auto row = items[item];
        std::byte* const slot = table.slot(k, id);
        int64_t column = 0;
        do {
          state& total = table.state<state>(slot, column);
          total = f.with_item(total, row, column, item);
        } while (++column != width);
        if (table.count_offset != 0) count_item<typename Call::reducer_type>(table, stored, slot);
      };
      return for_each_id(some, fold, [](int64_t /*batch*/, int64_t /*item*/) STREW_DETAIL_INLINE_LAMBDA {});
    });
  }
};

/// Folds the stored rows of a flattened sheet, whose positions are not known. A slot's states are adjacent.
template <class Call>
struct fold_list {
  using frame = kernel_frame<Call, one_lane<>>;
  using state = typename frame::state;
  using value = typename Call::items_type::value_type;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const row_list& list,
                                             const sheet_table& stored) {
    const frame f(call);
    const sheet_table table = stored;
    const value* const values = f.call.items()[list.batch][list.first_item].first;
    const auto fold = [&](std::byte* slot, const value* row, int64_t column = 0) STREW_DETAIL_INLINE_LAMBDA {
      state& total = reinterpret_cast<state*>(slot)[column];
      total = detail::append(f.reducer, total, detail::lift(f.reducer, row[column], int64_t{0}));
    };
    if (f.width == 1 && table.count_offset == 0) return list.for_each<ids_per_cache_line>(values, 1, fold);
    const auto fold_row = [&](std::byte* slot, const value* row) STREW_DETAIL_INLINE_LAMBDA {
      // Tests that are always predicted cost a narrow row less than a loop.
      fold(slot, row);
      if (f.width > 1) {
        fold(slot, row, 1);
        if (f.width > 2) {
          fold(slot, row, 2);
          for (int64_t column = 3; column < f.width; ++column) fold(slot, row, column);
        }
      }
      if (table.count_offset != 0) count_item<typename Call::reducer_type>(table, stored, slot);
    };
    list.for_each<2>(values, f.width, fold_row);
  }
};

/// A group in a table without counts is finished as if it had an item.
template <class Call>
struct finish_sheet {
  using frame = kernel_frame<Call, one_lane<>>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const sheet& given,
                                             const sheet_table& stored) {
    const frame f(call);
    const sheet some = given;
    const sheet_table table = stored;
    const auto all = f.call.out();
    const bool across = some.has_batches_inside || some.batches > some.groups;
    for (int64_t column = 0; column < f.width; ++column) {
      for_each_cell(some.batches, {0, some.groups}, across, [&](int64_t k, int64_t group) STREW_DETAIL_INLINE_LAMBDA {
        std::byte* const slot = table.slot(k, group);
        const int64_t count = table.count_offset == 0 ? 1 : table.count(slot);
        all[some.batch(k)].write(f.reducer, table.state<typename frame::state>(slot, column), count, group, column);
      });
    }
  }
};

/// Folds the runs of offsets in registers, batch by batch.
template <class Call>
class reduce_sheet_runs {
  using frame = kernel_frame<Call, one_lane<>>;

  /// Takes J... columns at a time. The last block of a row may reach past it, and then folds its last column again.
  template <int64_t... J>
  STREW_DETAIL_ALWAYS_INLINE static bool run(const frame& f, const sheet some,
                                             std::integer_sequence<int64_t, J...> /*block*/) {
    constexpr int64_t block = sizeof...(J);
    const int64_t width = block == 1 ? 1 : f.width;
    const auto all_items = f.call.items();
    const auto all_outs = f.call.out();
    for (int64_t k = 0; k < some.batches; ++k) {
      const auto items = all_items[some.batch(k)];
      const auto out = all_outs[some.batch(k)];
      const int64_t* const offsets = some.ids + k * some.batch_step;
      int64_t first = offsets[0];
      if (!STREW_DETAIL_LIKELY(first >= 0)) return false;
      for (int64_t group = 0; group < some.groups; ++group) {
        const int64_t last = offsets[(group + 1) * some.entry_step];
        if (!STREW_DETAIL_LIKELY(first <= last && last <= some.items.last)) return false;
        for (int64_t column = 0; column < width; column += block) {
          typename frame::state totals[] = {(static_cast<void>(J), f.reducer.identity())...};
          int64_t count = last - first;
          for (int64_t i = first; i < last; ++i) {
            if (STREW_DETAIL_LIKELY(items.has(i))) {
              const auto row = items[i];
              ((totals[J] = f.with_item(totals[J], row, least(column + J, width - 1), i)), ...);
            } else {
              --count;
            }
          }
          ((J == 0 || column + J < width ? out.write(f.reducer, totals[J], count, group, column + J) : void()), ...);
        }
        first = last;
      }
    }
    return true;
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static bool run(const kernel_arguments& call, const sheet& some) {
    const frame f(call);
    if (f.width > 1) return run(f, some, std::make_integer_sequence<int64_t, 3>{});
    return run(f, some, std::make_integer_sequence<int64_t, 1>{});
  }
};

/// Gives each item its group's row. If it `Scatters`, the two sides swap: each item goes to its group's row of out.
template <class Call, bool Scatters>
struct copy_sheet {
  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const sheet& given) {
    const Call& call = *static_cast<const Call*>(erased);
    const sheet some = given;
    const auto tables = call.table;
    const auto outs = call.out;
    return with_sheet_width<Call::table_type::is_leaf>(call.width, [&](auto width) STREW_DETAIL_INLINE_LAMBDA {
      const auto drop = [&](int64_t k, int64_t item) STREW_DETAIL_INLINE_LAMBDA {
        for (int64_t column = 0; !Scatters && column < width; ++column)
          outs[some.batch(k)][item].template store<one_lane<>>(column, call.fallback);
      };
      const auto copy = [&](int64_t k, int64_t item, int64_t id) STREW_DETAIL_INLINE_LAMBDA {
        const lookup at = Scatters ? lookup{item, id} : lookup{id, item};
        const auto table = tables[some.batch(k)];
        if (!STREW_DETAIL_LIKELY(table.has(at))) return drop(k, item);
        const auto from = table[at];
        const auto to = outs[some.batch(k)][at.item];
        int64_t column = 0;
        do {
          to.template store<one_lane<>>(column, from.template load<one_lane<>>(column));
        } while (++column != width);
      };
      return for_each_id(some, copy, drop);
    });
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
