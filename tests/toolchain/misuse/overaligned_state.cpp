// Stops at: aligned to at most 64 bytes

#include <cstdint>

#include <strew/strew.hpp>

struct spacious_sum {
  struct alignas(128) state {
    float total;
  };
  state identity() const { return {0}; }
  state lift(float value, std::int64_t /*position*/) const { return {value}; }
  state combine(const state& a, const state& b) const { return {a.total + b.total}; }
  float finish(const state& all, std::int64_t /*count*/) const { return all.total; }
};

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::reduce(strew::seq, items, strew::by_size(2), out, spacious_sum{});
}
