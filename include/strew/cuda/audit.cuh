// Checks of ids, offsets and lengths on the device.
//
// Kernels that read entries anyway keep only the place of the first bad one, by an atomic minimum. Later kernels look
// at that word and stand down, so no check needs the host. One thread then revisits the entry to describe the fault.
#pragma once

#include "entries.cuh"

namespace strew::detail::gpu {

/// What kernels have found so far.
struct findings {
  static constexpr atomic_word nothing = ~atomic_word{0};

  atomic_word first_fault;
  atomic_word first_fatal;  // The first fault that skipping an item does not mend
  atomic_word overflow;     // The complement of the largest result that out's type could not hold
};

STREW_DETAIL_DEVICE void lower(atomic_word* word, int64_t value) {
  // Where all entries are bad, nearly all threads stop at the load.
  const auto candidate = static_cast<atomic_word>(value);
  if (candidate < *static_cast<volatile atomic_word*>(word)) atomicMin(word, candidate);
}

/// Tells kernels whether to go ahead.
struct gate {
  const atomic_word* word = nullptr;
  const atomic_word* plan_word = nullptr;  // From the call that made the plan

  STREW_DETAIL_DEVICE bool is_shut() const { return shows_fault(word) || shows_fault(plan_word); }

  STREW_DETAIL_DEVICE static bool shows_fault(const atomic_word* found) {
    return found != nullptr && *found != findings::nothing;
  }
};

struct audit {
  findings* found = nullptr;  // Null under unchecked()
  bool forgives = false;      // Whether items with an id out of range are skipped, and the call goes on
  bool is_done = false;       // By an earlier step, whose verdict still counts

  STREW_HOST_DEVICE bool is_on() const { return found != nullptr && !is_done; }
  gate verdict_gate() const {
    return {found == nullptr ? nullptr : forgives ? &found->first_fatal : &found->first_fault};
  }

  STREW_DETAIL_DEVICE void note(const entries& source, entry_index at, bool is_fatal) const {
    const int64_t place = source.place_of(at);
    lower(&found->first_fault, place);
    if (is_fatal) lower(&found->first_fatal, place);
  }

  STREW_DETAIL_DEVICE void check(const entries& source, entry_index at, int64_t previous, int64_t value) const {
    const fault_kind kind = source.judge(at.k, previous, value).kind;
    if (kind != fault_kind::none) note(source, at, kind != fault_kind::out_of_range || value < previous);
  }

  /// Whether an unsorted id names a group. If not, that is noted as the options demand.
  STREW_DETAIL_DEVICE bool admits(const entries& source, entry_index at, int64_t id) const {
    if (source.names_group(id)) return true;
    if (is_on() && !source.skip_out_of_range && !source.is_padding(id)) note(source, at, false);
    return false;
  }
};

/// What the checks of a plan found, where make_plan did not wait to hear it. Otherwise null.
struct kept_fault {
  const findings* found = nullptr;
  const verdict* described = nullptr;
};

inline namespace STREW_DETAIL_ARCHITECTURES {

// Kernels and their launchers that depend on no type are templates all the same, with the parameter `Lazy`, so that
// only the files which use them compile them.

/// For calls in which no other kernel reads all entries. Not for lengths, which their scan checks.
template <class Lazy = void>
STREW_DETAIL_KERNEL void check_entries(entries source, audit log) {
  const int64_t index = thread_index();
  if (index >= source.lines() * source.length) return;
  const entry_index at = split_index(index, source.lines(), source.length);
  const integer_line line = source.values[at.line];
  const int64_t value = line[at.k];
  log.check(source, at, source.kind != group_kind::index && at.k > 0 ? line[at.k - 1] : value, value);
}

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

template <class Lazy = void>
void check_all(const context& call, const entries& source, const audit& log) {
  const bool can_fail = source.kind != group_kind::index || !source.skip_out_of_range;
  if (log.is_on() && can_fail && source.kind != group_kind::lengths) {
    call.launch(check_entries<Lazy>, source.lines() * source.length, source, log);
  }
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
