// Checks of ids, offsets and lengths on the device.
//
// Kernels that read entries anyway keep only the place of the first bad one, by an atomic minimum. Later kernels look
// at that word and stand down, so no check needs the host. One thread then revisits the entry to describe the fault.
#pragma once

#include "../core/fault.hpp"
#include "integers.cuh"

namespace strew::detail::gpu {

/// A call's ids, offsets, starts or lengths, with the rules that they must obey.
struct entries {
  group_kind kind;
  int64_t items;
  int64_t groups;
  int64_t size;  // Of by_size
  bool skip_out_of_range;
  bool is_padded;
  int64_t padding;
  int64_t length;       // Of a line
  int64_t inner_lines;  // How many lines have an entry between two neighbours of one line, in row-major order
  integer_lines values;
  const int64_t* totals = nullptr;  // For lengths: the groups + 1 offsets of each line

  // For conversions
  bool must_cover_items = false;
  int64_t largest_result = 0;

  entries(const grouping& how, const integer_lines& given)
      : kind(how.kind),
        items(how.items),
        groups(how.groups),
        size(how.size),
        skip_out_of_range(how.skip_out_of_range),
        is_padded(how.padding.has_value()),
        padding(how.padding.value_or(0)),
        length(how.ids.extent[how.axis]),
        inner_lines(1),
        values(given) {
    values.lines.batches = how.lines();
    for (int k = how.axis + 1; k < how.ids.rank; ++k) inner_lines *= how.varies_along(k) ? how.ids.extent[k] : 1;
  }

  STREW_HOST_DEVICE int64_t lines() const { return values.lines.batches; }

  STREW_DETAIL_DEVICE bool is_padding(int64_t id) const { return is_padded && id == padding; }
  STREW_DETAIL_DEVICE bool names_group(int64_t id) const { return in_range(id, groups) && !is_padding(id); }

  /// Numbers the entries in the order of their positions.
  STREW_DETAIL_DEVICE int64_t place_of(entry_index at) const {
    return (at.line / inner_lines * length + at.k) * inner_lines + at.line % inner_lines;
  }
  STREW_DETAIL_DEVICE entry_index entry_at(int64_t place) const {
    return {place / inner_lines / length * inner_lines + place % inner_lines, place / inner_lines % length};
  }

  /// For all kinds but lengths. `previous` is the value itself where k is 0.
  STREW_DETAIL_DEVICE fault judge(int64_t k, int64_t previous, int64_t value) const {
    if (is_padding(value)) return {};
    const fault found = check_entry(kind, skip_out_of_range, items, groups, previous, value);
    if (found.kind != fault_kind::none || !must_cover_items) return found;
    if (k == 0 && value != 0) return {fault_kind::items_left_out, 0, value, 0};
    if (k == groups && value != items) return {fault_kind::items_left_out, 0, value, items};
    return {};
  }

  /// For lengths. `total` includes the entry.
  STREW_DETAIL_DEVICE fault judge_length(int64_t k, int64_t total, int64_t value) const {
    if (value < 0 || total > items || total == size_limit) return {fault_kind::bad_length, 0, value, items};
    if (k == groups - 1 && total < items && items != unknown_items) return {fault_kind::short_lengths, 0, total, items};
    return {};
  }
};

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

  STREW_HOST_DEVICE bool is_on() const { return found != nullptr; }
  gate verdict_gate() const { return {!is_on() ? nullptr : forgives ? &found->first_fatal : &found->first_fault}; }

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

  /// Comes before the kernels that check an array.
  template <class Lazy = void>
  audit begin() {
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
    if (log_.is_on()) last_.emplace(checked_array{how, source});
  }

  /// The last step of a call: reports to the status, and if the policy waits, waits and throws.
  template <class Lazy = void>
  void close() {
    if (!last_) return;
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
    if (result == nullptr) return;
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
  bool has_own_verdict_ = false;
  std::optional<checked_array> last_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
