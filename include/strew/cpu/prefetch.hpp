// Hints that memory will be read soon. A hint may point anywhere, so addresses are formed as integers.
#pragma once

#include "tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class T>
STREW_DETAIL_ALWAYS_INLINE void prefetch([[maybe_unused]] const T* array, [[maybe_unused]] uint64_t element) {
#if defined(__GNUC__)
  const auto address = reinterpret_cast<std::uintptr_t>(array) + static_cast<std::uintptr_t>(element * sizeof(T));
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
#endif
}

/// For an array that is read in order, once for each of its lines.
template <class T>
STREW_DETAIL_ALWAYS_INLINE void prefetch_stream(const T* here) {
  prefetch(here, tuning::prefetch_bytes / sizeof(T));
}

struct prefetcher {
  template <class T>
  STREW_DETAIL_ALWAYS_INLINE void operator()(const T* array, uint64_t element) const {
    prefetch(array, element);
  }
};

template <class Items>
inline constexpr int64_t columns_per_line = greatest<int64_t>(cache_line / Items::column_bytes, 1);

/// How many rows of such items are in flight when the prefetches run a steady distance ahead.
template <class Items>
STREW_DETAIL_ALWAYS_INLINE int64_t rows_ahead(int64_t width, int64_t at_least, int64_t at_most) {
  return clamp(tuning::prefetch_bytes / greatest<int64_t>(width * Items::column_bytes, 1), at_least, at_most);
}

/// A row need not start on a line, so where the one before has not been read, its end is fetched too.
template <class Items, class Rows>
STREW_DETAIL_ALWAYS_INLINE void prefetch_row(const Rows& rows, int64_t item, int64_t width,
                                             bool jumps = Items::is_indirect) {
  for (int64_t column = 0; column < width; column += columns_per_line<Items>) rows.locate(item, column, prefetcher{});
  if (jumps && width > 1) rows.locate(item, width - 1, prefetcher{});
}

inline constexpr int64_t ids_per_line = cache_line / int64_t{sizeof(int64_t)};

}  // namespace strew::detail::STREW_DETAIL_CPU
