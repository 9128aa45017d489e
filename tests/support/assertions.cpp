#include "support/assertions.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <typeinfo>

#include "strew/core/error.hpp"

namespace strew_test {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

template <class Equal>
AssertionResult compare(const tensor<number>& actual, const std::vector<number>& expected, Equal equal) {
  if (actual.values.size() != expected.size()) {
    return AssertionFailure() << actual.values.size() << " elements instead of " << expected.size();
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const number value = actual.values[i];
    if (!equal(value.real(), expected[i].real()) || !equal(value.imag(), expected[i].imag())) {
      return AssertionFailure() << "element " << i << " of " << to_string(actual.extents) << " is " << value
                                << " instead of " << expected[i];
    }
  }
  return AssertionSuccess();
}

AssertionResult close(const tensor<number>& actual, const std::vector<number>& expected, double epsilon) {
  constexpr double smallest_normal_half = 0x1p-14;  // Below it, the error of a rounding no longer shrinks.
  return compare(actual, expected, [&](double a, double b) {
    if (std::isnan(b)) return std::isnan(a);
    return a == b || std::abs(a - b) <= epsilon * (std::abs(b) + smallest_normal_half);
  });
}

bool mentions(const std::string& message, const std::string& fragment) {
  const auto is_digit = [&](std::size_t i) {
    return i < message.size() && std::isdigit(static_cast<unsigned char>(message[i])) != 0;
  };
  for (std::size_t at = message.find(fragment); at != std::string::npos; at = message.find(fragment, at + 1)) {
    const std::size_t end = at + fragment.size();
    if (!(is_digit(at) && is_digit(at - 1)) && !(is_digit(end - 1) && is_digit(end))) return true;
  }
  return false;
}

template <class Error, class Inspect>
AssertionResult throws(const std::function<void()>& call, const fragments& expected, Inspect inspect) {
  try {
    call();
  } catch (const strew::error& error) {
    if (typeid(error) != typeid(Error)) return AssertionFailure() << "the wrong type of error: " << error.what();
    for (const std::string& fragment : expected) {
      if (!mentions(error.what(), fragment)) {
        return AssertionFailure() << "no \"" << fragment << "\" in: " << error.what();
      }
    }
    return inspect(static_cast<const Error&>(error));
  }
  return AssertionFailure() << "nothing was thrown";
}

// The result that an error must name: the largest that is too large for `type`, or else the least that is too small.
std::optional<std::int64_t> worst_misfit(const element_type& type, const std::vector<number>& results) {
  double largest = 0;
  double least = 0;
  for (const number result : results) {
    if (type.holds(result)) continue;
    largest = std::max(largest, result.real());
    least = std::min(least, result.real());
  }
  if (largest == least) return std::nullopt;
  return static_cast<std::int64_t>(largest > 0 ? largest : least);
}

}  // namespace

AssertionResult identical(const tensor<number>& actual, const std::vector<number>& expected) {
  return compare(actual, expected, [](double a, double b) {
    return std::isnan(b) ? std::isnan(a) : a == b && std::signbit(a) == std::signbit(b);
  });
}

AssertionResult matches_reference(staged_call& call, const backend& where) {
  const auto failure = [&] { return AssertionFailure() << call.description() << " under " << where.name() << ": "; };
  const operation& op = call.op();
  if (const auto misfit = op.narrows ? worst_misfit(op.outs[0], call.reference_outputs()[0].values) : std::nullopt) {
    const AssertionResult result = throws_error([&] { call.run(where); }, {"out", "is " + std::to_string(*misfit)});
    if (!result) return failure() << result.message();
    return call.kept_old_values() ? AssertionSuccess() : failure() << "it threw, but changed out's old values";
  }
  try {
    call.run(where);
  } catch (const strew::error& error) {
    return failure() << error.what();
  }
  const std::vector<tensor<number>> actual = call.outputs();
  std::vector<tensor<number>> expected = call.reference_outputs();
  for (std::size_t k = 0; k < actual.size(); ++k) {
    for (number& value : expected[k].values) value = op.outs[k].rounded(value);
    const AssertionResult result =
        close(actual[k], expected[k].values, op.expected.divides ? 2 * op.outs[k].epsilon : 0);
    if (!result) return failure() << "output " << k << ": " << result.message();
  }
  if (!call.wrote_only_its_outputs()) return failure() << "it wrote between the elements of an output";
  return AssertionSuccess();
}

AssertionResult throws_error(const std::function<void()>& call, const fragments& expected) {
  return throws<strew::error>(call, expected, [](const auto&) { return AssertionSuccess(); });
}

AssertionResult throws_shape_error(const std::function<void()>& call, const fragments& expected) {
  return throws<strew::shape_error>(call, expected, [](const auto&) { return AssertionSuccess(); });
}

AssertionResult throws_index_error(const std::function<void()>& call, std::int64_t position,
                                   const fragments& expected) {
  return throws<strew::index_error>(call, expected, [&](const strew::index_error& error) {
    if (error.position() == position) return AssertionSuccess();
    return AssertionFailure() << "position " << error.position() << " instead of " << position << ": " << error.what();
  });
}

}  // namespace strew_test
