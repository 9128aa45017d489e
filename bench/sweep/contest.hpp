// Two ways to one result, which the sweep times in turns.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "draw.hpp"

namespace sweep {

struct contest {
  std::function<void()> baseline;
  std::function<void(bool on_all_threads)> strew;
  std::function<bool()> results_agree;
};

/// A contest whose arrays are made only when it is run.
struct entry {
  std::string name;
  std::function<contest()> prepare;
};

/// strew against the plain loop.
entry entry_of(const draw& call);

/// Lazy items, each against a form of the same call that is easier to vectorise.
std::vector<entry> lazy_entries();

}  // namespace sweep
