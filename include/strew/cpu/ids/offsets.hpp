// Offsets from lengths and from sorted ids.
#pragma once

#include "../runtime/team.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

inline int64_t offset_count(const grouping& grouped) { return capped_product(grouped.lines(), grouped.groups + 1); }

/// Fills offset_count() offsets. Throws for a bad length.
id_lines offsets_of_lengths(const team& all_threads, const id_lines& lengths, int64_t* offsets);

/// Fills offset_count() offsets from ids that have been checked. Skipped ids end up outside the offsets.
id_lines offsets_of_sorted(const team& threads, const id_lines& index, int64_t* offsets);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "offsets.inl"
#endif
