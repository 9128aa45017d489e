// Tables in FBGEMM's row-wise layouts. A row has a code for each column, then a scale and a bias, little-endian and
// unaligned. A value is code * scale + bias.
#pragma once

#include <cstring>

#include "stored.hpp"

namespace strew {
namespace detail {

template <int Bits>
struct quantized_format {
  using parameter = std::conditional_t<Bits == 8, float, half>;
  using parameter_bits = std::conditional_t<Bits == 8, uint32_t, uint16_t>;
  static constexpr int64_t codes_per_byte = 8 / Bits;
  static constexpr int64_t parameter_bytes = sizeof(parameter);

  STREW_DETAIL_INLINE static constexpr int64_t code_bytes(int64_t width) { return divide_up(width, codes_per_byte); }
  STREW_DETAIL_INLINE static constexpr int64_t row_bytes(int64_t width) {
    return code_bytes(width) + 2 * parameter_bytes;
  }

  /// Of 4-bit codes, the even column has the low nibble.
  STREW_DETAIL_INLINE static uint32_t code(const uint8_t* row, int64_t column) {
    const auto at = static_cast<uint64_t>(column);
    return Bits == 8 ? row[at] : uint32_t{row[at / 2]} >> (at % 2 * 4) & 0xfU;
  }

  STREW_DETAIL_INLINE static parameter read(const uint8_t* from) {
    uint32_t bits = uint32_t{from[0]} | uint32_t{from[1]} << 8;  // Compilers make this one load.
    if constexpr (Bits == 8) bits |= uint32_t{from[2]} << 16 | uint32_t{from[3]} << 24;
    return detail::bit_cast<parameter>(static_cast<parameter_bits>(bits));
  }

  static void write(parameter value, uint8_t* to) {
    for (int k = 0; k < parameter_bytes; ++k)
      to[k] = static_cast<uint8_t>(detail::bit_cast<parameter_bits>(value) >> (8 * k));
  }
};

template <int Bits>
struct quantized_row {
  using format = quantized_format<Bits>;

  const uint8_t* codes;
  typename format::parameter scale;
  typename format::parameter bias;
  int64_t first_column;
  int64_t column_stride;

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    using floats = typename Lanes::template of<float>;
    if constexpr (Lanes::count == 1) {
      const auto code = static_cast<float>(format::code(codes, first_column + column * column_stride));
      return cast<floats>(code * cast<float>(scale) + cast<float>(bias));
    } else {
      return add(multiply(Lanes::template load_codes<Bits>(codes, column), Lanes::broadcast(scale)),
                 Lanes::broadcast(bias));
    }
  }
};

/// `Bytes` finds a row. It is strided_batches, and strided_rows once a batch is picked.
template <int Bits, class Bytes>
struct quantized_rows {
  using format = quantized_format<Bits>;
  using value_type = float;
  using lane_types = type_list<float>;
  static constexpr bool is_addressable = true;
  static constexpr bool is_indirect = false;
  static constexpr bool has_weights = false;
  static constexpr int64_t column_bytes = 1;

  Bytes bytes;
  addressing columns;
  int64_t first_column;
  int64_t rows;
  int64_t width;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return quantized_rows<Bits, decltype(bytes[batch])>{bytes[batch], columns, columns.offset(batch), rows, width};
  }

  STREW_DETAIL_INLINE static constexpr bool has(int64_t /*item*/) { return true; }

  STREW_DETAIL_INLINE quantized_row<Bits> operator[](int64_t item) const {
    const uint8_t* codes = bytes[item].first;
    const uint8_t* parameters = codes + format::code_bytes(width);
    return {codes, format::read(parameters), format::read(parameters + format::parameter_bytes), first_column,
            columns.column};
  }

  template <class F>
  STREW_DETAIL_INLINE void locate(int64_t item, const F& f) const {
    const uint64_t offset = static_cast<uint64_t>(item) * static_cast<uint64_t>(bytes.row_stride);
    f(row_address<Bits, 2 * format::parameter_bytes>{reinterpret_cast<std::uintptr_t>(bytes.first) + offset});
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t /*item*/, const F& /*f*/) const {}

  template <class F>
  void for_each_array(const F& f) const {
    f(*this);
  }

  /// Lanes start on a whole byte.
  bool has_unit_columns() const { return columns.column == 1 && width % format::codes_per_byte == 0; }
  bool has_dense_rows(int64_t /*width*/) const { return false; }
};

template <int Bits, class Memory>
struct quantized_items : described_items {
  using value_type = float;
  static constexpr bool on_device = std::is_same_v<Memory, device_memory>;
  static constexpr size_t arrays = 1;

  array<const uint8_t*, Memory> bytes;  // [rows, bytes in a row]
  geometry shape;

  int rank() const { return shape.rank; }
  std::optional<int64_t> count(int axis) const { return shape.extent[axis]; }

  void place(const item_site& site) const {
    if (site.axis != shape.rank - 2)
      fail<shape_error>({"dim is axis ", site.axis, ", but a quantised table has items only along its rows"});
    check_item_count("table", shape.extent[site.axis], site);
  }

  void repeat(int64_t times) { shape = with_leading_axis(shape, times, 0); }
  void list_inputs(argument_list& inputs) const { inputs.add(detail::footprint_of("table", bytes)); }

  template <class F>
  void for_each_lookup(const F& /*f*/) {}

  quantized_rows<Bits, strided_batches<const uint8_t*>> batches(const layout& merged) const {
    geometry columns = shape;
    columns.stride[merged.axis] = 0;
    return {{{}, bytes.first, {{}, bytes.shape.stride[0], 0}},
            merged.address(columns),
            0,
            bytes.shape.extent[0],
            shape.extent[shape.rank - 1]};
  }
};

template <class T>
inline constexpr bool is_byte = sizeof(T) == 1 && (is_integer<T> || std::is_same_v<std::remove_cv_t<T>, std::byte>);

/// `bytes` is a pointer, a container or a dense view, as [rows, bytes in a row].
template <int Bits, class Bytes>
auto quantized_bytes(Bytes&& bytes, int64_t rows, int64_t width) {
  const int64_t pitch = quantized_format<Bits>::row_bytes(checked_count("the width of a quantised table", width));
  if constexpr (is_view<plain_t<Bytes>> || is_mdspan<Bytes>) {
    auto given = detail::as_array(bytes);
    const geometry wanted = make_geometry({rows, pitch}, nullptr, 1);
    geometry dense = given.shape;
    dense.make_row_major();
    bool fits = given.shape.size() == wanted.size();
    for (int k = 0; k < dense.rank && rows > 0; ++k)
      fits = fits && (dense.extent[k] <= 1 || dense.stride[k] == given.shape.stride[k]);
    if (!fits)
      fail<shape_error>({"a quantised table needs ", rows, " rows of ", pitch,
                         " bytes without gaps, but its view has extents ", to_text(given.shape), " and strides ",
                         to_text(given.shape.stride, given.shape.rank)});
    given.shape = wanted;
    return given;
  } else {
    return detail::as_array(view(bytes, {rows, pitch}));
  }
}

template <int Bits, class Bytes>
auto make_quantized(const Bytes& bytes, int64_t rows, int64_t width) {
  const auto source = detail::quantized_bytes<Bits>(bytes, rows, width);
  using source_type = plain_t<decltype(source)>;
  static_assert(is_byte<typename source_type::value_type>, "strew: a quantised table is an array of bytes.");
  using memory = std::conditional_t<source_type::on_device, device_memory, any_memory>;
  return quantized_items<Bits, memory>{
      {}, {reinterpret_cast<const uint8_t*>(source.first), source.shape}, make_geometry({rows, width}, nullptr, 1)};
}

}  // namespace detail

/// The size of a row of d columns: d bytes, a float scale and a float bias.
constexpr std::int64_t quantized8_row_bytes(std::int64_t d) { return detail::quantized_format<8>::row_bytes(d); }

/// Likewise: a nibble for each column, rounded up to whole bytes, a half scale and a half bias.
constexpr std::int64_t quantized4_row_bytes(std::int64_t d) { return detail::quantized_format<4>::row_bytes(d); }

/// Items of shape [rows, d] and type float, from a pointer to bytes, or a container or view of exactly the right size.
template <class Bytes>
auto quantized8(const Bytes& bytes, std::int64_t rows, std::int64_t d) {
  return detail::make_quantized<8>(bytes, rows, d);
}

template <class Bytes>
auto quantized4(const Bytes& bytes, std::int64_t rows, std::int64_t d) {
  return detail::make_quantized<4>(bytes, rows, d);
}

}  // namespace strew
