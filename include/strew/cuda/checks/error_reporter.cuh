// The host's side of reporting bad input. Every error takes this path:
//
//  1. Kernels note the place of the first bad entry, in the call's error_record (id_checker.cuh) or, in an opening
//     kernel, in one for each block (opening.cuh).
//  2. One thread reads that entry again, and describes it in an error_info.
//  3. A call that waits copies the record back, and throws. For any other, a thread posts the description to the
//     error_slot of a status or of the device, from which the host throws later (status.cuh).
#pragma once

#include <optional>

#include "opening.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Owns the error_record of one call. All of the call's arrays share it, so that one abort flag and one wait serve all.
///
/// It also holds the chores that wait for an opening kernel, and that kernel's verdicts. Any member that gives out the
/// record, or a flag in it, first launches what it takes to be rid of both.
class error_reporter {
 public:
  /// The record comes from `memory`: scratch, or a plan's own.
  error_reporter(context& ctx, arena& memory) : ctx_(ctx), memory_(memory) {}
  explicit error_reporter(context& ctx) : error_reporter(ctx, ctx.scratch) {}

  /// Returns the checker for an array's entries. The kernels that use it must be launched before the next array's.
  /// With `is_unchecked`, the user or an earlier step vouches for the entries, and the checker trusts them.
  STREW_DETAIL_CUDA_COMPILED id_checker watch(const grouping& grouped, const entries& source, bool is_unchecked);

  STREW_DETAIL_CUDA_COMPILED abort_flag abort();

  /// Returns the record for a kernel that finds a new error, with all earlier ones described. A call that never asks
  /// for it needs no scratch for it and no copy back. Null under unchecked(), and in a dry run.
  STREW_DETAIL_CUDA_COMPILED error_record* open_record();

  /// The record, if anything has been checked.
  const error_record* record() const { return record_.value_or(nullptr); }

  /// Leaves the check of an array, but not of lengths, to the next opening kernel.
  STREW_DETAIL_CUDA_COMPILED void check_later(const grouping& grouped, const entries& source);

  /// Likewise the ids of many tables. Where their bags are bad too, that is the error.
  STREW_DETAIL_CUDA_COMPILED void check_later(const table_ids& lookups);

  /// Leaves it to the next opening kernel to clear some memory. Only the kernel that takes its verdicts may count on
  /// that, and those after it.
  STREW_DETAIL_CUDA_COMPILED void clear_later(const zero_range& zeros);

  /// Returns the chores for an opening kernel, which must be the next launch. It has `own_blocks` for its own work, in
  /// which it checks `own` unless that is null.
  STREW_DETAIL_CUDA_COMPILED opening_chores take_chores(int64_t own_blocks, const named_entries* own);

  /// Does any chores that are left, and returns the verdicts for the next launch, which must have a block.
  STREW_DETAIL_CUDA_COMPILED block_verdicts take_verdicts();

  /// Reports the fault that a plan has kept, if any. `plan` may be null.
  STREW_DETAIL_CUDA_COMPILED void inherit(const error_record* plan);

  /// Reports a result that `out` cannot hold. Comes after the kernels that fill the log.
  STREW_DETAIL_CUDA_COMPILED void check_overflow(const overflow_log* log, const output_range& out);

  /// Ends the call: posts its error, or if the policy waits, waits and throws it.
  STREW_DETAIL_CUDA_COMPILED void finish();

 private:
  id_checker trust() const { return {record_.value_or(nullptr), !ctx_.config.waits, true}; }

  STREW_DETAIL_CUDA_COMPILED void do_chores();
  STREW_DETAIL_CUDA_COMPILED void settle();
  STREW_DETAIL_CUDA_COMPILED void describe_watched();

  context& ctx_;
  arena& memory_;
  std::optional<error_record*> record_;
  std::optional<named_entries> watched_;  // Not yet described. A call that waits does that only on an error.
  opening_chores chores_;
  int queued_ = 0;
  block_verdicts unsettled_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "error_reporter.inl"
#endif
