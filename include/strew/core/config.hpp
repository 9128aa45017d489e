// The version, and the compiler differences that the rest of strew hides behind macros.
#pragma once

#define STREW_VERSION_MAJOR 0
#define STREW_VERSION_MINOR 1
#define STREW_VERSION_PATCH 0

/// Marks a function, such as a member of a reducer, that both back ends may call.
#if defined(__CUDACC__)
#define STREW_HOST_DEVICE __host__ __device__
#else
#define STREW_HOST_DEVICE
#endif

// Marks the definition of a function that does not depend on the user's types, which is in an .inl file. A
// header includes its .inl file at its end, unless STREW_SEPARATE_COMPILATION says that one source file builds them
// all: see src.hpp.
#if defined(STREW_SEPARATE_COMPILATION)
#define STREW_DETAIL_COMPILED
#elif defined(__GNUC__)
#define STREW_DETAIL_COMPILED inline __attribute__((noinline))  // Copies in its callers would only slow the build.
#else
#define STREW_DETAIL_COMPILED inline
#endif

// Those bodies are host code, so the passes for a device need not parse them.
#if defined(STREW_SEPARATE_COMPILATION) || defined(__CUDA_ARCH__)
#define STREW_DETAIL_INCLUDES_BODIES 0
#else
#define STREW_DETAIL_INCLUDES_BODIES 1
#endif

// Inlining is a matter of correctness on the CPU: a function that takes or returns a vector must dissolve into the
// kernel that was compiled for that vector's instruction set, even at -O0.
#if defined(__GNUC__)
#define STREW_DETAIL_ALWAYS_INLINE inline __attribute__((always_inline))
#define STREW_DETAIL_NOINLINE __attribute__((noinline))
#define STREW_DETAIL_SET_UP __attribute__((noinline, cold))  // Runs once a call, so is compiled quickly and for size
#define STREW_DETAIL_KEEP_SYMBOL __attribute__((used))
#define STREW_DETAIL_LIKELY(condition) __builtin_expect(static_cast<long>(condition), 1)
#else
#define STREW_DETAIL_ALWAYS_INLINE inline
#define STREW_DETAIL_NOINLINE
#define STREW_DETAIL_SET_UP
#define STREW_DETAIL_KEEP_SYMBOL
#define STREW_DETAIL_LIKELY(condition) (condition)
#endif
#define STREW_DETAIL_INLINE STREW_HOST_DEVICE STREW_DETAIL_ALWAYS_INLINE

// For a path that kernels seldom take. On a GPU, a call would cost each kernel a stack frame.
#if defined(__CUDACC__)
#define STREW_DETAIL_COLD STREW_DETAIL_INLINE
#else
#define STREW_DETAIL_COLD STREW_DETAIL_NOINLINE
#endif

// Stops the compiler from turning the branch that it is in into a conditional move.
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
#define STREW_DETAIL_KEEP_BRANCH() __asm__ volatile("")
#else
#define STREW_DETAIL_KEEP_BRANCH() static_cast<void>(0)
#endif

// A user's function may take any type that the items convert to, without a warning from inside strew.
#if defined(__GNUC__)
#define STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN                                        \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
      _Pragma("GCC diagnostic ignored \"-Wfloat-conversion\"") _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")
#define STREW_DETAIL_ALLOW_CONVERSIONS_END _Pragma("GCC diagnostic pop")
#else
#define STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
#define STREW_DETAIL_ALLOW_CONVERSIONS_END
#endif

// For a base class. On AArch64, GCC prints a long note on its ABI for each struct of floats that has an empty one.
#if defined(__aarch64__)
#define STREW_DETAIL_NOT_EMPTY char unused = 0;
#else
#define STREW_DETAIL_NOT_EMPTY
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define STREW_DETAIL_EXCEPTIONS 1
#else
#define STREW_DETAIL_EXCEPTIONS 0
#endif
