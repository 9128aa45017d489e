// A stored factor for each row of some gradients.
#pragma once

#include "../items/entries.hpp"

namespace strew::detail {

template <class T, class Entries>
struct row_factor_rows : uniform_rows<row_factor_rows<T, Entries>, T, Entries> {
  static constexpr bool is_indirect = true;
  static constexpr bool has_dropping_weights = true;

  template <class Others>
  STREW_DETAIL_INLINE static row_factor_rows<T, Others> with_children(const Others& factors) {
    return {{{detail::tuple_of(factors)}}};
  }

  STREW_DETAIL_INLINE bool keeps(int64_t item) const { return this->child()[item] != 0; }

  template <class Flag>
  STREW_DETAIL_INLINE T look_up(int64_t item, Flag& is_present) const {
    const T factor = is_present ? this->child()[item] : T{};
    is_present = factor != 0;
    return factor;
  }
};

/// Placed items that hold a row's factor in all their columns. A factor of 0 drops its row, so that the gradients which
/// follow from it are 0 even where the values are NaN.
template <class T>
struct row_factors : described_items {
  using value_type = T;
  static constexpr bool on_device = false;
  static constexpr size_t arrays = 1;

  const T* first;
  geometry shape;

  void list_inputs(argument_list& inputs) const {
    inputs.add_weights(detail::footprint_of("scratch", first, shape), shape);
  }

  auto batches(const layout& merged) const {
    const auto entries = entry_placement{shape}.batches<entry_kind::weights>(first, merged);
    return row_factor_rows<T, plain_t<decltype(entries)>>::with_children(entries);
  }
};

template <class T>
row_factors<T> as_row_factors(const array<T*>& factors) {
  return {{}, factors.first, factors.shape};
}

}  // namespace strew::detail
