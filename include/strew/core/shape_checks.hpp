// Checks the shapes and the memory of a call's arguments against one another. None of it depends on their types.
#pragma once

#include "backend.hpp"
#include "grouping.hpp"
#include "layout.hpp"
#include "number.hpp"
#include "overlap.hpp"

namespace strew::detail {

/// The most arrays that one call may have.
inline constexpr size_t max_arguments = 32;

/// Whether `array` has the extents of `shape`, but for `extent` along `axis`.
inline bool has_shape(const geometry& array, const geometry& shape, int axis, int64_t extent) {
  bool same = array.rank == shape.rank;
  for (int k = 0; same && k < shape.rank; ++k) same = array.extent[k] == (k == axis ? extent : shape.extent[k]);
  return same;
}

inline void check_row_for_each_group(const footprint& per_group, const footprint& per_item, const geometry& shape,
                                     const grouping& how) {
  if (has_shape(*per_group.shape, shape, how.axis, how.groups)) return;
  fail<shape_error>({per_group.name, " has shape ", to_text(*per_group.shape), " and ", per_item.name, " ",
                     to_text(*per_item.shape), ": they must agree but for ", how.groups, " groups along axis ",
                     how.axis});
}

inline grouping line_up_arguments(const group_spec& spec, const settings& asked, const footprint& per_item,
                                  const footprint& per_group) {
  const int axis = reduced_axis(spec, asked, per_item.shape->rank);
  if (per_group.shape->rank <= axis) {
    fail<shape_error>(
        {per_group.name, " has shape ", to_text(*per_group.shape), ", but needs an axis ", axis, " for the groups"});
  }
  return line_up(spec, asked, *per_item.shape, axis, per_group.shape->extent[axis]);
}

/// A count is the same in all columns, so its output may have only one, or no axes for them.
inline geometry without_spare_columns(geometry items, const geometry& out, const grouping& how) {
  for (int k = items.rank - 1; k >= 0; --k) {
    if (k == how.axis || how.varies_along(k)) continue;
    if (k >= out.rank && k == items.rank - 1) --items.rank;
    if (k < out.rank && out.extent[k] == 1) items.extent[k] = 1;
  }
  return items;
}

/// The last of the `count` arguments is the ids, which are the same in all columns.
inline problem merge_axes(const geometry& shape, const grouping& how, const settings& asked, const footprint* arguments,
                          size_t count) {
  const geometry* arrays[max_arguments];
  for (size_t k = 0; k + 1 < count; ++k) arrays[k] = arguments[k].shape;
  return {how, make_layout(shape, how, arrays, count - 1), asked};
}

/// `arguments` are the outputs, the items and the ids.
inline problem check_reduction(const group_spec& spec, const settings& asked, const footprint* arguments,
                               size_t outputs, bool only_counts) {
  const footprint& items = arguments[outputs];
  const grouping how = line_up_arguments(spec, asked, items, arguments[0]);
  const geometry shape = only_counts ? without_spare_columns(*items.shape, *arguments[0].shape, how) : *items.shape;
  for (size_t k = 0; k < outputs; ++k) check_row_for_each_group(arguments[k], items, shape, how);
  check_overlap(arguments, outputs, outputs + 2);
  return merge_axes(shape, how, asked, arguments, outputs + 2);
}

/// `arguments` are the output, the array with a row for each group, and the ids.
inline problem check_gather(const group_spec& spec, const settings& asked, const footprint (&arguments)[3]) {
  const geometry& shape = *arguments[0].shape;
  const grouping how = line_up_arguments(spec, asked, arguments[0], arguments[1]);
  check_row_for_each_group(arguments[1], arguments[0], shape, how);
  check_overlap(arguments, 1, 3);
  return merge_axes(shape, how, asked, arguments, 3);
}

template <class Out, bool IsPosition>
void check_holds_positions([[maybe_unused]] int64_t items) {
  if constexpr (IsPosition) {
    if (items > to_int64(highest<Out>)) {
      fail<shape_error>(
          {"the type of the positions holds at most ", highest<Out>, ", but there are ", items, " items"});
    }
  }
}

}  // namespace strew::detail
