// Packs a table into the layouts of quantized8 and quantized4. In torch's layout, the bytes are torch's.
#pragma once

#include "verbs/quantize.hpp"

namespace strew {
inline namespace STREW_DETAIL_MATH {

/// Packs a [rows, d] table into rows * quantized8_row_bytes(d, layout) bytes, on the calling thread.
///
/// Throws shape_error if a container or view of bytes has another size, and strew::error for a row that holds NaN or
/// whose scale or bias would overflow. After an error, the bytes are unspecified.
template <class Table, class Bytes, class Layout = scale_bias_last>
void quantize8(const Table& table, Bytes&& bytes, const Layout& layout = {}) {
  detail::quantize<8>(detail::as_input(table), bytes, layout);
}

/// Likewise into rows * quantized4_row_bytes(d, layout) bytes.
template <class Table, class Bytes, class Layout = scale_bias_last>
void quantize4(const Table& table, Bytes&& bytes, const Layout& layout = {}) {
  detail::quantize<4>(detail::as_input(table), bytes, layout);
}

}  // namespace STREW_DETAIL_MATH
}  // namespace strew
