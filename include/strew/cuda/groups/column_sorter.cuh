// Sorts some columns of all groups at once, for the step `order`.
//
// An *element* is one column of one item, and a *segment* is one column of one group, or of the dropped items. Stable
// radix sorts go by each word of the keys, and then by segment. So the work does not depend on the groups' sizes, and
// all types share the one sort that unsorted ids take. A call goes through its columns in rounds, which bounds its
// scratch.
#pragma once

#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// What the kernels of a round see. Its columns are numbered through all batches.
struct column_round {
  layout merged;
  int64_t items;
  int64_t groups;
  const int64_t* ids;  // The group of each item, or -1
  addressing id_strides;
  abort_flag abort;

  int64_t first_column = 0;
  int64_t columns = 0;

  // Element number position * columns + column has an entry in each. The sort moves only `keys` and `elements`, and
  // leaves the segments in `keys`.
  uint32_t* keys = nullptr;
  uint32_t* elements = nullptr;
  uint32_t* high_keys = nullptr;  // Null for keys of one word
  uint32_t* segments = nullptr;
  uint32_t* starts = nullptr;  // Where each segment starts in the sorted order, and then the end

  STREW_HOST_DEVICE int64_t element_count() const { return items * columns; }
  STREW_HOST_DEVICE int64_t segment(int64_t column, int64_t group) const { return column * (groups + 1) + group; }
};

class column_sorter {
 public:
  /// Takes the scratch. `round` has all that comes before its first_column.
  STREW_DETAIL_CUDA_COMPILED column_sorter(context& ctx, const column_round& round, int key_bits);

  /// Moves on to the next columns, or returns false if there are none. A kernel must then write their elements.
  STREW_DETAIL_CUDA_COMPILED bool start_round();

  STREW_DETAIL_CUDA_COMPILED void sort();

  const column_round& round() const { return round_; }

 private:
  STREW_DETAIL_CUDA_COMPILED void sort_by(const uint32_t* words, int bits);

  context& ctx_;
  column_round round_;
  int key_bits_;
  int64_t most_columns_;
  sort_buffers buffers_;
  arena spare_;  // Where the scratch of each radix sort starts
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "column_sorter.inl"
#endif
