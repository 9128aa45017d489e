#include "behaviour/numerics/support/random_exercise.hpp"

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace strew_test::numerics {
namespace {

// The exponent of a huge number, whose square is out of range, but of which a long sum is not.
int huge_exponent(const element_type& type) { return type.size == 8 ? 700 : type.holds(0x1p90) ? 90 : 9; }

// Magnitudes from 1/2 to 2, whose products stay in range, then stretched and shifted where nothing multiplies them. On
// extreme terrain they are then scaled by a power of two: all by the same, or each by its own.
class value_source {
 public:
  value_source(random_source& random, const routine& verb, terrain values, std::int64_t n) : random_(&random) {
    if (values == terrain::smooth) return;
    const double once_a_lane = 1 / static_cast<double>(n + 2);
    share_tied_ = random.one_of({0.0, 0.1, 0.9});
    share_zero_ = random.one_of({0.0, once_a_lane, 3 * once_a_lane});
    is_short_ = verb.has(weighs);
    const bool is_extreme = values == terrain::extreme && verb.item.epsilon != 0 && !verb.computes(fold::energy);
    if (is_extreme) {
      const int huge = huge_exponent(verb.item);
      exponents_ = {-huge, 0, huge};
      if (random.chance(0.75)) exponents_ = {random.one_of(exponents_)};
    }
    if (verb.computes(fold::prod)) return;
    stretch_ = verb.item.epsilon == 0 ? 100 : random.one_of({1, 1, 8, 30});
    shift_ = random.one_of({0, 0, 1000, -1000});
    if (is_extreme && verb.item.size > 2 && !is_short_) shift_ *= 0x1p-10 / verb.item.epsilon;
    if (is_extreme && verb.item.size == 2) shift_ /= 32;
    const bool is_exponential = verb.is_softmax() || (verb.formulas.size() == 1 && verb.computes(fold::logsumexp));
    if (!is_exponential || verb.has(weighs)) return;
    share_masked_ = random.one_of({0.0, 0.2, 0.9});
    if (is_extreme) mask_ = finite_mask(verb.item);
    if (!verb.is_backward()) share_broken_ = random.one_of({0.0, 2 * once_a_lane});
  }

  double operator()() const {
    if (random_->chance(share_masked_)) return mask_;
    if (random_->chance(share_broken_)) return random_->one_of({inf, nan});
    const double value = is_short_ ? std::round(unscaled() * 256) / 256 : unscaled();
    return exponents_.empty() ? value : std::ldexp(value, random_->one_of(exponents_));
  }

 private:
  double unscaled() const {
    if (random_->chance(share_zero_)) return shift_;
    const double exponent = random_->chance(share_tied_) ? random_->one_of({-1, 1}) : 2 * random_->fraction() - 1;
    return shift_ + stretch_ * random_->one_of({-1, 1}) * std::exp2(exponent);
  }

  double finite_mask(const element_type& type) const {
    if (type.size == 2) return -1e4;
    const double lowest = type.size == 4 ? std::numeric_limits<float>::lowest() : std::numeric_limits<double>::lowest();
    return random_->one_of({-1e9, lowest});
  }

  random_source* random_;
  bool is_short_ = false;  // So that weighted values are exact, and tie for the library when they do here.
  std::vector<int> exponents_;
  double stretch_ = 1;
  double shift_ = 0;
  double mask_ = -inf;
  double share_tied_ = 0;
  double share_zero_ = 0;
  double share_masked_ = 0;
  double share_broken_ = 0;
};

template <class Draw>
tensor<double> drawn(const shape& extents, const element_type& type, Draw draw) {
  auto all = tensor<double>::filled(extents, 0);
  for (double& value : all.values) value = type.rounded(draw()).real();
  return all;
}

reference::grouping random_lookup(random_source& random, const shape& items, std::size_t axis, bool drops_items) {
  const element_type id = element_type_of<std::int32_t>();
  const std::int64_t n = items[axis];
  outline sizes{items, with_extent(shape(items.size(), 1), axis, n), axis};
  sizes.group_count = random.between(1, random.one_of({std::int64_t{3}, n / 4 + 5, n + 5}));
  sizes.spread = random.one_of({skew::uniform, skew::hub, skew::power_law});
  sizes.drops_items = drops_items && random.chance(0.4);
  reference::grouping rows = random_grouping(random, sizes, group_kind::index, id);
  if (drops_items && random.chance(0.7)) pad(random, rows, id);
  return rows;
}

shape random_weight_extents(random_source& random, const routine& verb, const exercise& task) {
  shape extents = task.item_extents();
  const bool has_heads = !verb.has(takes_sets) && extents.size() > 2 && task.axis() + 1 < extents.size();
  if (has_heads && random.chance(0.5)) return with_extent(extents, extents.size() - 1, 1);
  for (std::size_t k = task.sets > 0 ? 1 : 0; k < extents.size(); ++k) {
    if (k != task.axis()) extents[k] = 1;
  }
  return extents;
}

}  // namespace

wording random_wording(random_source& random, const routine& verb, bool is_dense) {
  wording how;
  do {
    static_cast<phrasing&>(how) =
        random_phrasing(random, random.chance(0.3) ? group_kind::index : random.one_of(group_kinds));
  } while (!verb.takes(how.kind, how.planned));
  how.overwrites = random.one_of({in_place::no, in_place::over_input, in_place::over_upstream});
  how.narrows_counts = random.chance(0.5);
  how.spreads_ids = random.chance(0.3);
  if (is_dense) {
    how.input_layout = how.groups_layout = how.out_layout = layout::dense;
    how.expands_groups = false;
  } else {
    if (random.chance(0.5)) how.other_layout = random.one_of(writable_layouts);
    if (random.chance(0.5)) how.upstream_layout = random.one_of(writable_layouts);
    if (random.chance(0.1)) how.upstream_layout = random.one_of({layout::broadcast_rows, layout::broadcast_columns});
  }
  return how;
}

exercise random_exercise(random_source& random, const routine& verb, const outline& sizes, const wording& how,
                         terrain values) {
  const element_type id = element_type_of<std::int64_t>();
  exercise task;
  task.groups = random_grouping(random, sizes, how.kind, id);
  if (takes_ids(how.kind) && random.chance(0.15)) pad(random, task.groups, id);
  const std::int64_t n = task.groups.item_count();
  shape source = with_extent(sizes.extents, sizes.axis, n);
  if (verb.has(gathers)) {
    task.lookup = random_lookup(random, source, sizes.axis, random.chance(0.5));
    source[sizes.axis] = task.lookup->count;
    task.scale_by_frequency = verb.is_backward() && values != terrain::smooth && random.chance(0.3);
  }

  const value_source draw(random, verb, values, n);
  const value_source draw_smooth(random, verb, terrain::smooth, n);
  task.source = drawn(source, verb.item, draw);
  if (verb.has(weighs)) {
    constexpr std::size_t most_axes = 8;
    const bool is_plain_plan =
        task.groups.has_one_lane() && !how.expands_groups && (sizes.axis == 0 || how.dim == dim_style::from_the_front);
    if (verb.has(takes_sets) && source.size() < most_axes && (!how.planned || is_plain_plan)) {
      task.sets = random.between(0, 3);
    }
    task.weights = drawn(random_weight_extents(random, verb, task), verb.item, [&] {
      return values == terrain::smooth ? draw_smooth() : random.one_of({-2.0, -0.5, 0.0, 0.75, 1.0, 1.0, 1.5});
    });
    if (values == terrain::extreme && verb.computes(fold::weighted_mean)) {
      const int exponent = random.one_of({-1, 1}) * huge_exponent(verb.item);
      for (double& weight : task.weights.values) weight = std::ldexp(std::abs(weight), exponent);
    }
  }
  if (verb.item.epsilon != 0) poison_the_unused(task);

  const shape results = task.result_extents(verb);
  if (verb.is_softmax()) {
    task.upstream = {drawn(results, verb.result, draw_smooth)};
    return task;
  }
  task.old_use = {verb.can_include_self() && random.chance(0.35), random.chance(0.3)};
  task.split_ties = random.chance(0.5);
  for (const formula& each : verb.formulas) {
    const auto old = [&] { return each.has_gradient() ? verb.item.rounded(draw()) : 3; };
    task.old.push_back(drawn(results, verb.result, old));
    if (verb.is_backward()) task.upstream.push_back(drawn(results, verb.result, draw_smooth));
  }
  return task;
}

}  // namespace strew_test::numerics
