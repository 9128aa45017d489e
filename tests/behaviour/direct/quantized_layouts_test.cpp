// Quantised tables whose rows start with their scale and bias, as FBGEMM's table-batched ones do.

#include <cstdint>
#include <vector>

#include "support/direct_test.hpp"

namespace strew_test {
namespace {

class quantized_layouts : public direct_test {
 protected:
  static constexpr int rows = 3;

  static int code(int bits, int row, int column) { return (row * 37 + column * 11 + 5) % (1 << bits); }

  // Row r has the scale 2^r and the bias -2^r. The padding is not zero.
  static std::vector<std::uint8_t> table(int bits, int width, int alignment) {
    std::vector<std::uint8_t> bytes;
    const auto push = [&](int byte) { bytes.push_back(static_cast<std::uint8_t>(byte)); };
    for (int row = 0; row < rows; ++row) {
      for (const int byte : {0, 0x3c + 4 * row, 0, 0xbc + 4 * row}) push(byte);
      for (int column = 0; column < width; column += 8 / bits)
        push(code(bits, row, column) | (bits == 4 ? code(bits, row, column + 1) << 4 : 0));
      while (bytes.size() % to_size(alignment) != 0) push(0xee);
    }
    return bytes;
  }

  // The first row is a group, and the other two are another.
  template <class Describe>
  static void expect_sums(int bits, const Describe& describe) {
    for (const int width : {1, 2, 7, 12, 16, 36, 70}) {
      for (const int alignment : {1, 16}) {
        floats expected(to_size(2 * width));
        for (int k = 0; k < rows * width; ++k) {
          const int row = k / width;
          expected[to_size(row == 0 ? k : width + k % width)] +=
              static_cast<float>((code(bits, row, k % width) - 1) * (1 << row));
        }
        const auto bytes = place(table(bits, width, alignment));
        const auto offsets = place(ints{0, 1, rows});
        const auto items = describe(bytes.view(), rows, width, strew::scale_bias_first{alignment});
        const floats sums = result(floats(expected.size()), [&](const auto& policy, const buffer<float>& out) {
          strew::segment_csr(policy, items, offsets.view(), out.view({2, width}));
        });
        EXPECT_EQ(sums, expected) << "width " << width << ", alignment " << alignment;
      }
    }
  }
};

STREW_FOR_EACH_POLICY(quantized_layouts);

TEST_P(quantized_layouts, of_8_bits) {
  expect_sums(8, [](const auto&... arguments) { return strew::quantized8(arguments...); });
}

TEST_P(quantized_layouts, of_4_bits) {
  expect_sums(4, [](const auto&... arguments) { return strew::quantized4(arguments...); });
}

}  // namespace
}  // namespace strew_test
