// Asks the processor for its features, and derives the rest of its facts from those.
#pragma once

#include "processor.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

#if STREW_DETAIL_AVX2 && !defined(STREW_NO_DISPATCH)

inline bool supports_f16c() {
#if !defined(__clang__) && __GNUC__ >= 11
  return __builtin_cpu_supports("f16c");
#else  // Not every other compiler knows that name.
  uint32_t eax = 1, ebx = 0, ecx = 0, edx = 0;
  __asm__ volatile("cpuid" : "+a"(eax), "=b"(ebx), "+c"(ecx), "=d"(edx));
  return (ecx >> 29 & 1U) != 0;
#endif
}

#endif

STREW_DETAIL_COMPILED processor detect_processor() {
  processor facts{};
  bool has_vbmi = false;
  bool is_amd = false;
#if STREW_DETAIL_AVX2 && !defined(STREW_NO_DISPATCH)
  // Each feature is tested by itself, since a hypervisor may hide any.
  __builtin_cpu_init();  // In case of a call from a static constructor
  facts.has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                   __builtin_cpu_supports("popcnt") && supports_f16c();
  facts.has_avx512 = facts.has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                     __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  has_vbmi |= static_cast<bool>(__builtin_cpu_supports("avx512vbmi"));
  is_amd |= static_cast<bool>(__builtin_cpu_is("amd"));
#elif STREW_DETAIL_AVX2
  facts.has_avx2 = true;
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
  facts.has_avx512 = true;
#endif
#if defined(__AVX512VBMI__)
  has_vbmi = true;
#endif
#endif
  // Streaming stores of 16 bytes gain little. Xeons from Skylake to Cooper Lake, the only processors with AVX-512 but
  // not VBMI, stream more slowly than they store.
  facts.streams_large_outputs = facts.has_avx2 && (!facts.has_avx512 || has_vbmi);
#if defined(__x86_64__)
  facts.prefetches_outputs = true;  // Arm's cores see that a whole cache line is overwritten, and do not read it.
#endif
  // Zen 3's own prefetcher is up to 1.25 times as fast without hints. It stands for AMD's other cores without AVX-512.
  facts.prefetches_wide_rows = !(is_amd && facts.has_avx2 && !facts.has_avx512);
  facts.looks_far_ahead = facts.has_avx512;  // Older cores lose by it.
  return facts;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
