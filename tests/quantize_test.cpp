// Packing tables. The expected bytes and hashes are from torch 2.8's embedding_bag_byte_prepack and _4bit_prepack.

#include "strew/quantize.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/assertions.hpp"

namespace strew_test {
namespace {

using bytes = std::vector<std::uint8_t>;
using floats = std::vector<float>;

template <class T>
bytes packed(int bits, const strew::view<T>& table) {
  const std::int64_t width = table.extent(1);
  const std::int64_t row_bytes = bits == 8 ? strew::quantized8_row_bytes(width) : strew::quantized4_row_bytes(width);
  bytes out(to_size(table.extent(0) * row_bytes), 0xee);
  bits == 8 ? strew::quantize8(table, out) : strew::quantize4(table, out.data());
  return out;
}

bytes packed_row(int bits, const floats& row) { return packed(bits, strew::view(row, {1, length(row)})); }

// Rows of many scales, which few codes hit exactly.
floats varied_table(std::int64_t rows, std::int64_t width) {
  floats table;
  for (std::int64_t i = 0; i < rows * width; ++i) {
    table.push_back(
        std::ldexp(static_cast<float>(i * 2654435761 % 100003 - 40000), -10 - static_cast<int>(i / width % 12)));
  }
  return table;
}

// FNV-1a
std::uint64_t hash_of_300_rows(int bits, std::int64_t width) {
  const floats table = varied_table(300, width);
  std::uint64_t hash = 14695981039346656037U;
  for (const std::uint8_t byte : packed(bits, strew::view(table, {300, width}))) hash = (hash ^ byte) * 1099511628211U;
  return hash;
}

TEST(quantize, gives_the_bytes_of_torch) {
  EXPECT_EQ(packed_row(8, {-1, 0, 1, 2}),
            (bytes{0x00, 0x55, 0xaa, 0xff, 0xc1, 0xc0, 0x40, 0x3c, 0x00, 0x00, 0x80, 0xbf}));
  EXPECT_EQ(packed_row(4, {-1, 0, 1, 2}), (bytes{0x50, 0xfa, 0x66, 0x32, 0x00, 0xbc}));
  EXPECT_EQ(hash_of_300_rows(8, 2), 0x9e8003bf7ed15dd7U);
  EXPECT_EQ(hash_of_300_rows(8, 7), 0x53a06c676d63b85dU);
  EXPECT_EQ(hash_of_300_rows(8, 38), 0xa808f974bae14d3cU);
  EXPECT_EQ(hash_of_300_rows(4, 2), 0xbc5c2b174aefd342U);
  EXPECT_EQ(hash_of_300_rows(4, 38), 0x163fc9fc0946b5baU);
}

TEST(quantize, keeps_a_constant_row_in_its_bias) {
  EXPECT_EQ(packed_row(8, {3, 3}), (bytes{0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0x40}));
  EXPECT_EQ(packed_row(4, {3, 3}), (bytes{0, 0, 0x3c, 0, 0x42}));
}

TEST(quantize, leaves_the_spare_nibble_of_an_odd_width_zero) {
  EXPECT_EQ(packed_row(4, {-1, 0, 2}), (bytes{0x50, 0x0f, 0x66, 0x32, 0x00, 0xbc}));
}

// The 4-bit row is torch's with its ends swapped. In the other, the scale is 3 / 255 as a half.
TEST(quantize, can_put_the_scale_and_bias_first_and_pad_the_rows) {
  static_assert(strew::quantized8_row_bytes(64, strew::scale_bias_first{}) == 68);
  static_assert(strew::quantized4_row_bytes(64, strew::scale_bias_first{16}) == 48);
  const floats table{-1, 0, 1, 2, 3, 3, 3, 3};
  bytes out(16, 0xee);
  strew::quantize4(strew::view(table, {2, 4}), out, strew::scale_bias_first{8});
  EXPECT_EQ(out, (bytes{0x66, 0x32, 0x00, 0xbc, 0x50, 0xfa, 0, 0, 0x00, 0x3c, 0x00, 0x42, 0, 0, 0, 0}));
  strew::quantize8(strew::view(table, {2, 4}), out, strew::scale_bias_first{});
  EXPECT_EQ(out, (bytes{0x06, 0x22, 0x00, 0xbc, 0x00, 0x55, 0xaa, 0xff, 0x00, 0x3c, 0x00, 0x42, 0, 0, 0, 0}));
  EXPECT_TRUE(throws_shape_error([&] { strew::quantized8(out, 2, 4, strew::scale_bias_first{16}); }, {"16 bytes"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::quantized8(out, 2, 4, strew::scale_bias_first{0}); }, {"row_alignment"}));
}

TEST(quantize, takes_any_strides_and_real_type) {
  const std::vector<double> by_columns{-1, 3, 0, 3, 2, 4};
  const floats by_rows{-1, 0, 2, 3, 3, 4};
  for (const int bits : {8, 4}) {
    EXPECT_EQ(packed(bits, strew::view(by_columns.data(), {2, 3}, {1, 2})), packed(bits, strew::view(by_rows, {2, 3})));
  }
}

TEST(quantize, refuses_rows_that_the_layout_cannot_hold) {
  const auto second_row = [](int bits, float low, float high) {
    return [=] {
      const floats table{0, 1, low, high};
      packed(bits, strew::view(table, {2, 2}));
    };
  };
  for (const int bits : {8, 4}) {
    EXPECT_TRUE(throws_error(second_row(bits, 1, NAN), {"row 1", "NaN"}));
    EXPECT_TRUE(throws_error(second_row(bits, 1, INFINITY), {"row 1"}));
    EXPECT_TRUE(throws_error(second_row(bits, -3e38F, 3e38F), {"row 1"}));
  }
  EXPECT_TRUE(throws_error(second_row(4, -1e5F, 0), {"row 1", "half"}));
  EXPECT_NO_THROW(second_row(8, -1e5F, 0)());
}

TEST(quantize, checks_its_arguments) {
  floats table(6);
  std::vector<std::byte> one_short(2 * 11 - 1);
  const auto matrix = strew::view(table, {2, 3});
  EXPECT_TRUE(throws_shape_error([&] { strew::quantize8(matrix, one_short); }, {"21"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::quantized8(one_short, 2, 3); }, {"21"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::quantize4(table, one_short.data()); }, {"table", "rank 2"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::quantize4(matrix, reinterpret_cast<std::byte*>(table.data())); },
                                 {"bytes overlaps table"}));
}

}  // namespace
}  // namespace strew_test
