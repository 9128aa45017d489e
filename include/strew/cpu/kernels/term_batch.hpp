// The first terms of a run, which join their binned sums together.
//
// One by one, each may move its sum's window, and for values near the end of a bin that branch is often mispredicted.
// A batch moves the window once. Later terms seldom do, and are added as they come, while their loads overlap.
#pragma once

#include "../../core/binned_sum.hpp"
#include "../base/target.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Other states have none.
template <class State, int Sums, class Each = std::make_integer_sequence<int, Sums>>
struct term_batch {
  static constexpr bool is_used = false;
  struct storage {};

  STREW_DETAIL_ALWAYS_INLINE explicit term_batch(storage& /*terms*/) {}
};

template <class Lanes, int Sums, int... K>
class term_batch<binned_sum<Lanes>, Sums, std::integer_sequence<int, K...>> {
  using sum = binned_sum<Lanes>;
  using floats = typename sum::floats;

 public:
  static constexpr bool is_used = true;
  using storage = floats[sum::batch_terms][Sums];  // Apart, so that the other members can stay in registers

  STREW_DETAIL_ALWAYS_INLINE explicit term_batch(storage& terms) : terms_(terms) {}

  /// Takes a term for each sum.
  template <class... Values>
  STREW_DETAIL_ALWAYS_INLINE void take(sum (&totals)[Sums], const Values&... values) {
    if (is_full()) return (totals[K].absorb(cast<floats>(values)), ...);
    (extents_[K].include(terms_[size_][K] = cast<floats>(values)), ...);
    ++size_;
    if (is_full()) add_to(totals);
  }

  /// Ends the run.
  STREW_DETAIL_ALWAYS_INLINE void flush(sum (&totals)[Sums]) const {
    if (!is_full()) add_to(totals);
  }

 private:
  STREW_DETAIL_ALWAYS_INLINE bool is_full() const { return size_ == sum::batch_terms; }

  STREW_DETAIL_ALWAYS_INLINE void add_to(sum (&totals)[Sums]) const {
    (totals[K].make_room(extents_[K].widest()), ...);
    for (int64_t i = 0; i < size_; ++i) (totals[K].add_within(terms_[i][K]), ...);
    (totals[K].carry(), ...);
  }

  typename sum::extent extents_[Sums] = {};
  storage& terms_;
  int64_t size_ = 0;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
