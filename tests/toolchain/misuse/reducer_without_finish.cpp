// Stops at: needs .finish

#include <cstdint>

#include <strew/strew.hpp>

struct incomplete {
  float identity() const;
  float lift(float value, std::int64_t position) const;
  float combine(float a, float b) const;
};

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out, incomplete{});
}
