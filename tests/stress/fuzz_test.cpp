// The fuzzer's target on seeded inputs, under whichever sanitizer the build has.

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <utility>

#include "stress/fuzz_calls.hpp"
#include "stress/support/subject.hpp"

namespace strew_test::stress {
namespace {

TEST(seeded_fuzzing, gives_the_references_result_or_an_error) {
  constexpr std::size_t inputs_per_subject = 60;
  random_source random("fuzz");
  std::set<std::pair<std::string, bool>> seen;
  for (std::size_t k = 0; k < inputs_per_subject * subjects().size(); ++k) {
    std::string input(fuzz_input_bytes, 0);
    for (char& byte : input) byte = static_cast<char>(random.between(0, 255));
    const fuzz_outcome outcome = fuzz_call(input);
    EXPECT_EQ(outcome.fault, "") << "input " << k;
    seen.emplace(outcome.verb, outcome.was_valid);
  }
  EXPECT_EQ(seen.size(), 2 * subjects().size()) << "each verb must meet valid calls and bad ones";
}

}  // namespace
}  // namespace strew_test::stress
