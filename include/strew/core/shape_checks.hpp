// Checks the shapes and the memory of a call's arguments against one another. None of it depends on their types.
#pragma once

#include "arguments.hpp"
#include "backend.hpp"
#include "grouping.hpp"
#include "layout.hpp"
#include "number.hpp"
#include "overlap.hpp"

namespace strew::detail {

/// Whether `array` has the extents of `shape`, but for `extent` along `axis`.
bool has_shape(const geometry& array, const geometry& shape, int axis, int64_t extent);

bool same_extents(const geometry& a, const geometry& b);

/// Throws unless `per_group` has the extents of `shape`, but for a row for each group. `per_item` is for the message.
void check_row_for_each_group(const footprint& per_group, const footprint& per_item, const geometry& shape,
                              const grouping& grouped);

void check_same_extents(const char* name, const geometry& shape, const char* other_name, const geometry& other);

/// Throws if an array with a row for each group lacks the reduced axis.
void check_has_axis(const char* name, const geometry& per_group, int axis);

/// The grouping of a call, whose number of groups is that of the rows of `per_group`.
grouping grouping_of_arguments(const group_spec& spec, const settings& asked, const footprint& per_item,
                               const footprint& per_group);

/// The items' shape without the axes that a count's output leaves out or shrinks to 1. It may, since a count is the
/// same in all columns. Bit k of `kept` keeps axis k.
geometry without_spare_columns(geometry items, const geometry& out, const grouping& grouped, unsigned kept);

/// The problem for items of the given shape, whose arguments have been checked.
problem merge_axes(const geometry& shape, const grouping& grouped, const settings& asked,
                   const argument_list& arguments);

/// Checks the shapes and the overlap of a reduction. The first `outputs` of the arguments are written. Bit k of
/// `counts` is set if output k is a count, and `only_counts` if the reducer reads no values.
problem check_reduction(const group_spec& spec, const settings& asked, const geometry& item_shape,
                        const argument_list& arguments, size_t outputs, bool only_counts, unsigned counts = 0);

/// Checks the shapes and the overlap of a gather.
grouping check_gather(const group_spec& spec, const settings& asked, const footprint& out, const footprint& per_group,
                      const footprint& ids);

/// Throws if an output of positions cannot hold `items`, which stands for no position.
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

#if STREW_DETAIL_INCLUDES_BODIES
#include "shape_checks.inl"
#endif
