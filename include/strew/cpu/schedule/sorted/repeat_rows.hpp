// The gather of narrow rows by offsets, where values are only copied. It knows the rows only as bytes.
//
// A group's row stays in registers and is stored along its run. Finding each item's group would cost more than that.
#pragma once

#include "../../../core/backend.hpp"
#include "../../ids/id_lines.hpp"
#include "../../runtime/team.hpp"
#include "../raw_output.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct row_repeat {
  const std::byte* table;
  const addressing& table_strides;
  raw_output out;
  const void* fallback;  // One value, for the items that are in no group
};

/// Checks the offsets, and gives each item its group's row. Returns false, having done nothing, for a call that it
/// does not suit.
bool repeat_rows(const team& threads, const problem& call, const id_lines& offsets, const row_repeat& arrays);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "repeat_rows.inl"
#endif
