// A problem for each way in which the CPU back end divides its work.
#pragma once

#include <vector>

#include "support/generators.hpp"

namespace strew_test {

inline std::vector<outline> cpu_paths() {
  return {
      rows(500, 20, 5, skew::uniform),                       // Too small to share.
      rows(200'000, 40, 1, skew::hub),                       // Long groups, few states.
      rows(100'000, 50'000, 1, skew::power_law),             // States that just fit in the cache.
      rows(36'000, 4000, 9, skew::power_law),                // Two chunks, which are partitioned for many threads.
      rows(60'000, 40'000, 1, skew::hub),                    // A table in the place of out, for a long group.
      rows(60'000, 700, 3, skew::power_law),                 // Long groups that share their counters.
      rows(200'000, 1'100'000, 1, skew::hub),                // States beyond it, so that the items are partitioned.
      rows(20'000, 65'000, 17, skew::hub),                   // The same with rows.
      rows(5000, 3, 70, skew::uniform),                      // Wide rows in few groups.
      {{3, 30'000, 2}, {3, 30'000, 1}, 1, 10, skew::hub},    // Few large batches.
      {{2000, 30, 2}, {2000, 30, 1}, 1, 10, skew::uniform},  // Many small ones.
  };
}

}  // namespace strew_test
