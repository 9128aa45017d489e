// Stops at: needs .state lift

#include <cstdint>

#include <strew/strew.hpp>

struct incomplete {
  float identity() const;
  float combine(float a, float b) const;
  float finish(float state, std::int64_t count) const;
};

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out, incomplete{});
}
