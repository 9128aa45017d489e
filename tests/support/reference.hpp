// The plain loops that every back end must agree with. They share nothing with the library: a group's members are
// listed in order and handed to a function that sees them all at once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "support/tensor.hpp"

namespace strew_test::reference {

// What any kind of groups comes down to.
struct grouping {
  tensor<std::int64_t> ids;  // Of the items' rank; an extent of 1 broadcasts.
  std::size_t axis = 0;
  std::int64_t count = 0;
  std::optional<std::int64_t> padding = std::nullopt;

  std::int64_t item_count() const { return ids.extents[axis]; }
  bool has_one_lane() const { return with_extent(ids.extents, axis, 1) == shape(ids.extents.size(), 1); }
  bool holds(std::int64_t id) const { return id >= 0 && id < count && id != padding; }
  bool has_bad_ids() const {
    return std::any_of(ids.values.begin(), ids.values.end(), [&](auto id) { return !holds(id) && id != padding; });
  }
};

// What becomes of the values that the outputs hold before the call.
struct old_values {
  bool include_self = false;  // The first output's.
  bool keep_empty = false;
};

struct member {
  number value;
  std::int64_t position;
};

struct group {
  std::vector<member> members;  // By position, after the old value if that takes part.
  std::int64_t nowhere = 0;     // The position of the old value, and of no member at all.
};

using results = std::array<number, 3>;  // One for each output.
using fold = std::function<results(const group&)>;

// Under keep_empty, an empty group leaves its outputs alone, but for one that `ends_with_position`.
void reduce(const tensor<number>& items, const grouping& groups, std::vector<tensor<number>>& outs,
            const fold& fold_group, old_values old = {}, bool ends_with_position = false);

void gather(const tensor<number>& per_group, const grouping& groups, tensor<number>& out);

inline double size_of(const group& g) { return static_cast<double>(g.members.size()); }

results sum(const group& g);
results prod(const group& g);
results mean(const group& g);
results floor_mean(const group& g);
results sqrt_n(const group& g);
results first(const group& g);
results last(const group& g);
results any(const group& g);
results all(const group& g);

// The old value is added to, not counted.
results count(const group& g);

// The imaginary part of a member is its weight, and the old value weighs 1.
results weighted_mean(const group& g);
results weighted_sqrt_n(const group& g);

// The first NaN, or else the first member that no other beats, with its position.
results min(const group& g);
results max(const group& g);

fold if_empty(fold inner, number value);

}  // namespace strew_test::reference
