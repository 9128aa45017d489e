// Hints that memory will be read soon.
#pragma once

#include "tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

STREW_DETAIL_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

/// For an address that may lie outside its array, where pointer arithmetic would be undefined.
STREW_DETAIL_ALWAYS_INLINE void prefetch_at(const void* base, uint64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(bytes)));
}

/// For a long stream that is read in order, once for each of its lines. It asks for a line of a later window, taking
/// that window's pages in turn. The hardware prefetcher follows each page on its own, so this keeps several of its
/// streams busy where reading in order has one, which is worth a tenth of the bandwidth.
STREW_DETAIL_ALWAYS_INLINE void prefetch_stream([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  constexpr std::uintptr_t line = cache_line;
  constexpr std::uintptr_t page = 4096;
  constexpr std::uintptr_t window = page * tuning::stream_pages;
  const auto here = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t turn = here % window / line;
  const std::uintptr_t there =
      here / window * window + 2 * window + turn % tuning::stream_pages * page + turn / tuning::stream_pages * line;
  constexpr int to_second_level = 2;
  __builtin_prefetch(reinterpret_cast<const void*>(there), 0, to_second_level);  // NOLINT(performance-no-int-to-ptr)
#endif
}

inline constexpr int64_t ids_per_line = cache_line / int64_t{sizeof(int64_t)};

}  // namespace strew::detail::STREW_DETAIL_CPU
