// Copies the last item of each id to that row of out. It looks at the ids first, so that few rows that lose are read.
//
// Where ids must repeat, threads note the last position of each in tables of their own, and only those rows are copied.
// Else each thread owns some rows of out, scans all the ids, and copies its items in order.
#pragma once

#include <cstring>

#include "batches.hpp"
#include "choose_gather.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Item items[k] goes to row rows[k], in that order.
struct move_list {
  int64_t size = 0;
  int64_t items[tuning::block];
  int64_t rows[tuning::block];

  /// With no branch.
  STREW_DETAIL_ALWAYS_INLINE int64_t add_if(bool is_wanted, int64_t at, int64_t item, int64_t row) {
    items[at] = item;
    rows[at] = row;
    return at + (is_wanted ? 1 : 0);
  }
};

struct put_kernels {
  function_ref<void(const batch_index&, const move_list&)> move;
  function_ref<bool(const batch_index&, interval block, bool* is_present)> find_present;  // False if all are
};

class put_pass {
 public:
  put_pass(const job& work, const team& threads, arena& memory)
      : work_(work),
        kernels_(*static_cast<const put_kernels*>(work.kernels.call)),
        threads_(threads),
        row_bytes_(capped_product(work.merged.width, work.kernels.item_bytes)),
        tables_(work.items() / tuning::items_to_find_winners >= work.groups() && work.items() < UINT32_MAX
                    ? team_for_ids(threads, work.ids).limited_to(work.items() / work.groups()).size()
                    : 0),
        pitch_(whole_lines(work.groups())),
        latest_(memory.take<uint32_t>(tables_ * pitch_)) {}

  /// Whether bad ids are always found before anything is written.
  bool checks_first() const { return tables_ > 0; }

  /// Returns false for bad ids.
  bool run(const batch_index& batch, const id_line& ids) {
    if (tables_ == 0) return move_in_order(batch, ids), true;
    if (noted_offset_ != ids.offset() && !note_latest(batch, ids)) return false;
    move_winners(batch);
    return true;
  }

 private:
  /// A table holds each id's last position plus one, or 0.
  bool note_latest(const batch_index& batch, const id_line& ids) {
    const int64_t groups = work_.groups();
    std::atomic<bool> valid{true};
    std::atomic<bool> drops{false};
    threads_.for_each(tables_, [&](int64_t k, int /*worker*/) {
      uint32_t* const latest = latest_ + k * pitch_;
      std::memset(latest, 0, static_cast<size_t>(groups) * sizeof(uint32_t));
      for_blocks(ids, share(work_.items(), tables_, k), [&](const int64_t* rows, interval block) {
        bool is_present[tuning::block];
        const bool may_drop = kernels_.find_present(batch, block, is_present);
        const bool is_valid = all_in_range(rows, block.size(), groups);
        const auto note = [=](int64_t i) { latest[rows[i]] = static_cast<uint32_t>(block.first + i + 1); };
        if (is_valid && !may_drop) {
          STREW_DETAIL_UNROLL
          for (int64_t i = 0; i < block.size(); ++i) note(i);
          return;
        }
        if (!is_valid) valid = false;
        if (may_drop) drops = true;
        for (int64_t i = 0; i < block.size(); ++i) {
          if (in_range(rows[i], groups) && (!may_drop || is_present[i])) note(i);
        }
      });
    });
    noted_offset_ = drops ? std::nullopt : std::optional(ids.offset());
    return valid || work_.ids.how.skip_out_of_range;
  }

  void move_winners(const batch_index& batch) const {
    threads_.for_bytes(capped_product(work_.groups(), row_bytes_ + tuning::item_overhead_bytes))
        .for_parts(work_.groups(), [&](interval part, int /*worker*/) {
          move_list moves;
          for (int64_t first = part.first; first < part.last; first += tuning::block) {
            int64_t size = 0;
            for (int64_t row = first, last = least(first + tuning::block, part.last); row < last; ++row) {
              uint32_t winner = 0;
              for (int64_t k = 0; k < tables_; ++k) winner = greatest(winner, latest_[k * pitch_ + row]);
              size = moves.add_if(winner != 0, size, int64_t{winner} - 1, row);
            }
            moves.size = size;
            kernels_.move(batch, moves);
          }
        });
  }

  static uint64_t scramble(int64_t id) { return static_cast<uint64_t>(id) * 0x9e3779b97f4a7c15U >> 32; }

  void move_in_order(const batch_index& batch, const id_line& ids) const {
    const int64_t groups = work_.groups();
    const team owners = threads_.limited_to(greatest(row_bytes_ / tuning::row_bytes_per_owner, tuning::least_owners));
    const auto count = static_cast<uint64_t>(owners.size());
    owners.for_each(owners.size(), [&](int64_t owner, int /*worker*/) {
      move_list moves;
      for_blocks(ids, {0, work_.items()}, [&](const int64_t* rows, interval block) {
        bool is_present[tuning::block];
        const bool may_drop = kernels_.find_present(batch, block, is_present);
        int64_t size = 0;
        for (int64_t i = 0; i < block.size(); ++i) {
          // Neighbouring rows may share a cache line, so they share their owner.
          const bool is_mine = scramble(rows[i] >> 4) * count >> 32 == static_cast<uint64_t>(owner);
          const bool is_wanted = both(both(is_mine, in_range(rows[i], groups)), !may_drop || is_present[i]);
          size = moves.add_if(is_wanted, size, block.first + i, rows[i]);
        }
        moves.size = size;
        if (row_bytes_ > tuning::narrow_output_bytes) drop_losers(moves);
        kernels_.move(batch, moves);
      });
    });
  }

  /// Those that a hash table shows to be overwritten within the list, which keeps a hub from weighing on its owner.
  static void drop_losers(move_list& moves) {
    uint16_t latest[2 * tuning::block];
    const auto slot = [&](int64_t k) { return scramble(moves.rows[k]) * std::size(latest) >> 32; };
    const int64_t listed = moves.size;
    for (int64_t k = 0; k < listed; ++k) latest[slot(k)] = static_cast<uint16_t>(k);
    int64_t size = 0;
    for (int64_t k = 0; k < listed; ++k) {
      const int64_t rival = latest[slot(k)];
      size = moves.add_if(either(rival == k, moves.rows[rival] != moves.rows[k]), size, moves.items[k], moves.rows[k]);
    }
    moves.size = size;
  }

  const job& work_;
  const put_kernels& kernels_;
  team threads_;
  int64_t row_bytes_;
  int64_t tables_;
  int64_t pitch_;
  uint32_t* latest_;
  std::optional<int64_t> noted_offset_;  // Batches that share their ids share the tables.
};

template <class Items, class Out>
void put_rows(const context& policy, const problem& call, const id_table& ids, const Items& items, const Out& out) {
  const gather_call<Items, Out> copies{items, out, {}, call.merged.width};
  const auto move = [&, gather = choose_gather(copies)](const batch_index& batch, const move_list& moves) {
    gather(&copies, {batch, {moves.items, moves.rows, 0, moves.size, call.how.items}, {0, moves.size}, nullptr});
  };
  const auto find_present = [&](const batch_index& batch, interval block, bool* is_present) {
    for (int64_t i = 0; Items::is_indirect && i < block.size(); ++i) is_present[i] = items[batch].has(block.first + i);
    return Items::is_indirect;
  };
  const put_kernels typed{move, find_present};
  kernel_set erased{};
  erased.call = &typed;
  erased.item_bytes = Items::column_bytes + int64_t{sizeof(typename Out::value_type)};  // Rows of out cost per item.
  run_batches<put_pass>(policy, call, ids, erased);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
