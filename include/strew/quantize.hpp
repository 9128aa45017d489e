// Packs a table into the layouts of quantized8 and quantized4, byte for byte as torch does.
#pragma once

#include "verbs/quantize.hpp"

namespace strew {
inline namespace STREW_DETAIL_MATH {

/// Packs a [rows, d] table into rows * quantized8_row_bytes(d) bytes, on the calling thread.
///
/// Throws shape_error if a container or view of bytes has another size, and strew::error for a row that holds NaN or
/// whose scale or bias would overflow. After an error, the bytes are unspecified.
template <class Table, class Bytes>
void quantize8(const Table& table, Bytes&& bytes) {
  detail::quantize<8>(detail::as_input(table), bytes);
}

/// Likewise into rows * quantized4_row_bytes(d) bytes.
template <class Table, class Bytes>
void quantize4(const Table& table, Bytes&& bytes) {
  detail::quantize<4>(detail::as_input(table), bytes);
}

}  // namespace STREW_DETAIL_MATH
}  // namespace strew
