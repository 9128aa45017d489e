// Brings what the checks of a call have found to the user. One thread revisits the first bad entry, and describes the
// fault: for the host to throw, for a status, or for the device to keep.
#pragma once

#include <optional>

#include "id_checker.cuh"

namespace strew::detail::gpu {

inline namespace STREW_DETAIL_ARCHITECTURES {

/// Makes `what` the one verdict of a call, and posts it to `slot`, which may be null.
STREW_DETAIL_DEVICE void pronounce(const verdict& what, findings* found, fault_slot* slot) {
  found->first = what;
  found->described = 0;
  if (slot != nullptr) slot->post(what);
}

/// `positions` are the row-major strides of the entries.
template <class Lazy = void>
STREW_DETAIL_KERNEL void describe_fault(entries source, short_name name, layout lines, addressing positions,
                                        findings* found, fault_slot* slot) {
  if (threadIdx.x != 0 || !found->lacks_verdict()) return;
  fault what;
  if (found->first_fault != findings::nothing) {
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
STREW_DETAIL_KERNEL void describe_overflow(const overflow_log* log, output_range out, findings* found,
                                           fault_slot* slot) {
  if (threadIdx.x != 0 || log->worst().magnitude == 0) return;
  found->first_fault = found->first_fatal = 0;
  if (found->lacks_verdict()) gpu::pronounce({{}, {}, false, log->worst(), out}, found, slot);
}

/// Makes a plan's fault that of a call.
template <class Lazy = void>
STREW_DETAIL_KERNEL void inherit_fault(const findings* plan, findings* found, fault_slot* slot) {
  if (threadIdx.x != 0 || !plan->is_bad()) return;
  found->first_fault = least(found->first_fault, plan->first_fault);
  found->first_fatal = least(found->first_fatal, plan->first_fatal);
  if (found->lacks_verdict()) gpu::pronounce(plan->first, found, slot);
}

/// The checks of one call, of one array after another. They share their findings, so that one gate and one wait serve
/// them all. An array's fault is therefore described before the next is checked, and the first description stays.
class inquiry {
 public:
  /// What is to outlive the call, as in make_plan, is put in `lasting`.
  inquiry(context& call, arena& lasting) : call_(call), lasting_(lasting) {}
  explicit inquiry(context& call) : inquiry(call, call.scratch) {}

  context& call() const { return call_; }
  arena& lasting() const { return lasting_; }
  gate verdict_gate() const { return log_.verdict_gate(); }

  /// Calls step(), in which nothing is checked if an earlier step has done so.
  template <class Step>
  void in_step(const settings& asked, const Step& step) {
    is_done_ = asked.unchecked;
    step();
    is_done_ = false;
  }

  /// Comes before the kernels that check an array.
  template <class Lazy = void>
  audit begin() {
    if (is_done_) return {log_.found, log_.forgives, true};
    if (call_.checks && !is_open_) {
      log_ = {lasting_.take<findings>(1), !call_.how.waits};
      call_.fill(log_.found, 0xff, sizeof(findings));
      is_open_ = true;
    }
    describe<Lazy>();
    return log_;
  }

  /// Comes after them.
  void end(const grouping& grouped, const entries& source) {
    if (log_.is_on() && !is_done_) last_.emplace(checked_array{grouped, source});
  }

  /// Takes the place of both for a plan that was checked when it was made. A rehearsal always counts the scratch, so
  /// that the need does not depend on the policy that made the plan.
  template <class Lazy = void>
  void inherit(const findings* plan) {
    if (!call_.rehearses && plan == nullptr) return;
    if (begin<Lazy>().is_on()) call_.launch(inherit_fault<Lazy>, 1, plan, log_.found, call_.how.status);
  }

  /// Comes after the kernels that fill the log of an output.
  template <class Lazy = void>
  void hear(const overflow_log* log, const output_range& out) {
    begin<Lazy>();
    call_.launch(describe_overflow<Lazy>, 1, log, out, log_.found, call_.how.status);
  }

  /// After close(), the findings in lasting memory. Null if the host has heard them, or nothing was checked.
  const findings* unheard_findings() const { return call_.how.waits ? nullptr : log_.found; }

  /// The last step of a call: reports a fault, and if the policy waits, waits and throws it.
  template <class Lazy = void>
  void close() {
    if (!log_.is_on()) return;
    if (call_.how.waits && !call_.fetch(log_.found).is_bad()) return;
    describe<Lazy>();
    if (call_.how.waits) call_.fetch(log_.found).first.raise();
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
    call_.launch(describe_fault<Lazy>, 1, last_->source, short_name(last_->grouped.name), lines, lines.address(dense),
                 log_.found, call_.how.status);
    last_.reset();
  }

  context& call_;
  arena& lasting_;
  audit log_;  // Off in a rehearsal
  bool is_open_ = false;
  bool is_done_ = false;
  std::optional<checked_array> last_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
