// The gradient of a table: the gradients of its look-ups, reduced with the ids for an index.
#pragma once

#include "../derivatives/row_gradient.hpp"
#include "../items/gathered.hpp"
#include "../reducers/writer.hpp"
#include "../verbs/gather.hpp"
#include "arguments.hpp"
#include "compact.hpp"

namespace strew::detail {

/// Copies the `count` ids of a matrix to `packed`, in row-major order. `axis` is the one that they were placed on.
template <class Id>
void pack_ids(const Id* first, const entry_placement& placed, int axis, int64_t count, Id* packed) {
  const int64_t step = placed.shape.stride[axis];
  for (int64_t row = 0; row < count / placed.fold; ++row) {
    for (int64_t k = 0; k < placed.fold; ++k) *packed++ = first[row * placed.fold_stride + k * step];
  }
}

/// The ids of placed items as an index of rank 1. Ids that are not evenly spaced, such as those of a matrix with gaps
/// between its rows, are copied to scratch. The host does that with a plain loop, which spares compiling a gather.
template <bool OnDevice, class Steps, class Table, class Ids>
auto ids_as_index(Steps& steps, const gathered_items<Table, Ids>& items, int axis) {
  id_groups<group_kind::index, Ids> index = items.ids;
  Ids& ids = index.ids;
  const int64_t count = ids.shape.size();
  const bool is_even = items.placed.fold == 0;
  if (!is_even) {
    array<typename Ids::value_type*> packed{steps.template take<typename Ids::value_type>(count), ids.shape};
    if constexpr (OnDevice) {
      packed.shape.make_row_major();
      detail::copy_into(steps, 0, detail::as_items(ids, "ids"), packed);
    } else {
      detail::pack_ids(ids.first, items.placed, axis, count, packed.first);
    }
    ids.first = packed.first;
  }
  ids.shape = {1, {count}, {is_even ? items.placed.shape.stride[axis] : 1}};
  return index;
}

/// The outputs for grad_table: a list of one array or of none, or a compact gradient.
template <class T>
auto as_table_outputs(T& argument) {
  if constexpr (is_compact<borrowed_t<T>>) {
    return argument.value;
  } else {
    return detail::as_optional_outputs(argument);
  }
}

/// The step that writes the gradient of a table. `Outputs` comes from as_table_outputs.
template <bool OnDevice, class Gathered, class Outputs>
class table_gradient {
 public:
  /// Checks the shapes.
  table_gradient(const Gathered& items, const Outputs& outputs, const settings& asked, int axis)
      : items_(items), outputs_(outputs), asked_(asked.writing("grad_table")), axis_(axis) {
    static_assert(Outputs::count <= 1 || is_compact<Outputs>,
                  "strew: grad_table is one array, strew::compact(distinct_ids, rows, count), or strew::none.");
    asked_.dim = axis;
    if constexpr (Outputs::count == 1)
      check_same_extents("grad_table", at<0>(outputs.arrays).shape, "table", items.table().shape);
    if constexpr (is_compact<Outputs>) outputs.check(items.table().shape, axis, items.shape.extent[axis]);
  }

  /// grad_table = reduce(lookups, by_index(ids)), where the placed items `lookups` are the gradient of each look-up.
  template <class Steps, class Lookups>
  void write([[maybe_unused]] Steps& steps, [[maybe_unused]] const Lookups& lookups) const {
    if constexpr (Outputs::count > 0) {
      const auto& out = at<0>(outputs_.arrays);
      using reducer =
          row_gradient_of<wider_t<typename Lookups::value_type, typename plain_t<decltype(out)>::value_type>>;
      const auto index = detail::ids_as_index<OnDevice>(steps, items_, axis_);
      grouping grouped = make_grouping(index.spec(), asked_, lookups.shape, axis_, items_.table_rows);
      grouped.name = "ids";
      argument_list arguments;
      arguments.add_rows(detail::footprint_of("grad_table", out));
      detail::list_parts(lookups, arguments);
      const problem call = merge_axes(lookups.shape, grouped, asked_, arguments);
      const reducer summing{{}, asked_.scale_by_frequency};
      const auto rows = detail::make_writer<reducer>(detail::tuple_of(out), call.merged, asked_, grouped.items);
      if constexpr (is_compact<Outputs>) {
        const auto found = steps.compact(call, lookups, index, outputs_.ids(), outputs_.row_count());
        steps.reduce(checked_before({found.grouped, call.merged, asked_}), lookups, found.groups, summing, rows);
      } else {
        steps.reduce(call, lookups, index, summing, rows);
      }
    }
  }

 private:
  const Gathered& items_;
  const Outputs& outputs_;
  settings asked_;
  int axis_;
};

}  // namespace strew::detail
