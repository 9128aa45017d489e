// The gather kernels as a way to write items to rows of out, or to add them there.
#pragma once

#include "../../items/lanewise.hpp"
#include "../schedule/update/copy_kernels.hpp"
#include "select_gather.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// A table that holds each item, plus the row of out that looks it up.
template <class Items, class T>
auto plus_old_rows(const Items& items, const strided_batches<T*>& out) {
  using function = elementwise<lanewise_function<T, sum_rule>, T, T, argument_t<typename Items::value_type>>;
  const strided_batches<const T*> old{{}, out.first, out.strides};
  return detail::make_transformed_rows(function{}, per_item_rows<strided_batches<const T*>>::with_children(old), items);
}

template <class Call>
void find_present(const void* erased, const batch_index& batch, interval items, bool* is_present) {
  const auto rows = static_cast<const Call*>(erased)->table[batch];
  for (int64_t i = 0; i < items.size(); ++i) is_present[i] = rows.has(lookup{items.first + i, 0});
}

/// Kernels that write table[lookup{item, row}] to a row of out. The table may read that row, unless it `Overwrites`.
/// They refer to `call`.
template <bool Overwrites, class Table, class Out>
copy_kernels select_copy_kernels(const gather_call<Table, Out>& call) {
  using call_type = gather_call<Table, Out>;
  constexpr int64_t column_bytes = Table::column_bytes + int64_t{sizeof(typename Out::value_type)};
  copy_kernels kernels{&call, select_gather<!Overwrites>(call), nullptr, nullptr, column_bytes, Overwrites};
  if (call.width == 1)
    kernels.scatter_column = gather_if<Overwrites, baseline_isa, copy_short_rows<call_type, 1, true>>;
  if constexpr (Table::is_indirect) kernels.find_present = find_present<call_type>;
  return kernels;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
