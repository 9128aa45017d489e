// Updates rows of out item by item, for ids that seldom repeat, with no scratch.
//
// Each thread owns some of the rows, scans all the ids, and takes its items in order. So the bits are those of a plain
// loop, and the scan, which does not shrink with more threads, bounds their number by the size of a row.
#pragma once

#include "batches.hpp"
#include "choose_gather.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// 32 bits of hash.
STREW_DETAIL_ALWAYS_INLINE uint64_t scramble(int64_t id) {
  return static_cast<uint64_t>(id) * 0x9e3779b97f4a7c15U >> 32;
}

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

class in_place_pass {
 public:
  in_place_pass(const job& work, const team& threads, arena& /*memory*/)
      : work_(work),
        kernels_(move_kernels::of(work)),
        row_bytes_(capped_product(work.merged.width, work.kernels.item_bytes)),
        owners_(threads.limited_to(greatest(row_bytes_ / tuning::row_bytes_per_owner, tuning::least_owners))) {}

  static bool checks_first() { return false; }
  static bool scales_poorly() { return true; }

  bool run(const batch_index& batch, const id_line& ids) const {
    owners_.for_each(owners_.size(), [&](int64_t owner, int /*worker*/) {
      for_blocks(ids, {0, work_.items()},
                 [&](const int64_t* rows, interval block) { take(batch, rows, block, owner); });
    });
    return true;
  }

 private:
  void take(const batch_index& batch, const int64_t* rows, interval block, int64_t owner) const {
    const int64_t groups = work_.groups();
    const auto owners = static_cast<uint64_t>(owners_.size());
    bool is_present[tuning::block];
    const bool may_drop = kernels_.find_present(batch, block, is_present);
    move_list moves;
    int64_t size = 0;
    for (int64_t i = 0; i < block.size(); ++i) {
      // Neighbouring rows may share a cache line, so they share their owner.
      const bool is_mine = scramble(rows[i] >> 4) * owners >> 32 == static_cast<uint64_t>(owner);
      const bool is_wanted = both(both(is_mine, in_range(rows[i], groups)), !may_drop || is_present[i]);
      size = moves.add_if(is_wanted, size, block.first + i, rows[i]);
    }
    // Or a hub would weigh on its owner.
    if (kernels_.overwrites && row_bytes_ > tuning::narrow_output_bytes) size = moves.drop_losers(size);
    kernels_.move(batch, moves, size);
  }

  const job& work_;
  const move_kernels& kernels_;
  int64_t row_bytes_;
  team owners_;
};

/// Calls f with kernels that write table[lookup{item, row}] to a row of out. The table may read that row, unless it
/// `Overwrites`.
template <bool Overwrites, class Table, class Out>
void with_move_kernels(const problem& call, const Table& table, const Out& out,
                       function_ref<void(const kernel_set&)> f) {
  const gather_call<Table, Out> typed{table, out, {}, call.merged.width};
  const gather_function gather = choose_gather<!Overwrites>(typed);
  const auto move = [&](const batch_index& batch, const move_list& moves, int64_t size) {
    gather(&typed, {batch, {moves.items, moves.rows, 0, size, call.how.items}, {0, size}, nullptr});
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
