#include "behaviour/numerics/support/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <sstream>
#include <utility>

#include "strew/core/error.hpp"

namespace strew_test::numerics {
namespace {

const element_type int64_type = element_type_of<std::int64_t>();

tensor<number> numbers_of(const tensor<double>& reals) {
  return {reals.extents, {reals.values.begin(), reals.values.end()}};
}

tensor<double> values_of(const tensor<estimate>& results) {
  tensor<double> reals{results.extents, {}};
  reals.values.reserve(results.values.size());
  for (const estimate& result : results.values) reals.values.push_back(result.value);
  return reals;
}

// The product of the extents after `axis`.
std::int64_t columns_of(const shape& extents, std::size_t axis) { return row_major_strides(extents)[axis]; }

}  // namespace

bool can_overwrite(const routine& verb, in_place target) {
  if (verb.verb == pass::reduce || verb.has(gathers | weighs | takes_old) || verb.item.size != verb.result.size)
    return false;
  return target != in_place::over_upstream || (verb.is_softmax() && verb.is_backward());
}

bool is_close(double actual, estimate expected, const routine& verb) {
  const double nearest = verb.result.rounded(expected.value).real();
  if (std::isnan(nearest)) return std::isnan(actual);
  if (actual == nearest || actual == expected.value) return true;
  if (expected.scale == 0 || !std::isfinite(expected.value)) return false;
  const double underflow = verb.result.size == 2 ? 0x1p-24 : verb.result.size == 4 ? 0x1p-120 : 0x1p-1000;
  return std::abs(actual - expected.value) <=
         verb.epsilon() * expected.scale + verb.result.epsilon * std::abs(expected.value) + underflow;
}

trial::trial(const backend& owner, const routine& verb, exercise task, const wording& how)
    : owner_(&owner), verb_(&verb), task_(std::move(task)), how_(how) {
  if (!can_overwrite(verb, how.overwrites)) how_.overwrites = in_place::no;
  static_cast<reference::old_values&>(call.options) = task_.old_use;
  call.options.any_order = how.any_order;
  call.options.unchecked = how.unchecked;
  call.split_ties = task_.split_ties;
  call.scale_by_frequency = task_.scale_by_frequency;
  place_groups();
  place_items();
  if (verb.is_backward()) {
    place_backward_arguments();
  } else {
    place_results();
  }
}

void trial::place_groups() {
  reference::grouping groups = task_.groups;
  if (verb_->has(omits_count)) how_.states_count = false;
  if (verb_->is_softmax() && takes_ids(how_.kind) && !how_.states_count && !how_.planned) {
    // Nothing tells the call the number of groups, so no id is too large.
    for (std::int64_t& id : groups.ids.values) {
      if (id < groups.count || id == groups.padding) continue;
      how_.states_count |= how_.kind == group_kind::sorted_index;
      if (!how_.states_count) id = -1;
    }
    if (how_.spreads_ids && !how_.states_count) {
      constexpr std::int64_t spacing = 1'000'003;
      for (std::int64_t& id : groups.ids.values) id *= spacing;
      groups.count *= spacing;
      if (groups.padding) *groups.padding *= spacing;
    }
  }
  if (verb_->is_softmax() && takes_ids(how_.kind) && how_.planned && how_.spreads_ids) {
    // Far fewer than above, since a plan for a GPU has a bit for each group.
    const auto spread = [](std::int64_t& id) { id *= id > 0 && id <= INT32_MAX ? 23 : 1; };
    std::for_each(groups.ids.values.begin(), groups.ids.values.end(), spread);
    spread(groups.count);
    if (groups.padding) spread(*groups.padding);
  }
  const shape items = with_extent(task_.source.extents, groups.axis, groups.item_count());
  const staged_groups staged = stage_groups(*owner_, int64_type, groups, items, how_);
  call.groups = staged.raw;
  call.options.dim = staged.dim;
  call.options.skip_out_of_range = takes_ids(how_.kind) && groups.has_bad_ids();
}

void trial::place_items() {
  if (verb_->is_backward() && verb_->is_softmax()) return;
  tensor<double> source = task_.source;
  const bool has_saved_all = verb_->is_backward() && verb_->formulas.size() == 1 && verb_->formulas[0].has_position();
  if (has_saved_all && !verb_->has(weighs)) source.values.assign(source.values.size(), nan);
  call.input = place_input(verb_->item, source, how_.input_layout, in_place::over_input);

  if (task_.lookup) {
    tensor<number> ids = as_numbers(task_.lookup->ids);
    ids.extents = {length(ids.values)};
    call.ids = placed(*owner_, element_type_of<std::int32_t>(), ids, how_.other_layout);
    call.padding = task_.lookup->padding;
    call.options.skip_out_of_range |= task_.lookup->has_bad_ids();
  }
  if (verb_->has(weighs)) {
    call.weights =
        placed(*owner_, verb_->item, numbers_of({weight_extents(), task_.weights.values}), how_.other_layout);
  }
}

// [n], [t, n], or the items' leading extents.
shape trial::weight_extents() const {
  const shape& lined_up = task_.weights.extents;
  const std::int64_t n = lined_up[task_.axis()];
  if (task_.sets > 0) return {task_.sets, n};
  const bool is_flat = with_extent(lined_up, task_.axis(), 1) == shape(lined_up.size(), 1);
  return is_flat ? shape{n} : shape(lined_up.begin(), lined_up.end() - 1);
}

void trial::place_results() {
  const shape extents = task_.result_extents(*verb_);
  if (verb_->is_softmax() && outs_.empty()) add_output(verb_->result, extents);
  const bool uses_old = task_.old_use.include_self || task_.old_use.keep_empty;
  const std::int64_t columns = columns_of(extents, task_.axis());
  const bool may_narrow =
      columns > 0 && columns_of(task_.groups.ids.extents, task_.axis()) == 1 && !how_.expands_groups;

  for (std::size_t k = 0; k < verb_->formulas.size(); ++k) {
    const formula& each = verb_->formulas[k];
    std::vector<double> old = uses_old ? task_.old[k].values : std::vector<double>{};
    if (each.kind != fold::count) {
      add_output(verb_->result, extents, old);
    } else if (how_.narrows_counts && may_narrow) {
      shape narrow(extents.begin(), extents.begin() + static_cast<std::ptrdiff_t>(task_.axis()) + 1);
      if (how_.states_count) narrow.resize(extents.size(), 1);
      old.resize(old.size() / to_size(columns));  // The old counts are all alike.
      add_output(int64_type, narrow, old);
    } else {
      add_output(int64_type, extents, old);
    }
    if (each.has_position()) add_output(int64_type, extents);
  }
}

void trial::place_backward_arguments() {
  const estimates results = forward(*verb_, task_);
  auto result = results.begin();
  const auto save = [&](const element_type& type) {
    call.saved.push_back(placed(*owner_, type, numbers_of(values_of(*result++)), how_.other_layout));
  };
  if (verb_->is_softmax()) {
    call.saved = {place_input(verb_->result, values_of(*result), how_.other_layout, in_place::over_input)};
  }
  for (const formula& each : verb_->formulas) {
    save(each.has_gradient() ? verb_->result : int64_type);
    if (each.has_position()) save(int64_type);
  }

  for (std::size_t k = 0; k < task_.upstream.size(); ++k) {
    tensor<double>& upstream = task_.upstream[k];
    if (how_.upstream_layout >= layout::broadcast_rows && !upstream.values.empty()) {
      upstream.values.assign(upstream.values.size(), upstream[0]);
    }
    call.upstream.push_back(place_input(verb_->result, upstream, how_.upstream_layout, in_place::over_upstream));
    if (verb_->has(takes_old)) {
      call.old.push_back(placed(*owner_, verb_->result, numbers_of(task_.old[k]), how_.other_layout));
    }
  }

  if (!outs_.empty()) return;
  for (const tensor<double>* each : parameters(*verb_, task_)) {
    add_output(verb_->result, each == &task_.weights ? weight_extents() : each->extents);
  }
}

void trial::add_output(const element_type& type, const shape& extents, const std::vector<double>& initial) {
  outs_.push_back({{*owner_, type, extents, how_.out_layout}, {initial.begin(), initial.end()}});
  call.outs.push_back(outs_.back().memory.view());
}

raw_view trial::place_input(const element_type& type, const tensor<double>& values, layout style, in_place role) {
  if (how_.overwrites != role) return placed(*owner_, type, numbers_of(values), style);
  add_output(type, values.extents, values.values);
  return call.outs.back();
}

void trial::reset() {
  for (output& out : outs_) out.memory.write(out.initial);
}

void trial::run(const backend& where) {
  reset();
  verb_->run(where, call);
}

std::vector<tensor<number>> trial::outputs() const {
  std::vector<tensor<number>> values;
  values.reserve(outs_.size());
  for (const output& out : outs_) values.push_back(out.memory.read());
  return values;
}

testing::AssertionResult trial::is_right(const backend& where) {
  const auto failure = [&] {
    return testing::AssertionFailure() << description() << " under " << where.name() << ": ";
  };
  try {
    run(where);
  } catch (const strew::error& error) {
    return failure() << error.what();
  }
  const std::vector<tensor<number>> actual = outputs();
  const estimates expected = answer(*verb_, task_);
  for (std::size_t k = 0; k < actual.size(); ++k) {
    const std::int64_t size = length(actual[k].values);
    for (std::int64_t i = 0; i < size; ++i) {
      const estimate wanted = expected.at(k)[i * (length(expected[k].values) / size)];  // Counts may have one column.
      if (is_close(actual[k][i].real(), wanted, *verb_)) continue;
      return failure() << "element " << i << " of output " << k << ' ' << to_string(actual[k].extents) << " is "
                       << actual[k][i].real() << " instead of " << wanted.value << " ± " << wanted.scale << " epsilons";
    }
    if (!outs_[k].memory.gaps_are_intact()) return failure() << "it wrote between the elements of output " << k;
  }
  return testing::AssertionSuccess();
}

std::string trial::description() const {
  std::ostringstream text;
  text << verb_->name << " of " << to_string(task_.source.extents) << ' ' << name_of(how_.input_layout);
  if (task_.lookup) text << ", ids " << to_string(call.ids.extents);
  if (call.padding) text << " padded by " << *call.padding;
  if (verb_->has(weighs)) text << ", weights " << to_string(call.weights.extents);
  text << ", " << (how_.planned ? "a plan " : "") << name_of(how_.kind) << ' ' << to_string(call.groups.entries.extents)
       << " with strides " << to_string(call.groups.entries.strides);
  if (call.groups.padding) text << " padded by " << *call.groups.padding;
  text << ", " << task_.groups.count << (call.groups.count ? " stated" : "") << " groups, out "
       << name_of(how_.out_layout);
  if (verb_->is_backward()) text << ", upstream " << name_of(how_.upstream_layout);
  if (how_.overwrites != in_place::no) text << " in place";
  text << describe(call.options);
  if (call.split_ties) text << " split_ties()";
  if (call.scale_by_frequency) text << " scale_by_frequency()";
  return text.str();
}

}  // namespace strew_test::numerics
