#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct observations {
  std::vector<float> sums;
  std::string instruction_set;
  bool ran_under_openmp = false;
};

// Each makes the same calls, from a file built with its own flags.
namespace flavour {
observations native();
observations openmp();
observations plain();
observations scalar();
}  // namespace flavour

bool inside_openmp_region();

// One type for all the files, so that they instantiate the same templates.
struct openmp_detector {
  using state = int;
  state identity() const { return 0; }
  state lift(float /*value*/, std::int64_t /*position*/) const { return inside_openmp_region() ? 1 : 0; }
  state combine(state a, state b) const { return a | b; }
  int finish(state s, std::int64_t /*count*/) const { return s; }
};
