// An array as kernels read and write it: pick a batch, then a row, then some columns.
//
// How many columns move at once is up to a `Lanes` type from the back end, which reducers also compute in.
//
// Lazy items are read in the same way, as items[batch][i].load<Lanes>(column). With the batch picked, all items offer:
//
//     bool has(i);                // False if item i is dropped. Its row must then not be asked for.
//     void locate(i, f);          // For prefetching: calls f(row_address) for each array of item i. Any i will do.
//     void locate_entries(i, f);  // Likewise for the item's ids and weights
//
// and before that, the members of strided_batches. Items that serve as a table get a `lookup` for i.
#pragma once

#include <cmath>

#include "arithmetic.hpp"
#include "array.hpp"
#include "layout.hpp"
#include "overlap.hpp"
#include "weighted_value.hpp"

namespace strew::detail {

template <class Iterator>
STREW_DETAIL_INLINE Iterator advanced(const Iterator& iterator, int64_t steps) {
  return iterator + static_cast<typename std::iterator_traits<Iterator>::difference_type>(steps);
}

/// One column at a time, of any type, through any iterator and with any stride.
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
    return std::sqrt(value);
  }
};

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

/// A row of a table, and the item that asks for it. It serves as the row's number.
struct lookup {
  int64_t row;
  int64_t item;

  STREW_DETAIL_INLINE operator int64_t() const { return row; }  // NOLINT(google-explicit-constructor)
};

/// Where a row would start, if it exists. A column takes `Bits`, and `Trailer` bytes follow the last.
template <int64_t Bits, int64_t Trailer = 0>
struct row_address {
  uint64_t start;
};

/// What the type of some items tells.
template <class Iterator>
struct array_traits {
  using value_type = iterator_value_t<Iterator>;
  using lane_types = type_list<value_type>;  // All that pass through lanes on the way to a value
  static constexpr bool is_addressable = std::is_pointer_v<Iterator>;  // Whether all arrays with columns are in memory
  static constexpr bool is_indirect = false;  // Whether rows are looked up, and so may be dropped
  static constexpr bool has_weights = false;
  static constexpr int64_t column_bytes = sizeof(value_type);  // In the widest array
};

template <class Iterator>
struct strided_rows : array_traits<Iterator> {
  Iterator first;
  int64_t row_stride;
  int64_t column_stride;

  STREW_DETAIL_INLINE strided_row<Iterator> operator[](int64_t row) const {
    return {detail::advanced(first, row * row_stride), column_stride};
  }

  STREW_DETAIL_INLINE static constexpr bool has(int64_t /*row*/) { return true; }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t /*row*/, const F& /*f*/) const {}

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

template <class Iterator, class Memory>
strided_batches<Iterator> batches_of(const array<Iterator, Memory>& source, const layout& merged) {
  // An empty array may have a null pointer, on which no arithmetic is allowed.
  return {{}, source.first, source.shape.size() == 0 ? addressing{} : merged.address(source.shape)};
}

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
