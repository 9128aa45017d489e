// Keeps items in lanes where some of their arrays have one value for a whole row, as in [n] times [n, d].
//
// Only the shapes tell which arrays those are. So each asks at run time, and one kernel serves all shapes.
#pragma once

#include "node.hpp"

namespace strew::detail {

/// Whether the Lanes have no arithmetic beyond what items/node.hpp lists, so that every function goes column by column.
template <class Lanes>
inline constexpr bool computes_by_column = false;

/// An array whose columns are adjacent, or else all the same element.
template <class Array>
struct broadcasting_rows : node_rows<broadcasting_rows<Array>, Array> {
  static constexpr bool broadcasts = true;

  template <class Other>
  STREW_DETAIL_INLINE static broadcasting_rows<Other> with_children(const Other& array) {
    return {{detail::tuple_of(array)}};
  }

  STREW_DETAIL_INLINE bool is_uniform() const { return !STREW_DETAIL_LIKELY(this->child().column_stride != 0); }

  /// A GPU fills the other columns only in `values`, since it would wait here for the first.
  template <class Lanes, class Ref>
  STREW_DETAIL_INLINE auto load(const Ref& ref, int64_t column) const {
    const Array& array = this->child();
    using loaded = decltype(array.template load<Lanes>(ref, column));
    if constexpr (Lanes::count > 1) {
      if (is_uniform()) {
        const auto value = array.template load<one_lane<>>(ref, 0);
        if constexpr (computes_by_column<Lanes>) {
          return Lanes::in_first_column(value);
        } else {
          return Lanes::broadcast(cast<lane_t<loaded>>(value));
        }
      }
    }
    return loaded{array.template load<Lanes>(ref, column)};
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_INLINE Raw values(const Ref& /*ref*/, const Raw& raw) const {
    if constexpr (Lanes::count > 1 && computes_by_column<Lanes>) {
      if (is_uniform()) return Lanes::broadcast(raw[0]);
    }
    return raw;
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate(Index item, const F& f) const {
    if (is_uniform()) return this->child().locate(item, as_one_value<F>{f});
    this->child().locate(item, f);
  }

  template <class F>
  void for_each_array(const F& f) const {
    if (this->child().strides.column != 0) f(this->child());
  }
};

/// Rewrites a kernel form, so that each array that can pass through lanes may broadcast there.
struct with_broadcasting {
  template <class Rows>
  auto operator()(const Rows& rows) const {
    if constexpr (Rows::is_leaf) {
      return rows;
    } else if constexpr (Rows::has_columns) {
      return rows.map_children(*this);
    } else {
      return rows;
    }
  }

  template <class T>
  broadcasting_rows<strided_batches<T*>> operator()(const strided_batches<T*>& array) const {
    return broadcasting_rows<strided_batches<T*>>::with_children(array);
  }

  template <class Array>
  broadcasting_rows<Array> operator()(const broadcasting_rows<Array>& rows) const {
    return rows;
  }
};

}  // namespace strew::detail
