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

  grouper(inquiry& checks, const grouping& grouped, const Groups& groups)
      : checks_(checks),
        call_(checks.call()),
        grouped_(grouped),
        groups_(groups),
        source_(grouped, read()),
        log_(needs_audit() ? checks.begin<std::void_t<Groups>>() : audit{}) {
    if constexpr (is_plan) {
      if (groups.has_path()) checks.inherit<std::void_t<Groups>>(groups.found);
    }
  }

  entries& source() { return source_; }
  const audit& log() const { return log_; }

  /// Checks the entries on the way.
  path route() {
    if constexpr (is_plan) {
      if (groups_.has_path()) {
        path planned = groups_.route;
        planned.entry = {checks_.verdict_gate().word, planned.entry.word};
        return planned;
      }
    }
    path traced = allocate_path(checks_.lasting(), grouped_);
    traced.entry = checks_.verdict_gate();
    if constexpr (is_unsorted) {
      gpu::sort_and_trace(call_, source_, traced, log_);
    } else {
      gpu::trace(call_, {without_lengths(), 0}, traced, source_.kind == group_kind::lengths ? audit{} : log_);
    }
    return traced;
  }

  /// For a call that needs no path. Returns the entries, with lengths turned into offsets.
  entries checked_entries() {
    if (needs_audit()) gpu::check_all(call_, source_, log_);
    return without_lengths();
  }

  /// Checks only lengths.
  entries without_lengths() {
    if constexpr (is_plan || is_kind<Groups>(group_kind::lengths)) {
      if (source_.kind == group_kind::lengths) return gpu::offsets_of_lengths(call_, source_, log_);
    }
    return source_;
  }

  /// Must come last.
  void finish() {
    if (needs_audit()) checks_.end(grouped_, source_);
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
      return gpu::erase_type(call_, groups_.ids.first, grouped_);
    }
  }

  void check_plan() const {
    if (!call_.rehearses || call_.how.measured != nullptr || groups_.is_scratch) return;
    if (groups_.memory == nullptr) fail<error>({"a plan that was made inside scratch_bytes serves only there"});
    if (groups_.device != current_device()) {
      fail<cuda_error>({"the plan was made on device ", groups_.device, ", but the current one is ", current_device()},
                       cudaErrorInvalidDevice);
    }
  }

  inquiry& checks_;
  context& call_;
  const grouping& grouped_;
  const Groups& groups_;
  entries source_;
  audit log_;
};

/// Calls work(grouper).
template <class Groups, class Work>
void with_groups(inquiry& checks, const grouping& grouped, const Groups& groups, const Work& work) {
  grouper<Groups> given(checks, grouped, groups);
  work(given);
  given.finish();
}

/// For the last groups of a call. Then throws, or reports to the status, as the policy says.
template <class Groups, class Work>
void close_with_groups(inquiry& checks, const grouping& grouped, const Groups& groups, const Work& work) {
  gpu::with_groups(checks, grouped, groups, work);
  checks.close<std::void_t<Groups>>();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
