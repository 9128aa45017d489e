// A thread's floating-point mode: the direction of rounding, whether subnormal numbers count as 0, and what traps.
//
// On x86 and AArch64 it is read from the registers and written only if it differs, since <cfenv> takes 20 times as
// long.
#pragma once

#include <cstdint>

#include "../base/target.hpp"

#if defined(__GNUC__) && defined(__SSE__) && !defined(__CUDA_ARCH__)
#define STREW_DETAIL_MXCSR
#elif defined(__GNUC__) && defined(__aarch64__) && !defined(__CUDA_ARCH__)
#define STREW_DETAIL_FPCR
#else
#include <cfenv>
#endif

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The mode of the thread that constructs it. `adopt()` gives that mode to the thread that calls it.
/// `traps()` tells whether an exception is unmasked, where the registers can be read.
class float_mode {
#if defined(STREW_DETAIL_MXCSR)
 public:
  float_mode() { __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse_), "=m"(x87_)); }

  bool traps() const { return (~sse_ & 0x1f80U) != 0; }

  void adopt() const {
    constexpr uint32_t sse_mode = 0xffc0;  // All but the flags of past exceptions
    constexpr uint32_t x87_mode = 0x0f00;  // Precision and rounding. An unmasked trap would fire for a past exception.
    const float_mode own;
    const uint32_t sse = (own.sse_ & ~sse_mode) | (sse_ & sse_mode);
    const auto x87 = static_cast<uint16_t>((own.x87_ & ~x87_mode) | (x87_ & x87_mode));
    if (sse != own.sse_) __asm__ volatile("ldmxcsr %0" : : "m"(sse) : "memory");
    if (x87 != own.x87_) __asm__ volatile("fldcw %0" : : "m"(x87) : "memory");
  }

 private:
  uint32_t sse_ = 0;
  uint16_t x87_ = 0;  // For long double
#elif defined(STREW_DETAIL_FPCR)
 public:
  float_mode() { __asm__ volatile("mrs %0, fpcr" : "=r"(control_)); }

  bool traps() const { return (control_ & 0x9f00U) != 0; }

  void adopt() const {
    if (float_mode().control_ != control_) __asm__ volatile("msr fpcr, %0" : : "r"(control_) : "memory");
  }

 private:
  uint64_t control_ = 0;
#else
 public:
  float_mode() { std::fegetenv(&environment_); }

  static bool traps() { return false; }

  void adopt() const { std::fesetenv(&environment_); }

 private:
  std::fenv_t environment_;
#endif
};

/// Puts this thread in a mode, and back in its own at the end of the scope.
class scoped_float_mode {
 public:
  explicit scoped_float_mode(const float_mode& mode) { mode.adopt(); }
  ~scoped_float_mode() { own_.adopt(); }

  scoped_float_mode(const scoped_float_mode&) = delete;
  scoped_float_mode& operator=(const scoped_float_mode&) = delete;

 private:
  float_mode own_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
