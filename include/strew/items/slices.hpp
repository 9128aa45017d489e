// Gives a kernel form one more axis than (batch, item, column), along which its parent picks a slice at a time.
//
// Each leaf keeps its stride along that axis, so a slice costs an addition for each array, where picking another batch
// would cost a product for each coordinate.
#pragma once

#include <utility>

#include "node.hpp"
#include "quantized.hpp"

namespace strew::detail {

/// A leaf, and the elements from one of its slices to the next. Only a slice of it can be read.
template <class Leaf>
struct sliced : Leaf {
  int64_t step;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return sliced<in_batch_t<Leaf>>{Leaf::operator[](batch), step};
  }
};

// The two things that slicing needs of each kind of leaf that has columns.

template <class Iterator>
addressing& strides_of_columns(strided_batches<Iterator>& array) {
  return array.strides;
}

template <class Format, class Bytes>
addressing& strides_of_columns(quantized_rows<Format, Bytes>& table) {
  return table.columns;
}

template <class Iterator>
STREW_DETAIL_INLINE void skip_elements(strided_rows<Iterator>& array, int64_t count) {
  array.first = detail::advanced(array.first, count);
}

template <class Format, class Bytes>
STREW_DETAIL_INLINE void skip_elements(quantized_rows<Format, Bytes>& table, int64_t count) {
  table.first_column += count;
}

template <class Leaf>
using column_strides_t = decltype(detail::strides_of_columns(std::declval<Leaf&>()));

/// Rewrites a tree, so that one of its batch coordinates becomes the axis of its slices.
struct slicer {
  int coordinate;

  template <class Rows>
  auto operator()(Rows rows) const {
    if constexpr (!Rows::is_leaf) {
      return rows.map_children(*this);
    } else if constexpr (detected<column_strides_t, Rows>) {
      const int64_t step = std::exchange(detail::strides_of_columns(rows).batch[coordinate], 0);
      return sliced<Rows>{rows, step};
    } else {
      return rows;
    }
  }
};

/// Picks slice `number` of such a tree, whose batch has been picked.
struct slice_picker {
  int64_t number;

  template <class Rows>
  STREW_DETAIL_INLINE auto operator()(const Rows& rows) const {
    if constexpr (Rows::is_leaf) {
      return rows;
    } else {
      return of_node(rows, std::make_index_sequence<decltype(Rows::children)::size>{});
    }
  }

  template <class Leaf>
  STREW_DETAIL_INLINE Leaf operator()(const sliced<Leaf>& slices) const {
    Leaf leaf = static_cast<const Leaf&>(slices);
    detail::skip_elements(leaf, number * slices.step);
    return leaf;
  }

 private:
  template <class Node, size_t... I>
  STREW_DETAIL_INLINE auto of_node(const Node& node, std::index_sequence<I...> /*children*/) const {
    return node.with_children((*this)(detail::at<I>(node.children))...);
  }
};

}  // namespace strew::detail
