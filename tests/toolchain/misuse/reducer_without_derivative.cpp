// Stops at: One of your own needs .derivative

#include <cstdint>

#include <strew/strew.hpp>

struct incomplete {
  float identity() const;
  float lift(float value, std::int64_t position) const;
  float combine(float a, float b) const;
  float finish(float state, std::int64_t count) const;
};

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::reduce_backward(strew::par, items, strew::by_index(ids), strew::outputs(out, out), strew::outputs(out, out),
                         items, strew::fuse(strew::sum{}, incomplete{}));
}
