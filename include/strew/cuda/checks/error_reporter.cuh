// The host's side of reporting bad input. Every error takes this path:
//
//  1. Kernels note the place of the first bad entry in the call's error_record (id_checker.cuh).
//  2. One thread reads that entry again, and describes it in an error_info.
//  3. A call that waits copies the record back, and throws. For any other, that thread posts the description to the
//     error_slot of a status or of the device, from which the host throws later (status.cuh).
#pragma once

#include <optional>

#include "id_checker.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Owns the error_record of one call. All of the call's arrays share it, so that one abort flag and one wait serve all.
class error_reporter {
 public:
  /// The record comes from `memory`: scratch, or a plan's own.
  error_reporter(context& ctx, arena& memory) : ctx_(ctx), memory_(memory) {}
  explicit error_reporter(context& ctx) : error_reporter(ctx, ctx.scratch) {}

  /// Returns the checker for an array's entries. The kernels that use it must be launched before the next array's.
  /// With `is_unchecked`, the user or an earlier step vouches for the entries, and this is trust().
  STREW_DETAIL_CUDA_COMPILED id_checker watch(const grouping& grouped, const entries& source, bool is_unchecked);

  /// Returns the checker for entries that need no check.
  id_checker trust() const { return {record_.value_or(nullptr), !ctx_.config.waits, true}; }

  abort_flag abort() const { return trust().abort(); }

  /// Returns the record for a kernel that finds a new error, with all earlier ones described. A call that never asks
  /// for it needs no scratch for it and no copy back. Null under unchecked(), and in a dry run.
  STREW_DETAIL_CUDA_COMPILED error_record* open_record();

  /// Reports the fault that a plan has kept, if any. `plan` may be null.
  STREW_DETAIL_CUDA_COMPILED void inherit(const error_record* plan);

  /// Reports a result that `out` cannot hold. Comes after the kernels that fill the log.
  STREW_DETAIL_CUDA_COMPILED void check_overflow(const overflow_log* log, const output_range& out);

  /// Ends the call: posts its error, or if the policy waits, waits and throws it.
  STREW_DETAIL_CUDA_COMPILED void finish();

 private:
  struct watched_array {
    grouping grouped;
    entries source;
  };

  STREW_DETAIL_CUDA_COMPILED void describe_watched();

  context& ctx_;
  arena& memory_;
  std::optional<error_record*> record_;
  std::optional<watched_array> watched_;  // Not yet described. A call that waits does that only on an error.
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "error_reporter.inl"
#endif
