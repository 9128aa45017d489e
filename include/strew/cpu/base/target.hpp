// What this file is being compiled for, and which instruction set its kernels use at run time.
#pragma once

#include <atomic>

#include "../../core/fast_math.hpp"
#include "../../core/sizes.hpp"

// nvcc's device pass sees host code too, and rejects vector types in it.
#if (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 9)) && !defined(STREW_NO_SIMD) && !defined(__CUDA_ARCH__)
#define STREW_DETAIL_SIMD 1
#else
#define STREW_DETAIL_SIMD 0
#endif

#if STREW_DETAIL_SIMD && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define STREW_DETAIL_AVX2 2  // Always
#elif STREW_DETAIL_SIMD && defined(__x86_64__) && !defined(STREW_NO_DISPATCH)
#define STREW_DETAIL_AVX2 1  // Where the processor has it
#else
#define STREW_DETAIL_AVX2 0
#endif

// The back end's namespace is named after the settings that change its results or the instructions it needs, and the
// policies live in it. So the linker never swaps a call's code for that of a file which was built with other ones.
#if defined(__AVX512F__) || defined(__ARM_FEATURE_SVE)
#define STREW_DETAIL_TAG_LEVEL 4
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define STREW_DETAIL_TAG_LEVEL 3
#elif defined(__AVX__)
#define STREW_DETAIL_TAG_LEVEL 2
#elif defined(__SSE4_1__)
#define STREW_DETAIL_TAG_LEVEL 1
#else
#define STREW_DETAIL_TAG_LEVEL 0
#endif

#if defined(STREW_NO_SIMD)
#define STREW_DETAIL_TAG_SIMD _plain
#elif defined(STREW_NO_DISPATCH)
#define STREW_DETAIL_TAG_SIMD _fixed
#else
#define STREW_DETAIL_TAG_SIMD _dispatch
#endif

#if defined(_OPENMP)
#define STREW_DETAIL_TAG_THREADS _openmp
#else
#define STREW_DETAIL_TAG_THREADS _pool
#endif

#define STREW_DETAIL_PASTE(a, b, c, d, e) cpu##a##b##_##c##d##e
#define STREW_DETAIL_NAME(a, b, c, d, e) STREW_DETAIL_PASTE(a, b, c, d, e)
#define STREW_DETAIL_CPU                                                                                        \
  STREW_DETAIL_NAME(STREW_DETAIL_TAG_LEVEL, STREW_DETAIL_TAG_SIMD, STREW_DETAIL_MATH, STREW_DETAIL_TAG_THREADS, \
                    STREW_DETAIL_EXCEPTIONS)

// For the inner loops. Like any function there, a lambda must dissolve into its kernel.
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
#define STREW_DETAIL_INLINE_LAMBDA __attribute__((always_inline))
#else
#define STREW_DETAIL_INLINE_LAMBDA
#endif
#if STREW_DETAIL_SIMD && !defined(__CUDACC__)
#define STREW_DETAIL_UNROLL _Pragma("GCC unroll 8")
#else
#define STREW_DETAIL_UNROLL
#endif

namespace strew::detail {
namespace STREW_DETAIL_CPU {

// An instruction set compiles a kernel by inlining it into its `run`.

struct baseline_isa {
  static constexpr int vector_bytes = 16;
  static constexpr bool has_f16c = false;

  template <class Kernel, class Result, class... Args>
  static Result run(Args... args) {
    return Kernel::run(args...);
  }
};

#if STREW_DETAIL_AVX2
#define STREW_DETAIL_TARGET_AVX2 __attribute__((target("avx2,fma,f16c")))

struct avx2_isa {
  static constexpr int vector_bytes = 32;
  static constexpr bool has_f16c = true;

  template <class Kernel, class Result, class... Args>
  STREW_DETAIL_TARGET_AVX2 static Result run(Args... args) {
    return Kernel::run(args...);
  }
};

#define STREW_DETAIL_TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,f16c")))

/// Only for the few kernels that are bound by their instructions, and only in addition to AVX2.
struct avx512_isa {
  static constexpr int vector_bytes = 64;
  static constexpr bool has_f16c = true;

  static bool is_available() {
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
    return true;
#elif defined(STREW_NO_DISPATCH)
    return false;
#else
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
  }

  template <class Kernel, class Result, class... Args>
  STREW_DETAIL_TARGET_AVX512 static Result run(Args... args) {
    return Kernel::run(args...);
  }
};
#endif

#if STREW_DETAIL_AVX2 == 1
inline bool supports_f16c() {
#if !defined(__clang__) && __GNUC__ >= 11
  return __builtin_cpu_supports("f16c");
#else
  // Not every other compiler knows that name. The answer is kept, since CPUID takes microseconds in a virtual machine.
  static std::atomic<uint32_t> features{0};
  if (features == 0) {
    uint32_t eax = 1, ebx = 0, ecx = 0, edx = 0;
    __asm__ volatile("cpuid" : "+a"(eax), "=b"(ebx), "+c"(ecx), "=d"(edx));
    features = ecx;
  }
  constexpr uint32_t f16c = 1U << 29;
  return (features & f16c) != 0;
#endif
}
#endif

/// Tests each feature by itself, since a hypervisor may hide any. The target "avx2" implies POPCNT.
inline bool uses_avx2() {
#if STREW_DETAIL_AVX2 == 1
  __builtin_cpu_init();  // In case of a call from a static constructor
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("popcnt") &&
         supports_f16c();
#else
  return STREW_DETAIL_AVX2 == 2;
#endif
}

inline bool uses_avx512() {
#if STREW_DETAIL_AVX2
  return avx512_isa::is_available();
#else
  return false;
#endif
}

/// Returns f(isa) for the best instruction set that is available.
template <class F>
auto with_best_isa(const F& f) {
#if STREW_DETAIL_AVX2 == 2
  return f(avx2_isa{});
#elif STREW_DETAIL_AVX2 == 1
  return uses_avx2() ? f(avx2_isa{}) : f(baseline_isa{});
#else
  return f(baseline_isa{});
#endif
}

inline constexpr int64_t cache_line = 64;

}  // namespace STREW_DETAIL_CPU

namespace cpu = STREW_DETAIL_CPU;

}  // namespace strew::detail

namespace strew {
inline namespace STREW_DETAIL_CPU {

/// What the CPU kernels of this file run on: "avx2", "sse2", "neon", "generic" (other 16-byte vectors) or "scalar".
inline const char* instruction_set() {
  if (STREW_DETAIL_SIMD == 0) return "scalar";
  if (detail::cpu::uses_avx2()) return "avx2";
#if defined(__SSE2__)
  return "sse2";
#elif defined(__ARM_NEON)
  return "neon";
#else
  return "generic";
#endif
}

}  // namespace STREW_DETAIL_CPU
}  // namespace strew
