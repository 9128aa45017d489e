// A pass over the ids alone. It guards calls that must not fail halfway, and names the fault that a kernel met.
#pragma once

#include "../runtime/team.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The threads that a pass over all entries can keep busy.
inline team team_for_ids(const team& threads, const id_lines& ids) {
  return threads.for_bytes(capped_product(ids.grouped.lines() * ids.entries(), sizeof(int64_t)));
}

/// Throws for the first bad entry of an index, offsets or starts.
void check_ids(const team& threads, const id_lines& ids);

/// Likewise, unless the call or the ids say that they have been checked.
void check_unless_trusted(const team& threads, const id_lines& ids, const settings& asked);

/// Checks a padded index, and returns it with the padding as ids that are out of range and skipped. Kernels cannot tell
/// padding from a bad id.
id_lines without_padding(const team& threads, const id_lines& ids, const settings& asked);

/// Finds and throws the error, after a kernel has met a bad entry.
[[noreturn]] void report_bad_ids(const team& threads, const id_lines& ids);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "check.inl"
#endif
