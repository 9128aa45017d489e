// What order_free() must return, by exact arithmetic on wide integers, and items that put it to the test.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace strew_test {

// Each term is cut off 75 bits below the least of 2^128, 2^103, ..., 2^-97 that exceeds all terms.
inline double order_free_total(const std::vector<double>& terms) {
  double plain = 0;
  double largest = 0;
  for (const double term : terms) {
    plain += term;
    largest = std::max(largest, std::abs(term));
  }
  if (!std::isfinite(plain)) return plain;
  int limit = -97;
  while (std::ldexp(1.0, limit) <= largest) limit += 25;
  __extension__ using wide_integer = __int128;
  wide_integer units = 0;
  for (const double term : terms) units += static_cast<wide_integer>(std::ldexp(term, 75 - limit));
  return std::ldexp(static_cast<double>(units), limit - 75);
}

// The terms of one sum, with exponents from `low` to `high`. Half of the time the largest ones cancel, so that the
// result shows what has become of the small ones. `between(a, b)` draws an integer, with both ends included.
template <class Between>
std::vector<double> draw_terms(std::int64_t count, std::int64_t low, std::int64_t high, Between between) {
  const std::int64_t top = between(low, high);
  const std::int64_t bottom = std::max(low, top - (std::int64_t{2} << between(0, 6)));
  const std::int64_t least_significand = between(0, 1) == 0 ? 0 : -0xffffff;  // Sums of one sign carry often.
  const bool cancels = between(0, 1) == 0;
  std::vector<double> terms;
  while (static_cast<std::int64_t>(terms.size()) < count) {
    const std::int64_t exponent = between(bottom, top);
    const auto significand = static_cast<double>(between(least_significand, 0xffffff));
    terms.push_back(std::ldexp(significand, static_cast<int>(exponent) - 23));
    if (cancels && exponent > top - 50 && static_cast<std::int64_t>(terms.size()) < count)
      terms.push_back(-terms.back());
  }
  for (std::int64_t k = count - 1; k > 0; --k) std::swap(terms.begin()[k], terms.begin()[between(0, k)]);
  return terms;
}

}  // namespace strew_test
