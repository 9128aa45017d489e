// Reads quantised rows in few requests, though their scale and bias lie at the far end and may be unaligned.
//
// Where rows are made of aligned words the size of those two, such a word holds the codes of two lanes. One lane loads
// it while the other loads the scale and bias, in the same request, and they swap. Other rows are read through aligned
// windows of 16 bytes, as long as those stay inside the table.
//
// Where the scale and bias come first, they are one small word, which each lane loads beside its codes.
#pragma once

#include "../../items/quantized.hpp"
#include "../runtime/lanes.cuh"
#include "../runtime/warp.cuh"

namespace strew::detail::gpu {

/// What a lane loads of a row.
template <class Format>
struct coded_pack {
  using word_type = std::conditional_t<Format::has_float_parameters, uint64_t, uint32_t>;

  uint32_t codes;  // The first in the lowest bits
  word_type word;  // The scale and the bias; in the first lane of a pair, the codes of both
};

/// Whether two lanes share their loads, which needs rows of aligned words.
template <int N, class Format, class Bytes>
STREW_DETAIL_DEVICE bool is_read_in_pairs(const quantized_rows<Format, Bytes>& table) {
  const auto starts =
      reinterpret_cast<std::uintptr_t>(table.bytes.first) | static_cast<uint64_t>(table.bytes.row_stride);
  return N == quantized_pack_columns && starts % sizeof(typename coded_pack<Format>::word_type) == 0;
}

/// The bytes [begin, end), loaded as one aligned window of 16 bytes, or two.
class byte_windows {
 public:
  STREW_DETAIL_DEVICE static int64_t lead(const uint8_t* address) {
    return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(address) % vector_bytes);
  }

  STREW_DETAIL_DEVICE byte_windows(const uint8_t* begin, const uint8_t* end)
      : first_(begin - lead(begin)),
        low_(load(first_)),
        high_(end - first_ > vector_bytes ? load(first_ + vector_bytes) : ulonglong2{}) {}

  /// The eight bytes from `address` on. Those past the windows are unspecified.
  STREW_DETAIL_DEVICE uint64_t at(const uint8_t* address) const {
    const auto byte = static_cast<int>(address - first_);
    const uint64_t a = byte < 16 ? (byte < 8 ? low_.x : low_.y) : (byte < 24 ? high_.x : high_.y);
    const uint64_t b = byte < 16 ? (byte < 8 ? low_.y : high_.x) : high_.y;
    const int shift = byte % 8 * 8;
    return a >> shift | b << 1 << (63 - shift);
  }

 private:
  // nvcc would split a plain load, and skip the half that is not chosen.
  STREW_DETAIL_DEVICE static ulonglong2 load(const uint8_t* window) {
    return __ldg(reinterpret_cast<const ulonglong2*>(window));
  }

  const uint8_t* first_;
  ulonglong2 low_;
  ulonglong2 high_;
};

template <int N, class Format, class Bytes>
STREW_DETAIL_DEVICE coded_pack<Format> load_with_trailing_parameters(const quantized_rows<Format, Bytes>& table,
                                                                     int64_t row, int64_t column) {
  using word = typename coded_pack<Format>::word_type;
  constexpr auto word_bytes = static_cast<int>(sizeof(word));
  const int64_t pitch = table.bytes.row_stride;
  const uint8_t* codes = table.bytes[row].first;
  const uint8_t* parameters = codes + pitch - word_bytes;
  if (is_read_in_pairs<N>(table)) {
    const uint8_t* own =
        lane_index() % 2 == 0 ? codes + static_cast<uint64_t>(column) / Format::codes_per_byte : parameters;
    return {0, *reinterpret_cast<const word*>(own)};
  }

  const auto first = static_cast<uint64_t>(table.first_column + column * table.columns.column);
  const uint8_t* own = codes + first / Format::codes_per_byte;
  const bool is_short = pitch <= vector_bytes;
  const uint8_t* begin = is_short ? codes : parameters;
  const bool has_room = both(row * pitch >= vector_bytes, (table.rows - 1 - row) * pitch >= vector_bytes);
  coded_pack<Format> raw{0, 0};
  if (has_room) {
    const byte_windows windows(begin, codes + pitch);
    raw = {is_short ? static_cast<uint32_t>(windows.at(own)) : 0, static_cast<word>(windows.at(parameters))};
  } else {
#pragma unroll 1
    for (int k = 0; k < word_bytes; ++k) raw.word |= word{parameters[k]} << (8 * k);
  }
  if (!has_room || !is_short) {
#pragma unroll
    for (int k = 0; 8 * k < N * Format::bits; ++k) raw.codes |= uint32_t{own[k]} << (8 * k);
  }
  raw.codes >>= first % Format::codes_per_byte * Format::bits;
  return raw;
}

/// `Count` bytes as a little-endian number. They take one load if they are aligned.
template <int Count>
STREW_DETAIL_DEVICE uint32_t load_bytes(const uint8_t* from) {
  using word = std::conditional_t<Count == 4, uint32_t, std::conditional_t<Count == 2, uint16_t, uint8_t>>;
  static_assert(sizeof(word) == Count);
  if (reinterpret_cast<std::uintptr_t>(from) % sizeof(word) == 0) return *reinterpret_cast<const word*>(from);
  uint32_t bytes = 0;
#pragma unroll
  for (int k = 0; k < Count; ++k) bytes |= uint32_t{from[k]} << (8 * k);
  return bytes;
}

template <int N, class Format, class Bytes>
STREW_DETAIL_DEVICE coded_pack<Format> load_codes(const quantized_rows<Format, Bytes>& table, int64_t row,
                                                  int64_t column) {
  if constexpr (Format::starts_with_codes) {
    return gpu::load_with_trailing_parameters<N>(table, row, column);
  } else {
    const uint8_t* start = table.bytes[row].first;
    const auto first = static_cast<uint64_t>(table.first_column + column * table.columns.column);
    const uint32_t codes =
        load_bytes<(N * Format::bits + 7) / 8>(start + Format::code_offset + first / Format::codes_per_byte);
    return {codes >> first % Format::codes_per_byte * Format::bits, load_bytes<2 * Format::parameter_bytes>(start)};
  }
}

/// The values of N codes. Lanes that share their loads exchange them first.
template <int N, class Format, class Bytes>
STREW_DETAIL_DEVICE pack<float, N> decode([[maybe_unused]] const quantized_rows<Format, Bytes>& table,
                                          coded_pack<Format> raw) {
  if constexpr (Format::starts_with_codes) {
    if (is_read_in_pairs<N>(table)) {
      const lane_team pair(2);
      const auto other = pair.from(pair.rank() ^ 1, raw.word);
      raw.codes = static_cast<uint32_t>(pair.rank() == 0 ? raw.word : other >> (quantized_pack_columns * Format::bits));
      if (pair.rank() == 0) raw.word = other;
    }
  }
  const auto parameter = [&](int k) {
    const auto bits = static_cast<typename Format::parameter_bits>(raw.word >> (8 * k * Format::parameter_bytes));
    return cast<float>(detail::bit_cast<typename Format::parameter>(bits));
  };
  const float scale = parameter(0);
  const float bias = parameter(1);
  pack<float, N> values;
#pragma unroll
  for (int k = 0; k < N; ++k)
    values.at[k] = fmaf(static_cast<float>(raw.codes >> (k * Format::bits) & ((1U << Format::bits) - 1)), scale, bias);
  return values;
}

}  // namespace strew::detail::gpu
