#include "support/generators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

namespace strew_test {
namespace {

using reference::grouping;

std::int64_t random_id(random_source& random, skew spread, std::int64_t m) {
  switch (spread) {
    case skew::hub: return random.chance(0.7) ? m / 3 : random.between(0, m - 1);
    case skew::power_law: return static_cast<std::int64_t>(std::pow(static_cast<double>(m + 1), random.fraction())) - 1;
    case skew::mostly_empty: return std::min(m - 1, random.between(1, 4) * m / 5 + random.between(0, 1));
    default: return random.between(0, m - 1);
  }
}

// Ids that put an item in no group, and that `kind` and the type of its entries can express.
std::vector<std::int64_t> outside_ids(group_kind kind, const element_type& type, std::int64_t m) {
  if (kind == group_kind::offsets) return {-1, m};
  if (kind == group_kind::starts) return {-1};
  std::vector<std::int64_t> ids;
  if (!takes_ids(kind)) return ids;
  for (const std::int64_t id : {std::int64_t{-1}, std::int64_t{-100}, m, m + 1, std::int64_t{1} << 32}) {
    if (type.holds(static_cast<double>(id))) ids.push_back(id);
  }
  return ids;
}

grouping random_groups(random_source& random, const outline& sizes, group_kind kind, const element_type& id_type) {
  const std::int64_t n = sizes.extents[sizes.axis];
  const std::int64_t m = sizes.group_count;
  const std::vector<std::int64_t> outside = outside_ids(kind, id_type, m);
  const double share_outside = m == 0 ? 1 : sizes.drops_items && !outside.empty() ? 0.15 : 0;

  grouping groups{tensor<std::int64_t>::filled(sizes.id_extents, 0), sizes.axis, m};
  const lanes at(sizes.id_extents, sizes.axis);
  std::vector<std::int64_t> ids(to_size(n));
  for (std::int64_t lane = 0; lane < at.count(); ++lane) {
    for (std::int64_t& id : ids) {
      id = random.chance(share_outside) ? random.one_of(outside) : random_id(random, sizes.spread, m);
    }
    if (kind != group_kind::index) std::sort(ids.begin(), ids.end());
    for (std::int64_t i = 0; i < n; ++i) {
      groups.ids[at(lane, i)] = kind == group_kind::size ? i / (n / m) : ids[to_size(i)];
    }
  }
  return groups;
}

void fit_to_kind(outline& sizes, group_kind kind) {
  std::int64_t& n = sizes.extents[sizes.axis];
  std::int64_t& m = sizes.group_count;
  if (kind == group_kind::lengths && m == 0) n = 0;
  if (kind == group_kind::size) {
    n = std::max<std::int64_t>(n, 1);
    m = std::clamp<std::int64_t>(m, 1, n);
    n -= n % m;
    sizes.id_extents.assign(sizes.extents.size(), 1);
  }
  sizes.id_extents[sizes.axis] = n;
}

// Draws values of one sample that both the input's type and the first output's hold exactly.
class value_source {
 public:
  value_source(random_source& random, const operation& op, std::int64_t n, std::int64_t m)
      : random_(&random),
        op_(&op),
        is_complex_(both_hold({0, 1})),
        has_negatives_(both_hold(-1)),
        has_fractions_(both_hold(0.25)),
        once_a_lane_(1 / static_cast<double>(n + 2)),
        rarity_(random.one_of({once_a_lane_, std::min(0.5, once_a_lane_ * static_cast<double>(m))})),
        centre_(has_negatives_ ? random.one_of({-40, 0, 40}) : 40),
        flipped_(random.chance(0.5)) {}

  number operator()() { return op_->outs[0].rounded(op_->input.rounded(draw())); }

 private:
  bool both_hold(number value) const { return op_->input.holds(value) && op_->outs[0].holds(value); }

  number draw() {
    switch (op_->expected.values) {
      case sample::factors: return factor();
      case sample::extremes: return extreme();
      case sample::flags: return random_->chance(rarity_) != flipped_ ? random_->one_of({1.0, 2.0}) : 0.0;
      default: return {addend(), is_complex_ ? addend() : 0};
    }
  }

  double addend() {
    return static_cast<double>(random_->between(has_negatives_ ? -28 : 0, 32)) * (has_fractions_ ? 0.25 : 1);
  }

  number factor() {
    if (random_->chance(std::min(0.3, 3 * once_a_lane_))) return random_->one_of({2.0, 2.0, 3.0, 0.0});
    const double sign = random_->chance(0.5) ? 1 : -1;
    return is_complex_ && random_->chance(0.5) ? number{0, sign} : number{sign};
  }

  // Geometric on both sides of the centre, so that a group of any size has few items at its extremes.
  double extreme() {
    constexpr double inf = std::numeric_limits<double>::infinity();
    if (has_fractions_ && flipped_ && random_->chance(rarity_)) return random_->one_of({inf, -inf, std::nan("")});
    const int distance = -std::ilogb(random_->fraction()) - 1;
    return centre_ + (random_->chance(0.5) ? distance : -distance);
  }

  random_source* random_;
  const operation* op_;
  bool is_complex_;
  bool has_negatives_;
  bool has_fractions_;
  double once_a_lane_;
  double rarity_;
  int centre_;
  bool flipped_;
};

std::vector<number> random_values(value_source source, std::int64_t count) {
  std::vector<number> values(to_size(count));
  std::generate(values.begin(), values.end(), source);
  return values;
}

}  // namespace

outline rows(std::int64_t n, std::int64_t m, std::int64_t width, skew spread) {
  return {{n, width}, {n, 1}, 0, m, spread};
}

outline small_outline(random_source& random, const element_type& id) {
  outline sizes;
  const std::size_t rank = random.one_of<std::size_t>({1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 8});
  sizes.axis = random.chance(0.4) ? 0 : to_size(random.between(0, static_cast<std::int64_t>(rank) - 1));
  for (std::size_t k = 0; k < rank; ++k) {
    sizes.extents.push_back(random.chance(0.01) ? 0 : random.between(1, rank > 4 ? 2 : 3));
  }
  if (rank <= 3 && sizes.axis != rank - 1) {
    // Around the multiples of every vector's length.
    const std::int64_t awkward = random.one_of({1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 128, 129});
    sizes.extents.back() = random.chance(0.8) ? awkward : random.between(1, 300);
  }

  const std::int64_t lane_count = std::max<std::int64_t>(element_count(with_extent(sizes.extents, sizes.axis, 1)), 1);
  const std::int64_t most = std::clamp<std::int64_t>(6000 / lane_count, 8, id.holds(1000) ? 1000 : 120);
  sizes.extents[sizes.axis] = random.between(0, random.one_of({std::int64_t{8}, most, most, most}));
  sizes.group_count = random.chance(0.03) ? 0 : random.between(1, random.one_of({std::int64_t{3}, most / 4, most}));

  const double share_batched = random.one_of({0.0, 0.0, 0.5, 1.0});
  const bool batches_columns = random.chance(0.4);
  for (std::size_t k = 0; k < rank; ++k) {
    const bool batched = (k < sizes.axis || batches_columns) && random.chance(share_batched);
    sizes.id_extents.push_back(k == sizes.axis || batched ? sizes.extents[k] : 1);
  }
  sizes.spread = random.one_of({skew::uniform, skew::hub, skew::power_law, skew::mostly_empty});
  sizes.drops_items = random.chance(0.3);
  return sizes;
}

grouping random_grouping(random_source& random, outline sizes, group_kind kind, const element_type& id) {
  fit_to_kind(sizes, kind);
  return random_groups(random, sizes, kind, id);
}

problem random_problem(random_source& random, const operation& op, const outline& sizes, group_kind kind) {
  problem task;
  task.groups = random_grouping(random, sizes, kind, op.id);
  const std::int64_t n = task.groups.item_count();
  const std::int64_t m = task.groups.count;
  task.input.extents = with_extent(sizes.extents, sizes.axis, op.gathers() ? m : n);
  task.input.values = random_values({random, op, n, m}, element_count(task.input.extents));
  return task;
}

void pad(random_source& random, grouping& groups, const element_type& id) {
  const std::int64_t m = groups.count;
  const std::int64_t outside = random.one_of(outside_ids(group_kind::index, id, m));
  const std::int64_t padding = random.one_of({std::int64_t{0}, m / 3, std::max<std::int64_t>(m - 1, 0), outside});
  const double share = random.one_of({0.0, 0.1, 0.5});
  for (std::int64_t& entry : groups.ids.values) {
    if (random.chance(share)) entry = padding;
  }
  groups.padding = padding;
}

void add_outliers(random_source& random, problem& task) {
  const std::int64_t size = length(task.input.values);
  const std::int64_t highest = random.one_of({0, 1 << 30});  // Else the error would seldom be about a negative result.
  for (std::int64_t k = random.between(1, 3); size > 0 && k > 0; --k) {
    task.input[random.between(0, size - 1)] = static_cast<double>(random.between(-(1 << 30), highest));
  }
}

void maybe_use_old_values(random_source& random, const operation& op, problem& task) {
  task.old_use = {random.chance(0.3), random.chance(0.3)};
  if (op.gathers() || (!task.old_use.include_self && !task.old_use.keep_empty)) return;
  const shape out_extents = with_extent(task.input.extents, task.groups.axis, task.groups.count);
  task.old = random_values({random, op, 2, 1}, element_count(out_extents));
}

double order_sensitive_value(random_source& random) {
  const double mantissa = random.fraction() / 3 - 1.0 / 6;
  return std::ldexp(mantissa, static_cast<int>(random.between(-8, 8)));
}

void make_order_sensitive(random_source& random, problem& task) {
  for (number& value : task.input.values) value = {order_sensitive_value(random), order_sensitive_value(random)};

  // One unsorted column may be summed in double, which shows its order only beside large terms that cancel. Those would
  // hide the order of a sum in float, so the largest group gets none.
  const std::vector<std::int64_t>& ids = task.groups.ids.values;
  if (ids.size() != task.input.values.size() || std::is_sorted(ids.begin(), ids.end())) return;
  std::map<std::int64_t, std::vector<std::size_t>> members;
  std::size_t largest = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    members[ids[i]].push_back(i);
    largest = std::max(largest, members[ids[i]].size());
  }
  for (const auto& [id, items] : members) {
    if (items.size() < 100 || items.size() == largest) continue;
    task.input.values[items[items.size() / 4]] = 0x1p40;
    task.input.values[items[items.size() / 2]] = -0x1p40;
  }
}

phrasing random_phrasing(random_source& random, group_kind kind) {
  const auto any_layout = [&] { return random.chance(0.5) ? layout::dense : random.one_of(writable_layouts); };
  phrasing how;
  how.kind = kind;
  how.planned = random.chance(0.25);
  how.states_count = random.chance(0.5);
  if (random.chance(0.5)) how.dim = random.one_of({dim_style::from_the_front, dim_style::from_the_end});
  how.expands_groups = random.chance(0.15);
  how.any_order = random.chance(0.2);
  how.unchecked = random.chance(0.2);
  how.input_layout = any_layout();
  how.groups_layout = any_layout();
  how.out_layout = any_layout();
  return how;
}

}  // namespace strew_test
