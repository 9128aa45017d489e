// What can be timed, and the bytes that each case must move.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strew::bench {

enum class operation { scatter, coo, csr, plan, gather, any_order };
inline constexpr std::array<std::string_view, 6> operation_names{"scatter", "coo",    "csr",
                                                                 "plan",    "gather", "any_order"};

enum class reduction { sum, mean, max, argmax };
inline constexpr std::array<std::string_view, 4> reduction_names{"sum", "mean", "max", "argmax"};

struct timed_case {
  operation op;
  std::optional<reduction> reducer;  // none for gather
  std::int64_t width;
  std::string peer = {};  // empty for strew
};

// As in "csr/max/16", "gather/16" and "csr/sum/1/CUB".
std::string name_of(const timed_case& which);

// Every combination, width by width, so that the cases that share their data are neighbours.
std::vector<timed_case> combine(const std::vector<operation>& operations, const std::vector<reduction>& reducers,
                                const std::vector<std::int64_t>& widths);

struct problem_size {
  std::int64_t items;
  std::int64_t groups;
  std::int64_t empty_groups;
};

// The bytes that must be read or written once: values, ids or offsets, and results.
double floor_bytes(const timed_case& which, const problem_size& size);

}  // namespace strew::bench
