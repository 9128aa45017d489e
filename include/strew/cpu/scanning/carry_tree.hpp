// The carries of a scan's pieces. Each group has a Fenwick tree, so a carry is only about 2 log2(pieces) appends deep.
#pragma once

#include <cstring>

#include "../runtime/scratch.hpp"
#include "scan_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Has a node for each full piece, numbered from 1 as the caller likes. Node 0 stands for a group's start.
class carry_tree {
 public:
  carry_tree(const scan_kernels& kernels, interval columns, int64_t items, arena& memory)
      : kernels_(kernels),
        columns_(columns),
        row_bytes_(kernels.format(columns).bytes),
        nodes_(memory.take<node>(items / tuning::scan_piece_items + 1)),
        rows_(memory.take<std::byte>(capped_product(items / tuning::scan_piece_items + 1, 2 * row_bytes_))) {}

  /// Gives node 0 the carry of no items.
  void clear_start() const {
    kernels_.clear(columns_, prefix(0));
    at(0).items = 0;
  }

  /// Records a piece. Threads may do so for different nodes at once.
  void store(int64_t k, const std::byte* states, int64_t items) const {
    std::memcpy(total(k), states, static_cast<size_t>(row_bytes_));
    at(k).items = items;
  }

  /// Makes a recorded piece the successor of `previous`, which has been linked.
  STREW_DETAIL_NOINLINE void link(int64_t k, int64_t previous) const {
    node& own = at(k);
    if (previous != 0) own.items += at(previous).items;
    own.number = previous == 0 ? 1 : at(previous).number + 1;
    own.below = previous;
    for (int64_t number = own.number; number % 2 == 0; number /= 2) {
      kernels_.append(columns_, total(own.below), total(k), total(k));
      own.below = at(own.below).below;
    }
    if (own.below == 0) {
      std::memcpy(prefix(k), total(k), static_cast<size_t>(row_bytes_));
    } else {
      kernels_.append(columns_, prefix(own.below), total(k), prefix(k));
    }
  }

  /// Records and links a piece as the next node, and clears its states.
  STREW_DETAIL_NOINLINE scan_tally close(scan_tally full, std::byte* states) {
    store(++closed_, states, full.items);
    link(closed_, full.node);
    kernels_.clear(columns_, states);
    return {closed_, 0};
  }

  /// Node 0 must have been cleared. A test for it would be a wrong branch for many unsorted ids.
  STREW_DETAIL_ALWAYS_INLINE scan_carry carry_after(int64_t k) const { return {prefix(k), at(k).items}; }

 private:
  struct node {
    int64_t items;   // Of the group, up to the end of this piece
    int64_t number;  // In the group, from 1
    int64_t below;   // The last node that its total leaves out
  };

  STREW_DETAIL_ALWAYS_INLINE node& at(int64_t k) const { return nodes_[k]; }

  /// Of the last pieces up to this one: as many as the lowest set bit of its number says.
  STREW_DETAIL_ALWAYS_INLINE std::byte* total(int64_t k) const { return rows_ + 2 * k * row_bytes_; }

  /// Of all pieces up to this one.
  STREW_DETAIL_ALWAYS_INLINE std::byte* prefix(int64_t k) const { return total(k) + row_bytes_; }

  const scan_kernels& kernels_;
  interval columns_;
  int64_t row_bytes_;
  node* nodes_;
  std::byte* rows_;
  uint32_t closed_ = 0;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
