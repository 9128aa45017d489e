#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct observations {
  std::vector<float> sums;
  std::vector<float> shares;
  std::vector<float> gradient;  // Of the maxima, with the sums from upstream
  std::string instruction_set;
  bool ran_under_openmp = false;
};

// Each makes the same calls, from a file built with its own flags. Items are 1, but for the gradient the second
// starts with `odd_one`.
namespace flavour {
observations fast_math(float odd_one);
observations native(float odd_one);
observations openmp(float odd_one);
observations plain(float odd_one);
observations scalar(float odd_one);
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
