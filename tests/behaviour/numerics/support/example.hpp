// Exercises that a test spells out, with their answers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "behaviour/numerics/support/trial.hpp"

namespace strew_test::numerics {

using reals = std::vector<double>;
using longs = std::vector<std::int64_t>;

// One column of an exercise.
struct example {
  reals source;
  longs index = longs(source.size(), 0);
  std::int64_t group_count = 1;
  reals upstream = {};  // By default, ones.
  reals old = {};
  reference::old_values old_use = {};
  longs ids = {};  // If any, the source is a table.
  std::optional<std::int64_t> padding = std::nullopt;
  reals weights = {};
  bool split_ties = false;
  bool scale_by_frequency = false;
  bool needs_old = false;  // Whether it is only for backward passes that take the old values.

  template <class Member, class Value = Member>
  example with(Member example::*field, const Value& value) const {
    example changed = *this;
    changed.*field = value;
    return changed;
  }
  example including(const reals& self) const {
    return with(&example::old, self).with(&example::old_use, {true, false});
  }
  example keeping(const reals& self) const { return with(&example::old, self).with(&example::old_use, {false, true}); }
};

// A softmax, or one formula in a forward or backward pass.
struct subject {
  pass verb;
  std::optional<formula> reducer = std::nullopt;
};

struct stated_answer {
  reals values;       // The result; or the gradient of the source.
  reals of_old = {};  // Gradients that only some routines write.
  reals of_weights = {};
  double tolerance = 0;  // Relative, and beyond two roundings.
};

// The answer must come out of every routine that has the subject and can hold the example, by every kind of groups that
// can express it, and at widths that take different kernels. Each part of it must come out of some routine.
testing::AssertionResult gives(const backend& where, const subject& what, const example& given,
                               const stated_answer& expected);

}  // namespace strew_test::numerics
