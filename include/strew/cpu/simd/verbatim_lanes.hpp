// Loads and stores of adjacent values of any type, bit for bit.
#pragma once

#include <cstddef>
#include <cstring>

#include "pack.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <size_t Size>
struct raw_bytes {
  std::byte bytes[Size];

  STREW_DETAIL_ALWAYS_INLINE static raw_bytes load(const void* from) {
    raw_bytes loaded;
    std::memcpy(loaded.bytes, from, Size);
    return loaded;
  }
  STREW_DETAIL_ALWAYS_INLINE void store(void* to) const { std::memcpy(to, bytes, Size); }
};

#if STREW_DETAIL_AVX2
/// So many bytes, as a vector where they fill a wide register. A struct would be copied in the baseline's pieces.
template <size_t Size>
using bytes_at_once =
    std::conditional_t<Size == 64, pack<int64_t, 8>, std::conditional_t<Size == 32, pack<int64_t, 4>, raw_bytes<Size>>>;
#else
template <size_t Size>
using bytes_at_once = raw_bytes<Size>;
#endif

/// Copies N adjacent values bit for bit.
template <int N>
struct verbatim_lanes {
  static constexpr int count = N;
  template <class T>
  using of = bytes_at_once<sizeof(T) * N>;

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE static of<T> load(const T* row, int64_t column, int64_t /*stride*/) {
    return of<T>::load(row + column);
  }

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE static void store(T* row, int64_t column, int64_t /*stride*/, const of<T>& values) {
    values.store(row + column);
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
