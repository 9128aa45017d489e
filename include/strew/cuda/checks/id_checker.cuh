// The device's side of reporting bad input.
//
// Kernels that read ids, offsets or lengths anyway check them through an id_checker, which keeps only the place of the
// first bad one in the call's error_record, by an atomic minimum. Later kernels read that word as an abort_flag and
// return early, so no check needs the host. error_reporter.cuh turns the place into an error.
#pragma once

#include "../runtime/status.cuh"
#include "entries.cuh"

namespace strew::detail::gpu {

/// What the kernels of one call have found so far, in device memory. It starts with all bits set.
struct error_record {
  static constexpr atomic_word nothing = ~atomic_word{0};

  atomic_word first_fault;  // The place of the first bad entry
  atomic_word first_fatal;  // That of the first one that skipping an item does not mend
  atomic_word overflow;     // The complement of the largest result of a conversion that out's type could not hold
  atomic_word described;    // Cleared by the thread that writes `info`
  error_info info;

  STREW_DETAIL_DEVICE void reset() { first_fault = first_fatal = overflow = described = nothing; }

  STREW_HOST_DEVICE bool is_bad() const { return (first_fault & overflow) != nothing; }
  STREW_DETAIL_DEVICE bool is_described() const { return described != nothing; }

  /// Makes `what` the call's error unless it has one, and posts it to `slot`, which may be null.
  STREW_DETAIL_DEVICE void describe(const error_info& what, error_slot* slot) {
    if (atomicExch(&described, 0) != nothing) return;
    info = what;
    if (slot != nullptr) slot->post(what);
  }

  /// Likewise for an error that no entry is to blame for. It stops the later kernels under any policy.
  STREW_DETAIL_DEVICE void abort_with(const error_info& what, error_slot* slot) {
    first_fault = first_fatal = 0;
    describe(what, slot);
  }
};

/// An atomic minimum. Where all entries are bad, nearly all threads stop at its load.
STREW_DETAIL_DEVICE void lower(atomic_word* word, int64_t value) {
  const auto candidate = static_cast<atomic_word>(value);
  if (candidate < *static_cast<volatile atomic_word*>(word)) atomicMin(word, candidate);
}

/// Tells a kernel to return at once, since an earlier one has found bad input. Each word lies in an error_record.
struct abort_flag {
  const atomic_word* word = nullptr;
  const atomic_word* plan_word = nullptr;  // From the call that made the plan

  STREW_DETAIL_DEVICE bool is_set() const { return shows_fault(word) || shows_fault(plan_word); }

  /// Likewise in a kernel that may be setting the word.
  STREW_DETAIL_DEVICE bool is_set_meanwhile() const {
    return shows_fault(static_cast<const volatile atomic_word*>(word)) || shows_fault(plan_word);
  }

  template <class Word>
  STREW_DETAIL_DEVICE static bool shows_fault(const Word* place) {
    return place != nullptr && *place != error_record::nothing;
  }
};

/// Checks entries inside a kernel, and notes the bad ones in the record.
struct id_checker {
  error_record* record = nullptr;  // Null under unchecked(), and in a dry run
  bool skips_bad_ids = false;      // Whether an id out of range only drops its item, as under par_nosync
  bool is_trusting = false;        // Whether the entries need no check, though earlier faults still abort

  STREW_HOST_DEVICE bool is_on() const { return record != nullptr && !is_trusting; }

  abort_flag abort() const {
    if (record == nullptr) return {};
    return {skips_bad_ids ? &record->first_fatal : &record->first_fault};
  }

  STREW_DETAIL_DEVICE void note(const entries& source, entry_index at, bool is_fatal) const {
    const int64_t place = source.place_of(at);
    lower(&record->first_fault, place);
    if (is_fatal) lower(&record->first_fatal, place);
  }

  /// Notes the entry if it is bad. For all kinds but lengths, and only where is_on(). Only unsorted ids can be padded,
  /// and the test for that is much code.
  template <bool MayBePadded = true>
  STREW_DETAIL_DEVICE void check(const entries& source, entry_index at, int64_t previous, int64_t value) const {
    if (source.is_plainly_good(previous, value) || (MayBePadded && source.is_padding(at, value))) return;
    const fault_kind kind = source.find_fault(at, previous, value).kind;
    if (kind != fault_kind::none) note(source, at, kind != fault_kind::out_of_range || value < previous);
  }

  /// Whether an unsorted id names a group. If not, that is noted as the options demand.
  STREW_DETAIL_DEVICE bool admits(const entries& source, entry_index at, int64_t id) const {
    if (source.names_group(id)) return true;
    if (is_on() && !source.skip_out_of_range && !source.is_padding(at, id)) note(source, at, false);
    return false;
  }
};

}  // namespace strew::detail::gpu
