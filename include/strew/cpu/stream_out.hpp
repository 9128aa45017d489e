// Stores that bypass the caches.
#pragma once

#include <cstddef>
#include <cstring>

#include "target.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD && defined(__SSE2__)
inline constexpr bool has_streaming_stores = true;

inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) {
  using chunk = long long __attribute__((vector_size(16)));
  const size_t head = least(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % sizeof(chunk));
  const size_t tail = bytes - (bytes - head) % sizeof(chunk);
  if (head > 0) std::memcpy(to, from, head);
  for (size_t at = head; at < tail; at += sizeof(chunk)) {
    chunk value;
    std::memcpy(&value, from + at, sizeof(chunk));
#if defined(__clang__)
    __builtin_nontemporal_store(value, reinterpret_cast<chunk*>(to + at));
#else
    __builtin_ia32_movntdq(reinterpret_cast<chunk*>(to + at), value);
#endif
  }
  if (tail < bytes) std::memcpy(to + tail, from + tail, bytes - tail);
}

inline void end_streaming() { __builtin_ia32_sfence(); }
#else
inline constexpr bool has_streaming_stores = false;
inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) { std::memcpy(to, from, bytes); }
inline void end_streaming() {}
#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
