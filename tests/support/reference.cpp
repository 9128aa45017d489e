#include "support/reference.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace strew_test::reference {
namespace {

// The positions of one lane's items, by group. Group g has those from starts[g] up to starts[g + 1], in rising order.
struct sorted_positions {
  std::vector<std::size_t> starts;
  std::vector<std::int64_t> positions;

  sorted_positions(const grouping& groups, const lanes& id_at, std::int64_t lane, std::int64_t n)
      : starts(to_size(groups.count + 1)), positions(to_size(n)) {
    for (std::int64_t i = 0; i < n; ++i) {
      if (const std::int64_t id = groups.ids[id_at(lane, i)]; groups.holds(id)) ++starts[to_size(id)];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::int64_t i = n - 1; i >= 0; --i) {
      if (const std::int64_t id = groups.ids[id_at(lane, i)]; groups.holds(id)) positions[--starts[to_size(id)]] = i;
    }
  }
};

results scaled_by_weights(const group& g, bool by_root) {
  double weights = 0;
  for (const member& item : g.members) {
    const double weight = item.position == g.nowhere ? 1 : item.value.imag();
    weights += by_root ? weight * weight : weight;
  }
  return {weights == 0 ? 0 : sum(g)[0].real() / (by_root ? std::sqrt(weights) : weights)};
}

bool is_true(const member& item) { return item.value != 0.0; }

template <class Beats>
results extreme(const group& g, Beats beats) {
  member best = g.members.empty() ? member{0, g.nowhere} : g.members.front();
  for (const member& item : g.members) {
    if (std::isnan(best.value.real())) break;
    if (std::isnan(item.value.real()) || beats(item.value.real(), best.value.real())) best = item;
  }
  return {best.value, static_cast<double>(best.position)};
}

}  // namespace

void reduce(const tensor<number>& items, const grouping& groups, std::vector<tensor<number>>& outs,
            const fold& fold_group, old_values old, bool ends_with_position) {
  const std::int64_t n = items.extents[groups.axis];
  const lanes item_at(items.extents, groups.axis);
  const lanes id_at(groups.ids.extents, groups.axis, items.extents);
  const lanes out_at(outs[0].extents, groups.axis);
  group current{{}, n};

  const auto reduce_group = [&](const sorted_positions& sorted, std::int64_t lane, std::int64_t g) {
    current.members.clear();
    if (old.include_self) current.members.push_back({outs[0][out_at(lane, g)], n});
    for (std::size_t k = sorted.starts[to_size(g)]; k < sorted.starts[to_size(g + 1)]; ++k) {
      current.members.push_back({items[item_at(lane, sorted.positions[k])], sorted.positions[k]});
    }
    const results result = fold_group(current);
    const bool stays = old.keep_empty && current.members.size() == (old.include_self ? 1 : 0);
    const std::size_t first_written = stays ? outs.size() - (ends_with_position ? 1 : 0) : 0;
    for (std::size_t k = first_written; k < outs.size(); ++k) outs[k][out_at(lane, g)] = result.at(k);
  };

  // Neighbouring lanes with the same ids go together, so that the items are read a row at a time.
  for (std::int64_t first = 0, end = 0; first < item_at.count(); first = end) {
    while (end < item_at.count() && id_at(end, 0) == id_at(first, 0)) ++end;
    const sorted_positions sorted(groups, id_at, first, n);
    for (std::int64_t g = 0; g < groups.count; ++g) {
      for (std::int64_t lane = first; lane < end; ++lane) reduce_group(sorted, lane, g);
    }
  }
}

void gather(const tensor<number>& per_group, const grouping& groups, tensor<number>& out) {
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

results sum(const group& g) {
  number total = 0;
  for (const member& item : g.members) total += item.value;
  return {total};
}

results prod(const group& g) {
  number product = 1;
  for (const member& item : g.members) product *= item.value;
  return {product};
}

results mean(const group& g) { return {g.members.empty() ? number{} : sum(g)[0] / size_of(g)}; }
results floor_mean(const group& g) { return {std::floor(mean(g)[0].real())}; }
results sqrt_n(const group& g) { return {g.members.empty() ? number{} : sum(g)[0] / std::sqrt(size_of(g))}; }
results first(const group& g) { return {g.members.empty() ? number{} : g.members.front().value}; }
results last(const group& g) { return {g.members.empty() ? number{} : g.members.back().value}; }

results weighted_mean(const group& g) { return scaled_by_weights(g, false); }
results weighted_sqrt_n(const group& g) { return scaled_by_weights(g, true); }

results count(const group& g) {
  number total = 0;
  for (const member& item : g.members) total += item.position == g.nowhere ? item.value : number{1};
  return {total};
}

results any(const group& g) { return {std::any_of(g.members.begin(), g.members.end(), is_true) ? 1.0 : 0.0}; }
results all(const group& g) { return {std::all_of(g.members.begin(), g.members.end(), is_true) ? 1.0 : 0.0}; }

results min(const group& g) { return extreme(g, std::less<>{}); }
results max(const group& g) { return extreme(g, std::greater<>{}); }

fold if_empty(fold inner, number value) {
  return [inner = std::move(inner), value](const group& g) {
    results result = inner(g);
    if (g.members.empty()) result[0] = value;
    return result;
  };
}

}  // namespace strew_test::reference
