// An array as kernels read and write it: pick a batch, then a row, then some columns.
//
// How many columns move at once is up to a `Lanes` type from the back end, which also tells reducers what to compute
// in.
#pragma once

#include "array.hpp"
#include "layout.hpp"
#include "number.hpp"
#include "overlap.hpp"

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

template <class Iterator>
struct strided_rows {
  using value_type = iterator_value_t<Iterator>;
  static constexpr bool is_addressable = std::is_pointer_v<Iterator>;

  Iterator first;
  int64_t row_stride;
  int64_t column_stride;

  STREW_DETAIL_INLINE strided_row<Iterator> operator[](int64_t row) const {
    return {detail::advanced(first, row * row_stride), column_stride};
  }

  /// Calls f(pointer, offset) for the memory behind an element, if it has any. The row need not exist.
  template <class F>
  STREW_DETAIL_INLINE void locate([[maybe_unused]] int64_t row, [[maybe_unused]] int64_t column,
                                  [[maybe_unused]] const F& f) const {
    if constexpr (is_addressable) {
      f(first,
        static_cast<uint64_t>(row) * static_cast<uint64_t>(row_stride) + static_cast<uint64_t>(column * column_stride));
    }
  }
};

template <class T>
inline constexpr bool is_strided = false;
template <class Iterator>
inline constexpr bool is_strided<strided_rows<Iterator>> = true;

template <class Iterator>
struct strided_batches {
  using value_type = iterator_value_t<Iterator>;
  static constexpr bool is_addressable = std::is_pointer_v<Iterator>;

  Iterator first;
  addressing strides;

  STREW_DETAIL_INLINE strided_rows<Iterator> operator[](const batch_index& batch) const {
    return {detail::advanced(first, strides.offset(batch)), strides.row, strides.column};
  }
};

template <class Iterator, class Memory>
strided_batches<Iterator> batches_of(const array<Iterator, Memory>& source, const layout& merged) {
  // An empty array may have a null pointer, on which no arithmetic is allowed.
  return {source.first, source.shape.size() == 0 ? addressing{} : merged.address(source.shape)};
}

template <class Iterator, class Memory>
footprint footprint_of(const char* name, const array<Iterator, Memory>& source) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return {name, source.first, sizeof(*source.first), &source.shape};
  } else {
    return {name, nullptr, 0, &source.shape};
  }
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
