// Builds groupings, and checks their shapes.
#pragma once

#include "grouping.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int64_t grouping::lines() const {
  int64_t count = 1;
  for (int k = 0; k < ids.rank; ++k) {
    if (varies_along(k) || (k != axis && ids.extent[k] == 0)) count *= ids.extent[k];
  }
  return count;
}

STREW_DETAIL_COMPILED int64_t grouping::line_offset(int64_t line, const int64_t* strides) const {
  int64_t offset = 0;
  for (int k = ids.rank - 1; k >= 0; --k) {
    if (!varies_along(k)) continue;
    offset += line % ids.extent[k] * strides[k];
    line /= ids.extent[k];
  }
  return offset;
}

STREW_DETAIL_COMPILED geometry grouping::packed_lines(int64_t length) const {
  geometry packed = ids;
  packed.extent[axis] = length;
  packed.stride[axis] = 1;
  int64_t step = length;
  for (int k = ids.rank - 1; k >= 0; --k) {
    if (k == axis) continue;
    packed.stride[k] = varies_along(k) ? step : 0;
    if (varies_along(k)) step = capped_product(step, ids.extent[k]);
  }
  return packed;
}

STREW_DETAIL_COMPILED int64_t grouping::position(int64_t line, int64_t entry) const {
  geometry dense = ids;
  dense.make_row_major();
  return line_offset(line, dense.stride) + entry * dense.stride[axis];
}

STREW_DETAIL_COMPILED int resolve_axis(int64_t dim, int rank) {
  if (dim < -rank || dim >= rank) {
    fail<shape_error>({"dim is ", dim, ", but must be in [", -rank, ", ", rank, ") for rank ", rank});
  }
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

STREW_DETAIL_COMPILED int reduced_axis(const group_spec& spec, const settings& asked, int rank) {
  const char* name = argument_name(spec.kind);
  if (spec.shape.rank > rank) {
    fail<shape_error>({name, " has rank ", spec.shape.rank, ", which is more than the items' rank ", rank});
  }
  const int axis = resolve_axis(asked.dim.value_or(spec.dim.value_or(spec.shape.rank - 1)), rank);
  if (spec.shape.rank == 1) return axis;
  if (axis >= spec.shape.rank) fail<shape_error>({"dim is axis ", axis, ", but ", name, " has rank ", spec.shape.rank});
  if (spec.dim && axis != *spec.dim)
    fail<shape_error>({"dim is axis ", axis, ", but the plan groups axis ", *spec.dim});
  return axis;
}

/// Throws unless a line has as many entries as the items or the groups need.
inline void check_entry_count(const grouping& grouped) {
  if (grouped.kind == group_kind::size) {
    if (capped_product(grouped.size, grouped.groups) == grouped.items && grouped.items < size_limit) return;
    fail<shape_error>(
        {"by_size: ", grouped.groups, " groups of ", grouped.size, " do not make ", grouped.items, " items"});
  }
  const int64_t entries = grouped.ids.extent[grouped.axis];
  const bool per_item = is_per_item(grouped.kind);
  const int64_t count = per_item ? grouped.items : grouped.groups;
  const int64_t needed = count + (grouped.kind == group_kind::offsets ? 1 : 0);
  if (entries != needed) {
    const int64_t rows = entries - (needed - count);
    const bool may_be_flat = grouped.axis == 0 && rows > 1 && count > rows && count % rows == 0;
    fail<shape_error>({argument_name(grouped.kind), " has ", entries, " entries along the reduced axis, but ", count,
                       per_item ? " items need " : " groups need ", needed, may_be_flat ? needs_a_view : ""});
  }
}

STREW_DETAIL_COMPILED std::optional<int64_t> stated_item_count(const group_spec& spec, int axis, int64_t groups) {
  if (spec.kind == group_kind::size) return capped_product(spec.size, groups);
  if (!is_per_item(spec.kind)) return std::nullopt;
  return spec.shape.extent[spec.shape.rank == 1 ? 0 : axis];
}

STREW_DETAIL_COMPILED grouping make_grouping(const group_spec& spec, const settings& asked, const geometry& items,
                                             int axis, int64_t groups) {
  const axis_order order = asked.follows_strides ? axis_order::of(items) : axis_order{};
  grouping grouped{spec.kind,
                   spec.shape,
                   axis,
                   items.extent[axis],
                   groups,
                   spec.size,
                   asked.skip_out_of_range,
                   spec.padding,
                   argument_name(spec.kind),
                   order};
  if (spec.shape.rank == 1) {
    grouped.ids.rank = axis + 1;
    for (int k = 0; k <= axis; ++k) {
      grouped.ids.extent[k] = k == axis ? spec.shape.extent[0] : 1;
      grouped.ids.stride[k] = k == axis ? spec.shape.stride[0] : 0;
    }
  }
  for (int k = 0; k < grouped.ids.rank; ++k) {
    if (k != axis && grouped.ids.extent[k] != 1 && grouped.ids.extent[k] != items.extent[k]) {
      fail<shape_error>({argument_name(spec.kind), " has shape ", to_text(spec.shape), " and the items ",
                         to_text(items), ": its extent along axis ", k, " must be 1 or ", items.extent[k]});
    }
  }
  if (spec.is_graph && spec.shape.extent[0] != grouped.items)
    fail<shape_error>({"the graph has ", spec.shape.extent[0], " edges, but there are ", grouped.items, " items"});
  if (spec.count && *spec.count != groups) {
    fail<shape_error>(
        {"there are ", *spec.count, " groups, but the array with a row for each has ", groups, " along axis ", axis});
  }
  check_entry_count(grouped);
  return grouped;
}

STREW_DETAIL_COMPILED grouping standalone_grouping(const group_spec& spec, const settings& asked) {
  const int axis = spec.shape.rank == 1 ? 0 : resolve_axis(asked.dim.value_or(-1), spec.shape.rank);
  const int64_t entries = spec.shape.extent[axis];
  grouping grouped{spec.kind,   spec.shape, axis, unknown_items, entries, spec.size, asked.skip_out_of_range,
                   spec.padding};
  if (spec.kind == group_kind::offsets) grouped.groups = greatest<int64_t>(entries - 1, 0);
  if (spec.kind == group_kind::size || is_per_item(spec.kind)) {
    if (!spec.count) fail<shape_error>({"the number of groups is needed here: state it, as in by_size(k, m)"});
    grouped.groups = *spec.count;
    grouped.items = is_per_item(spec.kind) ? entries : capped_product(spec.size, grouped.groups);
  }
  check_entry_count(grouped);
  return grouped;
}

STREW_DETAIL_COMPILED group_spec plan_spec(const grouping& grouped, const settings& asked) {
  geometry shape = grouped.packed_lines(1);
  shape.extent[grouped.axis] = grouped.ids.extent[grouped.axis];
  return {grouped.kind, shape, grouped.groups, shape.rank == 1 ? asked.dim : std::optional<int64_t>(grouped.axis),
          grouped.size};
}

}  // namespace strew::detail
