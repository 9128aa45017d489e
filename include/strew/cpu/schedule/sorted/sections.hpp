// One sorted pass over groups that come in sections, each with a width and kernels of its own, as the bags of many
// tables do. So threads share the sections, their groups and long groups alike.
#pragma once

#include "../../../core/backend.hpp"
#include "../job.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Consecutive groups. Any that lie between its last and the next section's first have no result.
struct section {
  int64_t first_group;
  int64_t first_item;
  int64_t groups;
  int64_t width;
};

/// Sections, and after them one that marks the end.
struct section_list {
  section* all;
  int64_t size;

  section& operator[](int64_t k) const { return all[k]; }
};

using kernels_visitor = function_ref<void(const reduction_kernels&)>;

/// The most that a slot takes under any kernels for rows of up to that width. See selected_kernels::row_bytes.
inline int64_t most_row_bytes(int64_t width, int64_t state_bytes) {
  return round_to_cache_lines(capped_product(capped_sum(width, tuning::most_padding_columns), state_bytes));
}

/// Reduces by offsets that have been checked. with_kernels(k, f) calls f with the kernels of section k, which count
/// their groups from its first. `facts` hold for all sections. One without columns is passed over.
void reduce_sections(const host_context& context, const id_lines& offsets, const section_list& sections,
                     const kernel_facts& facts, function_ref<void(int64_t, kernels_visitor)> with_kernels);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "sections.inl"
#endif
