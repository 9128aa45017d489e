// The output of a count among other outputs. Where it has fewer columns or batches than they do, the first stands for
// all.
#pragma once

#include "../core/checked_output.hpp"
#include "../core/rows.hpp"

namespace strew::detail {

template <class Iterator>
struct count_row : strided_row<Iterator> {
  bool is_written;  // Not in a batch that shares its counts with an earlier one

  /// Loads the old count. Columns and batches that do not store it get 0, since another thread may be writing it.
  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    using values = decltype(Lanes::load(this->first, column, this->stride));
    if (is_written && this->stride != 0) return Lanes::load(this->first, column, this->stride);
    return cast<values>(holds_count<Lanes>(column) ? one_lane<>::load(this->first, 0, 0)
                                                   : iterator_value_t<Iterator>{});
  }

  template <class Lanes, class T>
  STREW_DETAIL_INLINE void store(int64_t column, const T& counts) const {
    if (is_written && this->stride != 0) return Lanes::store(this->first, column, this->stride, counts);
    if (holds_count<Lanes>(column)) one_lane<>::store(this->first, 0, 0, Lanes::first(counts));
  }

  /// Whether an access has the first column, which stands for all.
  template <class Lanes>
  STREW_DETAIL_INLINE bool holds_count(int64_t column) const {
    return is_written && (spans_row<Lanes> || column == 0);
  }
};

template <class Iterator>
struct count_rows : strided_rows<Iterator> {
  bool is_written;

  STREW_DETAIL_INLINE count_row<Iterator> operator[](int64_t group) const {
    return {strided_rows<Iterator>::operator[](group), is_written};
  }
};

template <class Iterator>
struct count_batches : strided_batches<Iterator> {
  STREW_DETAIL_INLINE count_rows<Iterator> operator[](const batch_index& batch) const {
    bool is_written = true;
    for (int k = 0; k < max_batch_rank; ++k)
      is_written = is_written && (batch.at[k] == 0 || this->strides.batch[k] != 0);
    return {strided_batches<Iterator>::operator[](batch), is_written};
  }

  /// Leaves out a count of one column, whose strides need not suit vectors.
  template <class F>
  void for_each_array(const F& f) const {
    if (this->strides.column != 0) strided_batches<Iterator>::for_each_array(f);
  }
};

template <class Output>
inline constexpr bool is_count_output = false;
template <class Iterator>
inline constexpr bool is_count_output<count_batches<Iterator>> = true;
template <class Output, bool MayOverflow>
inline constexpr bool is_count_output<checked_output<Output, MayOverflow>> = is_count_output<Output>;

}  // namespace strew::detail
