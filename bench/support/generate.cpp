#include "support/generate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "support/memory.hpp"

namespace strew::bench {

grouping power_law(std::int64_t items, std::int64_t groups, double exponent) {
  require_memory(8 * static_cast<double>(items) + 16 * static_cast<double>(groups), "the generated graph");
  // The standard fixes the engine's output but not that of its distributions or of std::shuffle, so those are avoided.
  std::mt19937_64 random(1);

  std::vector<double> cumulative(static_cast<std::size_t>(groups));
  double total = 0;
  for (std::size_t rank = 0; rank < cumulative.size(); ++rank) {
    total += std::pow(static_cast<double>(rank + 1), -exponent);
    cumulative[rank] = total;
  }

  // Shuffled, so that the large groups are not neighbours.
  std::vector<std::int64_t> id_of_rank(cumulative.size());
  std::iota(id_of_rank.begin(), id_of_rank.end(), std::int64_t{0});
  for (std::size_t left = id_of_rank.size(); left > 1; --left) {
    std::swap(id_of_rank[left - 1], id_of_rank[random() % left]);
  }

  grouping result{std::vector<std::int64_t>(static_cast<std::size_t>(items)), groups};
  for (std::int64_t& id : result.ids) {
    const double draw = static_cast<double>(random() >> 11) * 0x1p-53 * total;
    const auto rank = std::lower_bound(cumulative.begin(), cumulative.end(), draw) - cumulative.begin();
    id = id_of_rank[static_cast<std::size_t>(rank)];
  }
  return result;
}

grouping uniform(std::int64_t items, std::int64_t groups, double hub_share) {
  require_memory(8 * static_cast<double>(items) + 8 * static_cast<double>(groups), "the generated graph");
  std::mt19937_64 random(1);
  grouping result{std::vector<std::int64_t>(static_cast<std::size_t>(items)), groups};
  for (std::int64_t& id : result.ids) {
    const bool is_hub = static_cast<double>(random() >> 11) * 0x1p-53 < hub_share;
    id = is_hub ? groups / 2 : static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(groups));
  }
  return result;
}

grouping random_sources(std::int64_t items, std::int64_t rows) {
  std::mt19937_64 random(2);
  grouping result{std::vector<std::int64_t>(static_cast<std::size_t>(items)), rows};
  for (std::int64_t& id : result.ids) id = static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(rows));
  return result;
}

grouping equal_groups(std::int64_t groups, std::int64_t size) {
  grouping result{{}, groups};
  result.ids.reserve(static_cast<std::size_t>(groups * size));
  for (std::int64_t id = 0; id < groups; ++id) result.ids.insert(result.ids.end(), static_cast<std::size_t>(size), id);
  return result;
}

}  // namespace strew::bench
