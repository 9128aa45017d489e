// Hints that memory will be read soon. A hint may point anywhere, so addresses are formed as integers.
#pragma once

#include "../../core/rows.hpp"
#include "../base/interval.hpp"
#include "../base/processor.hpp"
#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

STREW_DETAIL_ALWAYS_INLINE void prefetch([[maybe_unused]] uint64_t address) {
#if defined(__GNUC__)
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(static_cast<std::uintptr_t>(address)));
#endif
}

template <class T>
STREW_DETAIL_ALWAYS_INLINE void prefetch(const T* array, uint64_t element) {
  prefetch(reinterpret_cast<std::uintptr_t>(array) + element * sizeof(T));
}

/// Fetches a fixed distance ahead in an array that is read in order. Call it once for each cache line.
template <class T>
STREW_DETAIL_ALWAYS_INLINE void prefetch_stream(const T* here) {
  prefetch(here, tuning::prefetch_bytes / sizeof(T));
}

/// Fetches `count` columns of a row. If `Known` is not 0, the loop covers that many columns instead, so that it
/// unrolls. It must then reach to within a cache line of the last.
template <int64_t Known = 0>
struct column_prefetcher {
  int64_t first;
  int64_t count;
  bool jumps;  // Whether the next row lies elsewhere. The row's end, which may spill over, is then fetched too.

  template <int64_t Bits, int64_t Trailer>
  STREW_DETAIL_ALWAYS_INLINE void operator()(row_address<Bits, Trailer> row) const {
    const auto bytes = [](int64_t columns) STREW_DETAIL_INLINE_LAMBDA {
      return Bits < 8 ? static_cast<uint64_t>(columns) / 2 : static_cast<uint64_t>(columns * (Bits / 8));
    };
    const uint64_t start = row.start + bytes(first);
    if constexpr (Known > 0) {
      STREW_DETAIL_UNROLL
      for (uint64_t at = 0; at <= (Known * Bits - 1) / 8; at += cache_line) prefetch(start + at);
    } else {
      for (uint64_t at = 0; at < bytes(count); at += cache_line) prefetch(start + at);
    }
    if (jumps) prefetch(start + bytes(count) + Trailer - 1);
  }

  /// The same hint for arrays in which each column is a sum of `terms` columns, or all are one sum unless it `varies`.
  STREW_DETAIL_ALWAYS_INLINE column_prefetcher<0> for_sums(int64_t terms, bool varies) const {
    return {varies ? first * terms : 0, varies ? count * terms : terms, terms > 0};
  }

  STREW_DETAIL_ALWAYS_INLINE void operator()(row_address<0> value) const { prefetch(value.start); }
};

inline constexpr column_prefetcher<1> first_column{0, 1, false};

/// A sweep's lead that asks for no prefetches at all.
inline constexpr int64_t no_prefetch = -1;

/// Prefetches for a pass over some columns of a tile of consecutive rows. Memory takes up to twice as long to deliver
/// cache lines in that order as in its own. So where rows have no gaps, the passes together *sweep* a later tile from
/// end to end.
template <int64_t Known, bool MayIdle>
class pass_prefetcher {
 public:
  /// The sweep runs `sweep_lead` rows ahead. If that is 0, the pass fetches its own columns, `ahead` rows ahead, and if
  /// it is `no_prefetch`, nothing, where the pass `MayIdle`.
  STREW_DETAIL_ALWAYS_INLINE pass_prefetcher(column_prefetcher<Known> columns, interval tile, int64_t ahead,
                                             int64_t sweep_lead)
      : columns_(columns), row_(tile.first + ahead), is_idle_(sweep_lead == no_prefetch) {
    if (sweep_lead <= 0) return;
    columns_.first *= tile.size();
    row_ = tile.first + sweep_lead;
    row_step_ = 0;
    column_step_ = columns.count;
  }

  /// Once for each row.
  template <class Rows>
  STREW_DETAIL_ALWAYS_INLINE void advance(const Rows& rows) {
    if (MayIdle && is_idle_) return;
    rows.locate(row_, columns_);
    row_ += row_step_;
    columns_.first += column_step_;
  }

 private:
  column_prefetcher<Known> columns_;
  int64_t row_;
  bool is_idle_;
  int64_t row_step_ = 1;
  int64_t column_step_ = 0;
};

/// How many rows of such items are in flight when the prefetches run a steady distance ahead.
template <class Items>
STREW_DETAIL_ALWAYS_INLINE constexpr int64_t rows_ahead(int64_t width, int64_t at_least, int64_t at_most) {
  return clamp(tuning::prefetch_bytes / greatest<int64_t>(width * Items::column_bytes, 1), at_least, at_most);
}

/// Likewise for rows that are far apart.
template <class Items>
STREW_DETAIL_ALWAYS_INLINE int64_t lookups_ahead(int64_t width, bool looks_far = this_processor().looks_far_ahead) {
  const int64_t bytes = looks_far ? tuning::far_lookup_bytes : tuning::lookup_bytes;
  return clamp(bytes / greatest<int64_t>(width * Items::column_bytes, 1), tuning::least_lookups, tuning::most_lookups);
}

template <class Rows>
STREW_DETAIL_ALWAYS_INLINE void prefetch_row(const Rows& rows, int64_t item, int64_t width,
                                             bool jumps = Rows::is_indirect) {
  rows.locate(item, column_prefetcher<>{0, width, jumps && width > 1});
}

inline constexpr int64_t ids_per_cache_line = cache_line / int64_t{sizeof(int64_t)};

/// Fetches ahead of a block of ids or offsets, which are read in order.
STREW_DETAIL_ALWAYS_INLINE void prefetch_ids(const int64_t* here, int64_t count) {
  for (int64_t i = 0; i < count; i += ids_per_cache_line) prefetch_stream(here + i);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
