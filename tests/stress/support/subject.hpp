// Operations and routines behind one face, so that a stress test serves any verb that has a reference.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "behaviour/numerics/support/random_exercise.hpp"

namespace strew_test::stress {

using numerics::arguments, numerics::wording;

struct subject {
  std::string name;
  element_type id;    // Of the groups
  unsigned features;  // As a routine's
  const operation* op = nullptr;
  const numerics::routine* routine = nullptr;
  std::optional<reference::old_values> old_use = std::nullopt;  // Where the verb, and not an option, decides it

  bool has(unsigned any_of) const { return (features & any_of) != 0; }
  bool is_softmax() const { return routine != nullptr && routine->is_softmax(); }
  bool takes_bare_index() const { return op != nullptr && op->lazy && op->lazy->groups == family::sorted_index; }
};

inline std::ostream& operator<<(std::ostream& text, const subject& verb) { return text << verb.name; }

// All in the program that take groups.
const std::vector<subject>& subjects();

wording random_wording(random_source& random, const subject& verb, bool is_dense);

// A call that is about to be made. Its outputs hold what they start from.
struct pending_call {
  arguments given;
  std::vector<element_type> out_types;
  bool reads_outputs;  // Then bad input and a lack of memory must leave them as they are.
  bool has_bad_lookups;
  std::function<void(const backend&, const arguments&)> run;
};

// Where a test may step in.
struct meddling {
  // May give the items other groups, of the same count, before the answer is worked out.
  std::function<void(reference::grouping&, const shape& item_extents)> regroup;

  // Makes the call, and returns whether the outputs should now hold the answer.
  std::function<bool(pending_call&)> make;
};

// Puts a random problem to the verb, and compares the outputs with the reference's.
testing::AssertionResult examine(random_source& random, const subject& verb, const outline& sizes, const wording& how,
                                 const backend& where, const meddling& meddle = {});

}  // namespace strew_test::stress

#define STREW_FOR_EACH_SUBJECT(fixture)                                                  \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::ValuesIn(strew_test::stress::subjects()), \
                           [](const auto& test) { return test.param.name; })
