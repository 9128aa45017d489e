// Takes any groups through one call: reads and checks their entries, and traces their path where it is needed.
#pragma once

#include "../checks/error_reporter.cuh"
#include "lengths.cuh"
#include "plan.cuh"
#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Groups>
constexpr bool is_kind(group_kind kind) {
  if constexpr (std::is_same_v<Groups, plan_contents>) {
    return false;
  } else {
    return Groups::kind == kind;
  }
}

template <class Groups>
class grouper {
 public:
  static constexpr bool is_plan = std::is_same_v<Groups, plan_contents>;
  static constexpr bool is_unsorted = is_kind<Groups>(group_kind::index);
  static constexpr bool has_ids = is_unsorted || is_kind<Groups>(group_kind::sorted_index);

  grouper(error_reporter& errors, const grouping& grouped, const Groups& groups)
      : errors_(errors),
        ctx_(errors.ctx()),
        grouped_(grouped),
        groups_(groups),
        source_(grouped, read()),
        checker_(needs_audit() ? errors.begin<std::void_t<Groups>>() : id_checker{}) {
    if constexpr (is_plan) {
      if (groups.has_path()) errors.inherit<std::void_t<Groups>>(groups.found);
    }
  }

  entries& source() { return source_; }
  const id_checker& checker() const { return checker_; }

  /// Checks the entries on the way.
  merge_path path() {
    if constexpr (is_plan) {
      if (groups_.has_path()) {
        merge_path planned = groups_.path;
        planned.abort = {errors_.abort().word, planned.abort.word};
        return planned;
      }
    }
    merge_path built = allocate_path(errors_.lasting(), grouped_);
    built.abort = errors_.abort();
    if constexpr (is_unsorted) {
      gpu::sort_into_path(ctx_, source_, built, checker_);
    } else {
      gpu::build_merge_path(ctx_, {without_lengths(), 0}, built,
                            source_.kind == group_kind::lengths ? id_checker{} : checker_);
    }
    return built;
  }

  /// For a call that needs no path. Returns the entries, with lengths turned into offsets.
  entries checked_entries() {
    if (needs_audit()) gpu::check_all(ctx_, source_, checker_);
    return without_lengths();
  }

  /// Checks only lengths.
  entries without_lengths() {
    if constexpr (is_plan || is_kind<Groups>(group_kind::lengths)) {
      if (source_.kind == group_kind::lengths) return gpu::offsets_of_lengths(ctx_, source_, checker_);
    }
    return source_;
  }

  /// Must come last.
  void finish() {
    if (needs_audit()) errors_.end(grouped_, source_);
  }

 private:
  bool needs_audit() const {
    if constexpr (is_plan) {
      return !groups_.has_path();
    } else {
      return Groups::kind != group_kind::size;
    }
  }

  integer_lines read() const {
    if constexpr (is_plan) {
      check_plan();
      return groups_.copy;
    } else if constexpr (Groups::kind == group_kind::size) {
      return {};
    } else {
      return gpu::erase_type(ctx_, groups_.ids.first, grouped_);
    }
  }

  void check_plan() const {
    if (!ctx_.is_dry_run || ctx_.config.measured != nullptr || groups_.is_scratch) return;
    if (groups_.memory == nullptr) fail<error>({"a plan that was made inside scratch_bytes serves only there"});
    if (groups_.device != current_device()) {
      fail<cuda_error>({"the plan was made on device ", groups_.device, ", but the current one is ", current_device()},
                       cudaErrorInvalidDevice);
    }
  }

  error_reporter& errors_;
  context& ctx_;
  const grouping& grouped_;
  const Groups& groups_;
  entries source_;
  id_checker checker_;
};

/// Calls work(grouper).
template <class Groups, class Work>
void with_groups(error_reporter& errors, const grouping& grouped, const Groups& groups, const Work& work) {
  grouper<Groups> given(errors, grouped, groups);
  work(given);
  given.finish();
}

/// For the last groups of a call. Then throws, or reports to the status, as the policy says.
template <class Groups, class Work>
void close_with_groups(error_reporter& errors, const grouping& grouped, const Groups& groups, const Work& work) {
  gpu::with_groups(errors, grouped, groups, work);
  errors.close<std::void_t<Groups>>();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
