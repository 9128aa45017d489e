// The values of one case, in host memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tool/cases.hpp"
#include "tool/numbers.hpp"
#include "tool/problem.hpp"

namespace strew::bench {

struct results {
  numbers values;                       // several outputs follow one another
  std::vector<std::int64_t> positions;  // only for argmax
};

// With the shapes of signature_of; empty where the case has no use for them.
struct operands {
  numbers values;
  numbers weights;
  numbers other;
  results saved;  // of the forward call, for a backward one
};

// What index_add and index_put find in their output.
inline constexpr double old_value = 0.5;

struct workload {
  // Seeded. `its_data` must outlive it.
  workload(const problem& its_data, timed_case its_case);

  // In the case's type.
  const operands& given() const { return narrowed ? *narrowed : plain; }

  // Of each item, in the order that the case takes them.
  const std::vector<std::int64_t>& targets() const { return is_sorted() ? data.sorted_index : data.index; }
  const std::vector<std::int64_t>& sources() const { return is_sorted() ? data.sorted_sources : data.sources; }
  bool is_sorted() const { return facts_of(which.op).is_sorted(); }

  // Of the right sizes, and holding nothing that is a result, so that an element left unwritten fails the check.
  results blank_results(element type) const;

  const problem& data;
  timed_case which;
  operands plain;                    // for the plain loop: doubles for a case of doubles, and else floats
  std::optional<operands> narrowed;  // the same values, for a case of another type
};

}  // namespace strew::bench
