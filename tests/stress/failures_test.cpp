// Each verb with an allocator that fails at its first, second, ... request, and an executor that throws likewise.

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "cpu/backend.hpp"
#include "stress/support/strided.hpp"
#include "stress/support/subject.hpp"

namespace strew_test::stress {
namespace {

struct executor_failure {};

class failures : public testing::TestWithParam<subject> {
 protected:
  // Calls attempt(the call, k) for k = 0, 1, ... until it returns true, and the outputs must then hold the answer.
  // Returns how many attempts have failed.
  template <class Attempt>
  std::int64_t fail_in_turn(const cpu_backend& policy, const outline& sizes, Attempt attempt) {
    std::int64_t failed = 0;
    const auto make = [&](pending_call& call) {
      for (std::size_t k = 0; k < call.out_types.size(); ++k) before_.push_back(output(call, k));
      for (; !attempt(call, failed); ++failed) {
        EXPECT_EQ(policy.meter().in_use, 0U) << "after failure " << failed;
        for (std::size_t k = 0; k < before_.size(); ++k) {
          overwrite(call.given.outs[k], call.out_types[k].size, before_[k]);
        }
      }
      return true;
    };
    before_.clear();
    const wording how = random_wording(random, GetParam(), random.chance(0.5));
    EXPECT_TRUE(examine(random, GetParam(), sizes, how, policy, {{}, make}));
    EXPECT_EQ(policy.meter().in_use, 0U);
    return failed;
  }

  bool outputs_are_untouched(const pending_call& call) const {
    for (std::size_t k = 0; k < before_.size(); ++k) {
      if (output(call, k) != before_[k]) return false;
    }
    return true;
  }

  random_source random{GetParam().name};

 private:
  static bytes output(const pending_call& call, std::size_t k) {
    return contents(call.given.outs[k], call.out_types[k].size);
  }

  std::vector<bytes> before_;
};

STREW_FOR_EACH_SUBJECT(failures);

TEST_P(failures, of_the_allocator_lose_neither_memory_nor_old_values) {
  std::vector<outline> all{rows(30'000, 40, 1, skew::hub), rows(100, 20'000, 2, skew::hub)};
  if (!GetParam().id.holds(1 << 30)) all.clear();
  while (all.size() < 20) all.push_back(small_outline(random, GetParam().id));

  const cpu_backend policy = cpu_backend::custom(5, run_shuffled);
  std::int64_t failed = 0;
  for (const outline& sizes : all) {
    failed += fail_in_turn(policy, sizes, [&](const pending_call& call, std::int64_t request) {
      policy.meter().requests = 0;
      policy.meter().failing_request = request;
      try {
        call.run(policy, call.given);
      } catch (const std::bad_alloc&) {
        EXPECT_TRUE(!call.reads_outputs || outputs_are_untouched(call)) << "after request " << request;
        return false;
      }
      EXPECT_LE(policy.meter().requests, request) << "the failure was swallowed";
      return true;
    });
  }
  // A gradient that comes from the saved results alone is one gather, which needs no scratch.
  const numerics::routine* verb = GetParam().routine;
  EXPECT_TRUE(failed > 0 || (verb != nullptr && verb->any_formula(&numerics::formula::backward_reads_out)));
}

TEST_P(failures, of_the_executor_reach_the_caller_and_lose_no_memory) {
  // Two attempts for each launch: one throws before the first task, the other after it.
  std::int64_t launches = 0;
  std::int64_t attempt = 0;
  const cpu_backend policy = cpu_backend::custom(5, [&](std::int64_t count, const task_function& task) {
    if (launches++ != attempt / 2) return run_shuffled(count, task);
    run_shuffled(attempt % 2, task);
    throw executor_failure{};
  });
  const auto run = [&](const pending_call& call, std::int64_t k) {
    launches = 0;
    attempt = k;
    try {
      call.run(policy, call.given);
    } catch (const executor_failure&) {
      return false;
    }
    EXPECT_LE(launches, k / 2) << "the failure was swallowed";
    return true;
  };
  // The first of these that the verb finds worth sharing
  const std::vector<outline> all{rows(24'000, 40, 3, skew::hub),
                                 {{400, 100}, {400, 100}, 1, 9},
                                 rows(60'000, 40, 3, skew::hub),
                                 rows(9000, 40, 256, skew::hub)};
  std::int64_t failed = 0;
  for (const outline& sizes : all) {
    if (failed == 0 && GetParam().id.holds(static_cast<double>(sizes.extents[sizes.axis])))
      failed = fail_in_turn(policy, sizes, run);
  }
  EXPECT_GT(failed, 0);
}

}  // namespace
}  // namespace strew_test::stress
