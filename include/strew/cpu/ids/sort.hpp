// A stable parallel radix sort of (key, position) pairs, least significant digit first.
#pragma once

#include <utility>

#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class pair_sorter {
 public:
  /// Lays out the scratch for sorting `size` keys of `key_bits` bits.
  pair_sorter(int64_t size, int key_bits, const team& threads, arena& memory)
      : size_(size),
        threads_(threads.for_bytes(capped_product(size, 2 * sizeof(int64_t)))),
        passes_(static_cast<int>(divide_up(key_bits, size < few_keys ? 8 : 11))),
        digit_bits_(passes_ == 0 ? 0 : static_cast<int>(divide_up(key_bits, passes_))),
        cursors_(memory.take<int64_t>(int64_t{threads_.size()} << digit_bits_)),
        keys_(memory.take<int64_t>(size)),
        positions_(memory.take<int64_t>(size)) {}

  /// Sorts the keys in place, as unsigned, and writes where each came from.
  void sort(int64_t* keys, int64_t* positions) const {
    pairs from{keys, nullptr};
    pairs to{keys_, passes_ % 2 == 1 ? positions : positions_};  // So that the last pass writes to `positions`
    for (int pass = 0; pass < passes_; ++pass) {
      sort_by_digit(from, to, pass * digit_bits_);
      std::swap(from, to);
      to.positions = from.positions == positions ? positions_ : positions;
    }
    if (from.keys == keys && passes_ > 0) return;
    threads_.for_parts(size_, [&](interval part, int /*worker*/) {
      for (int64_t i = part.first; i < part.last; ++i) {
        keys[i] = from.keys[i];
        if (passes_ == 0) positions[i] = i;
      }
    });
  }

 private:
  static constexpr int64_t few_keys = 1 << 14;  // They do not repay clearing large histograms.

  struct pairs {
    int64_t* keys;
    int64_t* positions;  // Null for 0, 1, 2, ...
  };

  void sort_by_digit(pairs from, pairs to, int shift) const {
    const int64_t parts = threads_.size();
    const int64_t digits = int64_t{1} << digit_bits_;
    const auto digit = [=](int64_t key) {
      return static_cast<int64_t>(static_cast<uint64_t>(key) >> shift) & (digits - 1);
    };
    threads_.for_each(parts, [&](int64_t k, int /*worker*/) {
      int64_t* counts = cursors_ + k * digits;
      const interval part = share(size_, parts, k);
      for (int64_t d = 0; d < digits; ++d) counts[d] = 0;
      for (int64_t i = part.first; i < part.last; ++i) ++counts[digit(from.keys[i])];
    });
    for (int64_t d = 0, total = 0; d < digits; ++d) {
      for (int64_t k = 0; k < parts; ++k) total += std::exchange(cursors_[k * digits + d], total);
    }
    threads_.for_each(parts, [&](int64_t k, int /*worker*/) {
      int64_t* cursors = cursors_ + k * digits;
      const interval part = share(size_, parts, k);
      for (int64_t i = part.first; i < part.last; ++i) {
        const int64_t key = from.keys[i];
        const int64_t place = cursors[digit(key)]++;
        to.keys[place] = key;
        to.positions[place] = from.positions == nullptr ? i : from.positions[i];
      }
    });
  }

  int64_t size_;
  team threads_;
  int passes_;
  int digit_bits_;
  int64_t* cursors_;
  int64_t* keys_;
  int64_t* positions_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
