#include <cstdint>
#include <string>
#include <utility>

#include "behaviour/numerics/support/make_routine.hpp"

namespace strew_test::numerics {
namespace {

template <unsigned Features, class Item, class Result = Item, class Reducer>
routine statistic(std::string name, Reducer reducer, formula expected) {
  return make_routine<Features, Item, Result>(std::move(name), pass::reduce, {expected},
                                              [reducer](const auto& policy, const auto& groups, const auto& a) {
                                                strew::reduce(policy, a.input(), groups, a.out(), reducer, a.options());
                                              });
}

const routine_set statistics{
    statistic<on_any_groups, float>("logsumexp_float", strew::logsumexp{}, fold::logsumexp),
    statistic<on_any_groups, float>("stddev_float", strew::stddev{}, fold::stddev),
    statistic<on_sorted_index, double>("stddev_double", strew::stddev{}, fold::stddev),
    statistic<on_runs, float>("rounded_prod_float", strew::prod{}, fold::prod),
    statistic<on_index, float>("variance_float", strew::variance{}, fold::variance),
    statistic<on_runs, std::int32_t, double>("variance_int32_to_double", strew::variance{0}, {fold::variance, 0}),
};

}  // namespace
}  // namespace strew_test::numerics
