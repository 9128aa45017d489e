// All that the back end knows of the processor it runs on, and the instruction set that follows from that.
#pragma once

#include <atomic>

#include "target.hpp"

namespace strew::detail {
namespace STREW_DETAIL_UNTYPED {

/// The facts that choose kernels and tune them, in one atomic word. Only the instruction sets can change a result.
struct alignas(8) processor {
  bool has_avx2;    // With FMA, F16C and POPCNT
  bool has_avx512;  // F, BW, DQ and VL

  bool streams_large_outputs;  // Whether stores that bypass the caches repay staging the rows first
  bool prefetches_outputs;     // Whether a store waits for its cache line, even if it overwrites all of it
  bool prefetches_wide_rows;   // Whether hints speed up a plain stream of wide rows
  bool looks_far_ahead;        // Whether look-ups gain from twice as many bytes in flight
  bool has_free_tasks;         // No processor has. Tests assume it, so that small inputs are cut up and always shared.

  bool is_known;
};

processor detect_processor();

inline std::atomic<processor> known_processor{};  // A guarded static could be locked for good in a child after fork.

/// Replaces the facts for all later calls, so that a test can take the paths of other machines.
inline void assume_processor(processor facts) {
  facts.is_known = true;
  known_processor.store(facts, std::memory_order_relaxed);
}

inline processor this_processor() {
  if (!STREW_DETAIL_LIKELY(known_processor.load(std::memory_order_relaxed).is_known))
    assume_processor(detect_processor());
  return known_processor.load(std::memory_order_relaxed);
}

}  // namespace STREW_DETAIL_UNTYPED

namespace STREW_DETAIL_CPU {

// Whether this file has kernels for an instruction set, and the processor can run them.

inline bool uses_avx2() { return STREW_DETAIL_AVX2 == 2 || (STREW_DETAIL_AVX2 == 1 && this_processor().has_avx2); }

inline bool uses_avx512() {
#if !STREW_DETAIL_AVX2 || (defined(STREW_NO_DISPATCH) && !defined(__AVX512BW__))
  return false;
#else
  return this_processor().has_avx512;
#endif
}

/// Returns f(isa) for AVX2 where it is used, and else for the baseline.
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

/// Whether an instruction set gets the kernels for special widths. Beside AVX2, few machines will run the baseline's.
template <class Isa>
inline constexpr bool is_tuned = STREW_DETAIL_AVX2 == 0 || Isa::vector_bytes > 16;

}  // namespace STREW_DETAIL_CPU
}  // namespace strew::detail

namespace strew {
inline namespace STREW_DETAIL_CPU {

/// What the CPU kernels of this file run on: "avx2", "sse2", "neon", "generic" (other 16-byte vectors) or "scalar".
/// A processor with AVX-512 gives "avx2" too, since only a few kernels use more.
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

#if STREW_DETAIL_INCLUDES_BODIES
#include "processor.inl"
#endif
