// Brings what the checks of a call have found to the user. One thread revisits the first bad entry, and describes the
// fault for a status or for the host to throw.
#pragma once

#include <optional>
#include <utility>

#include "audit.cuh"

namespace strew::detail::gpu {

/// What the checks of a plan found, where make_plan did not wait to hear it. Otherwise null.
struct kept_fault {
  const findings* found = nullptr;
  const verdict* described = nullptr;
};

inline namespace STREW_DETAIL_ARCHITECTURES {

/// `positions` are the row-major strides of the entries. An earlier verdict stays.
template <class Lazy = void>
STREW_DETAIL_KERNEL void describe_fault(entries source, const char* name, layout lines, addressing positions,
                                        const findings* found, verdict* result) {
  if (threadIdx.x != 0 || (found->first_fault & found->overflow) == findings::nothing) return;
  if (atomicCAS(&result->is_bad, 0, 1) != 0) return;
  fault what{fault_kind::none, 0, static_cast<int64_t>(~found->overflow), source.largest_result};
  if (found->first_fault != findings::nothing) {
    const auto [line, k] = source.entry_at(static_cast<int64_t>(found->first_fault));
    const integer_line values = source.values[line];
    if (source.kind != group_kind::lengths) {
      what = source.judge(k, values[k > 0 ? k - 1 : 0], values[k]);
    } else {
      what = source.judge_length(k, source.totals[line * (source.groups + 1) + k + 1], values[k]);
    }
    if (what.kind != fault_kind::short_lengths) what.value = values.bits(k);
    what.position = positions.offset(lines.locate(line)) + k * positions.row;
  }
  result->found = what;
  result->argument = name;
  result->is_unsigned = !source.values.is_signed;
}

/// Makes a plan's fault that of a call. Either result may be null, and an earlier verdict stays.
template <class Lazy = void>
STREW_DETAIL_KERNEL void inherit_fault(kept_fault plan, findings* found, verdict* status, verdict* own) {
  if (threadIdx.x != 0 || plan.described->is_bad == 0) return;
  found->first_fault = least(found->first_fault, plan.found->first_fault);
  found->first_fatal = least(found->first_fatal, plan.found->first_fatal);
  if (status != nullptr && atomicCAS(&status->is_bad, 0, 1) == 0) *status = *plan.described;
  if (own != nullptr && own->is_bad == 0) *own = *plan.described;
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
      own_ = call_.scratch.take<verdict>(1);
      call_.fill(log_.found, 0xff, sizeof(findings));
      is_open_ = true;
    }
    if (last_) {
      describe<Lazy>(call_.how.status);
      if (call_.how.waits) describe<Lazy>(own_verdict());
      last_.reset();
    }
    return log_;
  }

  /// Comes after them.
  void end(const grouping& how, const entries& source) {
    if (log_.is_on() && !is_done_) last_.emplace(checked_array{how, source});
  }

  /// Takes the place of both for a plan that was checked when it was made. A rehearsal always counts the scratch, so
  /// that the need does not depend on the policy that made the plan.
  template <class Lazy = void>
  void inherit(const kept_fault& plan) {
    if (!call_.rehearses && plan.found == nullptr) return;
    if (!begin<Lazy>().is_on()) return;
    call_.launch(inherit_fault<Lazy>, 1, plan, log_.found, call_.how.status, call_.how.waits ? own_verdict() : nullptr);
  }

  /// Describes the last array's fault in lasting memory, unless close() has thrown it.
  template <class Lazy = void>
  kept_fault keep() {
    verdict* described = lasting_.take<verdict>(1);
    if (call_.how.waits || !last_) return {};
    call_.fill(described, 0, sizeof(verdict));
    describe<Lazy>(described);
    return {log_.found, described};
  }

  /// The last step of a call: reports to the status, and if the policy waits, waits and throws.
  template <class Lazy = void>
  void close() {
    if (!log_.is_on()) return;
    describe<Lazy>(call_.how.status);
    if (!call_.how.waits) return;
    const findings found = call_.fetch(log_.found);
    if ((found.first_fault & found.overflow) == findings::nothing) return;
    describe<Lazy>(own_verdict());
    call_.fetch(own_).throw_if_bad();
  }

 private:
  struct checked_array {
    grouping how;
    entries source;
  };

  verdict* own_verdict() {
    if (!std::exchange(has_own_verdict_, true)) call_.fill(own_, 0, sizeof(verdict));
    return own_;
  }

  template <class Lazy>
  void describe(verdict* result) const {
    if (result == nullptr || !last_) return;
    const layout lines = layout_of_lines(last_->how);
    geometry dense = last_->how.ids;
    dense.make_row_major();
    call_.launch(describe_fault<Lazy>, 1, last_->source, last_->how.name, lines, lines.address(dense), log_.found,
                 result);
  }

  context& call_;
  arena& lasting_;
  audit log_;  // Off in a rehearsal
  verdict* own_ = nullptr;
  bool is_open_ = false;
  bool is_done_ = false;
  bool has_own_verdict_ = false;
  std::optional<checked_array> last_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
