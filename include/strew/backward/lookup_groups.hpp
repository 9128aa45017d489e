// The groups that take the gradient of each look-up back to the row that it read.
#pragma once

#include "../items/expanded.hpp"
#include "../verbs/gather.hpp"

namespace strew::detail {

/// Groups with the spec that they have on the items' axes.
template <class Groups>
struct row_groups {
  Groups groups;
  group_spec spec;
  const char* name = argument_name(spec.kind);
};

/// Copies the `count` ids of a matrix to `packed`, in row-major order. `axis` is the one that they were placed on.
template <class Id>
void pack_ids(const Id* first, const entry_placement& placed, int axis, int64_t count, Id* packed) {
  const int64_t step = placed.shape.stride[axis];
  for (int64_t row = 0; row < count / placed.fold; ++row) {
    for (int64_t k = 0; k < placed.fold; ++k) *packed++ = first[row * placed.fold_stride + k * step];
  }
}

/// Entries that have been placed flat, as a vector. Those that are not evenly spaced, as in a matrix with gaps between
/// its rows, are copied to scratch. The host does that with a plain loop, which spares compiling a gather.
template <class Steps, class Array>
Array evenly_spaced(Steps& steps, Array entries, const entry_placement& placed, int axis) {
  const int64_t count = entries.shape.size();
  const bool is_even = placed.fold == 0;
  if (!is_even) {
    array<typename Array::value_type*> packed{steps.template take<typename Array::value_type>(count), entries.shape};
    if constexpr (Steps::on_device) {
      packed.shape.make_row_major();
      detail::copy_into(steps, 0, detail::as_items(entries, "ids"), packed);
    } else {
      detail::pack_ids(entries.first, placed, axis, count, packed.first);
    }
    entries.first = packed.first;
  }
  entries.shape = {1, {count}, {is_even ? placed.shape.stride[axis] : 1}};
  return entries;
}

/// The ids of placed items as an index of rank 1.
template <class Steps, class Table, class Ids>
row_groups<id_groups<group_kind::index, Ids>> groups_of_lookups(Steps& steps, const gathered_items<Table, Ids>& items,
                                                                int axis) {
  id_groups<group_kind::index, Ids> index = items.ids;
  index.ids = detail::evenly_spaced(steps, index.ids, items.placed, axis);
  return {index, index.spec(), "ids"};
}

template <class Steps, class Table, class Groups>
auto groups_of_lookups(Steps& /*steps*/, const expanded_items<Table, Groups>& items, int /*axis*/) {
  return row_groups<decltype(items.groups())>{items.groups(), items.spec()};
}

template <class Steps, class Table, class Part>
auto groups_of_lookups(Steps& /*steps*/, const graph_lookup_items<Table, Part>& items, int /*axis*/) {
  return row_groups<decltype(items.lookups())>{items.lookups(), items.lookups().spec()};
}

/// The groups of an array that has a row for each of `items`, or one for all.
inline row_groups<equal_groups> groups_of_rows(int64_t rows, int64_t items) {
  const equal_groups groups{rows == items ? 1 : items, std::nullopt};
  return {groups, groups.spec()};
}

}  // namespace strew::detail
