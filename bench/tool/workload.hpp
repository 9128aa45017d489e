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
  std::vector<std::int64_t> positions;  // of argmax, top_k and argsort
  numbers states = {};                  // of an optimiser; never narrowed
};

// The inputs of a case, with the shapes of signature_of. Those that it does not read are empty.
struct operands {
  numbers values;
  numbers weights;
  numbers other;
  results saved;  // of the forward call, for a backward one
  numbers stats;  // of attention, likewise; never narrowed
};

// What index_add and index_put find in their output, and an optimiser in its state.
inline constexpr double old_value = 0.5;

struct workload {
  // Seeded. `its_data` must outlive it.
  workload(const problem& its_data, timed_case its_case);

  // The inputs in the case's own type.
  const operands& given() const { return narrowed ? *narrowed : plain; }

  // Each item's group and row of the table, in the order in which the case takes the items.
  const std::vector<std::int64_t>& targets() const { return is_sorted() ? data.sorted_index : data.index; }
  const std::vector<std::int64_t>& sources() const { return is_sorted() ? data.sorted_sources : data.sources; }
  bool is_sorted() const { return facts_of(which.op).is_sorted(); }

  // Outputs of the right sizes, filled with values that no result has, so that an unwritten element fails the check.
  // Those of an update hold what it starts from.
  results blank_results(element type) const;

  const problem& data;
  timed_case which;
  operands plain;                    // for the plain loop: doubles for a case of doubles, and else floats
  std::optional<operands> narrowed;  // the same values, for a case of another type
};

}  // namespace strew::bench
