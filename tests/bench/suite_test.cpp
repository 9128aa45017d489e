// From a device's seconds to the table, and the bytes behind the floor.
#include "tool/suite.hpp"

#include <memory>
#include <sstream>
#include <stdexcept>

#include "helpers.hpp"
#include "support/text_file.hpp"
#include "tool/files.hpp"
#include "tool/plain_loop.hpp"
#include "tool/table.hpp"

namespace strew::bench {
namespace {

const problem three_groups({{2, 0, 2, 2}, 3});

// Gets all but maxima right, in two milliseconds, or csr in one, or a peer in one for each letter of its name.
struct pretended_device final : device {
  struct pretended_trial final : trial {
    results answer;
    double seconds = 2e-3;
    double run() override { return seconds; }
    const results& fetch() override { return answer; }
    std::size_t scratch_bytes() const override { return 2500; }
  };
  std::optional<double> drifted;
  std::optional<double> current_bandwidth() override { return drifted; }
  std::string description() const override { return "no maxima"; }
  floor_bandwidth measure_bandwidth() override { return {120'000, ""}; }
  std::unique_ptr<trial> prepare(const workload& work) override {
    if (work.which.peer == "thrower") throw std::runtime_error("out of order");
    auto made = std::make_unique<pretended_trial>();
    made->answer = exact_results(work);
    if (work.which.reducer == reduction::max) made->answer.values.set(1, 9);
    if (!work.which.peer.empty()) made->seconds = 1e-3 * static_cast<double>(work.which.peer.size());
    if (work.which.op == operation::csr) made->seconds = 1e-3;
    return made;
  }
};

std::string table_of_registered_cases(const std::optional<std::string>& csv_path = std::nullopt) {
  std::ostringstream out;
  table_reporter table;
  table.SetOutputStream(&out);
  reporters all(table, std::nullopt, csv_path);
  benchmark::RunSpecifiedBenchmarks(&all);
  benchmark::ClearRegisteredBenchmarks();
  return out.str();
}

TEST(check, times_a_right_result_and_reports_a_wrong_one) {
  pretended_device target;
  suite cases(target, three_groups, target.measure_bandwidth().bytes_per_second);
  cases.add({operation::scatter, reduction::sum, 1}, 0.01);
  cases.add({operation::scatter, reduction::max, 1}, 0.01);
  const temporary_file csv("times.csv", "");
  const std::string table = table_of_registered_cases(csv.path());

  // 60 bytes in 2 ms, against 120,000 a second.
  EXPECT_TRUE(contains(table, "scatter    sum        float          1     2.0000        0.0        25%     2.5 kB"));
  EXPECT_TRUE(contains(table, "scatter    max        float          1  WRONG RESULT\n"));
  EXPECT_TRUE(contains(read_bytes(csv.path()), "\ncore,scatter,sum,float,1,,,right,0.002,30000,0.25,2500,"));
  EXPECT_TRUE(contains(read_bytes(csv.path()), "\ncore,scatter,max,float,1,,,wrong,,,,,,\"\"\n"));
  ASSERT_EQ(cases.failures().size(), 1U);
  EXPECT_EQ(cases.failures()[0], "scatter/max/1: the value at row 1, column 0 is 9, but a plain loop gives 0");
}

TEST(floor, follows_a_bandwidth_that_drifts) {
  pretended_device target;
  target.drifted = 60'000;
  suite cases(target, three_groups, target.measure_bandwidth().bytes_per_second);
  cases.add({operation::scatter, reduction::sum, 1}, 0.01);
  EXPECT_TRUE(contains(table_of_registered_cases(), " 50% "));
}

TEST(table, compares_each_case_with_its_best_peer) {
  pretended_device target;
  suite cases(target, three_groups, 1);
  const auto add = [&](operation op, reduction reducer, const char* peer) {
    cases.add({op, reducer, 1, element::float32, peer}, 0.01);
  };
  for (const char* peer : {"", "thrower", "very_sluggish", "p"}) add(operation::scatter, reduction::sum, peer);
  for (const char* peer : {"", "sixteen_letters_"}) add(operation::plan, reduction::sum, peer);
  add(operation::any_order, reduction::sum, "");
  add(operation::any_order, reduction::max, "p");
  const std::string table = table_of_registered_cases();
  EXPECT_TRUE(contains(table, "very_sluggish, 6.50x strew's time\n"));
  EXPECT_TRUE(contains(table, "FAILURE of p\n"));
  EXPECT_TRUE(contains(table, "FAILURE of thrower\n"));
  EXPECT_TRUE(contains(table, "in 2 cases: 2.00x in geometric mean, 0.50x at least (scatter/sum/1)\n"));
}

TEST(table, ends_with_the_fastest_of_the_calls_that_compute_the_same) {
  pretended_device target;
  suite cases(target, three_groups, 1);
  for (const reduction reducer : {reduction::sum, reduction::max}) {
    for (const operation op : {operation::scatter, operation::csr}) cases.add({op, reducer, 1}, 0.01);
  }
  cases.add({operation::scatter, reduction::sum, 2}, 0.01);
  cases.add({operation::weighted_scatter, reduction::sum, 1}, 0.01);
  const std::string table = table_of_registered_cases();
  EXPECT_EQ(table.substr(table.find("the fastest")),
            "the fastest of the calls that compute the same thing:\n"
            "csr        sum        float          1     1.0000  then scatter 2.00x\n");
}

TEST(floor, counts_each_argument_once) {
  const problem_size size{100, 10, 50, 3, 20};
  EXPECT_EQ(floor_bytes({operation::coo, reduction::sum, 2}, size), 800 + 800 + 80);
  EXPECT_EQ(floor_bytes({operation::csr, reduction::argmax, 2}, size), 800 + 88 + 80 + 160);
  EXPECT_EQ(floor_bytes({operation::csr, reduction::fuse, 2, element::half}, size), 400 + 88 + 4 * 40);
  EXPECT_EQ(floor_bytes({operation::gather, std::nullopt, 2}, size), 56 + 800 + 800);
  EXPECT_EQ(floor_bytes({operation::weighted_bag, reduction::sum, 2, element::quantized8}, size),
            30 * 10 + 800 + 400 + 88 + 80);
  EXPECT_EQ(floor_bytes({operation::dot, std::nullopt, 2}, size), 240 + 56 + 2 * 800 + 400);
  EXPECT_EQ(floor_bytes({operation::csr_backward, reduction::mean, 2}, size), 56 + 88 + 800);
  EXPECT_EQ(floor_bytes({operation::csr_backward, reduction::logsumexp, 2}, size), 800 + 2 * 56 + 88 + 800);
  EXPECT_EQ(floor_bytes({operation::bag_backward, reduction::sum, 2}, size), 56 + 800 + 88 + 400);
  EXPECT_EQ(floor_bytes({operation::top_k, std::nullopt, 2}, size), 800 + 88 + 4 * (80 + 160));
  EXPECT_EQ(floor_bytes({operation::argsort, std::nullopt, 2}, size), 800 + 88 + 1600);
  EXPECT_EQ(floor_bytes({operation::index_add, std::nullopt, 2}, size), 800 + 800 + 2 * 56);
  EXPECT_EQ(floor_bytes({operation::tables_adagrad, reduction::sum, 2}, size), 56 + 800 + 88 + 2 * (240 + 240));
  EXPECT_EQ(floor_bytes({operation::tables_rowwise, reduction::sum, 2, element::half}, size),
            28 + 800 + 88 + 2 * (120 + 120));
}

}  // namespace
}  // namespace strew::bench
