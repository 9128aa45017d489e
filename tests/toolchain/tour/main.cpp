// A short tour of the CPU back end that needs no test framework, and so builds for any target. .ci/matrix runs it.
//
// Usage: tour INSTRUCTION_SET [--fast-math], where the first is what strew must have chosen, or "any".

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "calls.hpp"
#include "checks.hpp"

void tour::report::expect(const std::string& what, const numbers& got, const numbers& expected, double tolerance,
                          double slack) {
  const auto agree = [&](double a, double b) {
    if (std::isfinite(b)) return std::abs(a - b) <= tolerance * std::abs(b) + slack;
    return std::isnan(b) ? std::isnan(a) : a == b;
  };
  const auto [wrong, right] = std::mismatch(got.begin(), got.end(), expected.begin(), expected.end(), agree);
  if (wrong == got.end() && right == expected.end()) {
    ++passed;
    return;
  }
  ++failed;
  std::printf("%s, %s: ", what.c_str(), context.c_str());
  if (got.size() != expected.size()) {
    std::printf("%zu values instead of %zu\n", got.size(), expected.size());
  } else {
    std::printf("value %td is %.9g instead of %.9g\n", wrong - got.begin(), *wrong, *right);
  }
}

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool is_fast_math = arguments.size() == 2 && arguments[1] == "--fast-math";
  if (arguments.size() != 1 && !is_fast_math) {
    std::fprintf(stderr, "usage: %s INSTRUCTION_SET [--fast-math]\n", argv[0]);
    return 2;
  }
  const char* chosen = tour::calls::instruction_set();
  if (arguments[0] != "any" && arguments[0] != chosen) {
    std::printf("strew has chosen %s instead of %s\n", chosen, argv[1]);
    return 1;
  }

  tour::report checks;
  tour::check_finite_data(checks);
  if (!is_fast_math) tour::check_ieee_promises(checks);
  std::printf("%s: %d passed, %d failed\n", chosen, checks.passed, checks.failed);
  return checks.failed == 0 ? 0 : 1;
}
