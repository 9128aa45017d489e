// Makes the kernel form of gathered items read another table. Their prefetches end at the item `end`.
#pragma once

#include "../../items/table_lookups.hpp"
#include "../base/target.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class T>
STREW_DETAIL_ALWAYS_INLINE void point_at(const table_ref& table, strided_batches<const T*>& leaf) {
  leaf.first = static_cast<const T*>(table.first);
  leaf.strides.row = table.row_stride;
  leaf.strides.column = table.column_stride;
}

template <class Format, class Bytes>
STREW_DETAIL_ALWAYS_INLINE void point_at(const table_ref& table, quantized_rows<Format, Bytes>& leaf) {
  point_at(table, leaf.bytes);
  leaf.rows = table.rows;
  leaf.width = table.width;
}

template <class Leaf, class Ids>
STREW_DETAIL_ALWAYS_INLINE void point_at(const table_ref& table, int64_t end, gathered_rows<Leaf, Ids>& rows) {
  point_at(table, at<0>(rows.children));
  rows.items = end;
  rows.table_rows = table.rows;
}

template <class Rows, class Weights, class T, bool KeepsWeight>
STREW_DETAIL_ALWAYS_INLINE void point_at(const table_ref& table, int64_t end,
                                         weighted_rows<Rows, Weights, T, KeepsWeight>& rows) {
  point_at(table, end, at<0>(rows.children));
}

}  // namespace strew::detail::STREW_DETAIL_CPU
