// Checks of ids, offsets and lengths on the device.
//
// Kernels that read entries anyway keep only the place of the first bad one, by an atomic minimum. Later kernels look
// at that word and stand down, so no check needs the host.
#pragma once

#include "../runtime/status.cuh"
#include "entries.cuh"

namespace strew::detail::gpu {

/// What kernels have found so far. It starts with all bits set.
struct error_record {
  static constexpr atomic_word nothing = ~atomic_word{0};

  atomic_word first_fault;
  atomic_word first_fatal;  // The first fault that skipping an item does not mend
  atomic_word overflow;     // The complement of the largest result that out's type could not hold
  atomic_word described;    // Whether `first` has been written
  error_info first;

  STREW_HOST_DEVICE bool is_bad() const { return (first_fault & overflow) != nothing; }
  STREW_HOST_DEVICE bool lacks_verdict() const { return is_bad() && described == nothing; }
};

STREW_DETAIL_DEVICE void lower(atomic_word* word, int64_t value) {
  // Where all entries are bad, nearly all threads stop at the load.
  const auto candidate = static_cast<atomic_word>(value);
  if (candidate < *static_cast<volatile atomic_word*>(word)) atomicMin(word, candidate);
}

/// Tells kernels whether to go ahead.
struct abort_flag {
  const atomic_word* word = nullptr;
  const atomic_word* plan_word = nullptr;  // From the call that made the plan

  STREW_DETAIL_DEVICE bool is_set() const { return shows_fault(word) || shows_fault(plan_word); }

  STREW_DETAIL_DEVICE static bool shows_fault(const atomic_word* found) {
    return found != nullptr && *found != error_record::nothing;
  }
};

struct id_checker {
  error_record* found = nullptr;  // Null under unchecked()
  bool forgives = false;          // Whether items with an id out of range are skipped, and the call goes on
  bool is_done = false;           // By an earlier step, whose verdict still counts

  STREW_HOST_DEVICE bool is_on() const { return found != nullptr && !is_done; }
  abort_flag abort() const {
    return {found == nullptr ? nullptr : forgives ? &found->first_fatal : &found->first_fault};
  }

  STREW_DETAIL_DEVICE void note(const entries& source, entry_index at, bool is_fatal) const {
    const int64_t place = source.place_of(at);
    lower(&found->first_fault, place);
    if (is_fatal) lower(&found->first_fatal, place);
  }

  STREW_DETAIL_DEVICE void check(const entries& source, entry_index at, int64_t previous, int64_t value) const {
    if (source.is_plainly_good(previous, value)) return;
    const fault_kind kind = source.judge(at, previous, value).kind;
    if (kind != fault_kind::none) note(source, at, kind != fault_kind::out_of_range || value < previous);
  }

  /// Whether an unsorted id names a group. If not, that is noted as the options demand.
  STREW_DETAIL_DEVICE bool admits(const entries& source, entry_index at, int64_t id) const {
    if (source.names_group(id)) return true;
    if (is_on() && !source.skip_out_of_range && !source.is_padding(at, id)) note(source, at, false);
    return false;
  }
};

inline namespace STREW_DETAIL_ARCHITECTURES {

// Kernels and their launchers that depend on no type are templates all the same, with the parameter `Lazy`, so that
// only the files which use them compile them.

/// For calls in which no other kernel reads all entries. Not for lengths, which their scan checks.
template <class Lazy = void>
STREW_DETAIL_KERNEL void check_entries(entries source, id_checker checker) {
  gpu::for_own_entries(source, [&](entry_index at, int64_t value) {
    checker.check(source, at, source.kind != group_kind::index && at.k > 0 ? source.values[at.line][at.k - 1] : value,
                  value);
  });
}

template <class Lazy = void>
void check_all(const context& ctx, const entries& source, const id_checker& checker) {
  const bool can_fail = source.kind != group_kind::index || !source.skip_out_of_range;
  if (checker.is_on() && can_fail && source.kind != group_kind::lengths) {
    ctx.launch(check_entries<Lazy>, threads_for(source), source, checker);
  }
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
