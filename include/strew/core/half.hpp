// 16-bit floating-point storage types. Arithmetic on them happens in float.
#pragma once

#include <cstring>

#include "sizes.hpp"
#include "traits.hpp"

namespace strew {
namespace detail {

/// Never constructs a To, whose constructors may be host-only.
template <class To, class From>
STREW_DETAIL_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  union storage {
    STREW_HOST_DEVICE storage() {}  // NOLINT(modernize-use-equals-default): that would be deleted
    To value;
  } to;
  std::memcpy(static_cast<void*>(&to.value), static_cast<const void*>(&from), sizeof(To));
  return to.value;
}

/// Rounds to the float with an odd last bit, after which rounding again to 16 bits is as good as rounding once.
STREW_DETAIL_INLINE float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double back = nearest;
  if (!(back < value) && !(back > value)) return nearest;
  const bool went_outward = value > 0 ? back > value : back < value;
  return bit_cast<float>((bit_cast<uint32_t>(nearest) - (went_outward ? 1U : 0U)) | 1U);
}

/// IEEE 754 binary16. NaNs come out quiet with their leading payload, as from the F16C instructions.
struct binary16_format {
#if defined(__CUDA_ARCH__)
  STREW_DETAIL_INLINE static float widen(uint16_t bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }

  STREW_DETAIL_INLINE static uint16_t narrow(float value) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
  }
#else
  STREW_DETAIL_INLINE static float widen(uint16_t bits) {
    constexpr uint32_t rebias = (127U - 15U) << 23;
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t wide = (magnitude << 13) + rebias;
    if (magnitude >= 0x7c00U) wide = (wide + rebias) | (magnitude > 0x7c00U ? 0x400000U : 0U);
    if (magnitude < 0x400U) wide = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return bit_cast<float>(wide | (bits & 0x8000U) << 16);
  }

  STREW_DETAIL_INLINE static uint16_t narrow(float value) {
    const auto bits = bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & 0x7fffffffU;
    uint32_t result = 0x7c00U;
    if (magnitude > 0x7f800000U) {
      result = 0x7e00U | (magnitude >> 13 & 0x3ffU);
    } else if (magnitude < 0x38800000U) {
      // Subnormal. Integers round it, so that it goes to the nearest in any floating-point mode, as with F16C.
      const uint32_t significand = (magnitude & 0x7fffffU) | 0x800000U;
      const uint32_t shift = magnitude < 0x33000000U ? 25U : 126U - (magnitude >> 23);
      result = (significand + (1U << (shift - 1)) - 1U + (significand >> shift & 1U)) >> shift;
    } else if (magnitude < 0x47800000U) {
      result = (magnitude - ((127U - 15U) << 23) + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    }
    return static_cast<uint16_t>(result | (bits >> 16 & 0x8000U));
  }
#endif
};

/// The upper half of a float.
struct bfloat16_format {
  STREW_DETAIL_INLINE static float widen(uint16_t bits) { return bit_cast<float>(static_cast<uint32_t>(bits) << 16); }

  STREW_DETAIL_INLINE static uint16_t narrow(float value) {
    const auto bits = bit_cast<uint32_t>(value);
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
    return static_cast<uint16_t>((is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
  }
};

template <class Format>
struct float16 {
  uint16_t bits;

  float16() = default;

  /// Rounds to the nearest, ties to even.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  STREW_DETAIL_INLINE explicit float16(T value)
      : bits(Format::narrow(std::is_same_v<T, float> ? static_cast<float>(value)
                                                     : round_to_odd(static_cast<double>(value)))) {}

  STREW_DETAIL_INLINE operator float() const { return Format::widen(bits); }  // NOLINT(google-explicit-constructor)

  STREW_DETAIL_INLINE static float16 from_bits(uint16_t pattern) { return bit_cast<float16>(pattern); }
};

}  // namespace detail

/// The bits of CUDA's __half. Converts explicitly from any number and implicitly to float; has `bits`, `from_bits`.
using half = detail::float16<detail::binary16_format>;

/// Likewise, with the bits of __nv_bfloat16.
using bfloat16 = detail::float16<detail::bfloat16_format>;

}  // namespace strew
