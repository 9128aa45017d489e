#include "behaviour/numerics/support/exercise.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace strew_test::numerics {
namespace {

using offsets = std::vector<std::int64_t>;

shape with_sets(shape extents, std::int64_t sets, std::int64_t extent) {
  if (sets > 0) extents.insert(extents.begin(), extent);
  return extents;
}

// Where each element of the items comes from.
class item_map {
 public:
  explicit item_map(const exercise& task) : task_(&task), extents_(task.item_extents()) {
    const std::size_t axis = task.axis();
    const lanes item_at(extents_, axis);
    const lanes row_at(with_sets(task.source.extents, task.sets, 1), axis, extents_);
    source_.resize(to_size(element_count(extents_)));
    for (std::int64_t lane = 0; lane < item_at.count(); ++lane) {
      for (std::int64_t i = 0; i < extents_[axis]; ++i) {
        const std::int64_t row = task.lookup ? task.lookup->ids[i] : i;
        source_[to_size(item_at(lane, i))] = !task.lookup || task.lookup->holds(row) ? row_at(lane, row) : -1;
      }
    }
    if (is_weighted()) weight_ = broadcast_offsets(task.weights.extents, extents_);
  }

  bool is_weighted() const { return !task_->weights.extents.empty(); }
  std::int64_t source_of(std::int64_t element) const { return source_[to_size(element)]; }
  std::int64_t weight_of(std::int64_t element) const { return weight_[to_size(element)]; }
  double weight(std::int64_t element) const { return is_weighted() ? task_->weights[weight_of(element)] : 1; }

  // Calls visit(the offset of a group's result, its members, their elements).
  template <class Visit>
  void for_each_group(Visit visit) const {
    const reference::grouping& groups = task_->groups;
    const std::size_t axis = task_->axis();
    const lanes item_at(extents_, axis);
    const lanes id_at(with_sets(groups.ids.extents, task_->sets, 1), axis, extents_);
    const lanes result_at(with_extent(extents_, axis, groups.count), axis);
    std::vector<members> by_id(to_size(groups.count));
    offsets elements;
    for (std::int64_t lane = 0; lane < item_at.count(); ++lane) {
      for (std::int64_t i = 0; i < extents_[axis]; ++i) {
        const std::int64_t id = groups.ids[id_at(lane, i)];
        const std::int64_t element = item_at(lane, i);
        if (!groups.holds(id) || source_of(element) < 0) continue;
        by_id[to_size(id)].push_back({task_->source[source_of(element)] * weight(element), i, weight(element)});
      }
      for (std::int64_t g = 0; g < groups.count; ++g) {
        elements.clear();
        for (const member& item : by_id[to_size(g)]) elements.push_back(item_at(lane, item.position));
        visit(result_at(lane, g), by_id[to_size(g)], elements);
        by_id[to_size(g)].clear();
      }
    }
  }

 private:
  const exercise* task_;
  shape extents_;
  offsets source_;  // -1 for a dropped item.
  offsets weight_;
};

members with_old(const exercise& task, std::size_t k, std::int64_t result, members group) {
  if (task.old_use.include_self) group.insert(group.begin(), {task.old[k][result], -1});
  return group;
}

tensor<estimate> totals(const shape& extents, const std::vector<tally>& sums) {
  tensor<estimate> all{extents, {}};
  all.values.reserve(sums.size());
  for (const tally& sum : sums) all.values.push_back(sum.total());
  return all;
}

estimates reduced(const routine& verb, const exercise& task) {
  estimates outs;
  for (const formula& each : verb.formulas) {
    outs.resize(outs.size() + (each.has_position() ? 2 : 1), tensor<estimate>::filled(task.result_extents(verb), {}));
  }
  const std::int64_t n = task.item_extents()[task.axis()];
  item_map(task).for_each_group([&](std::int64_t result, const members& items, const offsets&) {
    auto out = outs.begin();
    for (std::size_t k = 0; k < verb.formulas.size(); ++k) {
      const formula& each = verb.formulas[k];
      const members group = with_old(task, k, result, items);
      (*out++)[result] = items.empty() && task.old_use.keep_empty ? estimate{task.old[k][result]} : each.value(group);
      if (!each.has_position()) continue;
      const std::int64_t position = each.position(group);
      (*out++)[result] = {static_cast<double>(position < 0 ? n : position)};
    }
  });
  return outs;
}

tensor<estimate> normalised(const routine& verb, const exercise& task, bool is_backward) {
  const double outside = verb.takes_log() && !is_backward ? -inf : 0;
  auto out = tensor<estimate>::filled(task.item_extents(), {outside});
  item_map(task).for_each_group([&](std::int64_t, members group, const offsets& elements) {
    std::vector<estimate> results = softmax(group, verb.takes_log());
    if (is_backward) {
      std::vector<double> upstream;
      for (std::size_t k = 0; k < group.size(); ++k) {
        group[k].value = verb.result.rounded(results[k].value).real();
        upstream.push_back(task.upstream[0][elements[k]]);
      }
      results = softmax_gradient(group, upstream, verb.takes_log());
    }
    for (std::size_t k = 0; k < group.size(); ++k) out[elements[k]] = results[k];
  });
  return out;
}

// For each element of the table, by how much its gradient is scaled. A look-up in no group does not count.
std::vector<double> frequency_factors(const exercise& task, const item_map& items) {
  std::vector<double> factors(task.source.values.size(), 0);
  items.for_each_group([&](std::int64_t, const members&, const offsets& elements) {
    for (const std::int64_t element : elements) ++factors[to_size(items.source_of(element))];
  });
  for (double& factor : factors) factor = task.scale_by_frequency ? 1 / std::max(factor, 1.0) : 1;
  return factors;
}

estimates estimate_gradients(const routine& verb, const exercise& task) {
  const item_map items(task);
  const std::vector<double> factors = frequency_factors(task, items);
  std::vector<tally> of_source(task.source.values.size());
  std::vector<tally> of_weights(task.weights.values.size());
  estimates of_old(verb.formulas.size(), tensor<estimate>::filled(task.result_extents(verb), {}));

  items.for_each_group([&](std::int64_t result, const members& group, const offsets& elements) {
    for (std::size_t k = 0; k < verb.formulas.size(); ++k) {
      const double upstream = task.upstream[k][result];
      if (group.empty() && task.old_use.keep_empty) {
        of_old[k][result] = {upstream};
        continue;
      }
      const members all = with_old(task, k, result, group);
      std::vector<estimate> slopes = verb.formulas[k].derivatives(all, task.split_ties);
      if (verb.formulas[k].kind == fold::logsumexp && task.old_use.include_self && !verb.has(takes_old)) {
        // Only the rounded result tells the share of the old value.
        const double size = std::abs(verb.formulas[k].value(all).value);
        for (estimate& share : slopes) share.scale += share.value == 0 ? 0 : share.value * size;
      }
      auto slope = slopes.begin();
      if (task.old_use.include_self) {
        tally product;
        product.add(*slope++, upstream);
        of_old[k][result] = product.total();
      }
      for (const std::int64_t element : elements) {
        const std::size_t from = to_size(items.source_of(element));
        of_source[from].add(*slope, upstream * items.weight(element) * factors[from]);
        if (items.is_weighted()) {
          of_weights[to_size(items.weight_of(element))].add(*slope, upstream * task.source.values[from]);
        }
        ++slope;
      }
    }
  });

  estimates outs;
  if (!verb.has(omits_source_gradient)) outs.push_back(totals(task.source.extents, of_source));
  if (verb.has(weighs) && !verb.has(omits_weight_gradient)) outs.push_back(totals(task.weights.extents, of_weights));
  if (verb.has(takes_old)) outs.insert(outs.end(), of_old.begin(), of_old.end());
  return outs;
}

}  // namespace

shape exercise::item_extents() const {
  return with_sets(with_extent(source.extents, groups.axis, groups.item_count()), sets, sets);
}

shape exercise::result_extents(const routine& verb) const {
  return verb.is_softmax() ? item_extents() : with_extent(item_extents(), axis(), groups.count);
}

estimates forward(const routine& verb, const exercise& task) {
  return verb.is_softmax() ? estimates{normalised(verb, task, false)} : reduced(verb, task);
}

estimates answer(const routine& verb, const exercise& task) {
  if (!verb.is_backward()) return forward(verb, task);
  return verb.is_softmax() ? estimates{normalised(verb, task, true)} : estimate_gradients(verb, task);
}

void poison_the_unused(exercise& task) {
  exercise used = task;
  std::fill(task.source.values.begin(), task.source.values.end(), nan);
  std::fill(task.weights.values.begin(), task.weights.values.end(), nan);
  const item_map items(used);
  items.for_each_group([&](std::int64_t, const members&, const offsets& elements) {
    for (const std::int64_t element : elements) {
      task.source[items.source_of(element)] = used.source[items.source_of(element)];
      if (items.is_weighted()) task.weights[items.weight_of(element)] = items.weight(element);
    }
  });
}

long double loss(const routine& verb, const exercise& task) {
  const estimates outs = forward(verb, task);
  auto out = outs.begin();
  long double sum = 0;
  for (std::size_t k = 0; k < task.upstream.size(); ++k) {
    for (std::int64_t i = 0; i < length(out->values); ++i) {
      if (std::isfinite((*out)[i].value)) sum += static_cast<long double>(task.upstream[k][i]) * (*out)[i].value;
    }
    out += !verb.is_softmax() && verb.formulas[k].has_position() ? 2 : 1;
  }
  return sum;
}

std::vector<tensor<double>*> parameters(const routine& verb, exercise& task) {
  std::vector<tensor<double>*> all;
  if (!verb.has(omits_source_gradient)) all.push_back(&task.source);
  if (verb.has(weighs) && !verb.has(omits_weight_gradient)) all.push_back(&task.weights);
  for (std::size_t k = 0; verb.has(takes_old) && k < task.old.size(); ++k) all.push_back(&task.old[k]);
  return all;
}

}  // namespace strew_test::numerics
