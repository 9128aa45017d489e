// Groups of any kind and type of id, in the one form that a step of a call sees.
//
// open_groups is the last function that knows their type. The few templates here only pick among untyped functions, so
// that a file with headers alone compiles no sort unless it has unsorted ids, and no scan unless it has lengths.
#pragma once

#include "../checks/error_reporter.cuh"
#include "plan.cuh"
#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct any_groups {
  grouping grouped;
  entries source;                       // Never lengths, which have become offsets
  id_checker checker;                   // For the one kernel that checks `source`
  const plan_contents* plan = nullptr;  // If set, it has the path, and `source` has no values.

  bool is_unsorted() const { return plan == nullptr && source.kind == group_kind::index; }
};

template <class Groups>
inline constexpr bool is_unsorted_index = false;
template <class Ids>
inline constexpr bool is_unsorted_index<id_groups<group_kind::index, Ids>> = true;

/// Checks lengths, and returns their offsets as the groups.
STREW_DETAIL_CUDA_COMPILED any_groups open_lengths(context& ctx, error_reporter& errors, const grouping& grouped,
                                                   entries lengths, bool is_unchecked);

/// Pairs entries of the given kind with their checker. The step must then run that: by check_groups, by building their
/// path, or in a kernel of its own.
template <group_kind Kind>
any_groups open_entries([[maybe_unused]] context& ctx, error_reporter& errors, const grouping& grouped,
                        const entries& source, bool is_unchecked) {
  if constexpr (Kind == group_kind::lengths) {
    return open_lengths(ctx, errors, grouped, source, is_unchecked);
  } else {
    return {grouped, source, errors.watch(grouped, source, is_unchecked)};
  }
}

/// Erases the type of a step's groups. `is_unchecked` is as for error_reporter::watch.
template <group_kind Kind, class Ids>
any_groups open_groups(context& ctx, error_reporter& errors, const grouping& grouped,
                       const id_groups<Kind, Ids>& groups, bool is_unchecked) {
  const entries source(grouped, gpu::erase_type(ctx, groups.ids.first, grouped));
  return gpu::open_entries<Kind>(ctx, errors, grouped, source, is_unchecked);
}

inline any_groups open_groups(context& /*ctx*/, error_reporter& errors, const grouping& grouped,
                              const equal_groups& /*groups*/, bool /*is_unchecked*/) {
  return {grouped, entries(grouped, {}), errors.trust()};
}

STREW_DETAIL_CUDA_COMPILED any_groups open_groups(context& ctx, error_reporter& errors, const grouping& grouped,
                                                  const plan_contents& plan, bool is_unchecked);

/// Checks the entries in a pass of their own, for a step in which no other kernel reads them all.
STREW_DETAIL_CUDA_COMPILED void check_groups(const context& ctx, const any_groups& groups);

/// Returns the path of a plan, or builds it in `memory` and checks the entries on the way. Not for unsorted ids.
STREW_DETAIL_CUDA_COMPILED merge_path path_of_sorted(const context& ctx, const any_groups& groups, arena& memory);

/// Likewise for unsorted ids.
STREW_DETAIL_CUDA_COMPILED merge_path path_of_unsorted(context& ctx, const any_groups& groups, arena& memory);

template <bool MayBeUnsorted>
merge_path path_of(context& ctx, const any_groups& groups, arena& memory) {
  if constexpr (MayBeUnsorted) {
    if (groups.is_unsorted()) return path_of_unsorted(ctx, groups, memory);
  }
  return path_of_sorted(ctx, groups, memory);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "any_groups.inl"
#endif
