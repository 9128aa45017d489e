// Copies the last item of each id to that row of out.
//
// Where ids must repeat, threads note the last position of each in tables of their own, and only those rows are read.
// Else the items are copied in place, in order.
#pragma once

#include <cstring>

#include "owner_pass.hpp"
#include "row_copy.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class winner_pass {
 public:
  winner_pass(const job& work, const team& threads, arena& memory)
      : work_(work),
        kernels_(move_kernels::of(work)),
        threads_(threads),
        tables_(team_for_ids(threads, work.ids).limited_to(work.items() / work.groups()).size()),
        pitch_(whole_lines(work.groups())),
        latest_(memory.take<uint32_t>(tables_ * pitch_)) {}

  static bool checks_first() { return true; }
  static bool scales_poorly() { return false; }

  /// Returns false for bad ids.
  bool run(const batch_index& batch, const id_line& ids) {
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
    return valid || work_.ids.grouped.skip_out_of_range;
  }

  void move_winners(const batch_index& batch) const {
    threads_.for_bytes(work_.batch_bytes() / work_.items() * work_.groups())
        .for_parts(work_.groups(), [&](interval part, int /*worker*/) {
          move_list moves;
          for (int64_t first = part.first; first < part.last; first += tuning::block) {
            int64_t size = 0;
            for (int64_t row = first, last = least(first + tuning::block, part.last); row < last; ++row) {
              uint32_t winner = 0;
              for (int64_t k = 0; k < tables_; ++k) winner = greatest(winner, latest_[k * pitch_ + row]);
              size = moves.add_if(winner != 0, size, int64_t{winner} - 1, row);
            }
            kernels_.move(batch, moves, size);
          }
        });
  }

  const job& work_;
  const move_kernels& kernels_;
  team threads_;
  int64_t tables_;
  int64_t pitch_;
  uint32_t* latest_;
  std::optional<int64_t> noted_offset_;  // Batches that share their ids share the tables.
};

/// In place, for one column: listing an item for its owner would cost more than copying it. One thread takes a batch.
template <class Items, class Out>
class column_pass {
 public:
  using call_type = gather_call<Items, Out>;

  column_pass(const job& work, const team& /*threads*/, arena& /*memory*/) : work_(work) {}

  static bool checks_first() { return false; }
  static bool scales_poorly() { return true; }

  bool run(const batch_index& batch, const id_line& ids) const {
    const call_type& call = *static_cast<const call_type*>(work_.kernels.call);
    const int64_t step = ids.is_direct() ? size_limit : tuning::block;
    int64_t buffer[tuning::block];
    for (int64_t first = 0; first < work_.items(); first += step) {
      const int64_t size = least(step, work_.items() - first);
      copy(call.table[batch], call.out[batch], {ids.read(first, size, buffer), nullptr, first, size, work_.groups()});
    }
    return true;
  }

 private:
  template <class From, class To>
  static void copy(const From items, const To out, const item_list list) {
    const auto copy_one = [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
      if (!STREW_DETAIL_LIKELY(in_range(list.slots[k], list.table_size) && items.has(list.first_position + k))) return;
      out[list.slots[k]].template store<one_lane<>>(0, items[list.first_position + k].template load<one_lane<>>(0));
    };
    int64_t k = 0;
    for (; k + ids_per_line + tuning::slot_prefetch_rows <= list.size; k += ids_per_line) {
      prefetch_stream(list.slots + k);
      items.locate(list.first_position + k + tuning::block, first_column);
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; j < ids_per_line; ++j) {
        out.locate(list.slots[k + j + tuning::slot_prefetch_rows], first_column);
        copy_one(k + j);
      }
    }
    for (; k < list.size; ++k) copy_one(k);
  }

  const job& work_;
};

template <class Items, class Out>
void put_rows(const context& policy, const problem& call, const id_table& ids, const Items& items, const Out& out) {
  const grouping& grouped = call.grouped;
  with_move_kernels<true>(call, items, out, [&](kernel_set kernels) {
    if (grouped.items / tuning::items_to_repeat >= grouped.groups && grouped.items < UINT32_MAX)
      return run_batches<winner_pass>(policy, call, ids, kernels);
    if (call.merged.width > 1) return run_batches<in_place_pass>(policy, call, ids, kernels);
    const gather_call<Items, Out> typed{items, out, {}, 1};
    kernels.call = &typed;
    run_batches<column_pass<Items, Out>>(policy, call, ids, kernels);
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
