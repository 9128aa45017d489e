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

inline constexpr int64_t ids_per_line = cache_line / int64_t{sizeof(int64_t)};

}  // namespace strew::detail::STREW_DETAIL_CPU
