// Puts the entries of some ranks in their places: a quicksort that skips the parts with no wanted rank. So it selects
// in linear time, and sorts where all ranks are wanted. No two entries are equal, and no inner loop branches on them.
#pragma once

#include <utility>

#include "../../core/arithmetic.hpp"
#include "../../core/ordering.hpp"
#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// An item's key, and its index among the items of its group.
template <class Key>
class order_entry {
 public:
  order_entry() = default;
  STREW_DETAIL_ALWAYS_INLINE order_entry(Key key, int64_t index) : key_(key), index_(index) {}

  /// Follows every item's entry, as Entry(0, 0) follows none.
  static order_entry highest() { return {~Key{0}, INT64_MAX}; }

  STREW_DETAIL_ALWAYS_INLINE Key key() const { return key_; }
  STREW_DETAIL_ALWAYS_INLINE int64_t index() const { return index_; }

  STREW_DETAIL_ALWAYS_INLINE bool operator<(const order_entry& other) const {
    return either(key_ < other.key_, both(key_ == other.key_, index_ < other.index_));
  }

 private:
  Key key_;
  int64_t index_;
};

/// In one word, which limits a group to 2^32 items.
template <>
class order_entry<uint32_t> {
 public:
  order_entry() = default;
  STREW_DETAIL_ALWAYS_INLINE order_entry(uint32_t key, int64_t index)
      : word_(uint64_t{key} << 32 | static_cast<uint64_t>(index)) {}

  static order_entry highest() { return {UINT32_MAX, UINT32_MAX}; }

  STREW_DETAIL_ALWAYS_INLINE uint32_t key() const { return static_cast<uint32_t>(word_ >> 32); }
  STREW_DETAIL_ALWAYS_INLINE int64_t index() const { return static_cast<uint32_t>(word_); }
  STREW_DETAIL_ALWAYS_INLINE bool operator<(const order_entry& other) const { return word_ < other.word_; }

 private:
  uint64_t word_;
};

/// Sorts up to tuning::few_entries: the rank of each is the number of smaller ones.
template <class Entry>
void sort_few(Entry* entries, int64_t count) {
  Entry given[tuning::few_entries];
  for (int64_t i = 0; i < count; ++i) given[i] = entries[i];
  for (int64_t i = 0; i < count; i += 2) {
    const Entry a = given[i];
    const Entry b = given[least(i + 1, count - 1)];
    int64_t below_a = 0;
    int64_t below_b = 0;
    for (int64_t j = 0; j < count; ++j) {
      below_a += given[j] < a ? 1 : 0;
      below_b += given[j] < b ? 1 : 0;
    }
    entries[below_a] = a;
    entries[below_b] = b;
  }
}

template <class Entry>
void heap_sort(Entry* entries, int64_t count) {
  const auto sink = [entries](int64_t node, int64_t size) {
    for (int64_t child = 2 * node + 1; child < size; node = child, child = 2 * node + 1) {
      if (child + 1 < size && entries[child] < entries[child + 1]) ++child;
      if (entries[child] < entries[node]) return;
      std::swap(entries[node], entries[child]);
    }
  };
  for (int64_t node = count / 2; node-- > 0;) sink(node, count);
  while (--count > 0) {
    std::swap(entries[0], entries[count]);
    sink(0, count);
  }
}

/// Moves the entries that are at most `pivot` to the front, and returns their number.
template <class Entry>
int64_t partition_entries(Entry* entries, int64_t count, const Entry pivot) {
  int64_t front = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Entry entry = entries[i];
    entries[i] = entries[front];
    entries[front] = entry;
    front += pivot < entry ? 0 : 1;
  }
  return front;
}

/// Of some evenly spaced entries, the one that should lie nearest to `rank`. It is never the largest of them, so that
/// neither side of a partition is empty.
template <class Entry>
Entry choose_pivot(const Entry* entries, int64_t count, int64_t rank) {
  if (count < tuning::least_sampled_entries) {
    const Entry a = entries[0];
    const Entry b = entries[count / 2];
    return detail::clamp(entries[count - 1], detail::least(a, b), detail::greatest(a, b));
  }
  constexpr int64_t size = tuning::few_entries;
  Entry samples[size];
  for (int64_t k = 0; k < size; ++k) samples[k] = entries[count / size * k];
  cpu::sort_few(samples, size);
  return samples[least(rank * size / count, size - 2)];
}

/// After `tries` partitions in a row, the pivots have been unlucky, and a heap sort bounds the time.
template <class Entry>
STREW_DETAIL_NOINLINE void arrange_within(Entry* entries, int64_t count, rank_range wanted, int tries) {
  while (count > tuning::few_entries) {
    if (tries-- == 0) return cpu::heap_sort(entries, count);
    wanted = {greatest<int64_t>(wanted.first, 0), least(wanted.last, count)};
    const int64_t front =
        cpu::partition_entries(entries, count, cpu::choose_pivot(entries, count, (wanted.first + wanted.last) / 2));
    if (wanted.last <= front) {
      count = front;
      continue;
    }
    if (wanted.first < front) cpu::arrange_within(entries, front, wanted, tries);
    entries += front;
    count -= front;
    wanted = {wanted.first - front, wanted.last - front};
  }
  cpu::sort_few(entries, count);
}

/// Afterwards each wanted rank has its entry. The range may reach past either end.
template <class Entry>
STREW_DETAIL_ALWAYS_INLINE void arrange(Entry* entries, int64_t count, rank_range wanted) {
  if (count > 1 && greatest<int64_t>(wanted.first, 0) < least(wanted.last, count))
    cpu::arrange_within(entries, count, wanted, tuning::most_partitions);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
