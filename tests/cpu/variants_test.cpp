// Which row of the kernel tables a call gets, and that the rows and the processor's facts change no bit of a sum.

#include "strew/cpu/base/variants.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "cpu/backend.hpp"
#include "strew/cpu/base/processor.hpp"
#include "support/assertions.hpp"
#include "support/generators.hpp"
#include "support/staged_call.hpp"

namespace strew_test {
namespace {

namespace cpu = strew::detail::cpu;

class kernel_variants : public testing::Test {
 protected:
  void SetUp() override {
    if (!machine_.has_avx2) GTEST_SKIP() << "the rows are those of AVX2";
    cpu::processor facts = machine_;
    facts.has_avx512 = false;
    cpu::assume_processor(facts);
    cpu::watch_variants([](const char* name) {
      if (skipped.count(name) > 0) return false;
      taken = name;
      return true;
    });
  }

  void TearDown() override {
    skipped.clear();
    cpu::watch_variants(nullptr);
    cpu::assume_processor(machine_);
  }

  // Sums floats, and returns the results. They show the order of additions.
  static tensor<number> sum(group_kind kind, std::int64_t width) {
    random_source random("variants");
    problem task = random_problem(random, find_operation("sum_float"), rows(300, 20, width, skew::uniform), kind);
    make_order_sensitive(random, task);
    const cpu_backend where = cpu_backend::seq();
    staged_call call(where, find_operation("sum_float"), task, {kind});
    call.run(where);
    return call.outputs()[0];
  }

  static std::string row_for(group_kind kind, std::int64_t width) {
    sum(kind, width);
    return taken;
  }

  static inline std::string taken;
  static inline std::set<std::string> skipped;
  const cpu::processor machine_ = cpu::this_processor();
};

TEST_F(kernel_variants, follow_the_width_and_the_groups) {
  EXPECT_EQ(row_for(group_kind::offsets, 1), "vectors along the runs");
  EXPECT_EQ(row_for(group_kind::offsets, 3), "up to half a vector");
  EXPECT_EQ(row_for(group_kind::offsets, 4), "half a vector");
  EXPECT_EQ(row_for(group_kind::offsets, 7), "under a vector");
  EXPECT_EQ(row_for(group_kind::offsets, 16), "2 vectors");
  EXPECT_EQ(row_for(group_kind::offsets, 64), "blocks of 16");
  EXPECT_EQ(row_for(group_kind::index, 1), "1 scalar");
  EXPECT_EQ(row_for(group_kind::index, 2), "up to half a vector");
  EXPECT_EQ(row_for(group_kind::index, 5), "under a vector");
  EXPECT_EQ(row_for(group_kind::index, 8), "1 unsorted vector");
  EXPECT_EQ(row_for(group_kind::index, 16), "2 unsorted vectors");
  EXPECT_EQ(row_for(group_kind::index, 64), "vectors");
}

TEST_F(kernel_variants, pass_a_skipped_row_on_to_the_next_with_the_same_bits) {
  const std::vector<number> expected = sum(group_kind::index, 16).values;
  skipped = {"2 unsorted vectors"};
  EXPECT_TRUE(identical(sum(group_kind::index, 16), expected));
  EXPECT_EQ(taken, "vectors");
}

TEST_F(kernel_variants, of_short_rows_give_the_bits_of_scalars) {
  for (const group_kind kind : {group_kind::index, group_kind::offsets}) {
    for (const std::int64_t width : {2, 3, 5, 6, 7}) {
      const std::vector<number> expected = sum(kind, width).values;
      skipped = {taken};
      EXPECT_TRUE(identical(sum(kind, width), expected)) << width;
      EXPECT_EQ(taken, "scalars");
      skipped.clear();
    }
  }
}

TEST_F(kernel_variants, never_skip_the_last_row) {
  const std::vector<number> expected = sum(group_kind::offsets, 3).values;
  skipped = {"up to half a vector", "scalars"};
  EXPECT_TRUE(identical(sum(group_kind::offsets, 3), expected));
}

TEST_F(kernel_variants, of_a_processor_without_avx2_give_the_same_bits) {
  const std::vector<number> expected = sum(group_kind::offsets, 64).values;
  cpu::assume_processor({});
  EXPECT_TRUE(identical(sum(group_kind::offsets, 64), expected));
#if !defined(STREW_TEST_ONLY_AVX2_KERNELS)
  EXPECT_EQ(taken, "vectors");
#endif
}

}  // namespace
}  // namespace strew_test
