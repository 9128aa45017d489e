// group_count, and the conversions between kinds of groups.
#pragma once

#include "../runtime/scratch.hpp"
#include "id_lines.hpp"
#include "plan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// An output of any integer type.
struct id_sink {
  const geometry& shape;
  int64_t highest_value;
  function_ref<void(int64_t offset, int64_t stride, const int64_t* values, int64_t count)> store;
};

/// The largest id of all lines, or -1 if none is 0 or more.
int64_t largest_id(const team& threads, const id_lines& index);

/// Checks the source, and writes the same groups as another kind.
void convert_groups(const host_context& context, const id_lines& source, group_kind target, const id_sink& out);

/// Writes the entries of a line of `index` in the order of a plan. If `index` is null, writes that order itself.
void write_in_order(const host_context& context, const host_plan& stored, const id_lines* index, const id_sink& out);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "convert.inl"
#endif
