#include "stress/support/subject.hpp"

#include <cmath>
#include <cstdint>
#include <utility>

#include "support/assertions.hpp"
#include "support/lazy_problem.hpp"

namespace strew_test::stress {
namespace {

using numerics::exercise, numerics::routine;

// Unwinds past the comparison with the reference.
struct no_answer {};

unsigned features_of(family groups) {
  switch (groups) {
    case family::index: return numerics::on_index;
    case family::sorted_index: return numerics::on_sorted_index | numerics::omits_count;
    case family::runs: return numerics::on_runs;
    case family::plans: return numerics::on_plans;
    default: return numerics::on_any_groups;
  }
}

subject subject_of(const operation& op) {
  if (op.name != "index_add" && op.name != "index_put") {
    return {op.name, op.id, features_of(op.lazy ? op.lazy->groups : family::any), &op};
  }
  return {op.name, op.id, numerics::on_index | numerics::omits_count, &op, nullptr, {{op.name == "index_add", true}}};
}

void make(pending_call call, const backend& where, const meddling& meddle) {
  if (!meddle.make) return call.run(where, call.given);
  if (!meddle.make(call)) throw no_answer{};
}

testing::AssertionResult examine_operation(random_source& random, const subject& verb, const outline& sizes,
                                           wording how, const backend& where, const meddling& meddle) {
  operation op = *verb.op;
  const item_style style{{how.input_layout, how.other_layout}, sizes.drops_items};
  problem task = op.lazy ? random_lazy_problem(random, where, op, sizes, how, style, 0)
                         : random_problem(random, op, sizes, how.kind);
  do {
    maybe_use_old_values(random, op, task);
  } while (verb.old_use && !task.old_use.keep_empty);
  task.old_use = verb.old_use.value_or(task.old_use);

  reference::grouping& groups = task.groups;
  if (meddle.regroup) {
    meddle.regroup(groups, with_extent(task.input.extents, groups.axis, groups.item_count()));
  }
  const bool reads_outputs = !op.gathers() && (task.old_use.include_self || task.old_use.keep_empty);
  const bool has_bad_lookups = task.lazy && task.lazy->has_bad_ids;
  op.run = [&](const backend& /*where*/, const raw_call& call) {
    arguments given;
    static_cast<raw_call&>(given) = call;
    make({given, op.outs, reads_outputs, has_bad_lookups, verb.op->run}, where, meddle);
  };
  if (meddle.regroup) how.kind = group_kind::index;  // It can express any groups.
  staged_call call(where, op, std::move(task), how);
  return matches_reference(call, where);
}

std::vector<element_type> out_types(const routine& verb, std::size_t outputs) {
  std::vector<element_type> types;
  for (const numerics::formula& each : verb.formulas) {
    types.push_back(each.has_gradient() ? verb.result : element_type_of<std::int64_t>());
    if (each.has_position()) types.push_back(element_type_of<std::int64_t>());
  }
  return verb.verb == numerics::pass::reduce ? types : std::vector(outputs, verb.result);
}

void regroup(exercise& task, const meddling& meddle) {
  meddle.regroup(task.groups, task.item_extents());
  for (tensor<double>* each : {&task.source, &task.weights}) {
    for (double& value : each->values) value = std::isnan(value) ? 1 : value;  // It may be in use now.
  }
}

void push_bad_ids_to_the_limits(reference::grouping& lookup) {
  for (std::int64_t& id : lookup.ids.values) {
    if (id != lookup.padding && (id < -1 || id > lookup.count)) id = id < 0 ? INT32_MIN : INT32_MAX;
  }
}

testing::AssertionResult examine_routine(random_source& random, const subject& verb, const outline& sizes, wording how,
                                         const backend& where, const meddling& meddle) {
  routine copy = *verb.routine;
  exercise task = random_exercise(random, copy, sizes, how, numerics::terrain::rough);
  if (task.lookup) push_bad_ids_to_the_limits(*task.lookup);
  if (meddle.regroup) {
    regroup(task, meddle);
    how.kind = group_kind::index;
    how.narrows_counts = how.spreads_ids = false;
  }
  const bool uses_old = task.old_use.include_self || task.old_use.keep_empty;
  const bool is_in_place = how.overwrites != numerics::in_place::no && can_overwrite(copy, how.overwrites);
  const bool reads_outputs = copy.verb == numerics::pass::reduce ? uses_old : is_in_place;
  const bool has_bad_lookups = task.lookup && task.lookup->has_bad_ids();
  copy.run = [&](const backend& /*where*/, const arguments& given) {
    make({given, out_types(copy, given.outs.size()), reads_outputs, has_bad_lookups, verb.routine->run}, where, meddle);
  };
  return numerics::trial(where, copy, std::move(task), how).is_right(where);
}

}  // namespace

const std::vector<subject>& subjects() {
  static const std::vector<subject> all = [] {
    std::vector<subject> found;
    for (const operation* op : operations()) found.push_back(subject_of(*op));
    for (const operation* op : lazy_operations()) {
      if (op->lazy->call != verb::dot) found.push_back(subject_of(*op));
    }
    for (const routine& each : numerics::routines()) {
      if (each.has(numerics::takes_sets)) continue;  // Its results have an axis that its groups lack.
      found.push_back({each.name, element_type_of<std::int64_t>(), each.features, nullptr, &each});
    }
    return found;
  }();
  return all;
}

wording random_wording(random_source& random, const subject& verb, bool is_dense) {
  return numerics::random_wording(random, {verb.name, numerics::pass::reduce, verb.features, {}, {}, {}, {}}, is_dense);
}

testing::AssertionResult examine(random_source& random, const subject& verb, const outline& sizes, const wording& how,
                                 const backend& where, const meddling& meddle) {
  try {
    return (verb.op != nullptr ? examine_operation : examine_routine)(random, verb, sizes, how, where, meddle);
  } catch (const no_answer&) {
    return testing::AssertionSuccess();
  }
}

}  // namespace strew_test::stress
