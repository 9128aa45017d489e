// Groups of any kind and type of id, in the one form that a step of a call sees.
//
// open_groups is the last function that knows their type. The few templates here only pick among untyped functions, so
// that a file with headers alone compiles no sort unless it has unsorted ids, and no scan unless it has lengths.
#pragma once

#include "../../core/graph_parts.hpp"
#include "../checks/error_reporter.cuh"
#include "plan.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// A step must have the entries checked, in one of three ways: by checker(), by check_later(), or by building their
/// path.
struct any_groups {
  grouping grouped;
  entries source;  // Never lengths, which have become offsets
  error_reporter* errors;
  bool needs_check = false;
  const plan_contents* plan = nullptr;            // If set, `source` has no values, unless it is in scratch.
  mutable std::optional<merge_path> traced = {};  // By an earlier step
  bool is_presorted = false;                      // Whether the items are in the plan's order already

  bool is_unsorted() const { return plan == nullptr && source.kind == group_kind::index; }

  /// Returns the checker for a kernel that reads all entries anyway. That costs a memset and a small launch.
  STREW_DETAIL_CUDA_COMPILED id_checker checker() const;

  /// Leaves the check to the next opening kernel.
  STREW_DETAIL_CUDA_COMPILED void check_later() const;

  /// The flag that all checks so far will have set.
  STREW_DETAIL_CUDA_COMPILED abort_flag abort() const;
};

template <class Groups>
inline constexpr bool is_unsorted_index = false;
template <class Ids>
inline constexpr bool is_unsorted_index<id_groups<group_kind::index, Ids>> = true;

/// Checks lengths, and returns their offsets as the groups.
STREW_DETAIL_CUDA_COMPILED any_groups open_lengths(context& ctx, error_reporter& errors, const grouping& grouped,
                                                   entries lengths, bool is_unchecked);

/// Makes groups of entries of the given kind.
template <group_kind Kind>
any_groups open_entries([[maybe_unused]] context& ctx, error_reporter& errors, const grouping& grouped,
                        const entries& source, bool is_unchecked) {
  if constexpr (Kind == group_kind::lengths) {
    return open_lengths(ctx, errors, grouped, source, is_unchecked);
  } else {
    return {grouped, source, &errors, !is_unchecked};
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
  return {grouped, entries(grouped, {}), &errors};
}

STREW_DETAIL_CUDA_COMPILED any_groups open_groups(context& ctx, error_reporter& errors, const grouping& grouped,
                                                  const plan_contents& plan, bool is_unchecked);

/// A graph's plans have kept no fault, since make_graph waits.
template <class Groups, std::enable_if_t<is_presorted<Groups>, int> = 0>
any_groups open_groups(context& ctx, error_reporter& errors, const grouping& grouped, const Groups& groups,
                       bool /*is_unchecked*/) {
  any_groups opened = open_groups(ctx, errors, grouped, groups.plan(), true);
  opened.is_presorted = true;
  return opened;
}

/// Throws in the dry run if the plan's memory does not serve on the current device.
STREW_DETAIL_CUDA_COMPILED void check_plan(const context& ctx, const plan_contents& plan);

/// Checks the entries and clears some memory, in one launch. The next must take the verdicts.
STREW_DETAIL_CUDA_COMPILED block_verdicts open_call(const any_groups& groups, const zero_range& zeros);

/// Returns the path of a plan, or builds it in `memory` by an opening kernel that checks the entries on the way. The
/// verdicts are left with the error_reporter, so the path's abort flag tells only of the plan. Not for unsorted ids.
STREW_DETAIL_CUDA_COMPILED merge_path trace_sorted(const context& ctx, const any_groups& groups, arena& memory);

/// Gives a path that has just been traced the call's abort flag.
STREW_DETAIL_CUDA_COMPILED merge_path with_abort(merge_path path, const any_groups& groups);

STREW_DETAIL_CUDA_COMPILED merge_path path_of_sorted(const context& ctx, const any_groups& groups, arena& memory);

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "any_groups.inl"
#endif
