// What the results that the manual states become, in the program that extract.py writes.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iostream>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <vector>

namespace strew_test {

inline int checks = 0;
inline int failures = 0;

/// Of a number, or of any range of them, such as a thrust::device_vector.
template <class T>
std::vector<double> values_of(const T& given) {
  if constexpr (std::is_arithmetic_v<T>) {
    return {static_cast<double>(given)};
  } else {
    std::vector<double> values;
    for (const typename T::value_type value : given) values.push_back(static_cast<double>(value));
    return values;
  }
}

/// Allows a few roundings of a float.
template <class T>
void expect_values(const char* where, const T& given, std::initializer_list<double> stated) {
  ++checks;
  const std::vector<double> values = values_of(given);
  const auto agree = [](double a, double b) { return std::abs(a - b) <= 1e-6 * std::abs(b); };
  if (std::equal(values.begin(), values.end(), stated.begin(), stated.end(), agree)) return;
  ++failures;
  std::cerr << where << ": the result is ";
  std::copy(values.begin(), values.end(), std::ostream_iterator<double>(std::cerr, " "));
  std::cerr << '\n';
}

template <class Error, class Call>
void expect_error(const Call& call, const char* where, std::string_view message) {
  ++checks;
  try {
    call();
    std::cerr << where << ": nothing is thrown\n";
  } catch (const Error& thrown) {
    if (thrown.what() == message) return;
    std::cerr << where << ": the message is \"" << thrown.what() << "\"\n";
  }
  ++failures;
}

/// Returns the exit status.
inline int run_pages(std::initializer_list<void (*)()> pages) {
#if defined(__CUDACC__)
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::cerr << "no CUDA device\n";
    return 1;
  }
#endif
  for (const auto run : pages) run();
  std::cout << checks - failures << " of " << checks << " results hold\n";
  return checks > 0 && failures == 0 ? 0 : 1;
}

}  // namespace strew_test
