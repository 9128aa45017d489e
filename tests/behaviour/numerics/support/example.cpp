#include "behaviour/numerics/support/example.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace strew_test::numerics {
namespace {

using testing::AssertionResult;

// Which of the routine's formulas is the subject.
std::optional<std::size_t> place_of(const subject& what, const routine& verb) {
  if (verb.verb != what.verb) return std::nullopt;
  if (!what.reducer) return 0;
  for (std::size_t k = 0; k < verb.formulas.size(); ++k) {
    if (verb.formulas[k].kind == what.reducer->kind && verb.formulas[k].correction == what.reducer->correction)
      return k;
  }
  return std::nullopt;
}

bool can_hold(const routine& verb, const example& given) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto fits = [&](double value) { return is_finite(value) ? verb.item.holds(value) : verb.item.epsilon != 0; };
  // An upstream gradient of 0 does not silence the other reducers where their derivatives are not finite.
  const bool is_fused_backward = verb.is_backward() && verb.formulas.size() > 1;
  return std::all_of(given.source.begin(), given.source.end(), fits) &&
         (!is_fused_backward || std::all_of(given.source.begin(), given.source.end(), is_finite)) &&
         (given.ids.empty() || verb.has(gathers)) && (given.weights.empty() || verb.has(weighs)) &&
         (!given.needs_old || verb.has(takes_old)) && (!given.old_use.include_self || verb.can_include_self());
}

tensor<double> widened(const reals& column, std::int64_t width) {
  tensor<double> rows{{length(column), width}, {}};
  for (const double value : column) rows.values.insert(rows.values.end(), to_size(width), value);
  return rows;
}

reals or_else(const reals& values, std::int64_t count, double value) {
  return values.empty() ? reals(to_size(count), value) : values;
}

// Ids and weights that the routine needs and the example lacks change nothing.
exercise exercise_of(const example& given, const routine& verb, std::size_t place, std::int64_t width) {
  const std::int64_t n = length(given.index);
  exercise task;
  task.source = widened(given.source, width);
  task.groups = {{{n, 1}, given.index}, 0, given.group_count};
  if (verb.has(gathers)) {
    longs ids(to_size(n));
    std::iota(ids.begin(), ids.end(), 0);
    task.lookup = {{{n, 1}, given.ids.empty() ? ids : given.ids}, 0, length(given.source), given.padding};
  }
  if (verb.has(weighs)) task.weights = widened(or_else(given.weights, n, 1), 1);
  const std::int64_t results = verb.is_softmax() ? n : given.group_count;
  for (std::size_t k = 0; k < std::max<std::size_t>(verb.formulas.size(), 1); ++k) {
    task.old.push_back(widened(or_else(k == place ? given.old : reals{}, results, 1), width));
    if (!verb.is_backward()) continue;
    task.upstream.push_back(widened(k == place ? or_else(given.upstream, results, 1) : reals(to_size(results)), width));
  }
  task.old_use = given.old_use;
  task.split_ties = given.split_ties;
  task.scale_by_frequency = given.scale_by_frequency;
  return task;
}

AssertionResult has_values(const tensor<number>& actual, const reals& column, double factor, const routine& verb,
                           double tolerance) {
  if (column.empty()) return testing::AssertionSuccess();
  if (actual.extents[0] != length(column))
    return testing::AssertionFailure() << "it has " << actual.extents[0] << " rows";
  for (std::size_t i = 0; i < actual.values.size(); ++i) {
    const double expected = column[i / (actual.values.size() / column.size())] * factor;
    const estimate allowed{expected,
                           std::isfinite(expected) ? std::abs(expected) * (1 + tolerance / verb.epsilon()) : 0};
    if (is_close(actual.values[i].real(), allowed, verb)) continue;
    return testing::AssertionFailure() << "element " << i << " is " << actual.values[i].real() << " instead of "
                                       << expected;
  }
  return testing::AssertionSuccess();
}

AssertionResult has_answer(const std::vector<tensor<number>>& outs, const routine& verb, std::size_t place,
                           std::int64_t width, const stated_answer& expected) {
  AssertionResult outcome = testing::AssertionSuccess();
  const auto check = [&](std::size_t k, const reals& column, std::int64_t factor = 1) {
    if (outcome) outcome = has_values(outs.at(k), column, static_cast<double>(factor), verb, expected.tolerance);
  };
  std::size_t next = 0;
  for (std::size_t k = 0; !verb.is_backward() && k < place; ++k) next += verb.formulas[k].has_position() ? 2 : 1;
  if (!verb.has(omits_source_gradient)) check(next++, expected.values);
  if (verb.is_backward() && verb.has(weighs) && !verb.has(omits_weight_gradient))
    check(next++, expected.of_weights, width);
  if (verb.has(takes_old)) check(next + place, expected.of_old);
  return outcome;
}

// Removes the parts that has_answer compares for this routine.
void strike_out(stated_answer& parts, const routine& verb) {
  if (!verb.has(omits_source_gradient)) parts.values.clear();
  if (verb.is_backward() && verb.has(weighs) && !verb.has(omits_weight_gradient)) parts.of_weights.clear();
  if (verb.has(takes_old)) parts.of_old.clear();
}

}  // namespace

AssertionResult gives(const backend& where, const subject& what, const example& given, const stated_answer& expected) {
  stated_answer unchecked = expected;
  for (const routine& verb : routines()) {
    const std::optional<std::size_t> place = place_of(what, verb);
    if (!place || !can_hold(verb, given)) continue;
    for (const std::int64_t width : given.index.size() > 100 ? shape{1, 8} : shape{1, 3, 5, 19}) {
      const exercise task = exercise_of(given, verb, *place, width);
      for (const phrasing& how : phrasings_of(task.groups)) {
        // A plan has the same kernels whatever it was made from.
        if (!verb.takes(how.kind, how.planned) || (how.planned && how.kind != group_kind::index)) continue;
        trial call(where, verb, task, {how});
        call.run(where);
        AssertionResult outcome = has_answer(call.outputs(), verb, *place, width, expected);
        if (!outcome) return outcome << " (" << call.description() << ")";
        strike_out(unchecked, verb);
      }
    }
  }
  if (STREW_TEST_SOME_OPERATIONS != 0) return testing::AssertionSuccess();
  if (!unchecked.values.empty()) return testing::AssertionFailure() << "no routine takes this example";
  if (!unchecked.of_old.empty()) return testing::AssertionFailure() << "no routine writes the old values' gradient";
  if (!unchecked.of_weights.empty()) return testing::AssertionFailure() << "no routine writes the weights' gradient";
  return testing::AssertionSuccess();
}

}  // namespace strew_test::numerics
