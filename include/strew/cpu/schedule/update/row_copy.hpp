// Lists of items that go to rows of out, and the gather kernels as a way to move them.
#pragma once

#include "../../../core/backend.hpp"
#include "../../kernels/select_gather.hpp"
#include "../job.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Item items[k] goes to row rows[k], in that order.
struct move_list {
  int64_t items[tuning::block];
  int64_t rows[tuning::block];

  /// Returns the new size, with no branch.
  STREW_DETAIL_ALWAYS_INLINE int64_t add_if(bool is_wanted, int64_t size, int64_t item, int64_t row) {
    items[size] = item;
    rows[size] = row;
    return size + (is_wanted ? 1 : 0);
  }

  /// Drops the items that a hash table shows to be overwritten within the list.
  int64_t drop_losers(int64_t size) {
    uint16_t latest[2 * tuning::block];
    const auto slot = [&](int64_t k) { return scramble(rows[k]) * std::size(latest) >> 32; };
    for (int64_t k = 0; k < size; ++k) latest[slot(k)] = static_cast<uint16_t>(k);
    int64_t kept = 0;
    for (int64_t k = 0; k < size; ++k) {
      const int64_t rival = latest[slot(k)];
      kept = add_if(either(rival == k, rows[rival] != rows[k]), kept, items[k], rows[k]);
    }
    return kept;
  }
};

/// What the passes that move rows find behind kernel_set::call.
struct move_kernels {
  function_ref<void(const batch_index&, const move_list&, int64_t size)> move;
  function_ref<bool(const batch_index&, interval block, bool* is_present)> find_present;  // False if all are
  bool overwrites;

  static const move_kernels& of(const job& work) { return *static_cast<const move_kernels*>(work.kernels.call); }
};

/// Calls f with kernels that write table[lookup{item, row}] to a row of out. The table may read that row, unless it
/// `Overwrites`.
template <bool Overwrites, class Table, class Out>
void with_move_kernels(const problem& call, const Table& table, const Out& out,
                       function_ref<void(const kernel_set&)> f) {
  const gather_call<Table, Out> typed{table, out, {}, call.merged.width};
  const gather_function gather = choose_gather<!Overwrites>(typed);
  const auto move = [&](const batch_index& batch, const move_list& moves, int64_t size) {
    gather(&typed, {batch, {moves.items, moves.rows, 0, size, call.grouped.items}, {0, size}, nullptr});
  };
  const auto find_present = [&](const batch_index& batch, interval block, bool* is_present) {
    const auto rows = table[batch];
    for (int64_t i = 0; Table::is_indirect && i < block.size(); ++i)
      is_present[i] = rows.has(lookup{block.first + i, 0});
    return Table::is_indirect;
  };
  const move_kernels kernels{move, find_present, Overwrites};
  kernel_set erased{};
  erased.call = &kernels;
  erased.item_bytes = Table::column_bytes + int64_t{sizeof(typename Out::value_type)};  // Rows of out cost per item.
  f(erased);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
