#include "strew/core/half.hpp"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace {

template <class T, int FractionBits, int Bias>
struct format {
  using type = T;
  static constexpr int infinity = 0x7fff >> FractionBits << FractionBits;

  // By the definition of the format. The pattern of infinity gives the next power of two.
  static double magnitude(int bits) {
    const int exponent = bits >> FractionBits;
    const int fraction = bits & ((1 << FractionBits) - 1);
    return exponent == 0 ? std::ldexp(fraction, 1 - Bias - FractionBits)
                         : std::ldexp(fraction + (1 << FractionBits), exponent - Bias - FractionBits);
  }

  static float widen(int bits) { return T::from_bits(static_cast<std::uint16_t>(bits)); }
};

template <class Format>
class sixteen_bits : public testing::Test {};

using formats = testing::Types<format<strew::half, 10, 15>, format<strew::bfloat16, 7, 127>>;
TYPED_TEST_SUITE(sixteen_bits, formats, );

TYPED_TEST(sixteen_bits, is_a_storage_type) {
  using T = typename TypeParam::type;
  static_assert(sizeof(T) == 2 && std::is_trivially_copyable_v<T>);
  static_assert(std::is_convertible_v<T, float> && !std::is_convertible_v<float, T>);
  EXPECT_EQ(T::from_bits(0x1234).bits, 0x1234);
  EXPECT_EQ(T(3), 3.0F);
}

TYPED_TEST(sixteen_bits, every_finite_value_converts_exactly_both_ways) {
  using T = typename TypeParam::type;
  for (int bits = 0; bits < TypeParam::infinity; ++bits) {
    const auto value = static_cast<float>(TypeParam::magnitude(bits));
    ASSERT_EQ(TypeParam::widen(bits), value) << bits;
    ASSERT_EQ(TypeParam::widen(bits | 0x8000), -value) << bits;
    ASSERT_EQ(T(value).bits, bits);
    ASSERT_EQ(T(-value).bits, bits | 0x8000);
  }
}

TYPED_TEST(sixteen_bits, rounds_once_to_the_nearest_with_ties_to_even) {
  using T = typename TypeParam::type;
  for (int below = 0; below < TypeParam::infinity; ++below) {
    const double tie = (TypeParam::magnitude(below) + TypeParam::magnitude(below + 1)) / 2;
    const auto float_tie = static_cast<float>(tie);
    ASSERT_EQ(T(float_tie).bits, below + below % 2);
    ASSERT_EQ(T(std::nextafter(float_tie, 0.0F)).bits, below);
    ASSERT_EQ(T(std::nextafter(float_tie, INFINITY)).bits, below + 1);
    // A detour through float would land these on the tie.
    ASSERT_EQ(T(std::nextafter(tie, 0.0)).bits, below);
    ASSERT_EQ(T(std::nextafter(tie, 2 * tie)).bits, below + 1);
  }
}

TEST(half, rounds_subnormal_numbers_to_the_nearest_in_any_mode) {
  const volatile float unit = 0x1p-24F;
  for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
    std::fesetround(mode);
    EXPECT_EQ(strew::half(0x1p-40F * unit).bits, 0);
    EXPECT_EQ(strew::half(1.25F * unit).bits, 1);
    EXPECT_EQ(strew::half(1.75F * unit).bits, 2);
  }
  std::fesetround(FE_TONEAREST);
}

TYPED_TEST(sixteen_bits, keeps_infinities_and_nans) {
  using T = typename TypeParam::type;
  EXPECT_EQ(TypeParam::widen(TypeParam::infinity), INFINITY);
  EXPECT_EQ(T(-INFINITY).bits, TypeParam::infinity | 0x8000);
  EXPECT_EQ(T(std::numeric_limits<float>::max()).bits, TypeParam::infinity);
  EXPECT_EQ(T(std::numeric_limits<double>::max()).bits, TypeParam::infinity);
  for (int bits = TypeParam::infinity + 1; bits <= 0x7fff; ++bits) ASSERT_TRUE(std::isnan(TypeParam::widen(bits)));

  // Cutting off the low bits of this NaN would leave an infinity.
  const std::uint32_t low_payload = 0x7f800001;
  float nan = 0;
  std::memcpy(&nan, &low_payload, sizeof nan);
  EXPECT_TRUE(std::isnan(static_cast<float>(T(nan))));
}

}  // namespace
