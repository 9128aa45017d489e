// Ids, offsets and lengths with their type known only at run time, so that no kernel is compiled for each type.
// A line is one run of them along the reduced axis. Most calls have a single line.
#pragma once

#include "../../core/backend.hpp"
#include "../../core/rows.hpp"
#include "../runtime/device_memory.cuh"
#include "../runtime/warp.cuh"

namespace strew::detail::gpu {

struct integer_line {
  char* first;
  int64_t step;  // In bytes
  int bytes;
  bool is_signed;

  /// Entry k, of which an unsigned 64-bit one keeps its bits.
  STREW_DETAIL_DEVICE int64_t bits(int64_t k) const {
    if (bytes == 8) return stored<int64_t>(k);
    if (bytes == 4) return widen(stored<int32_t>(k));
    return bytes == 2 ? widen(stored<std::int16_t>(k)) : widen(stored<std::int8_t>(k));
  }

  /// The value of an entry, saturated as by to_int64.
  STREW_DETAIL_DEVICE int64_t value_of(int64_t bits) const { return bits < 0 && !is_signed ? INT64_MAX : bits; }
  STREW_DETAIL_DEVICE int64_t operator[](int64_t k) const { return value_of(bits(k)); }

  /// Loads entries k, k + stride and so on, with 0 from `end` on. The type is chosen once, so that no load waits for
  /// another.
  template <int N>
  STREW_DETAIL_DEVICE void load(int64_t k, int64_t stride, int64_t end, int64_t (&values)[N]) const {
    if (bytes == 8) return load_as<int64_t>(k, stride, end, values);
    if (bytes == 4) return load_as<int32_t>(k, stride, end, values);
    bytes == 2 ? load_as<std::int16_t>(k, stride, end, values) : load_as<std::int8_t>(k, stride, end, values);
  }

  STREW_DETAIL_DEVICE void set(int64_t k, int64_t value) const {
    char* address = first + k * step;
    switch (bytes) {
      case 8: *reinterpret_cast<int64_t*>(address) = value; break;
      case 4: *reinterpret_cast<uint32_t*>(address) = static_cast<uint32_t>(value); break;
      case 2: *reinterpret_cast<uint16_t*>(address) = static_cast<uint16_t>(value); break;
      default: *reinterpret_cast<uint8_t*>(address) = static_cast<uint8_t>(value);
    }
  }

 private:
  template <class Signed>
  STREW_DETAIL_DEVICE Signed stored(int64_t k) const {
    return *reinterpret_cast<const Signed*>(first + k * step);
  }

  template <class Signed>
  STREW_DETAIL_DEVICE int64_t widen(Signed value) const {
    return is_signed ? int64_t{value} : static_cast<int64_t>(static_cast<std::make_unsigned_t<Signed>>(value));
  }

  template <class Signed, int N>
  STREW_DETAIL_DEVICE void load_as(int64_t k, int64_t stride, int64_t end, int64_t (&values)[N]) const {
    const char* address = first + k * step;
    Signed loaded[N];
#pragma unroll
    for (int s = 0; s < N; ++s, address += stride * step)
      loaded[s] = s * stride < end - k ? *reinterpret_cast<const Signed*>(address) : Signed{};
#pragma unroll
    for (int s = 0; s < N; ++s) values[s] = widen(loaded[s]);
    if constexpr (sizeof(Signed) == sizeof(int64_t)) {
      if (is_signed) return;
#pragma unroll
      for (int s = 0; s < N; ++s) values[s] = value_of(values[s]);
    }
  }
};

struct integer_lines {
  char* first = nullptr;
  int bytes = 8;
  bool is_signed = true;
  layout lines;  // Its batches are the lines.
  addressing strides{};

  STREW_DETAIL_DEVICE integer_line operator[](int64_t line) const {
    const int64_t offset = lines.batch_rank == 0 ? 0 : strides.offset(lines.locate(line));
    return {first + offset * bytes, strides.row * bytes, bytes, is_signed};
  }

  STREW_HOST_DEVICE int64_t largest() const { return INT64_MAX >> greatest(63 + (is_signed ? 1 : 0) - 8 * bytes, 0); }
};

/// An entry by its line and its place in that line.
struct entry_index {
  int64_t line;
  int64_t k;
};

/// Finds entry number `index` among `lines` lines of `length` entries each.
STREW_DETAIL_DEVICE entry_index split_index(int64_t index, int64_t lines, int64_t length) {
  if (lines == 1) return {0, index};
  return {index / length, index % length};
}

/// Numbers the lines as grouping::line_offset does.
inline layout layout_of_lines(const grouping& grouped) {
  layout lines;
  lines.axis = grouped.axis;
  lines.batches = grouped.lines();
  for (int k = grouped.ids.rank - 1; k >= 0; --k) {
    if (!grouped.varies_along(k)) continue;
    lines.batch_axis[lines.batch_rank] = k;
    lines.batch_extent[lines.batch_rank++] = grouped.ids.extent[k];
  }
  return lines;
}

/// The line that each batch of a call follows.
inline addressing lines_of_batches(const problem& call) { return call.merged.address(call.grouped.packed_lines(1)); }

template <class T>
integer_lines strided_lines(const T* first, const layout& lines, const geometry& shape) {
  return {reinterpret_cast<char*>(const_cast<T*>(first)), sizeof(T), std::is_signed_v<T>, lines, lines.address(shape)};
}

/// Describes `count` lines that lie one after another.
template <class T>
integer_lines packed_lines(const T* first, int64_t count, int64_t length) {
  layout lines;
  lines.batches = lines.batch_extent[0] = count;
  lines.batch_rank = count > 1 ? 1 : 0;
  return {reinterpret_cast<char*>(const_cast<T*>(first)), sizeof(T), std::is_signed_v<T>, lines, {{length}, 1, 0}};
}

inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Iterator>
STREW_DETAIL_KERNEL void evaluate_lines(strided_batches<Iterator> source, layout lines, int64_t length, int64_t* out) {
  const int64_t index = thread_index();
  if (index >= lines.batches * length) return;
  const auto [line, k] = split_index(index, lines.batches, length);
  const auto rows = source[lines.locate(line)];
  using distance = typename std::iterator_traits<Iterator>::difference_type;
  // Not through strided_row: only a call from device code makes a host-only iterator an error.
  const iterator_value_t<Iterator> value = *(rows.first + static_cast<distance>(k * rows.row_stride));
  out[index] = static_cast<int64_t>(value);
}

/// Writes the entries to `out`, one line after another.
template <class Iterator>
integer_lines copy_lines(const context& ctx, const Iterator& first, const grouping& grouped, int64_t* out) {
  const layout lines = layout_of_lines(grouped);
  const int64_t length = grouped.ids.extent[grouped.axis];
  ctx.launch(evaluate_lines<Iterator>, lines.batches * length, {{}, first, lines.address(grouped.ids)}, lines, length,
             out);
  integer_lines copy = packed_lines(out, lines.batches, length);
  copy.is_signed = std::is_signed_v<iterator_value_t<Iterator>>;
  return copy;
}

inline int64_t entry_count(const grouping& grouped) { return grouped.lines() * grouped.ids.extent[grouped.axis]; }

/// Erases the type of ids, offsets or lengths. Entries in memory are read where they lie. Those that an iterator
/// computes are computed once, into scratch.
template <class Iterator>
integer_lines erase_type(context& ctx, const Iterator& first, const grouping& grouped) {
  if (entry_count(grouped) > 0) gpu::check_iterator(ctx, grouped.name, first);
  if constexpr (std::is_pointer_v<Iterator>) {
    return gpu::strided_lines(first, layout_of_lines(grouped), grouped.ids);
  } else {
    return gpu::copy_lines(ctx, first, grouped, ctx.scratch.take<int64_t>(entry_count(grouped)));
  }
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
