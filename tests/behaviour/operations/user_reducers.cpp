// Reducers and value types that the library knows nothing about.

#include <cstdint>
#include <functional>

#include "support/make_operation.hpp"

namespace strew_test {

using std::int16_t, std::int32_t, std::int64_t;

// Wider than it is aligned.
struct point {
  int32_t x;
  int32_t y;
};

template <>
struct number_codec<point> {
  static point encode(number value) { return {static_cast<int32_t>(value.real()), static_cast<int32_t>(value.imag())}; }
  static number decode(point value) { return {static_cast<double>(value.x), static_cast<double>(value.y)}; }
};

struct add_points {
  STREW_HOST_DEVICE point operator()(point a, point b) const { return {a.x + b.x, a.y + b.y}; }
};

// Has a parameter, uses the positions and the count, and has three outputs.
struct span_of_positions {
  int64_t when_empty;

  struct state {
    int64_t lowest;
    int64_t highest;
  };
  struct result {
    float count;
    int64_t lowest;
    int32_t highest;
  };

  STREW_HOST_DEVICE state identity() const { return {INT64_MAX, INT64_MIN}; }
  STREW_HOST_DEVICE state lift(float, int64_t position) const { return {position, position}; }
  STREW_HOST_DEVICE state combine(state a, state b) const {
    return {a.lowest < b.lowest ? a.lowest : b.lowest, a.highest > b.highest ? a.highest : b.highest};
  }
  STREW_HOST_DEVICE result finish(state s, int64_t count) const {
    if (count == 0) s = {when_empty, when_empty};
    return {static_cast<float>(count), s.lowest, static_cast<int32_t>(s.highest)};
  }
};

// Takes the type of its state from the output.
struct squares_minus_sum {
  template <class Item, class Total>
  struct bound {
    struct state {
      Total sum;
      Total squares;
    };
    STREW_HOST_DEVICE state identity() const { return {0, 0}; }
    STREW_HOST_DEVICE state lift(Item value, int64_t) const { return {Total{value}, Total{value} * value}; }
    STREW_HOST_DEVICE state combine(state a, state b) const { return {a.sum + b.sum, a.squares + b.squares}; }
    STREW_HOST_DEVICE Total finish(state s, int64_t) const { return s.squares - s.sum; }
  };

  template <class Item, class Out>
  bound<Item, Out> bind() const {
    return {};
  }
};

namespace {

reference::results span_of_positions_of(const reference::group& g) {
  if (g.members.empty()) return {0, -7, -7};
  const auto position = [&](const reference::member& item) {
    return item.position == g.nowhere ? -1.0 : static_cast<double>(item.position);
  };
  return {reference::size_of(g), position(g.members.front()), position(g.members.back())};
}

reference::results squares_minus_sum_of(const reference::group& g) {
  number total = 0;
  for (const reference::member& item : g.members) total += item.value * item.value - item.value;
  return {total};
}

const operation_set user_reducers{
    reduction<int32_t, point, point>("monoid_point", strew::monoid(add_points{}, point{0, 0}), {reference::sum}),
    reduction<int32_t, double, double>("monoid_multiplies", strew::monoid(std::multiplies{}, 1.0),
                                       {reference::prod, sample::factors}),
    reduction<int64_t, float, float, int64_t, int32_t>("user_positions", span_of_positions{-7}, {span_of_positions_of}),
    reduction<int32_t, int16_t, int64_t>("user_bound", squares_minus_sum{}, {squares_minus_sum_of}),
};

}  // namespace
}  // namespace strew_test
