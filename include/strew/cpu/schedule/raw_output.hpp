// An output as bytes, for the passes that write it without a kernel.
#pragma once

#include <cstddef>

#include "../../core/layout.hpp"
#include "../base/target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct raw_output {
  std::byte* first = nullptr;  // Null unless the output is in memory, and its values can be copied as bytes
  int64_t element_bytes = 1;
  const addressing* strides = nullptr;

  int64_t row_pitch() const { return strides->row * element_bytes; }

  std::byte* row(const batch_index& batch, int64_t number) const {
    return first + strides->offset(batch) * element_bytes + number * row_pitch();
  }

  /// Whether rows of that width follow one another without gaps.
  bool is_dense(int64_t width) const {
    return first != nullptr && strides->row == width && (width == 1 || strides->column == 1);
  }
};

template <class Out>
raw_output raw_output_of(const Out& out) {
  using value = typename Out::value_type;
  raw_output raw{nullptr, sizeof(value), &out.strides};
  if constexpr (Out::is_addressable && std::is_trivially_copyable_v<value> && alignof(value) <= cache_line)
    raw.first = reinterpret_cast<std::byte*>(out.first);
  return raw;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
