// A reducer of one's own: how far each weather station's readings spread.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <vector>

#include <strew/strew.hpp>

// The largest value minus the smallest. STREW_HOST_DEVICE lets the same struct run on a GPU.
struct range {
  struct state {
    float low;
    float high;
  };

  STREW_HOST_DEVICE state identity() const { return {INFINITY, -INFINITY}; }
  STREW_HOST_DEVICE state lift(float value, std::int64_t /*position*/) const { return {value, value}; }
  STREW_HOST_DEVICE state combine(state a, state b) const { return {fminf(a.low, b.low), fmaxf(a.high, b.high)}; }
  STREW_HOST_DEVICE float finish(state s, std::int64_t count) const { return count == 0 ? 0 : s.high - s.low; }
};

int main() {
  const std::vector<float> temperature{12.5, -3, 18, 4, 15, 21};
  const std::vector<int> station{0, 1, 0, 1, 0, 3};
  std::vector<float> spread(4);

  strew::reduce(strew::par, temperature, strew::by_index(station), spread, range{});
  for (std::size_t s = 0; s < spread.size(); ++s) std::cout << "station " << s << ": " << spread[s] << '\n';
}
