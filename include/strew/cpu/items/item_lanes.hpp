// Lanes that run along the items of a gather, for rows that are narrower than a vector.
#pragma once

#include "../../items/per_item.hpp"
#include "../../items/transformed.hpp"
#include "../simd/vector_lanes.hpp"
#include "picked_planes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD

/// Each item has `Piece` of the N lanes: one, or half of them. Arrays are read item by item, unless the items are
/// adjacent in them, and a table's functions then run on whole vectors.
template <class Isa, int N, int Piece>
struct item_lanes {
  static constexpr int64_t items = N / Piece;
  using whole = vector_lanes<Isa, N, int32_t>;

  const int64_t* rows;
  const int64_t* positions;  // If null, they count up from first_position.
  int64_t first_position;
  int64_t column;

  template <class Table>
  STREW_DETAIL_ALWAYS_INLINE auto load(const Table& table) const {
    return load_each(table, std::make_index_sequence<items>{});
  }

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE auto load(const per_item_rows<strided_rows<T*>, aspect::value>& table) const {
    if (!are_adjacent(table.items)) return load_each(table, std::make_index_sequence<items>{});
    return whole::load(table.items.first + column * table.items.column_stride, first_position * Piece, 1);
  }

  template <class Function, size_t... I, class... Inputs>
  STREW_DETAIL_ALWAYS_INLINE auto load(
      const transformed_rows<Function, std::index_sequence<I...>, Inputs...>& table) const {
    if constexpr (Piece > 1 && greatest_of(sizeof(typename Inputs::value_type)...) * N > Isa::vector_bytes) {
      return load_each(table, std::make_index_sequence<items>{});  // Such inputs would be joined on the stack.
    } else {
      return table.function.template on_lanes<whole>(load(at<I>(table.inputs))...);
    }
  }

  template <class Table>
  STREW_DETAIL_ALWAYS_INLINE auto load(const summed_planes<Table>& table) const {
    return table.template add_up<pack<typename Table::value_type, N>>(
        [this](const Table& plane) STREW_DETAIL_INLINE_LAMBDA { return this->load(plane); });
  }

  /// In the order of the items. Row 0 of `out` is that of `first_row`.
  template <class T, class Values>
  STREW_DETAIL_ALWAYS_INLINE void store(const strided_rows<T*>& out, int64_t first_row, const Values& values) const {
    T* first = out.first + column * out.column_stride;
    T converted[N];
    const bool is_dense = are_adjacent(out);
    whole::store(is_dense ? first + (first_position - first_row) * Piece : converted, 0, 1, values);
    for (size_t k = 0; !is_dense && k < items; ++k) {
      for (size_t j = 0; j < Piece; ++j)
        (first + (position(k) - first_row) * out.row_stride)[j] = converted[k * Piece + j];
    }
  }

 private:
  STREW_DETAIL_ALWAYS_INLINE int64_t position(size_t k) const {
    return positions == nullptr ? first_position + static_cast<int64_t>(k) : positions[k];
  }

  template <class Rows>
  STREW_DETAIL_ALWAYS_INLINE bool are_adjacent(const Rows& array) const {
    return positions == nullptr && array.row_stride == Piece;
  }

  template <class Table, size_t... K>
  STREW_DETAIL_ALWAYS_INLINE auto load_each(const Table& table, std::index_sequence<K...> /*items*/) const {
    using value = typename Table::value_type;
    const auto row = [&](size_t k) STREW_DETAIL_INLINE_LAMBDA { return table[lookup{rows[k], position(k)}]; };
    if constexpr (Piece > 1) {
      using piece = vector_lanes<Isa, Piece, int32_t>;
      using values = typename piece::template of<lane_t<decltype(row(0).template load<piece>(0))>>;
      return cast<values>(row(0).template load<piece>(0)).joined(cast<values>(row(1).template load<piece>(0)));
    } else if constexpr (is_lane<value>) {
      return pack<value, N>{typename pack<value, N>::vector{cast<value>(row(K).template load<one_lane<>>(column))...}};
    } else {
      const value values[] = {cast<value>(row(K).template load<one_lane<>>(column))...};
      return whole::load(values, 0, 1);
    }
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
