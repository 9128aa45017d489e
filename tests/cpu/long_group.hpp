// Problems with one long group whose terms round badly, for each way in which the CPU back end divides its work.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/operation.hpp"
#include "support/random.hpp"

namespace strew_test {

// The promise: a sum of floats is this near, as a share of the sum of its terms' magnitudes.
inline constexpr double sum_tolerance = 1e-4;

// All terms are equal, but that the long group may start with another.
struct terms {
  float first;
  float later;
};

inline constexpr terms equal_terms{0.1F, 0.1F};
inline constexpr terms vanishing_terms{1, 5.9e-8F};  // A chain loses each one, so its error tells its length.

struct long_group {
  std::int64_t n, m, width;
  group_kind kind;
  terms each;
  std::int64_t group = m / 3;
  std::int64_t size = 0;
  std::int64_t first_position = 0;
  std::vector<std::int64_t> ids = {};  // Sorted, unless the kind is an index
  std::vector<std::int64_t> offsets = {};
  std::vector<float> values = {};

  void generate(double share) {
    random_source random("long group");
    ids.resize(to_size(n));
    offsets.resize(to_size(m + 1));
    for (std::int64_t& id : ids) {
      id = random.chance(share) ? group : random.between(0, m - 1);
      ++offsets[to_size(id + 1)];
    }
    size = offsets[to_size(group + 1)];
    for (std::size_t g = 0; kind != group_kind::index && g < to_size(m); ++g) {
      std::fill_n(ids.begin() + offsets[g], offsets[g + 1], g);
      offsets[g + 1] += offsets[g];
    }
    first_position = std::find(ids.begin(), ids.end(), group) - ids.begin();
    set_terms(each);
  }

  void set_terms(terms given) {
    each = given;
    values.assign(to_size(n * width), each.later);
    std::fill_n(values.begin() + first_position * width, width, each.first);
  }

  double total() const { return each.first + double{each.later} * static_cast<double>(size - 1); }

  raw_view items() { return dense(values.data(), {n, width}); }
  raw_groups groups() {
    std::vector<std::int64_t>& entries = takes_ids(kind) ? ids : offsets;
    return {kind, dense(entries.data(), {length(entries)}), 0, m};
  }

  void expect_in_row(const std::vector<float>& out, std::int64_t row, double right) const {
    for (const std::int64_t column : {std::int64_t{0}, width - 1})
      EXPECT_NEAR(out[to_size(row * width + column)], right, sum_tolerance * right);
  }
  void expect_in_each_column(const std::vector<float>& out, double right) const { expect_in_row(out, group, right); }
};

// A group with 1% of the items, and one with 90%.
inline void for_each_long_group(group_kind kind, const std::function<void(long_group&)>& check) {
  struct sizes {
    std::int64_t n, m, width;
    double share;
  };
  const std::vector<sizes> sorted{{400'000, 300'000, 1, 0.9},
                                  {400'000, 50, 1, 0.01},
                                  {400'000, 5000, 3, 0.01},
                                  {200'000, 5000, 17, 0.9},
                                  {30'000, 3, 70, 0.9}};
  const std::vector<sizes> unsorted{
      {20'000, 30'000, 1, 0.9},      // A small call, which could fold into out.
      {400'000, 300'000, 1, 0.01},   // A large one.
      {100'000, 3'300'000, 1, 0.9},  // So sparse that an update goes by the distinct ids.
      {400'000, 50'000, 1, 0.9},     // Whole tables.
      {400'000, 5, 2, 0.9},          // A tiny one.
      {800'000, 50'000, 4, 0.01},    // Groups that share a counter.
      {100'000, 5000, 9, 0.9},       // Rows that many threads partition.
      {400'000, 300'000, 2, 0.01},   // Buckets, which an update could add in place.
      {50'000, 40'000, 33, 0.9},     // A bucket that is cut.
  };
  for (const sizes& each : kind == group_kind::index ? unsorted : sorted) {
    long_group task{each.n, each.m, each.width, kind, equal_terms};
    task.generate(each.share);
    for (const terms given : {equal_terms, vanishing_terms}) {
      SCOPED_TRACE(testing::Message() << name_of(kind) << ": " << task.n << " x " << task.width << " into " << task.m
                                      << ", " << task.size << " times " << given.later);
      task.set_terms(given);
      check(task);
    }
  }
}

}  // namespace strew_test
