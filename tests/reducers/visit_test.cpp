#include "strew/reducers/visit.hpp"

#include <initializer_list>
#include <type_traits>

#include "support/assertions.hpp"

namespace strew_test {
namespace {

template <class Reducer>
void expect_names(Reducer /*expected*/, std::initializer_list<const char*> names) {
  const auto is_expected = [](auto reducer) { return std::is_same_v<decltype(reducer), Reducer>; };
  for (const char* name : names) EXPECT_TRUE(strew::visit_reducer(name, is_expected)) << name;
}

TEST(visit_reducer, knows_the_usual_names) {
  expect_names(strew::sum{}, {"sum", "add"});
  expect_names(strew::mean{}, {"mean", "avg", "average"});
  expect_names(strew::min{}, {"min", "amin"});
  expect_names(strew::max{}, {"max", "amax"});
  expect_names(strew::prod{}, {"prod", "mul", "product"});
}

TEST(visit_reducer, lists_the_choices_for_any_other_name) {
  EXPECT_TRUE(throws_error([] { strew::visit_reducer("median", [](auto) {}); }, {"median", "sum", "prod"}));
}

}  // namespace
}  // namespace strew_test
