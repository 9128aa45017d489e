// The check that guards every timing, and the bytes behind the floor.
#include <memory>
#include <sstream>

#include "helpers.hpp"
#include "tool/suite.hpp"
#include "tool/table.hpp"

namespace strew::bench {
namespace {

problem small_problem() {
  problem data({{2, 0, 2, 2}, 3}, 1);
  data.values = {1, -2, 4, 4};
  return data;
}

TEST(check, accepts_the_right_results_and_notices_any_one_change) {
  const problem data = small_problem();
  const std::pair<timed_case, results> cases[] = {
      {{operation::scatter, reduction::sum, 1}, {{-2, 0, 9}, {}}},
      {{operation::plan, reduction::mean, 1}, {{-2, 0, 3}, {}}},
      {{operation::coo, reduction::sum, 1}, {{1, 0, 6}, {}}},
      {{operation::csr, reduction::max, 1}, {{1, 0, 4}, {}}},
      {{operation::scatter, reduction::argmax, 1}, {{-2, 0, 4}, {1, 4, 2}}},
      {{operation::gather, std::nullopt, 1}, {{4, 1, 4, 4}, {}}},
  };
  for (const auto& [which, right] : cases) {
    SCOPED_TRACE(name_of(which));
    EXPECT_EQ(find_mismatch(data, which, right), std::nullopt);
    EXPECT_NE(find_mismatch(data, which, blank_results(data, which)), std::nullopt);
    for (std::size_t k = 0; k < right.values.size() + right.positions.size(); ++k) {
      results wrong = right;
      if (k < right.values.size()) {
        wrong.values[k] += 1.0F / 1024;
      } else {
        ++wrong.positions[k - right.values.size()];
      }
      EXPECT_NE(find_mismatch(data, which, wrong), std::nullopt) << k;
    }
  }
}

// Answers every case with the sums of the unsorted ids, in two milliseconds, or a peer in one for each letter of its
// name.
struct summing_device final : device {
  struct summing_trial final : trial {
    results sums{{-2, 0, 9}, {}};
    double seconds = 2e-3;
    double run() override { return seconds; }
    const results& fetch() override { return sums; }
  };
  std::optional<double> drifted;
  std::optional<double> current_bandwidth() override { return drifted; }
  std::string description() const override { return "sums only"; }
  floor_bandwidth measure_bandwidth() override { return {120'000, ""}; }
  std::unique_ptr<trial> prepare(const problem& /*data*/, const timed_case& which) override {
    auto made = std::make_unique<summing_trial>();
    if (!which.peer.empty()) made->seconds = 1e-3 * static_cast<double>(which.peer.size());
    return made;
  }
};

std::string table_of_registered_cases() {
  std::ostringstream out;
  table_reporter table;
  table.SetOutputStream(&out);
  benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::ClearRegisteredBenchmarks();
  return out.str();
}

TEST(check, times_a_right_result_and_reports_a_wrong_one) {
  summing_device target;
  const problem data = small_problem();
  suite cases(target, data, target.measure_bandwidth().bytes_per_second);
  cases.add({operation::scatter, reduction::sum, 1}, 0.01);
  cases.add({operation::scatter, reduction::max, 1}, 0.01);
  const std::string table = table_of_registered_cases();

  // 60 bytes in 2 ms, against 120,000 a second.
  EXPECT_TRUE(contains(table, "scatter   sum           1      2.000        0.0        25%\n"));
  EXPECT_TRUE(contains(table, "scatter   max           1  WRONG RESULT\n"));
  ASSERT_EQ(cases.failures().size(), 1U);
  EXPECT_EQ(cases.failures()[0], "scatter/max/1: the value at row 2, column 0 is 9, but a plain loop gives 4");
}

TEST(floor, follows_a_bandwidth_that_drifts) {
  summing_device target;
  target.drifted = 60'000;
  const problem data = small_problem();
  suite cases(target, data, target.measure_bandwidth().bytes_per_second);
  cases.add({operation::scatter, reduction::sum, 1}, 0.01);
  EXPECT_TRUE(contains(table_of_registered_cases(), " 50%\n"));
}

TEST(table, compares_each_case_with_its_best_peer) {
  summing_device target;
  const problem data = small_problem();
  suite cases(target, data, 1);
  for (const char* peer : {"", "very_sluggish", "p"}) cases.add({operation::scatter, reduction::sum, 1, peer}, 0.01);
  for (const char* peer : {"", "sixteen_letters_"}) cases.add({operation::plan, reduction::sum, 1, peer}, 0.01);
  cases.add({operation::any_order, reduction::sum, 1}, 0.01);
  cases.add({operation::any_order, reduction::max, 1, "p"}, 0.01);
  const std::string table = table_of_registered_cases();
  EXPECT_TRUE(contains(table, "very_sluggish, 6.50x strew's time\n"));
  EXPECT_TRUE(contains(table, "WRONG RESULT of p\n"));
  EXPECT_TRUE(contains(table, "in 2 cases: 2.00x in geometric mean, 0.50x at least (scatter/sum/1)\n"));
}

TEST(floor, counts_each_argument_once) {
  const problem_size size{100, 10, 3};
  EXPECT_EQ(floor_bytes({operation::coo, reduction::sum, 2}, size), 800 + 800 + 80);
  EXPECT_EQ(floor_bytes({operation::csr, reduction::argmax, 2}, size), 800 + 88 + 80 + 160);
  EXPECT_EQ(floor_bytes({operation::gather, std::nullopt, 2}, size), 56 + 800 + 800);
}

}  // namespace
}  // namespace strew::bench
