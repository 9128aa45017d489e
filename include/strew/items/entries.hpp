// Entries: one number for each item, such as its id or its weight, which all columns of the item's row share.
#pragma once

#include "stored.hpp"

namespace strew::detail {

/// The traits of entries as a leaf of the tree. They have no columns, so they do not limit the lanes.
struct entry_traits : leaf_traits {
  using lane_types = type_list<>;
  static constexpr bool is_addressable = true;
  static constexpr int64_t column_bytes = 0;
  static constexpr int pack_columns = pack_bytes;

  template <class F>
  STREW_DETAIL_INLINE static void locate(int64_t /*item*/, const F& /*f*/) {}

  template <class F>
  static void for_each_array(const F& /*f*/) {}
};

enum class entry_kind { ids, weights };

/// The kernel form of entries. `Array` is strided_batches, and strided_rows once a batch is picked.
template <class Array, entry_kind Kind>
struct item_entries : entry_traits {
  using value_type = typename Array::value_type;

  Array array;
  int64_t count;  // In one batch
  int64_t fold;   // See entry_placement
  int64_t fold_stride;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return item_entries<decltype(array[batch]), Kind>{{}, array[batch], count, fold, fold_stride};
  }

  STREW_DETAIL_INLINE typename Array::value_type operator[](int64_t item) const {
    if (STREW_DETAIL_LIKELY(fold == 0)) return array[item].template load<one_lane<>>(0);
    return one_lane<>::load(array[item % fold].first, item / fold, fold_stride);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t item, const F& f) const {
    array.locate(item, f);
  }
};

/// Computes an entry in a GPU thread. The CPU replaces it (cpu/items/row_preparer.hpp).
struct thread_entry_reader {
  /// Defined in cuda/items/read.cuh.
  template <class Rows>
  struct of;
};

/// Entries that are the one column of lazy items. An item is dropped if its entry is.
template <class Rows, class Reader = thread_entry_reader>
struct computed_entries : uniform_rows<computed_entries<Rows, Reader>, typename Rows::value_type, Rows> {
  using value_type = typename Rows::value_type;
  using lane_types = type_list<>;
  static constexpr int64_t column_bytes = 0;

  template <class Others>
  STREW_DETAIL_INLINE static computed_entries<Others, Reader> with_children(const Others& rows) {
    return {{{detail::tuple_of(rows)}}};
  }

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const { return with_children(this->child()[batch]); }

  STREW_DETAIL_INLINE value_type operator[](int64_t item) const {
    known_present is_present;
    return look_up(item, is_present);
  }

  template <class Index, class Flag>
  STREW_DETAIL_INLINE value_type look_up(Index item, Flag& is_present) const {
    return Reader::template of<Rows>::read(this->child(), item, is_present);
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate(Index item, const F& f) const {
    this->child().locate(item, as_one_value<F>{f});
  }

  template <class F>
  STREW_DETAIL_INLINE static void locate_own(int64_t /*item*/, const F& /*f*/) {}
};

/// The extents and strides of an array of entries, on the items' axes.
struct entry_placement {
  geometry shape;

  /// If not 0, the entries are a matrix with gaps between its rows, and this is the length of a row. Entry i is then
  /// in row i / fold, and rows are fold_stride apart.
  int64_t fold = 0;
  int64_t fold_stride = 0;

  /// Places all entries of `source`, in row-major order, along `axis`. Throws unless it is a vector or a matrix.
  static entry_placement flat(const char* name, const geometry& source, int axis);

  /// Places weights on items that have been placed: as flat() does, or else on their leading axes.
  static entry_placement of_weights(const geometry& weights, bool is_flat, const geometry& items,
                                    const item_site& site);

  /// Likewise for lazy weights of that shape, which have been placed too.
  static entry_placement of_lazy_weights(geometry weights, const geometry& items, const item_site& site);

  /// The number of entries in one batch.
  int64_t count(int axis) const;

  template <entry_kind Kind, class Iterator>
  item_entries<strided_batches<Iterator>, Kind> batches(const Iterator& first, const layout& merged) const {
    return {{}, detail::batches_of(first, shape, merged), count(merged.axis), fold, fold_stride};
  }
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "entries.inl"
#endif
