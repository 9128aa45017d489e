// What this file is being compiled for: its instruction sets, and the namespaces that are named after its flags.
#pragma once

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

// See items/speculation.hpp. Before GCC 12, the attribute `optimize` resets the other flags of the command line.
// Clang speculates by default.
#if STREW_DETAIL_SIMD && !defined(__clang__) && __GNUC__ >= 12 && defined(__OPTIMIZE__) && \
    !defined(__NO_TRAPPING_MATH__) && (defined(__x86_64__) || defined(__aarch64__))
#define STREW_DETAIL_SPECULATES 1
#else
#define STREW_DETAIL_SPECULATES 0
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

// The half of the back end that knows no value's type is in STREW_DETAIL_UNTYPED. Compiled separately, one build of it
// serves files with any flags, so its name is then fixed.
#if defined(STREW_SEPARATE_COMPILATION)
#define STREW_DETAIL_PASTE(a, b, c, d, e) linked_cpu##a##b##_##c##d##e
#define STREW_DETAIL_UNTYPED compiled_cpu
#else
#define STREW_DETAIL_PASTE(a, b, c, d, e) cpu##a##b##_##c##d##e
#define STREW_DETAIL_UNTYPED STREW_DETAIL_CPU
#endif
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
#define STREW_DETAIL_TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,f16c")))
#endif

struct avx2_isa {
  static constexpr int vector_bytes = 32;
  static constexpr bool has_f16c = true;

#if STREW_DETAIL_AVX2
  template <class Kernel, class Result, class... Args>
  STREW_DETAIL_TARGET_AVX2 static Result run(Args... args) {
    return Kernel::run(args...);
  }
#endif
};

/// AVX-512, in addition to AVX2. Only the few kernels that are bound by their instructions are compiled for it.
struct avx512_isa {
  static constexpr int vector_bytes = 64;
  static constexpr bool has_f16c = true;

#if STREW_DETAIL_AVX2
  template <class Kernel, class Result, class... Args>
  STREW_DETAIL_TARGET_AVX512 static Result run(Args... args) {
    return Kernel::run(args...);
  }
#endif
};

inline constexpr int64_t cache_line = 64;

}  // namespace STREW_DETAIL_CPU

namespace cpu = STREW_DETAIL_CPU;

#if defined(STREW_SEPARATE_COMPILATION)
namespace STREW_DETAIL_UNTYPED {
using namespace STREW_DETAIL_CPU;  // NOLINT(google-build-using-namespace)
}
namespace STREW_DETAIL_CPU {
using namespace STREW_DETAIL_UNTYPED;  // NOLINT(google-build-using-namespace)
}
#endif

}  // namespace strew::detail
