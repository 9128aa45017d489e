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

/// For a stream that is read in order.
STREW_DETAIL_ALWAYS_INLINE void prefetch_ahead(const void* address) { prefetch_at(address, tuning::prefetch_bytes); }

}  // namespace strew::detail::STREW_DETAIL_CPU
