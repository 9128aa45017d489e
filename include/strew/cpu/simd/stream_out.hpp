// Stores that bypass the caches.
#pragma once

#include <cstddef>
#include <cstring>

#include "pack.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Arm's cores see for themselves that whole lines are overwritten, and a prefetch would read those for nothing.
#if defined(__x86_64__)
inline constexpr bool stores_wait_for_lines = true;
#else
inline constexpr bool stores_wait_for_lines = false;
#endif

#if STREW_DETAIL_AVX2
/// Whether streaming repays putting rows together first. Streaming stores of 16 bytes gain little, and on Xeons from
/// Skylake to Cooper Lake, the only ones with AVX-512 but not VBMI, a core streams more slowly than it stores.
inline bool prefers_streaming() {
#if defined(STREW_DETAIL_ALWAYS_STREAMS)
  return uses_avx2();
#elif defined(STREW_NO_DISPATCH) && defined(__AVX512BW__) && !defined(__AVX512VBMI__)
  return false;
#elif defined(STREW_NO_DISPATCH)
  return true;
#else
  return uses_avx2() && (!__builtin_cpu_supports("avx512bw") || __builtin_cpu_supports("avx512vbmi"));
#endif
}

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

inline void end_streaming() { __builtin_ia32_sfence(); }
#else
inline bool prefers_streaming() { return false; }
inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) { std::memcpy(to, from, bytes); }
inline void end_streaming() {}
#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
