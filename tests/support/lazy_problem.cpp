#include "support/lazy_problem.hpp"

#include <utility>

namespace strew_test {
namespace {

void fit_to_form(outline& sizes, const lazy_form& form) {
  const std::size_t last = sizes.extents.size() - 1;
  if (has_quantized_table(form.items)) {
    const std::int64_t n = sizes.extents[sizes.axis];
    const std::int64_t width = element_count(with_extent(sizes.extents, sizes.axis, 1));
    sizes.id_extents = {n, last == 1 && sizes.axis == 0 ? sizes.id_extents[1] : 1};
    sizes.extents = {n, width};
    sizes.axis = 0;
  } else if (form.call == verb::dot && sizes.axis == last) {
    if (last == 0) sizes.extents.push_back(1);
    std::swap(sizes.extents.front(), sizes.extents[last]);
    sizes.axis = 0;
  }
}

// The items of every third group, by the first line of ids.
std::vector<bool> items_of_some_groups(random_source& random, const reference::grouping& groups) {
  const lanes at(groups.ids.extents, groups.axis);
  const std::int64_t chosen = random.between(0, 2);
  std::vector<bool> doomed;
  for (std::int64_t i = 0; at.count() > 0 && i < groups.item_count(); ++i) {
    doomed.push_back(groups.ids[at(0, i)] % 3 == chosen);
  }
  return doomed;
}

void take(made_items items, const operation& op, problem& task) {
  task.input = std::move(items.values);
  if (!op.expected.sees_weights) {
    for (number& value : task.input.values) value.imag(0);
  }
  task.lazy = std::move(static_cast<staged_items&>(items));
}

problem dot_problem(item_maker maker, const operation& op, const outline& sizes) {
  item_slot slot{sizes.extents, sizes.axis};
  slot.is_counted = slot.columns_alike = true;
  problem task;
  take(maker.make(op.lazy->items, slot), op, task);
  const std::size_t last = sizes.extents.size() - 1;
  task.groups = {tensor<std::int64_t>::filled(with_extent(shape(last + 1, 1), last, sizes.extents[last]), 0), last, 1};
  return task;
}

}  // namespace

phrasing random_lazy_phrasing(random_source& random, const operation& op) {
  phrasing how = random_phrasing(random, random_kind(random, op.lazy->groups));
  how.planned = op.lazy->groups == family::plans;
  return how;
}

problem random_lazy_problem(random_source& random, const backend& owner, const operation& op, outline sizes,
                            const phrasing& how, const item_style& style, std::int64_t t) {
  const lazy_form& form = *op.lazy;
  fit_to_form(sizes, form);
  item_maker maker(random, owner, style);
  if (form.call == verb::dot) return dot_problem(maker, op, sizes);

  problem task;
  task.groups = random_grouping(random, sizes, how.kind, op.id);
  if (how.kind == group_kind::index && sizes.drops_items && random.chance(0.5)) pad(random, task.groups, op.id);
  item_slot slot{with_extent(sizes.extents, sizes.axis, task.groups.item_count()), sizes.axis};
  if (random.chance(0.6)) slot.doomed = items_of_some_groups(random, task.groups);

  if (form.call == verb::reduce) {
    take(maker.make(form.items, slot), op, task);
  } else {
    constexpr std::size_t most_axes = 8;
    take(maker.make_scatter_items(form.items, slot, slot.extents.size() < most_axes ? t : 0), op, task);
  }
  if (task.lazy->has_weight_axis) {
    task.groups.ids.extents.insert(task.groups.ids.extents.begin(), 1);
    ++task.groups.axis;
  }
  return task;
}

}  // namespace strew_test
