// Gives a kernel form one more axis than (batch, item, column), along which its parent picks a slice at a time.
//
// Each leaf keeps its stride along that axis, so a slice costs an addition for each array, where picking another batch
// would cost a product for each coordinate.
#pragma once

#include <utility>

#include "node.hpp"
#include "quantized.hpp"

namespace strew::detail {

/// A leaf, and the elements from one of its slices to the next. It reads as its first slice. Under several nodes that
/// slice, it is wrapped once by each, the nearest first.
template <class Leaf>
struct sliced : Leaf {
  int64_t step;

  template <class Index>
  STREW_DETAIL_INLINE auto operator[](const Index& index) const {
    if constexpr (std::is_same_v<Index, batch_index>) {
      return sliced<in_batch_t<Leaf>>{Leaf::operator[](index), step};
    } else {
      return Leaf::operator[](index);
    }
  }
};

template <class Leaf>
inline constexpr int times_sliced = 0;
template <class Leaf>
inline constexpr int times_sliced<sliced<Leaf>> = times_sliced<Leaf> + 1;

/// Whether a node has sliced its child.
template <class Node>
inline constexpr bool slices_child = false;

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

/// Like map_children, but for use inside kernels.
template <class Node, size_t... I, class... Children, class F>
STREW_DETAIL_INLINE auto map_each_child(const basic_node_rows<Node, std::index_sequence<I...>, Children...>& node,
                                        const F& f) {
  return static_cast<const Node&>(node).with_children(f(detail::at<I>(node.children))...);
}

/// Moves such a tree, whose batch has been picked, on by `count` slices. `Passed` is the number of nodes on the way
/// that have slices of their own.
template <int Passed = 0>
struct skip_slices {
  int64_t count;

  template <class Rows>
  STREW_DETAIL_INLINE Rows operator()(const Rows& rows) const {
    if constexpr (!Rows::is_leaf) {
      return detail::map_each_child(rows, skip_slices<Passed + (slices_child<Rows> ? 1 : 0)>{count});
    } else if constexpr (times_sliced<Rows> == 0) {
      return rows;
    } else {
      Rows moved = rows;
      detail::skip_elements(moved, count * step_of(rows));
      return moved;
    }
  }

  /// The step of this node's slices. A leaf's own `step` is that of the outermost node.
  template <class Leaf>
  STREW_DETAIL_INLINE static int64_t step_of(const sliced<Leaf>& leaf) {
    if constexpr (times_sliced<Leaf> == Passed) {
      return leaf.step;
    } else {
      return step_of(static_cast<const Leaf&>(leaf));
    }
  }
};

/// Finds whether each slice of a tree starts `columns` columns after the one before, so that none need be skipped to.
struct slice_spacing {
  int64_t columns;
  bool& is_even;

  template <class Rows>
  Rows operator()(Rows rows) const {
    if constexpr (slices_child<Rows>) {
      is_even = is_even && columns == 0;
    } else if constexpr (!Rows::is_leaf) {
      rows.map_children(*this);
    } else if constexpr (times_sliced<Rows> > 0) {
      is_even = is_even && skip_slices<>::step_of(rows) == columns * detail::strides_of_columns(rows).column;
    }
    return rows;
  }
};

}  // namespace strew::detail
