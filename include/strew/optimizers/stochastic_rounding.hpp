// Rounds a float to 16 bits, away from zero with a probability that is its distance from the value nearer to zero. On
// average that adds no error, so steps that are smaller than the last bit are not lost.
//
// The noise is a hash of the seed, the step, the row, the column and the value. So it is the same in every run.
#pragma once

#include "../core/arithmetic.hpp"

namespace strew::detail {

/// A hash in which each bit depends on all of the argument's.
STREW_DETAIL_INLINE uint64_t mix_bits(uint64_t bits) {
  constexpr uint64_t odd = 0xd6e8feb86659fd93U;
  bits = (bits ^ bits >> 32) * odd;
  bits = (bits ^ bits >> 32) * odd;
  return bits ^ bits >> 32;
}

/// Returns floats that a `Stored` holds exactly, unless they are too large for it or NaN. Other types need no rounding.
/// `V` is a number or a vector, and `Words` has as many lanes of 32 bits.
template <class Stored, class V, class Words>
STREW_DETAIL_INLINE V round_stochastically(const V& exact, [[maybe_unused]] uint32_t row_noise,
                                           [[maybe_unused]] const Words& columns) {
  if constexpr (is_float16<Stored>) {
    constexpr bool is_half = std::is_same_v<native_t<Stored>, half>;
    constexpr int lost_bits = is_half ? 13 : 16;
    const auto bits = detail::reinterpret<Words>(exact);

    Words noise = add(multiply(columns, cast<Words>(0x9e3779b9U)), cast<Words>(row_noise)) ^ bits;
    noise = multiply(noise ^ noise >> 16, cast<Words>(0x21f0aaadU));
    noise = multiply(noise ^ noise >> 15, cast<Words>(0x735a2d97U)) >> (32 - lost_bits);

    // A subnormal half moves up among the least normal ones, which are as far apart.
    const auto magnitude = detail::reinterpret<V>(bits & cast<Words>(0x7fffffffU));
    const V least_normal = cast<V>(0x1p-14F);
    const V lift = is_half ? choose(magnitude < least_normal, least_normal, cast<V>(0.0F)) : cast<V>(0.0F);
    const Words cut = add(detail::reinterpret<Words>(add(magnitude, lift)), noise) & cast<Words>(~0U << lost_bits);
    const Words rounded = detail::reinterpret<Words>(subtract(detail::reinterpret<V>(cut), lift));
    return choose(magnitude < cast<V>(is_half ? 0x1.ffcp15F : 0x1.fep127F),
                  detail::reinterpret<V>(rounded | (bits & cast<Words>(0x80000000U))), exact);
  } else {
    return exact;
  }
}

}  // namespace strew::detail
