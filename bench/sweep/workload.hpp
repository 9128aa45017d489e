// The arrays of one draw, which strew and the plain loop both use.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "draw.hpp"

namespace sweep {

using std::int64_t;

/// An array's extents and strides, as strew takes them.
struct shape {
  std::vector<int64_t> extents;
  std::vector<int64_t> strides;
};

/// An array's strides in the order of memory, as a loop takes them: [outer, items or groups, inner].
struct nest {
  int64_t outer;
  int64_t step;
  int64_t inner;
};

template <class T>
struct values {
  std::vector<T> per_item;
  std::vector<T> per_group;
  std::vector<T> out;       // Like one of those two, or for dot, a number for each item
  std::vector<T> spare[2];  // Like per_group, for the loop's own use
};

struct workload {
  explicit workload(const draw& given);

  draw call;
  int64_t outer;  // The batches, or the width if the arrays are column-major
  int64_t inner;  // The other of the two
  int64_t axis;

  shape item_shape, group_shape, id_shape;
  nest item_nest{}, group_nest{}, id_nest{};

  std::variant<values<float>, values<double>, values<std::int32_t>> numbers;
  std::variant<std::vector<int64_t>, std::vector<std::int32_t>> ids;  // Or offsets
  decltype(ids) lookups;                                              // Of a bag, into per_item
  std::vector<int64_t> positions;                                     // Like per_group. Loops count in it too.
};

}  // namespace sweep
