// The body of quantize8 and quantize4: a scale and a bias for each row, from its range.
#pragma once

#include <cstring>

#include "../core/fast_math.hpp"
#include "../core/math.hpp"
#include "../core/outputs.hpp"
#include "../items/quantized.hpp"

namespace strew::detail {
inline namespace STREW_DETAIL_MATH {

/// The bits of |value|, which are above those of infinity for NaN. Unlike std::isnan, this survives -ffast-math.
inline uint32_t magnitude_bits(float value) { return bit_cast<uint32_t>(value) & 0x7fffffffU; }
inline constexpr uint32_t infinity_bits = 0x7f800000U;

/// code = round((value - bias) * inverse). Each step rounds as it does in FBGEMM.
template <class Format>
struct quantizer {
  static constexpr long highest_code = (1L << Format::bits) - 1;

  typename Format::parameter scale;
  typename Format::parameter bias;
  float inverse;

  quantizer(float low, float high) {
    constexpr float top = highest_code;
    if constexpr (Format::has_float_parameters) {
      constexpr float epsilon = 1e-8F;
      bias = low;
      scale = (high - low) / top;
      inverse = top / (high - low + epsilon);
    } else {
      bias = half(low);
      scale = half((high - float{bias}) / top);
      if (float{scale} == 0) scale = half(1);
      inverse = 1 / float{scale};
    }
  }

  bool is_finite() const { return magnitude_bits(scale) < infinity_bits && magnitude_bits(bias) < infinity_bits; }

  uint8_t code(float value) const {
    return static_cast<uint8_t>(clamp(math::lrint((value - float{bias}) * inverse), 0L, long{highest_code}));
  }
};

struct value_range {
  float low = highest<float>;
  float high = lowest<float>;
  bool has_nan = false;

  /// The union of two ranges. Where +0 meets -0, this one's end stays.
  value_range with(const value_range& other) const {
    return {least(low, other.low), greatest(high, other.high), has_nan || other.has_nan};
  }
};

/// The range of a row. The sign of a zero bias depends on the order of the columns, so it is FBGEMM's: eight lanes,
/// each backwards, and then the rest.
template <class Row>
value_range range_of(const Row& row, int64_t width) {
  const auto of = [&](int64_t column) {
    const auto value = cast<float>(row.template load<one_lane<>>(column));
    return value_range{value, value, magnitude_bits(value) > infinity_bits};
  };
  constexpr int64_t lanes = 8;
  const int64_t whole = width / lanes * lanes;
  value_range range = width == 0 ? value_range{0, 0} : value_range{};
  for (int64_t lane = 0; lane < lanes; ++lane) {
    for (int64_t column = whole - lanes + lane; column >= 0; column -= lanes) range = range.with(of(column));
  }
  for (int64_t column = whole; column < width; ++column) range = range.with(of(column));
  return range;
}

template <int Bits, class Table, class Bytes, class Layout>
void quantize(const Table& table, Bytes&& bytes, const Layout& row_layout) {
  using format = quantized_format<Bits, Layout>;
  static_assert(is_real<typename Table::value_type>, "strew: only a table of real numbers can be quantised.");
  if (table.shape.rank != 2) fail<shape_error>({"table has shape ", to_text(table.shape), ", but must have rank 2"});
  const int64_t rows = table.shape.extent[0];
  const int64_t width = table.shape.extent[1];
  const auto out = detail::quantized_bytes<Bits>(bytes, rows, width, row_layout);
  using out_type = plain_t<decltype(out)>;
  static_assert(is_byte<typename out_type::value_type> && is_writable<out_type>,
                "strew: a table is quantised into a writable array of bytes.");
  static_assert(!Table::on_device && !out_type::on_device,
                "strew: quantise on the host, then copy the bytes to the device.");
  const footprint arguments[] = {detail::footprint_of("bytes", out), detail::footprint_of("table", table)};
  check_overlap(arguments, 1, 2);

  const int64_t pitch = out.shape.extent[1];
  const strided_rows<typename Table::iterator> source{
      {}, table.first, width == 0 ? 0 : table.shape.stride[0], table.shape.stride[1]};
  for (int64_t r = 0; r < rows; ++r) {
    const value_range range = detail::range_of(source[r], width);
    const quantizer<format> chosen(range.low, range.high);
    if (range.has_nan || !chosen.is_finite()) {
      fail<error>({"row ", r, " of the table cannot be quantised: it holds NaN, or its range overflows a ",
                   format::has_float_parameters ? "float" : "half"});
    }
    uint8_t* row = reinterpret_cast<uint8_t*>(out.first) + r * pitch;
    std::memset(row, 0, static_cast<size_t>(pitch));
    for (int64_t column = 0; column < width; ++column) {
      const uint8_t code = chosen.code(cast<float>(source[r].template load<one_lane<>>(column)));
      uint8_t& byte = row[format::code_offset + column / format::codes_per_byte];
      byte = static_cast<uint8_t>(byte | code << (column % format::codes_per_byte * Bits));
    }
    format::write(chosen.scale, row + format::parameter_offset(width));
    format::write(chosen.bias, row + format::parameter_offset(width) + format::parameter_bytes);
  }
}

}  // namespace STREW_DETAIL_MATH
}  // namespace strew::detail
