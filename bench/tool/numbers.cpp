#include "tool/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <strew/items.hpp>

namespace strew::bench {
namespace {

// Calls f(T{}).
template <class F>
auto with_type(element type, F f) {
  switch (type) {
    case element::float64: return f(double{});
    case element::half: return f(half{});
    case element::bfloat16: return f(bfloat16{});
    default: return f(float{});
  }
}

// Quantises with a scale that rounds no value. strew's own quantisers fit the scale to each row, and so would round.
template <int Bits, class Parameter>
void quantize_exactly(const numbers& from, std::size_t width, numbers& to) {
  const double step = step_of(to.type);
  const Parameter scale_and_bias[] = {static_cast<Parameter>(step), static_cast<Parameter>(-1)};
  const auto pitch = static_cast<std::size_t>(row_bytes(to.type, static_cast<std::int64_t>(width)));
  to.bytes.resize(from.size() / width * pitch);
  for (std::size_t row = 0; row * pitch < to.bytes.size(); ++row) {
    std::byte* codes = to.bytes.data() + row * pitch;
    for (std::size_t j = 0; j < width; ++j) {
      const auto code = static_cast<unsigned>((from[row * width + j] + 1) / step);
      codes[j * Bits / 8] |= static_cast<std::byte>(code << j * Bits % 8);
    }
    std::memcpy(codes + pitch - sizeof scale_and_bias, scale_and_bias, sizeof scale_and_bias);
  }
}

}  // namespace

std::int64_t row_bytes(element type, std::int64_t width) {
  if (type == element::quantized8) return quantized8_row_bytes(width);
  if (type == element::quantized4) return quantized4_row_bytes(width);
  return with_type(type, [&](auto zero) { return width * std::int64_t{sizeof zero}; });
}

double epsilon_of(element type) {
  switch (type) {
    case element::float64: return std::numeric_limits<double>::epsilon();
    case element::half: return 0x1p-10;
    case element::bfloat16: return 0x1p-7;
    default: return std::numeric_limits<float>::epsilon();
  }
}

double rounded(double value, element type) {
  return with_type(type, [&](auto zero) -> double { return static_cast<decltype(zero)>(value); });
}

numbers::numbers(element its_type, std::size_t count, double value)
    : type(its_type), bytes(count * static_cast<std::size_t>(row_bytes(its_type, 1))) {
  if (value == 0) return;
  with_type(type, [&](auto zero) { std::fill_n(data<decltype(zero)>(), count, static_cast<decltype(zero)>(value)); });
}

numbers::numbers(element its_type, const std::vector<double>& values) : numbers(its_type, values.size()) {
  for (std::size_t k = 0; k < values.size(); ++k) set(k, values[k]);
}

double numbers::operator[](std::size_t k) const {
  return with_type(type, [&](auto zero) -> double { return data<decltype(zero)>()[k]; });
}

void numbers::set(std::size_t k, double value) {
  with_type(type, [&](auto zero) { data<decltype(zero)>()[k] = static_cast<decltype(zero)>(value); });
}

numbers converted(const numbers& from, element type, std::int64_t width) {
  const std::size_t count = from.size();
  numbers to(type, is_quantized(type) ? 0 : count);
  if (type == element::quantized8) {
    quantize_exactly<8, float>(from, static_cast<std::size_t>(width), to);
  } else if (type == element::quantized4) {
    quantize_exactly<4, half>(from, static_cast<std::size_t>(width), to);
  } else {
    for (std::size_t k = 0; k < count; ++k) to.set(k, from[k]);
  }
  return to;
}

}  // namespace strew::bench
