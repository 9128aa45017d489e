// Brings what the checks of a call have found to the user. One thread revisits the first bad entry, and describes the
// fault: for the host to throw, for a status, or for the device to keep.
#pragma once

#include <optional>

#include "id_checker.cuh"

namespace strew::detail::gpu {

inline namespace STREW_DETAIL_ARCHITECTURES {

/// Makes `what` the one verdict of a call, and posts it to `slot`, which may be null.
STREW_DETAIL_DEVICE void pronounce(const error_info& what, error_record* found, error_slot* slot) {
  found->first = what;
  found->described = 0;
  if (slot != nullptr) slot->post(what);
}

/// `positions` are the row-major strides of the entries.
template <class Lazy = void>
STREW_DETAIL_KERNEL void describe_fault(entries source, short_name name, layout lines, addressing positions,
                                        error_record* found, error_slot* slot) {
  if (threadIdx.x != 0 || !found->lacks_verdict()) return;
  fault what;
  if (found->first_fault != error_record::nothing) {
    const auto [line, k] = source.entry_at(static_cast<int64_t>(found->first_fault));
    const integer_line values = source.values[line];
    if (source.kind != group_kind::lengths) {
      what = source.judge({line, k}, values[k > 0 ? k - 1 : 0], values[k]);
    } else {
      what = source.judge_length(k, source.totals[line * (source.groups + 1) + k + 1], values[k]);
    }
    if (what.kind != fault_kind::short_lengths) what.value = values.bits(k);
    what.position = positions.offset(lines.locate(line)) + k * positions.row;
  }
  gpu::pronounce(
      {what, name, !source.values.is_signed, {~found->overflow}, {0, static_cast<uint64_t>(source.largest_result)}},
      found, slot);
}

/// An overflow shuts the gate, even where bad ids are forgiven.
template <class Lazy = void>
STREW_DETAIL_KERNEL void describe_overflow(const overflow_log* log, output_range out, error_record* found,
                                           error_slot* slot) {
  if (threadIdx.x != 0 || log->worst().magnitude == 0) return;
  found->first_fault = found->first_fatal = 0;
  if (found->lacks_verdict()) gpu::pronounce({{}, {}, false, log->worst(), out}, found, slot);
}

/// Makes a plan's fault that of a call.
template <class Lazy = void>
STREW_DETAIL_KERNEL void inherit_fault(const error_record* plan, error_record* found, error_slot* slot) {
  if (threadIdx.x != 0 || !plan->is_bad()) return;
  found->first_fault = least(found->first_fault, plan->first_fault);
  found->first_fatal = least(found->first_fatal, plan->first_fatal);
  if (found->lacks_verdict()) gpu::pronounce(plan->first, found, slot);
}

/// The checks of one call, of one array after another. They share their findings, so that one gate and one wait serve
/// them all. An array's fault is therefore described before the next is checked, and the first description stays.
class error_reporter {
 public:
  /// What is to outlive the call, as in make_plan, is put in `lasting`.
  error_reporter(context& ctx, arena& lasting) : ctx_(ctx), lasting_(lasting) {}
  explicit error_reporter(context& ctx) : error_reporter(ctx, ctx.scratch) {}

  context& ctx() const { return ctx_; }
  arena& lasting() const { return lasting_; }
  abort_flag abort() const { return checker_.abort(); }

  /// Calls step(), in which nothing is checked if an earlier step has done so.
  template <class Step>
  void in_step(const settings& asked, const Step& step) {
    is_done_ = asked.unchecked;
    step();
    is_done_ = false;
  }

  /// Comes before the kernels that check an array.
  template <class Lazy = void>
  id_checker begin() {
    if (is_done_) return {checker_.found, checker_.forgives, true};
    if (ctx_.checks && !is_open_) {
      checker_ = {lasting_.take<error_record>(1), !ctx_.config.waits};
      ctx_.fill(checker_.found, 0xff, sizeof(error_record));
      is_open_ = true;
    }
    describe<Lazy>();
    return checker_;
  }

  /// Comes after them.
  void end(const grouping& grouped, const entries& source) {
    if (checker_.is_on() && !is_done_) last_.emplace(checked_array{grouped, source});
  }

  /// Takes the place of both for a plan that was checked when it was made. A rehearsal always counts the scratch, so
  /// that the need does not depend on the policy that made the plan.
  template <class Lazy = void>
  void inherit(const error_record* plan) {
    if (!ctx_.is_dry_run && plan == nullptr) return;
    if (begin<Lazy>().is_on()) ctx_.launch(inherit_fault<Lazy>, 1, plan, checker_.found, ctx_.config.status);
  }

  /// Comes after the kernels that fill the log of an output.
  template <class Lazy = void>
  void hear(const overflow_log* log, const output_range& out) {
    begin<Lazy>();
    ctx_.launch(describe_overflow<Lazy>, 1, log, out, checker_.found, ctx_.config.status);
  }

  /// After close(), the findings in lasting memory. Null if the host has heard them, or nothing was checked.
  const error_record* unheard_findings() const { return ctx_.config.waits ? nullptr : checker_.found; }

  /// The last step of a call: reports a fault, and if the policy waits, waits and throws it.
  template <class Lazy = void>
  void close() {
    if (!checker_.is_on()) return;
    if (ctx_.config.waits && !ctx_.fetch(checker_.found).is_bad()) return;
    describe<Lazy>();
    if (ctx_.config.waits) ctx_.fetch(checker_.found).first.raise();
  }

 private:
  struct checked_array {
    grouping grouped;
    entries source;
  };

  /// Describes the fault of the array that was checked last, if it has the call's first.
  template <class Lazy>
  void describe() {
    if (!last_) return;
    const layout lines = layout_of_lines(last_->grouped);
    geometry dense = last_->grouped.ids;
    dense.make_row_major();
    ctx_.launch(describe_fault<Lazy>, 1, last_->source, short_name(last_->grouped.name), lines, lines.address(dense),
                checker_.found, ctx_.config.status);
    last_.reset();
  }

  context& ctx_;
  arena& lasting_;
  id_checker checker_;  // Off in a rehearsal
  bool is_open_ = false;
  bool is_done_ = false;
  std::optional<checked_array> last_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
