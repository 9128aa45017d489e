// An array as kernels read and write it: pick a batch, then a row, then some columns, as in
// array[batch][row].load<Lanes>(column).
//
// `Lanes` is a type from the back end that says how many columns move at once. Reducers compute in it too.
// Arrays are also the leaves of lazy items, whose protocol is in items/node.hpp.
#pragma once

#include "arithmetic.hpp"
#include "array.hpp"
#include "layout.hpp"
#include "math.hpp"
#include "overlap.hpp"
#include "weighted_value.hpp"

namespace strew::detail {

template <class Iterator>
STREW_DETAIL_INLINE Iterator advanced(const Iterator& iterator, int64_t steps) {
  return iterator + static_cast<typename std::iterator_traits<Iterator>::difference_type>(steps);
}

/// The Lanes of one column at a time, of any type, through any iterator and with any stride.
template <class Position = int64_t>
struct one_lane {
  static constexpr int count = 1;
  template <class T>
  using of = T;
  using position_type = Position;

  template <class Iterator>
  STREW_DETAIL_INLINE static iterator_value_t<Iterator> load(const Iterator& row, int64_t column, int64_t stride) {
    return *detail::advanced(row, column * stride);
  }

  template <class Iterator, class T>
  STREW_DETAIL_INLINE static void store(const Iterator& row, int64_t column, int64_t stride, const T& value) {
    *detail::advanced(row, column * stride) = cast<iterator_value_t<Iterator>>(value);
  }

  template <class T>
  STREW_DETAIL_INLINE static T broadcast(const T& value) {
    return value;
  }

  template <class F, class... Values>
  STREW_DETAIL_INLINE static auto apply(const F& f, const Values&... values) {
    return f(values...);
  }

  template <class T>
  STREW_DETAIL_INLINE static weighted_value<T> with_weight(const T& value, const T& weight) {
    return {value, weight};
  }

  template <class T>
  STREW_DETAIL_INLINE static T first(const T& values) {
    return values;
  }

  template <class A, class B>
  STREW_DETAIL_INLINE static bool same_integers(A a, B b) {
    return to_int64(a) == to_int64(b);
  }

  template <class T>
  STREW_DETAIL_INLINE static T square_root(T value) {
    return math::sqrt(value);
  }

  STREW_DETAIL_INLINE static int32_t larger(int32_t a, int32_t b) { return a < b ? b : a; }
  STREW_DETAIL_INLINE static bool all(bool holds) { return holds; }
};

/// Whether one access by the Lanes takes a whole row. Its column is then not that of the first lane.
template <class Lanes>
inline constexpr bool spans_row = false;

/// One row of an array.
template <class Iterator>
struct strided_row {
  Iterator first;
  int64_t stride;

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    return Lanes::load(first, column, stride);
  }

  template <class Lanes, class T>
  STREW_DETAIL_INLINE void store(int64_t column, const T& value) const {
    Lanes::store(first, column, stride, value);
  }
};

/// The index into a table: the number of a row, and the item that asks for that row. It converts to the first.
struct lookup {
  int64_t row;
  int64_t item;

  STREW_DETAIL_INLINE operator int64_t() const { return row; }  // NOLINT(google-explicit-constructor)
};

/// The address at which a row would start, for prefetching. A column takes `Bits`, and `Trailer` bytes follow the last.
/// With no bits, the row is one value.
template <int64_t Bits, int64_t Trailer = 0>
struct row_address {
  uint64_t start;
};

/// Passes rows on to the prefetcher `f` as one value each.
template <class F>
struct as_one_value {
  const F& f;

  template <int64_t Bits, int64_t Trailer>
  STREW_DETAIL_INLINE void operator()(row_address<Bits, Trailer> row) const {
    f(row_address<0>{row.start});
  }

  /// That value may be the sum of a whole row.
  STREW_DETAIL_INLINE auto for_sums(int64_t terms, bool /*varies*/) const { return f.for_sums(terms, false); }
};

/// Stands in for look_up's `bool is_present` where has() was asked first. It stays true, so the tests on it vanish.
struct known_present {
  STREW_DETAIL_INLINE constexpr explicit operator bool() const { return true; }
  STREW_DETAIL_INLINE known_present& operator=(bool /*is_present*/) { return *this; }
};

/// What a leaf's look_up returns for a row that may not exist. It has two halves, so that a struct that holds it has no
/// padding for GPU lanes to pass round.
struct row_number {
  uint32_t low;
  uint32_t high;

  STREW_DETAIL_INLINE static row_number of(int64_t row) {
    return {static_cast<uint32_t>(row), static_cast<uint32_t>(row >> 32)};
  }
  STREW_DETAIL_INLINE int64_t get() const { return static_cast<int64_t>(uint64_t{high} << 32 | low); }
};

/// The size of the widest load of a GPU thread.
inline constexpr int pack_bytes = 16;

/// The members that all leaves share. This and array_traits list what kernels may ask of any items.
struct leaf_traits {
  static constexpr bool is_leaf = true;
  static constexpr bool is_indirect = false;  // Whether rows are looked up by id, or may be dropped
  static constexpr bool has_weights = false;
  static constexpr bool has_user_function = false;
  static constexpr bool broadcasts = false;  // Whether an array may have one value for a row (items/broadcasting.hpp)

  /// Whether the node has combine<Lanes>(read), which computes its values from read(child) of its children. The lanes
  /// may then run along several items, for rows that are narrower than a vector.
  static constexpr bool is_elementwise = false;

  /// False if the item is dropped. Its row must then not be read.
  STREW_DETAIL_INLINE static constexpr bool has(int64_t /*item*/) { return true; }

  // Three hints for prefetching, which call f(row_address) and accept any index. `locate` gives the item's row in each
  // array. `locate_entries` gives its ids and weights. In a table, `locate_own` gives only the rows that belong to the
  // asking item (items/per_item.hpp).

  template <class F>
  STREW_DETAIL_INLINE static void locate_entries(int64_t /*item*/, const F& /*f*/) {}

  template <class F>
  STREW_DETAIL_INLINE static void locate_own(int64_t /*item*/, const F& /*f*/) {}
};

template <class Iterator>
struct array_traits : leaf_traits {
  using value_type = iterator_value_t<Iterator>;
  using lane_types = type_list<value_type>;  // All types that pass through lanes on the way to a value
  static constexpr bool is_addressable = std::is_pointer_v<Iterator>;  // Whether all arrays with columns are in memory
  static constexpr int64_t column_bytes = sizeof(value_type);          // In the array with the widest elements

  /// The most columns that a GPU thread loads at once. Only four of one byte, since each takes a register.
  static constexpr int pack_columns = !is_addressable || !is_number<value_type> || column_bytes > pack_bytes ? 1
                                      : column_bytes == 1                                                    ? 4
                                                          : static_cast<int>(pack_bytes / column_bytes);
};

/// An array with its batch picked.
template <class Iterator>
struct strided_rows : array_traits<Iterator> {
  Iterator first;
  int64_t row_stride;
  int64_t column_stride;

  STREW_DETAIL_INLINE strided_row<Iterator> operator[](int64_t row) const {
    return {detail::advanced(first, row * row_stride), column_stride};
  }

  // The three steps of items/node.hpp. Only a row that is known to exist gets its address at once.

  STREW_DETAIL_INLINE static row_number look_up(int64_t row, bool /*is_present*/) { return row_number::of(row); }
  STREW_DETAIL_INLINE strided_row<Iterator> look_up(int64_t row, known_present /*is_present*/) const {
    return (*this)[row];
  }

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(const row_number& row, int64_t column) const {
    return (*this)[row.get()].template load<Lanes>(column);
  }
  template <class Lanes>
  STREW_DETAIL_INLINE static auto load(const strided_row<Iterator>& row, int64_t column) {
    return Lanes::load(row.first, column, row.stride);
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_INLINE static const Raw& values(const Ref& /*row*/, const Raw& raw) {
    return raw;
  }

  template <class F>
  STREW_DETAIL_INLINE void locate([[maybe_unused]] int64_t row, [[maybe_unused]] const F& f) const {
    if constexpr (std::is_pointer_v<Iterator>) {
      const uint64_t offset = static_cast<uint64_t>(row) * (static_cast<uint64_t>(row_stride) * sizeof(*first));
      f(row_address<8 * sizeof(*first)>{reinterpret_cast<std::uintptr_t>(first) + offset});
    }
  }
};

template <class T>
inline constexpr bool is_strided = false;
template <class Iterator>
inline constexpr bool is_strided<strided_rows<Iterator>> = true;

/// An array on the merged axes of a call.
template <class Iterator>
struct strided_batches : array_traits<Iterator> {
  Iterator first;
  addressing strides;

  STREW_DETAIL_INLINE strided_rows<Iterator> operator[](const batch_index& batch) const {
    return {{}, detail::advanced(first, strides.offset(batch)), strides.row, strides.column};
  }

  /// Calls f on each array that has columns.
  template <class F>
  void for_each_array(const F& f) const {
    f(*this);
  }

  bool has_unit_columns() const { return strides.column == 1; }
  bool has_dense_rows(int64_t width) const { return has_unit_columns() && strides.row == width; }
};

/// The type of an array, or of lazy items, once a batch is picked.
template <class Rows>
using in_batch_t = decltype(std::declval<const Rows&>()[std::declval<const batch_index&>()]);

template <class Iterator>
strided_batches<Iterator> batches_of(const Iterator& first, const geometry& shape, const layout& merged) {
  // An empty array may have a null pointer, on which no arithmetic is allowed.
  return {{}, first, shape.is_empty() ? addressing{} : merged.address(shape)};
}

template <class Iterator, class Memory>
strided_batches<Iterator> batches_of(const array<Iterator, Memory>& source, const layout& merged) {
  return detail::batches_of(source.first, source.shape, merged);
}

/// The memory of an argument, for the check of overlaps. An iterator has no address to compare.
template <class Iterator>
footprint footprint_of(const char* name, [[maybe_unused]] const Iterator& first, const geometry& shape) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return {name, first, sizeof(*first), &shape};
  } else {
    return {name, nullptr, 0, &shape};
  }
}

template <class Iterator, class Memory>
footprint footprint_of(const char* name, const array<Iterator, Memory>& source) {
  return detail::footprint_of(name, source.first, source.shape);
}

template <group_kind Kind, class Ids>
footprint footprint_of(const id_groups<Kind, Ids>& groups) {
  return detail::footprint_of(argument_name(Kind), groups.ids);
}

/// Plans and by_size read no memory of the user's.
template <class Groups>
footprint footprint_of(const Groups& /*groups*/) {
  return {"groups", nullptr, 0, nullptr};
}

}  // namespace strew::detail
