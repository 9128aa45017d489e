// Rebuilds lazy items so that their ids are adjacent, and their weights evenly spaced. That frees the inner loops of a
// branch and some registers for each. Entries that lie otherwise, which is rare, are copied.
#pragma once

#include "../../items/transformed.hpp"
#include "../../items/weighted.hpp"
#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Stands in for entry_line.
template <class Array, bool IsAdjacent>
struct plain_line {
  Array values;

  STREW_DETAIL_ALWAYS_INLINE auto operator[](const batch_index& batch) const {
    return plain_line<decltype(values[batch]), IsAdjacent>{values[batch]};
  }

  STREW_DETAIL_ALWAYS_INLINE typename Array::value_type operator[](int64_t item) const {
    return one_lane<>::load(values.first, item, IsAdjacent ? 1 : values.row_stride);
  }

  template <class F>
  STREW_DETAIL_ALWAYS_INLINE void locate(int64_t item, const F& f) const {
    values.locate(item, f);
  }
};

/// With an arena that only measures, nothing is copied, and the result must not be read.
class line_flattener {
 public:
  line_flattener(const team& threads, arena& memory) : threads_(threads), memory_(memory) {}

  template <class Rows>
  Rows operator()(const Rows& rows, int64_t /*count*/) const {
    return rows;
  }

  template <class Table, class Ids>
  auto operator()(const gathered_rows<Table, Ids>& rows, int64_t count) const {
    const auto table = (*this)(rows.table, rows.table_rows);
    const auto ids = flatten<true>(rows.ids, count);
    return gathered_rows<plain_t<decltype(table)>, plain_t<decltype(ids)>>{table, ids, count, rows.table_rows,
                                                                           rows.padding};
  }

  template <class Items, class Weights, class T, bool KeepsWeight>
  auto operator()(const weighted_rows<Items, Weights, T, KeepsWeight>& rows, int64_t count) const {
    const auto items = (*this)(rows.items, count);
    const auto weights = flatten<false>(rows.weights, count);
    return weighted_rows<plain_t<decltype(items)>, plain_t<decltype(weights)>, T, KeepsWeight>{items, weights};
  }

  template <class Function, size_t... I, class... Inputs>
  auto operator()(const transformed_rows<Function, std::index_sequence<I...>, Inputs...>& rows, int64_t count) const {
    using flat = transformed_rows<Function, std::index_sequence<I...>,
                                  decltype((*this)(std::declval<const Inputs&>(), count))...>;
    return flat{rows.function, detail::tuple_of((*this)(at<I>(rows.inputs), count)...)};
  }

 private:
  /// Lines that need copying are the same in all batches.
  template <bool IsAdjacent, class T>
  plain_line<strided_batches<const T*>, IsAdjacent> flatten(const entry_line<strided_batches<const T*>>& line,
                                                            int64_t count) const {
    if (count <= 1 || (line.fold == 0 && (!IsAdjacent || line.values.strides.row == 1))) return {line.values};
    T* copy = memory_.take<T>(count);
    const auto entries = line[batch_index{}];
    threads_.for_bytes(capped_product(count, sizeof(T)))
        .for_parts(copy == nullptr ? 0 : count, [&](interval part, int /*worker*/) {
          for (int64_t i = part.first; i < part.last; ++i) copy[i] = entries[i];
        });
    return {{{}, copy, {{}, 1, 0}}};
  }

  const team& threads_;
  arena& memory_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
