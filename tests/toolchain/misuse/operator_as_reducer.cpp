// Stops at: identity.*strew::monoid

#include <functional>

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out, std::plus{});
}
