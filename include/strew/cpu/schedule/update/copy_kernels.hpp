// The interface between the passes that write items to rows of out, and the gather kernels that do it for them.
#pragma once

#include "../work_lists.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct copy_kernels {
  const void* call;  // The first argument of each kernel

  /// Gathers with the items for a table. So a list's slots are items, and its positions rows of out.
  gather_function gather;

  /// Takes consecutive items of one column, with rows of out for their slots. Null unless they overwrite one column.
  gather_function scatter_column;

  /// Marks the items that are not dropped. Null if none can be.
  void (*find_present)(const void* call, const batch_index&, interval items, bool* is_present);

  int64_t column_bytes;  // Of an item and of out, together
  bool overwrites;       // Else a row's new value depends on its old one.
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
