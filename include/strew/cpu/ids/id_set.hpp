// The ids that occur in a line, as a bit for each that could. Where those are not too many, this ranks them without
// sorting.
#pragma once

#include "../runtime/scratch.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class id_set {
 public:
  /// Whether it takes no more than a word for each item.
  static bool suits(const grouping& grouped) { return grouped.groups / word_bits < grouped.items; }

  id_set(const host_context& context, const id_lines& ids)
      : items_(ids.grouped.items),
        groups_(ids.grouped.groups),
        size_(divide_up(groups_, word_bits)),
        threads_(context.threads.for_bytes(capped_product(items_, sizeof(int64_t)))),
        copies_(least<int64_t>(threads_.size(), divide_up(items_, greatest<int64_t>(size_, 1)))),
        memory_(context),
        words_(memory_.take<uint64_t>(copies_ * size_)),
        ranks_(memory_.take<int64_t>(size_)) {}

  /// Lists the distinct ids, and returns their number. An id below the range gets the rank -1, and one above `beyond`.
  int64_t rank(const id_line& entries, int64_t* ranks, int64_t* ids, int64_t beyond) const {
    mark(entries);
    int64_t count = 0;
    for (int64_t w = 0; w < size_; ++w) ranks_[w] = std::exchange(count, count + ones(words_[w]));
    threads_.for_parts(size_, [&](interval part, int /*worker*/) {
      for (int64_t w = part.first; w < part.last; ++w) {
        int64_t* next = ids + ranks_[w];
        for (uint64_t rest = words_[w]; rest != 0; rest &= rest - 1) *next++ = w * word_bits + ones(~rest & (rest - 1));
      }
    });
    threads_.for_parts(items_, [&](interval part, int /*worker*/) {
      for (const id_block block : id_blocks(entries, part)) {
        for (int64_t i = 0; i < block.size; ++i)
          ranks[block.first + i] = in_range(block[i], groups_) ? rank_of(block[i]) : block[i] < 0 ? -1 : beyond;
      }
    });
    return count;
  }

 private:
  static constexpr int64_t word_bits = 64;

  /// The number of bits that are set. Without a -m flag, the compiler's popcount is a call.
  STREW_DETAIL_ALWAYS_INLINE static int64_t ones(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return static_cast<int64_t>(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
  }

  STREW_DETAIL_ALWAYS_INLINE static uint64_t bit_of(int64_t id) { return uint64_t{1} << (id & (word_bits - 1)); }
  STREW_DETAIL_ALWAYS_INLINE static uint64_t word_of(int64_t id) { return static_cast<uint64_t>(id) / word_bits; }

  STREW_DETAIL_ALWAYS_INLINE int64_t rank_of(int64_t id) const {
    return ranks_[word_of(id)] + ones(words_[word_of(id)] & (bit_of(id) - 1));
  }

  /// Sets the bit of each id. Every task fills a copy of the set, and the copies are then joined in the first.
  void mark(const id_line& entries) const {
    threads_.for_each(copies_, [&](int64_t copy, int /*worker*/) {
      uint64_t* const words = words_ + copy * size_;
      for (int64_t w = 0; w < size_; ++w) words[w] = 0;
      const int64_t groups = groups_;
      for (const id_block block : id_blocks(entries, share(items_, copies_, copy))) {
        for (int64_t i = 0; i < block.size; ++i) {
          if (in_range(block[i], groups)) words[word_of(block[i])] |= bit_of(block[i]);
        }
      }
    });
    threads_.for_parts(copies_ > 1 ? size_ : 0, [&](interval part, int /*worker*/) {
      for (int64_t copy = 1; copy < copies_; ++copy) {
        for (int64_t w = part.first; w < part.last; ++w) words_[w] |= words_[copy * size_ + w];
      }
    });
  }

  int64_t items_;
  int64_t groups_;
  int64_t size_;
  team threads_;
  int64_t copies_;
  scratch_pile memory_;
  uint64_t* words_;
  int64_t* ranks_;  // Of each word's first id
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
