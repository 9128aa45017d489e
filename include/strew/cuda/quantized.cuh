// Reads quantised rows in few requests, though their scale and bias lie at the far end and may be unaligned.
//
// Where rows are made of aligned words the size of those two, such a word holds the codes of two lanes. One lane loads
// it while the other loads the scale and bias, in the same request, and they swap. Other rows are read through aligned
// windows of 16 bytes, as long as those stay inside the table.
#pragma once

#include "../items/quantized.hpp"
#include "lanes.cuh"
#include "warp.cuh"

namespace strew::detail::gpu {

/// The columns of each lane of a pair.
inline constexpr int paired_codes = 4;

template <int Bits>
struct coded_pack {
  using word_type = std::conditional_t<Bits == 8, uint64_t, uint32_t>;

  uint32_t codes;  // The first in the lowest bits
  word_type word;  // The scale and the bias; in the first lane of a pair, the codes of both
};

template <int N, int Bits, class Bytes>
STREW_DETAIL_DEVICE bool is_read_in_pairs(const quantized_rows<Bits, Bytes>& table) {
  const auto starts =
      reinterpret_cast<std::uintptr_t>(table.bytes.first) | static_cast<uint64_t>(table.bytes.row_stride);
  return N == paired_codes && starts % sizeof(typename coded_pack<Bits>::word_type) == 0;
}

/// Two aligned windows, of which only those that reach into [begin, end) are loaded.
class byte_windows {
 public:
  STREW_DETAIL_DEVICE static int64_t lead(const uint8_t* address) {
    return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(address) % vector_bytes);
  }

  STREW_DETAIL_DEVICE byte_windows(const uint8_t* begin, const uint8_t* end)
      : first_(begin - lead(begin)),
        low_(load(first_)),
        high_(end - first_ > vector_bytes ? load(first_ + vector_bytes) : ulonglong2{}) {}

  /// Eight bytes from `address` on, as far as the windows go.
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

template <int N, int Bits, class Bytes>
STREW_DETAIL_DEVICE coded_pack<Bits> load_codes(const quantized_rows<Bits, Bytes>& table, int64_t row, int64_t column) {
  using format = quantized_format<Bits>;
  using word = typename coded_pack<Bits>::word_type;
  constexpr auto word_bytes = static_cast<int>(sizeof(word));
  const int64_t pitch = table.bytes.row_stride;
  const uint8_t* codes = table.bytes[row].first;
  const uint8_t* parameters = codes + pitch - word_bytes;
  if (is_read_in_pairs<N>(table)) {
    const uint8_t* own =
        lane_index() % 2 == 0 ? codes + static_cast<uint64_t>(column) / format::codes_per_byte : parameters;
    return {0, *reinterpret_cast<const word*>(own)};
  }

  const auto first = static_cast<uint64_t>(table.first_column + column * table.columns.column);
  const uint8_t* own = codes + first / format::codes_per_byte;
  const bool is_short = pitch <= vector_bytes;
  const uint8_t* begin = is_short ? codes : parameters;
  const bool has_room = row * pitch >= vector_bytes && (table.rows - 1 - row) * pitch >= vector_bytes;
  coded_pack<Bits> raw{0, 0};
  if (has_room) {
    const byte_windows windows(begin, codes + pitch);
    raw = {is_short ? static_cast<uint32_t>(windows.at(own)) : 0, static_cast<word>(windows.at(parameters))};
  } else {
#pragma unroll 1
    for (int k = 0; k < word_bytes; ++k) raw.word |= word{parameters[k]} << (8 * k);
  }
  if (!has_room || !is_short) {
#pragma unroll
    for (int k = 0; 8 * k < N * Bits; ++k) raw.codes |= uint32_t{own[k]} << (8 * k);
  }
  raw.codes >>= first % format::codes_per_byte * Bits;
  return raw;
}

template <int N, int Bits, class Bytes>
STREW_DETAIL_DEVICE pack<float, N> decode(const quantized_rows<Bits, Bytes>& table, coded_pack<Bits> raw) {
  using format = quantized_format<Bits>;
  if (is_read_in_pairs<N>(table)) {
    const lane_team pair(2);
    const auto other = pair.from(pair.rank() ^ 1, raw.word);
    raw.codes = static_cast<uint32_t>(pair.rank() == 0 ? raw.word : other >> (paired_codes * Bits));
    if (pair.rank() == 0) raw.word = other;
  }
  const auto parameter = [&](int k) {
    const auto bits = static_cast<typename format::parameter_bits>(raw.word >> (8 * k * format::parameter_bytes));
    return cast<float>(detail::bit_cast<typename format::parameter>(bits));
  };
  const float scale = parameter(0);
  const float bias = parameter(1);
  pack<float, N> values;
#pragma unroll
  for (int k = 0; k < N; ++k)
    values.at[k] = fmaf(static_cast<float>(raw.codes >> (k * Bits) & ((1U << Bits) - 1)), scale, bias);
  return values;
}

}  // namespace strew::detail::gpu
