// Lanes that run along the items of a gather, for rows that are narrower than a vector.
#pragma once

#include "../../items/per_item.hpp"
#include "../simd/short_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD

/// Reads and writes N / Piece items at once. Each has `Piece` of the N lanes: one for a column, or half of them for a
/// row.
///
/// Elementwise nodes compute on whole vectors. All others are read item by item, and their values put side by side.
template <class Isa, int N, int Piece>
struct item_lanes {
  static constexpr int64_t items = N / Piece;
  using whole = vector_lanes<Isa, N, int32_t>;
  using piece = std::conditional_t<Piece == 1, one_lane<>, lanes_up_to<Isa, Piece, int32_t>>;

  const int64_t* rows;
  const int64_t* positions;  // If null, they count up from first_position.
  int64_t first_position;
  int64_t column;  // As `piece` takes it

  /// The values of a table, or of a node in it.
  template <class Table>
  STREW_DETAIL_ALWAYS_INLINE auto operator()(const Table& table) const {
    if constexpr (combines_in_registers<Table>()) {
      return table.template combine<whole>(*this);
    } else {
      return load_each(table, std::make_index_sequence<items>{});
    }
  }

  /// The items' own rows of an array take one load, if they are adjacent.
  template <class T>
  STREW_DETAIL_ALWAYS_INLINE auto operator()(const per_item_rows<strided_rows<T*>>& table) const {
    const strided_rows<T*>& array = table.child();
    if (!are_adjacent(array)) return load_each(table, std::make_index_sequence<items>{});
    return whole::load(start_of(array), first_position * Piece, 1);
  }

  /// Stores in the order of the items. Row 0 of `out` belongs to the item `first_row`.
  template <class T, class Values>
  STREW_DETAIL_ALWAYS_INLINE void store(const strided_rows<T*>& out, int64_t first_row, const Values& values) const {
    if (are_adjacent(out)) return whole::store(start_of(out), (first_position - first_row) * Piece, 1, values);
    if constexpr (Piece > 1) {
      out[position(0) - first_row].template store<piece>(column, values.template slice<0, Piece>());
      out[position(1) - first_row].template store<piece>(column, values.template slice<Piece, Piece>());
    } else {
      T converted[N];
      whole::store(converted, 0, 1, values);
      for (size_t k = 0; k < items; ++k) out[position(k) - first_row].template store<piece>(column, converted[k]);
    }
  }

 private:
  template <class Children>
  struct widest_value;
  template <class... Children>
  struct widest_value<tuple<Children...>>
      : std::integral_constant<size_t, greatest_of(sizeof(typename Children::value_type)...)> {};

  /// Whether a node can combine its children's vectors. Two pieces that overflow a register would be joined on the
  /// stack.
  template <class Table>
  static constexpr bool combines_in_registers() {
    if constexpr (Table::is_elementwise) {
      return Piece == 1 || widest_value<decltype(Table::children)>::value * N <= Isa::vector_bytes;
    } else {
      return false;
    }
  }

  STREW_DETAIL_ALWAYS_INLINE int64_t position(size_t k) const {
    return positions == nullptr ? first_position + static_cast<int64_t>(k) : positions[k];
  }

  template <class Rows>
  STREW_DETAIL_ALWAYS_INLINE bool are_adjacent(const Rows& array) const {
    return positions == nullptr && array.row_stride == Piece && (!spans_row<piece> || column == Piece / 2);
  }

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE T* start_of(const strided_rows<T*>& array) const {
    return Piece > 1 ? array.first : array.first + column * array.column_stride;
  }

  template <class Table, size_t... K>
  STREW_DETAIL_ALWAYS_INLINE auto load_each(const Table& table, std::index_sequence<K...> /*items*/) const {
    using value = typename Table::value_type;
    const auto row = [&](size_t k) STREW_DETAIL_INLINE_LAMBDA { return table[lookup{rows[k], position(k)}]; };
    if constexpr (Piece > 1) {
      using values = typename piece::template of<lane_t<decltype(row(0).template load<piece>(0))>>;
      const auto load = [&](size_t k)
                            STREW_DETAIL_INLINE_LAMBDA { return cast<values>(row(k).template load<piece>(column)); };
      return load(0).joined(load(1));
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
