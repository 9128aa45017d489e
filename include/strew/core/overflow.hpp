// Results that their integer output cannot hold. Both back ends log and report them through here.
//
// Only the extremes of each output are kept, so the error is the same whichever thread comes first.
#pragma once

#include <atomic>

#include "error.hpp"
#include "number.hpp"

namespace strew::detail {

/// The range of an output's type, for the message of an overflow.
struct output_range {
  int64_t lowest_value = 0;
  uint64_t highest_value = 0;  // 0 for an output that is not checked
  int output = -1;             // Its place in outputs(...), or -1 for the only one
};

template <class T>
constexpr output_range range_of(int output = -1) {
  return {lowest<T>, highest<T>, output};
}

/// An integer of either sign and up to 64 bits of magnitude.
struct signed_magnitude {
  uint64_t magnitude = 0;  // 0 stands for no overflow, since every type holds it
  bool is_negative = false;
};

template <class T>
STREW_DETAIL_INLINE signed_magnitude as_signed_magnitude(T value) {
  if constexpr (std::is_signed_v<T>) {
    if (value < 0) return {0 - static_cast<uint64_t>(value), true};
  }
  return {static_cast<uint64_t>(value), false};
}

/// The bits of an integer that put it outside the range of an Out.
template <class Out, class T>
STREW_DETAIL_INLINE auto excess_bits(T value, type_tag<Out> /*out*/) {
  using bits = std::conditional_t<(sizeof(T) > 4), uint64_t, uint32_t>;
  // The two types share the 2^shared values from -offset on.
  constexpr bool are_signed = std::is_signed_v<T> && std::is_signed_v<Out>;
  constexpr int digits = least(std::numeric_limits<T>::digits, std::numeric_limits<Out>::digits);
  constexpr int shared = digits + (are_signed ? 1 : 0);
  constexpr bits offset = are_signed ? bits{1} << (shared - 1) : 0;
  return (static_cast<bits>(value) + offset) >> (shared - 1) >> 1;  // One shift cannot take all the bits.
}

/// The overflows of one output. All zero bytes are an empty log.
class overflow_log {
 public:
  /// Keeps a result that did not fit, if it is the most extreme so far. Any thread may call it.
  STREW_DETAIL_COLD void note(signed_magnitude found) {
    word& extreme = found.is_negative ? most_negative_ : largest_;
#if defined(__CUDA_ARCH__)
    if (load(extreme) < found.magnitude) atomicMax(reinterpret_cast<unsigned long long*>(&extreme), found.magnitude);
#else
    for (uint64_t seen = extreme; seen < found.magnitude && !extreme.compare_exchange_weak(seen, found.magnitude);)
      continue;
#endif
  }

  /// The largest result that was too large or, if there is none, the most negative one.
  STREW_DETAIL_INLINE signed_magnitude worst() const {
    const uint64_t largest = load(largest_);
    return largest != 0 ? signed_magnitude{largest, false} : signed_magnitude{load(most_negative_), true};
  }

 private:
  using word = std::atomic<uint64_t>;

  STREW_DETAIL_INLINE static uint64_t load(const word& shared) {
#if defined(__CUDA_ARCH__)
    return *reinterpret_cast<const volatile uint64_t*>(&shared);
#else
    return shared;
#endif
  }

  word largest_{0};
  word most_negative_{0};  // Its magnitude
};

/// Throws the error for a value that `out` cannot hold. `what` names the value, and `whose` precedes the output's name.
[[noreturn]] void report(const signed_magnitude& found, const output_range& out, const char* what = "a result",
                         const char* whose = "");

/// Reports the worst overflow of the log, if it has one.
void throw_if_any(const overflow_log& log, const output_range& out);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "overflow.inl"
#endif
