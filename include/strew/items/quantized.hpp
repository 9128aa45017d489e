// Row-wise quantised tables. A row has a code for each column, and a scale and a bias, all little-endian and unaligned.
// A value is code * scale + bias.
#pragma once

#include "stored.hpp"

namespace strew {

/// The rows of torch's quantised embedding bags, which FBGEMM calls fused row-wise: the codes, a scale and a bias.
/// Those two are floats beside 8-bit codes, and halves beside 4-bit ones.
struct scale_bias_last {
  static constexpr std::int64_t row_alignment = 1;
};

/// The rows of FBGEMM's table-batched embeddings for inference: a half scale, a half bias, the codes, and padding up to
/// a multiple of `row_alignment` bytes. FBGEMM's default for that is 1 on the CPU, and 16 on a GPU.
struct scale_bias_first {
  std::int64_t row_alignment = 1;
};

namespace detail {

/// The columns that a GPU thread decodes at once.
inline constexpr int quantized_pack_columns = 4;

/// Where the codes, the scale and the bias lie in a row.
template <int Bits, class Layout>
struct quantized_format {
  static constexpr bool starts_with_codes = std::is_same_v<Layout, scale_bias_last>;
  static_assert(starts_with_codes || std::is_same_v<Layout, scale_bias_first>,
                "strew: the layout of a quantised row is strew::scale_bias_last{} or strew::scale_bias_first{}.");
  static constexpr int bits = Bits;
  static constexpr bool has_float_parameters = Bits == 8 && starts_with_codes;
  using parameter = std::conditional_t<has_float_parameters, float, half>;
  using parameter_bits = std::conditional_t<has_float_parameters, uint32_t, uint16_t>;
  static constexpr int64_t codes_per_byte = 8 / Bits;
  static constexpr int64_t parameter_bytes = sizeof(parameter);
  static constexpr int64_t code_offset = starts_with_codes ? 0 : 2 * parameter_bytes;

  STREW_DETAIL_INLINE static constexpr int64_t code_bytes(int64_t width) { return divide_up(width, codes_per_byte); }
  STREW_DETAIL_INLINE static constexpr int64_t parameter_offset(int64_t width) {
    return starts_with_codes ? code_bytes(width) : 0;
  }

  static constexpr int64_t row_bytes(int64_t width, const Layout& given) {
    const int64_t step = given.row_alignment;
    if (step < 1 || step >= size_limit) fail<shape_error>({"row_alignment is ", step, ", but must be in [1, 2^62)"});
    return divide_up(code_bytes(width) + 2 * parameter_bytes, step) * step;
  }

  /// The code of one column. With 4 bits, an even column has the low nibble.
  STREW_DETAIL_INLINE static uint32_t code(const uint8_t* row, int64_t column) {
    const auto at = static_cast<uint64_t>(column);
    return Bits == 8 ? row[at] : uint32_t{row[at / 2]} >> (at % 2 * 4) & 0xfU;
  }

  STREW_DETAIL_INLINE static parameter read(const uint8_t* from) {
    uint32_t word = uint32_t{from[0]} | uint32_t{from[1]} << 8;  // Compilers make this one load.
    if constexpr (has_float_parameters) word |= uint32_t{from[2]} << 16 | uint32_t{from[3]} << 24;
    return detail::bit_cast<parameter>(static_cast<parameter_bits>(word));
  }

  static void write(parameter value, uint8_t* to) {
    for (int k = 0; k < parameter_bytes; ++k)
      to[k] = static_cast<uint8_t>(detail::bit_cast<parameter_bits>(value) >> (8 * k));
  }
};

/// One row, with its scale and bias read.
template <class Format>
struct quantized_row {
  using format = Format;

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
      return add(multiply(Lanes::template load_codes<format::bits>(codes, column), Lanes::broadcast(scale)),
                 Lanes::broadcast(bias));
    }
  }
};

/// The leaf for a quantised table. `Bytes` addresses its rows: strided_batches, or strided_rows once a batch is picked.
template <class Format, class Bytes>
struct quantized_rows : leaf_traits {
  using format = Format;
  using value_type = float;
  using lane_types = type_list<float>;
  static constexpr bool is_addressable = true;
  static constexpr int64_t column_bytes = 1;
  static constexpr int pack_columns = quantized_pack_columns;

  addressing columns;
  Bytes bytes;
  int64_t first_column;
  int64_t rows;
  int64_t width;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return quantized_rows<Format, decltype(bytes[batch])>{{},   columns, bytes[batch], columns.offset(batch),
                                                          rows, width};
  }

  STREW_DETAIL_INLINE quantized_row<Format> operator[](int64_t item) const {
    const uint8_t* row = bytes[item].first;
    const uint8_t* parameters = row + format::parameter_offset(width);
    return {row + format::code_offset, format::read(parameters), format::read(parameters + format::parameter_bytes),
            first_column, columns.column};
  }

  // The three steps for a row that is known to exist. Its scale and bias are read once, for all its columns.

  STREW_DETAIL_INLINE quantized_row<Format> look_up(int64_t item, known_present /*is_present*/) const {
    return (*this)[item];
  }
  template <class Lanes>
  STREW_DETAIL_INLINE static auto load(const quantized_row<Format>& row, int64_t column) {
    return row.template load<Lanes>(column);
  }
  template <class Lanes, class Raw>
  STREW_DETAIL_INLINE static const Raw& values(const quantized_row<Format>& /*row*/, const Raw& raw) {
    return raw;
  }

  // The three steps on a GPU. Its Lanes load the codes, the scale and the bias together: see cuda/items/quantized.cuh.

  STREW_DETAIL_INLINE static row_number look_up(int64_t item, bool /*is_present*/) { return row_number::of(item); }
  template <class Lanes>
  STREW_DETAIL_INLINE auto load(const row_number& row, int64_t column) const {
    return Lanes::load_coded(*this, row.get(), column);
  }
  template <class Lanes, class Raw>
  STREW_DETAIL_INLINE auto values(const row_number& /*row*/, const Raw& raw) const {
    return Lanes::decode(*this, raw);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate(int64_t item, const F& f) const {
    const uint64_t offset = static_cast<uint64_t>(item) * static_cast<uint64_t>(bytes.row_stride);
    f(row_address<format::bits, 2 * format::parameter_bytes>{reinterpret_cast<std::uintptr_t>(bytes.first) + offset});
  }

  template <class F>
  void for_each_array(const F& f) const {
    f(*this);
  }

  /// Whether lanes can load adjacent codes. Each load must start on a whole byte.
  bool has_unit_columns() const { return columns.column == 1 && width % format::codes_per_byte == 0; }
  bool has_dense_rows(int64_t /*width*/) const { return false; }
};

template <class Format, class Memory>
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

  void list_inputs(argument_list& inputs) const {
    inputs.add(detail::footprint_of("table", bytes));
    inputs.add_columns(shape);
  }

  quantized_rows<Format, strided_batches<const uint8_t*>> batches(const layout& merged) const {
    geometry columns = shape;
    columns.stride[merged.axis] = 0;
    return {{}, merged.address(columns), {{}, bytes.first, {{}, bytes.shape.stride[0], 0}},
            0,  bytes.shape.extent[0],   shape.extent[shape.rank - 1]};
  }
};

template <class T>
inline constexpr bool is_byte = sizeof(T) == 1 && (is_integer<T> || std::is_same_v<std::remove_cv_t<T>, std::byte>);

/// Views `bytes`, a pointer or a row-major array of the right size, as [rows, bytes in a row].
template <int Bits, class Bytes, class Layout>
auto quantized_bytes(Bytes& bytes, int64_t rows, int64_t width, const Layout& row_layout) {
  const int64_t pitch =
      quantized_format<Bits, Layout>::row_bytes(checked_count("the width of a quantised table", width), row_layout);
  const geometry wanted = make_geometry({rows, pitch}, nullptr, 1);
  if constexpr (is_pointer_like<plain_t<Bytes>>) {
    return detail::array_at(bytes, wanted);
  } else {
    auto given = detail::as_array(bytes);
    if (given.shape.size() != wanted.size() || !given.shape.is_row_major()) {
      fail<shape_error>({"a quantised table needs ", rows, " rows of ", pitch,
                         " bytes without gaps, but its array has extents ", to_text(given.shape), " and strides ",
                         to_text(given.shape.stride, given.shape.rank)});
    }
    given.shape = wanted;
    return given;
  }
}

template <int Bits, class Bytes, class Layout>
auto make_quantized(Bytes&& bytes, int64_t rows, int64_t width, const Layout& row_layout) {
  keeper kept;
  const auto source = detail::quantized_bytes<Bits>(kept(std::forward<Bytes>(bytes)), rows, width, row_layout);
  using source_type = plain_t<decltype(source)>;
  static_assert(is_byte<typename source_type::value_type>, "strew: a quantised table is an array of bytes.");
  return kept.wrap(quantized_items<quantized_format<Bits, Layout>, typename source_type::memory>{
      {}, {reinterpret_cast<const uint8_t*>(source.first), source.shape}, make_geometry({rows, width}, nullptr, 1)});
}

}  // namespace detail

/// The size of a row of d columns, with a byte for each.
template <class Layout = scale_bias_last>
constexpr std::int64_t quantized8_row_bytes(std::int64_t d, const Layout& layout = {}) {
  return detail::quantized_format<8, Layout>::row_bytes(d, layout);
}

/// The size of a row of d columns, with a nibble for each, rounded up to whole bytes.
template <class Layout = scale_bias_last>
constexpr std::int64_t quantized4_row_bytes(std::int64_t d, const Layout& layout = {}) {
  return detail::quantized_format<4, Layout>::row_bytes(d, layout);
}

/// Items of shape [rows, d] and type float, from a pointer to bytes, or an array of exactly the right size.
template <class Bytes, class Layout = scale_bias_last>
auto quantized8(Bytes&& bytes, std::int64_t rows, std::int64_t d, const Layout& layout = {}) {
  return detail::make_quantized<8>(std::forward<Bytes>(bytes), rows, d, layout);
}

template <class Bytes, class Layout = scale_bias_last>
auto quantized4(Bytes&& bytes, std::int64_t rows, std::int64_t d, const Layout& layout = {}) {
  return detail::make_quantized<4>(std::forward<Bytes>(bytes), rows, d, layout);
}

}  // namespace strew
