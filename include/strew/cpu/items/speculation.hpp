// Lets GCC run a user's function with a branch in vectors.
//
// A vector takes both sides of a branch. GCC refuses that if a side could raise a floating-point trap, so the vector
// kernels of such items are compiled as if none could. A thread that has unmasked a trap takes the scalar kernels.
#pragma once

#include "../runtime/float_mode.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The entry points of an instruction set, for kernels that may compute what a branch would skip.
template <class Isa>
struct speculating;

#if STREW_DETAIL_SPECULATES
// Without `flatten`, the user's function would not be inlined into one that has other flags. An entry point with
// no arithmetic of its own would take over the flags of the kernel that is inlined into it.
#define STREW_DETAIL_SPECULATING(isa, target)                                                       \
  template <>                                                                                       \
  struct speculating<isa> {                                                                         \
    template <class Kernel, class Result, class... Args>                                            \
    target __attribute__((flatten, optimize("no-trapping-math"))) static Result run(Args... args) { \
      volatile float own = 1;                                                                       \
      own = own + 1;                                                                                \
      return Kernel::run(args...);                                                                  \
    }                                                                                               \
  }

STREW_DETAIL_SPECULATING(baseline_isa, );
#if STREW_DETAIL_AVX2
STREW_DETAIL_SPECULATING(avx2_isa, STREW_DETAIL_TARGET_AVX2);
STREW_DETAIL_SPECULATING(avx512_isa, STREW_DETAIL_TARGET_AVX512);
#endif
#endif

/// What compiles a kernel of the items. If it reads their columns `InVectors`, a call must ask suits_vectors.
template <class Isa, class Items, bool InVectors>
using entry_isa =
    std::conditional_t<STREW_DETAIL_SPECULATES && Items::has_user_function && InVectors, speculating<Isa>, Isa>;

/// Whether kernels may read several columns of the items at once. This does not depend on the flags above, since the
/// linker may take a kernel from a file that has other ones.
template <class Items>
bool suits_vectors(const Items& items, int64_t width) {
  return has_unit_columns(items, width) && !(Items::has_user_function && float_mode().traps());
}

}  // namespace strew::detail::STREW_DETAIL_CPU
