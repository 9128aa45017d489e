// The states of the pieces of long sorted groups, which wait until all tasks are done and are then merged pairwise.
#pragma once

#include "../job.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class carry_table {
 public:
  struct carry {
    int64_t group;  // -1 if the carry is unused
    int64_t items;
    interval piece;
    int64_t row;  // Of the group's result, once that is written
  };

  carry_table(const reduction_job& work, arena& memory)
      : kernels_(work.kernels),
        piece_(piece_items_for(work)),
        size_(work.items() > piece_ ? 2 * divide_up(work.items(), piece_) : 0),
        carries_(memory.take<carry>(size_)),
        states_{memory.take<std::byte>(capped_product(size_, kernels_.row_bytes)), kernels_.row_bytes, nullptr, 0} {}

  /// The length of a piece. Carries are set aside for every piece that there might be. Pieces of very wide rows grow to
  /// bound those at an id an item, as far as rounding allows.
  static int64_t piece_items_for(const reduction_job& work) {
    if (work.items() <= tuning::min_piece_items) return tuning::min_piece_items;
    const int64_t width = work.merged.full_width;
    const int64_t by_memory = capped_product(width, 2 * work.kernels.state_bytes) / int64_t{sizeof(int64_t)};
    const int64_t items =
        greatest(clamp(tuning::piece_values / width, tuning::min_piece_items, tuning::max_piece_items),
                 least(by_memory, work.items() / tuning::min_pieces));
    return work.kernels.rounds ? least(items, tuning::max_rounded_piece_items * work.kernels.run_lanes) : items;
  }

  int64_t piece_items() const { return piece_; }
  int64_t size() const { return size_; }
  const carry& operator[](int64_t slot) const { return carries_[slot]; }

  void clear() const {
    for (int64_t k = 0; k < size_; ++k) carries_[k].group = -1;
  }

  /// Folds a piece into its carry. Each stretch of a piece's length has two slots: at most one long group continues
  /// with a new piece, and one starts after that.
  void fold(const batch_index& batch, int64_t group, interval piece, bool starts_group, const int64_t* order) const {
    const int64_t slot = piece.first / piece_ * 2 + (starts_group ? 1 : 0);
    const int64_t bounds[] = {piece.first, piece.last};
    kernels_.fold_runs({batch}, run_list::into_slots(bounds, 1, &carries_[slot].items, order), states_.from(slot));
    carries_[slot].group = group;
    carries_[slot].piece = piece;
  }

  /// Writes the result of each long group to row_of(group, the stretch in which it starts).
  void finish(const team& threads, const batch_index& batch, function_ref<int64_t(int64_t, int64_t)> row_of) const {
    threads.for_bytes(size_ / 2 * kernels_.row_bytes).for_parts(size_ / 2, [&](interval stretches, int /*worker*/) {
      for (int64_t first = stretches.first * 2 + 1; first < stretches.last * 2; first += 2) {
        carry whole = carries_[first];
        if (whole.group < 0) continue;
        const int64_t row = carries_[first].row = row_of(whole.group, first / 2);
        int64_t pieces = 1;
        for (int64_t k = first + 1; k < size_ && carries_[k].group == whole.group; k += 2, ++pieces) {
          whole.items += carries_[k].items;
          carries_[k].row = row;
        }
        merge_pieces(first, {0, pieces});
        if (whole.items == 0) {
          kernels_.finish_empty({batch}, row, row + 1);
        } else {
          kernels_.finish({batch}, {consecutive_slots(), &row, &whole.items, 1}, states_.from(first));
        }
      }
    });
  }

 private:
  /// Merges some pieces of the group that starts in the slot `first`, and returns the states of the earliest, which
  /// hold the total. Halving keeps the chain of roundings short.
  state_table merge_pieces(int64_t first, interval pieces) const {  // NOLINT(misc-no-recursion)
    if (pieces.size() == 1) return states_.from(pieces.first == 0 ? first : first + 2 * pieces.first - 1);
    const int64_t middle = pieces.first + pieces.size() / 2;
    const state_table total = merge_pieces(first, {pieces.first, middle});
    kernels_.merge_pieces(carries_[first].group, total, merge_pieces(first, {middle, pieces.last}));
    return total;
  }

  const reduction_kernels& kernels_;
  int64_t piece_;
  int64_t size_;
  carry* carries_;
  state_table states_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
