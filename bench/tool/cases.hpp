// A case, the shapes of its arguments, and the bytes that it must move.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tool/operations.hpp"

namespace strew::bench {

struct timed_case {
  operation op;
  std::optional<reduction> reducer;  // none where the operation takes none
  std::int64_t width;
  element type = element::float32;
  std::string peer = {};  // empty for strew

  verb does() const { return facts_of(op).does; }
};

// As in "csr/max/16", "gather/16/half" and "csr/sum/1/CUB".
std::string name_of(const timed_case& which);

// The family of the case's operation, except that a reduction by logsumexp, variance, stddev or fuse is a statistic.
family family_of(const timed_case& which);

// The settings of the operations on many tables.
inline constexpr std::int64_t feature_count = 26;
inline constexpr double step_rate = 0.25;
inline constexpr double step_epsilon = 1e-10;

inline constexpr std::int64_t top_count = 4;  // the k of top_k

struct problem_size {
  std::int64_t items;
  std::int64_t groups;
  std::int64_t table_rows;
  std::int64_t empty_groups = 0;
  std::int64_t unused_rows = 0;
  std::int64_t features = 1;
};

// What an array has a row for.
enum class rows_for { nothing, items, groups, table };

struct signature {
  rows_for values;
  rows_for other;  // the upstream gradient, or the second operand of dot
  rows_for out;
  bool has_weights = false;
};

signature signature_of(verb does);

// Attention has heads of 16 columns, or one if the width is no multiple of that. Other operations have one.
std::int64_t heads_of(const timed_case& which);

// Counts are doubles, so that a product of absurd sizes cannot overflow.
double element_count(rows_for rows, const timed_case& which, const problem_size& size);

// One for each item and head, or none. The weights of attention are its scores.
double weight_count(const timed_case& which, const problem_size& size);

// The values of all outputs together, and the positions.
double result_count(const timed_case& which, const problem_size& size);
double position_count(const timed_case& which, const problem_size& size);

// The numbers that an optimiser keeps for each row of a table, or 0.
std::int64_t state_width(const timed_case& which);

// The bytes that must be read or written once: values, ids or offsets, and results.
double floor_bytes(const timed_case& which, const problem_size& size);

// Roughly the most that a problem, one case on it and its check hold at a time.
double peak_bytes(const timed_case& which, const problem_size& size);

}  // namespace strew::bench
