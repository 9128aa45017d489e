// The plain loops that every back end must agree with. They share nothing with the library: a group's members are
// listed in order and handed to a function that sees them all at once.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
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
inline void reduce(const tensor<number>& items, const grouping& groups, std::vector<tensor<number>>& outs,
                   const fold& fold_group, old_values old = {}, bool ends_with_position = false) {
  const std::int64_t n = items.extents[groups.axis];
  const lanes item_at(items.extents, groups.axis);
  const lanes id_at(groups.ids.extents, groups.axis, items.extents);
  const lanes out_at(outs[0].extents, groups.axis);
  std::vector<group> by_id(to_size(groups.count), group{{}, n});

  for (std::int64_t lane = 0; lane < item_at.count(); ++lane) {
    for (std::int64_t g = 0; g < groups.count; ++g) {
      by_id[to_size(g)].members.clear();
      if (old.include_self) by_id[to_size(g)].members.push_back({outs[0][out_at(lane, g)], n});
    }
    for (std::int64_t i = 0; i < n; ++i) {
      const std::int64_t id = groups.ids[id_at(lane, i)];
      if (groups.holds(id)) by_id[to_size(id)].members.push_back({items[item_at(lane, i)], i});
    }
    for (std::int64_t g = 0; g < groups.count; ++g) {
      const group& current = by_id[to_size(g)];
      const results result = fold_group(current);
      const bool stays = old.keep_empty && current.members.size() == (old.include_self ? 1 : 0);
      const std::size_t first_written = stays ? outs.size() - (ends_with_position ? 1 : 0) : 0;
      for (std::size_t k = first_written; k < outs.size(); ++k) outs[k][out_at(lane, g)] = result.at(k);
    }
  }
}

inline void gather(const tensor<number>& per_group, const grouping& groups, tensor<number>& out) {
  const lanes group_at(per_group.extents, groups.axis);
  const lanes id_at(groups.ids.extents, groups.axis, out.extents);
  const lanes out_at(out.extents, groups.axis);
  for (std::int64_t lane = 0; lane < out_at.count(); ++lane) {
    for (std::int64_t i = 0; i < out.extents[groups.axis]; ++i) {
      const std::int64_t id = groups.ids[id_at(lane, i)];
      out[out_at(lane, i)] = groups.holds(id) ? per_group[group_at(lane, id)] : number{};
    }
  }
}

inline double size_of(const group& g) { return static_cast<double>(g.members.size()); }

inline results sum(const group& g) {
  number total = 0;
  for (const member& item : g.members) total += item.value;
  return {total};
}

inline results prod(const group& g) {
  number product = 1;
  for (const member& item : g.members) product *= item.value;
  return {product};
}

inline results mean(const group& g) { return {g.members.empty() ? number{} : sum(g)[0] / size_of(g)}; }
inline results floor_mean(const group& g) { return {std::floor(mean(g)[0].real())}; }
inline results sqrt_n(const group& g) { return {g.members.empty() ? number{} : sum(g)[0] / std::sqrt(size_of(g))}; }
inline results first(const group& g) { return {g.members.empty() ? number{} : g.members.front().value}; }
inline results last(const group& g) { return {g.members.empty() ? number{} : g.members.back().value}; }

// The imaginary part of a member is its weight, and the old value weighs 1.
inline results scaled_by_weights(const group& g, bool by_root) {
  double weights = 0;
  for (const member& item : g.members) {
    const double weight = item.position == g.nowhere ? 1 : item.value.imag();
    weights += by_root ? weight * weight : weight;
  }
  return {weights == 0 ? 0 : sum(g)[0].real() / (by_root ? std::sqrt(weights) : weights)};
}

inline results weighted_mean(const group& g) { return scaled_by_weights(g, false); }
inline results weighted_sqrt_n(const group& g) { return scaled_by_weights(g, true); }

// The old value is added to, not counted.
inline results count(const group& g) {
  number total = 0;
  for (const member& item : g.members) total += item.position == g.nowhere ? item.value : number{1};
  return {total};
}

inline bool is_true(const member& item) { return item.value != 0.0; }
inline results any(const group& g) { return {std::any_of(g.members.begin(), g.members.end(), is_true) ? 1.0 : 0.0}; }
inline results all(const group& g) { return {std::all_of(g.members.begin(), g.members.end(), is_true) ? 1.0 : 0.0}; }

// The first NaN, or else the first member that no other beats, with its position.
template <class Beats>
results extreme(const group& g, Beats beats) {
  member best = g.members.empty() ? member{0, g.nowhere} : g.members.front();
  for (const member& item : g.members) {
    if (std::isnan(best.value.real())) break;
    if (std::isnan(item.value.real()) || beats(item.value.real(), best.value.real())) best = item;
  }
  return {best.value, static_cast<double>(best.position)};
}

inline results min(const group& g) { return extreme(g, std::less<>{}); }
inline results max(const group& g) { return extreme(g, std::greater<>{}); }

inline fold if_empty(fold inner, number value) {
  return [inner = std::move(inner), value](const group& g) {
    results result = inner(g);
    if (g.members.empty()) result[0] = value;
    return result;
  };
}

}  // namespace strew_test::reference
