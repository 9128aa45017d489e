// Stops at: trivially copyable

#include <vector>

#include <strew/strew.hpp>

void misuse(strew::view<std::vector<int>> items, strew::view<int> ids, strew::view<std::vector<int>> out) {
  const auto left = [](const std::vector<int>& a, const std::vector<int>&) { return a; };
  strew::scatter(strew::par, items, ids, out, strew::monoid(left, std::vector<int>{}));
}
