// Stores that bypass the caches.
#pragma once

#include <cstddef>
#include <cstring>

#include "pack.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_AVX2
/// Copies bytes. Only for processors with AVX2.
STREW_DETAIL_TARGET_AVX2 inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) {
  using chunk = pack<long long, 4>::vector;
  const size_t head = least(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % sizeof(chunk));
  const size_t tail = bytes - (bytes - head) % sizeof(chunk);
  if (head > 0) std::memcpy(to, from, head);
  for (size_t at = head; at < tail; at += sizeof(chunk)) {
    const chunk value = pack<long long, 4>::load(from + at).lanes;
#if defined(__clang__)
    __builtin_nontemporal_store(value, reinterpret_cast<chunk*>(to + at));
#else
    __builtin_ia32_movntdq256(reinterpret_cast<chunk*>(to + at), value);
#endif
  }
  if (tail < bytes) std::memcpy(to + tail, from + tail, bytes - tail);
}

/// Orders this thread's streaming stores before its later ones, such as the one that reports its task as done.
inline void end_streaming() { __builtin_ia32_sfence(); }
#else
inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) { std::memcpy(to, from, bytes); }
inline void end_streaming() {}
#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
