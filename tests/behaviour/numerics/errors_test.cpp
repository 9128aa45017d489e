// Each routine refuses each of its arguments when that alone is wrong.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "behaviour/numerics/support/routine_test.hpp"
#include "support/assertions.hpp"

namespace strew_test::numerics {
namespace {

class numeric_errors : public routine_test {
 protected:
  static constexpr std::int64_t n = 12;
  static constexpr std::int64_t m = 4;
  static constexpr std::int64_t width = 5;

  // Groups of three items, in a way that the routine takes.
  void SetUp() override {
    routine_test::SetUp();
    how.kind = verb().has(on_index)          ? group_kind::index
               : verb().has(on_sorted_index) ? group_kind::sorted_index
                                             : group_kind::offsets;
    how.planned = !verb().takes(how.kind, false);
    how.states_count = true;

    task.source = tensor<double>::filled({n, width}, 1);
    task.groups = {tensor<std::int64_t>::filled({n, 1}, 0), 0, m};
    for (std::int64_t i = 0; i < n; ++i) task.groups.ids[i] = i / 3;
    if (verb().has(gathers)) task.lookup = {task.groups.ids, 0, n};
    if (verb().has(weighs)) task.weights = tensor<double>::filled({n, 1}, 1);
    task.old.assign(verb().formulas.size(), tensor<double>::filled(task.result_extents(verb()), 42));
    task.upstream.assign(verb().is_softmax() ? 1 : task.old.size(),
                         tensor<double>::filled(task.result_extents(verb()), 1));
  }

  // Calls check(a call with the change) under each policy.
  template <class Change, class Check>
  void expect(Change change, Check check) {
    for (const backend* where : backends()) {
      trial call(*where, verb(), task, how);
      change(call.call);
      EXPECT_TRUE(check([&] { call.run(*where); })) << call.description() << " under " << where->name();
    }
  }

  template <class Change>
  void expect_shape_error(Change change, const fragments& message = {}) {
    expect(change, [&](const auto& call) { return throws_shape_error(call, message); });
  }

  template <class Id>
  static raw_view ids_of(const std::vector<std::int64_t>& entries) {
    return placed(*backends()[0], element_type_of<Id>(), as_numbers({{length(entries)}, entries}));
  }

  wording how;
  exercise task;
};

STREW_FOR_ROUTINES(numeric_errors, true);

TEST_P(numeric_errors, an_array_of_the_wrong_shape) {
  const arguments valid = trial(*backends()[0], verb(), task, how).call;
  for (std::size_t k = 0; k < valid.outs.size(); ++k) {
    for (std::size_t axis = 0; axis < valid.outs[k].extents.size(); ++axis) {
      SCOPED_TRACE(testing::Message() << "axis " << axis << " of output " << k);
      expect_shape_error([&](arguments& call) { --call.outs[k].extents[axis]; });
    }
  }
  for (const std::size_t axis : {0U, 1U}) {
    SCOPED_TRACE(testing::Message() << "axis " << axis << " of an input");
    if (verb().is_backward()) expect_shape_error([&](arguments& call) { --call.upstream.back().extents[axis]; });
    if (verb().has(takes_old)) expect_shape_error([&](arguments& call) { --call.old.back().extents[axis]; });
    if (verb().is_backward() && (verb().is_softmax() || verb().any_formula(&formula::backward_reads_out))) {
      expect_shape_error([&](arguments& call) {
        for (raw_view& saved : call.saved) --saved.extents[axis];
      });
    }
  }
  if (!valid.input.extents.empty()) expect_shape_error([](arguments& call) { --call.input.extents[1]; });
  if (verb().has(weighs)) expect_shape_error([](arguments& call) { --call.weights.extents[0]; });
}

TEST_P(numeric_errors, an_output_that_overlaps) {
  expect_shape_error([](arguments& call) { call.outs.back().strides[0] = 0; }, {"overlap"});

  // Not quite in place. The array is large enough to hold any other.
  const auto lay_over = [](raw_view& out, raw_view& other) {
    other.memory = backends()[0]->allocate(2 * n * width * sizeof(double));
    other.data = other.memory.get();
    out.data = static_cast<double*>(other.data) + 1;
  };
  const arguments valid = trial(*backends()[0], verb(), task, how).call;
  if (valid.outs.size() > 1)
    expect_shape_error([&](arguments& call) { lay_over(call.outs.back(), call.outs[0]); }, {"overlap"});
  if (verb().is_backward()) {
    expect_shape_error([&](arguments& call) { lay_over(call.outs[0], call.upstream[0]); }, {"overlap"});
  } else {
    expect_shape_error([&](arguments& call) { lay_over(call.outs.back(), call.input); }, {"overlap"});
  }
  if (verb().is_backward() && verb().is_softmax()) {
    expect_shape_error([&](arguments& call) { lay_over(call.outs[0], call.saved[0]); }, {"overlap"});
  }
}

class bad_ids : public numeric_errors {};

STREW_FOR_ROUTINES(bad_ids, each.reads_ids());

TEST_P(bad_ids, are_an_error) {
  std::vector<std::int64_t> entries = takes_ids(how.kind) ? task.groups.ids.values : shape{0, 3, 6, 9, n};
  entries[3] = -77;
  expect([&](arguments& call) { call.groups.entries = ids_of<std::int64_t>(entries); },
         [](const auto& call) { return throws_index_error(call, 3, {"-77"}); });

  if (!verb().has(gathers)) return;
  entries = task.lookup->ids.values;
  entries[7] = 99;
  expect([&](arguments& call) { call.ids = ids_of<std::int32_t>(entries); },
         [](const auto& call) { return throws_index_error(call, 7, {"99"}); });
}

class missing_old_values : public numeric_errors {};

STREW_FOR_ROUTINES(missing_old_values, !each.is_softmax() && !each.can_include_self());

TEST_P(missing_old_values, are_an_error_under_include_self) {
  expect([](arguments& call) { call.options.include_self = true; },
         [](const auto& call) {
           return throws_error(call, {"include_self()", "with_old"});
         });
}

class no_sets_of_weights : public numeric_errors {};

STREW_FOR_ROUTINES(no_sets_of_weights, each.is_backward() && each.has(takes_sets) && !each.has(omits_source_gradient));

TEST_P(no_sets_of_weights, are_no_error_and_give_the_source_no_gradient) {
  task.sets = 1;
  task.weights = tensor<double>::filled({1, n, 1}, 1);
  task.old = task.upstream = {tensor<double>::filled(task.result_extents(verb()), 1)};
  for (const backend* where : backends()) {
    trial call(*where, verb(), task, how);
    // The set stays in memory, so reading it would show.
    call.call.weights.extents[0] = call.call.upstream[0].extents[0] = call.call.outs[1].extents[0] = 0;
    call.run(*where);
    EXPECT_TRUE(identical(call.outputs()[0], std::vector<number>(n * width))) << where->name();
  }
}

// For calls that read what they write.
class failed_calls : public numeric_errors {};

STREW_FOR_ROUTINES(failed_calls, each.has(on_index) && each.reads_ids() && !each.has(omits_count) &&
                                     (each.verb == pass::reduce || can_overwrite(each, in_place::over_input)));

TEST_P(failed_calls, lose_neither_old_values_nor_inputs) {
  task.old_use.include_self = verb().verb == pass::reduce;
  how.overwrites = in_place::over_input;
  const backend& where = *backends()[0];
  trial call(where, verb(), task, how);
  call.reset();
  const std::vector<tensor<number>> before = call.outputs();

  task.groups.ids[n - 1] = m;
  call.call.groups.entries = ids_of<std::int64_t>(task.groups.ids.values);
  ASSERT_TRUE(throws_index_error([&] { call.run(where); }, n - 1, {}));
  for (std::size_t k = 0; k < before.size(); ++k) EXPECT_TRUE(identical(call.outputs()[k], before[k].values));
}

}  // namespace
}  // namespace strew_test::numerics
