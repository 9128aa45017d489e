#include "support/staged_call.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

namespace strew_test {
namespace {

using reference::grouping;

constexpr double other_old_value = 77;  // In outputs after the first.

std::int64_t item_count(const grouping& groups) { return groups.ids.extents[groups.axis]; }

bool has_one_lane(const grouping& groups) {
  return with_extent(groups.ids.extents, groups.axis, 1) == shape(groups.ids.extents.size(), 1);
}

bool is_sorted(const grouping& groups) {
  const lanes at(groups.ids.extents, groups.axis);
  for (std::int64_t lane = 0; lane < at.count(); ++lane) {
    for (std::int64_t i = 1; i < item_count(groups); ++i) {
      if (groups.ids[at(lane, i)] < groups.ids[at(lane, i - 1)]) return false;
    }
  }
  return true;
}

bool drops_items(const grouping& groups) {
  const auto& ids = groups.ids.values;
  return !std::all_of(ids.begin(), ids.end(), [&](std::int64_t id) { return groups.holds(id); });
}

bool has_equal_sizes(const grouping& groups) {
  const std::int64_t n = item_count(groups);
  if (!has_one_lane(groups) || n == 0 || groups.count == 0 || n % groups.count != 0) return false;
  for (std::int64_t i = 0; i < n; ++i) {
    if (groups.ids[i] != i / (n / groups.count)) return false;
  }
  return true;
}

// The ids, offsets, starts or lengths that say the same as `groups`, at the items' rank.
tensor<std::int64_t> entries_of(group_kind kind, const grouping& groups) {
  if (takes_ids(kind)) return groups.ids;
  const std::int64_t count = groups.count + (kind == group_kind::offsets ? 1 : 0);
  auto entries = tensor<std::int64_t>::filled(with_extent(groups.ids.extents, groups.axis, count), 0);
  const lanes id_at(groups.ids.extents, groups.axis);
  const lanes entry_at(entries.extents, groups.axis);
  for (std::int64_t lane = 0; lane < id_at.count(); ++lane) {
    std::int64_t i = 0;
    const auto first_item_from = [&](std::int64_t g) {
      while (i < item_count(groups) && groups.ids[id_at(lane, i)] < g) ++i;
      return i;
    };
    for (std::int64_t g = 0; g < count; ++g) {
      const std::int64_t start = first_item_from(g);
      entries[entry_at(lane, g)] = kind == group_kind::lengths ? first_item_from(g + 1) - start : start;
    }
  }
  return entries;
}

void expand(raw_view& view, const shape& extents, std::size_t axis) {
  for (std::size_t k = 0; k < extents.size(); ++k) {
    if (k == axis || view.extents[k] != 1) continue;
    view.extents[k] = extents[k];
    view.strides[k] = 0;
  }
}

void drop_trailing_unit_axes(raw_view& view, std::size_t axis) {
  while (view.extents.size() > axis + 1 && view.extents.back() == 1) {
    view.extents.pop_back();
    view.strides.pop_back();
  }
}

std::string describe(const raw_items& items) {
  const raw_view& array = items.array.extents.empty() ? items.groups.entries : items.array;
  std::string text = "(" + to_string(array.extents) + " with strides " + to_string(array.strides);
  if (items.groups.padding) text += " padded by " + std::to_string(*items.groups.padding);
  for (const raw_items& input : items.inputs) text += " " + describe(input);
  return text + ")";
}

int dim_for(std::size_t axis, std::size_t rank, dim_style style) {
  return static_cast<int>(axis) - (style == dim_style::from_the_end ? static_cast<int>(rank) : 0);
}

// An id for each element, which puts the dropped ones in no group.
grouping without_dropped(const grouping& groups, const tensor<number>& present) {
  grouping masked{{present.extents, broadcast_offsets(groups.ids.extents, present.extents)}, groups.axis, groups.count};
  for (std::int64_t i = 0; i < length(present.values); ++i) {
    const std::int64_t id = groups.ids[masked.ids[i]];
    masked.ids[i] = groups.holds(id) && present[i] != 0.0 ? id : -1;
  }
  return masked;
}

}  // namespace

bool can_express(group_kind kind, const grouping& groups) {
  const auto& ids = groups.ids.values;
  if (groups.padding) return takes_ids(kind);
  switch (kind) {
    case group_kind::index: return true;
    case group_kind::starts:
      return is_sorted(groups) && std::all_of(ids.begin(), ids.end(), [&](auto id) { return id < groups.count; });
    case group_kind::lengths: return is_sorted(groups) && !drops_items(groups);
    case group_kind::size: return has_equal_sizes(groups);
    default: return is_sorted(groups);
  }
}

std::vector<phrasing> phrasings_of(const grouping& groups) {
  std::vector<phrasing> all;
  for (const group_kind kind : group_kinds) {
    if (!can_express(kind, groups)) continue;
    all.push_back({kind, false});
    all.push_back({kind, true});
  }
  return all;
}

staged_groups stage_groups(const backend& owner, const element_type& id, const grouping& groups,
                           const shape& item_extents, const phrasing& how) {
  const std::size_t axis = groups.axis;
  raw_groups raw;
  raw.kind = how.kind;
  raw.planned = how.planned;
  raw.padding = groups.padding;
  if (how.states_count || how.planned) raw.count = groups.count;

  bool states_dim = how.dim != dim_style::implied_if_possible;
  if (raw.kind == group_kind::size) {
    raw.size = item_count(groups) / groups.count;
    states_dim |= axis != 0;
  } else {
    raw_view& view = raw.entries = placed(owner, id, as_numbers(entries_of(raw.kind, groups)), how.groups_layout);
    if (how.expands_groups) {
      expand(view, item_extents, axis);
    } else if (states_dim && has_one_lane(groups)) {
      view = raw_view{view.data, {view.extents[axis]}, {view.strides[axis]}, view.memory};
    } else if (!how.planned || how.dim != dim_style::from_the_end) {  // A plan counts from the end of its own axes.
      drop_trailing_unit_axes(view, axis);
    }
    states_dim |= view.extents.size() != axis + 1;
  }
  if (!states_dim) return {raw, std::nullopt};
  return {raw, dim_for(axis, item_extents.size(), how.dim)};
}

staged_call::staged_call(const backend& owner, const operation& op, problem task, const phrasing& how)
    : op_(&op), task_(std::move(task)), how_(how) {
  if (!task_.lazy) {
    placed_tensor input(owner, op.input, task_.input.extents, how.input_layout);
    input.write(task_.input.values);
    task_.input = input.read();  // As rounded and broadcast.
    call_.input = input.view();
  }

  const grouping& groups = task_.groups;
  const shape item_extents = with_extent(task_.input.extents, groups.axis, item_count(groups));
  const shape out_extents = op.gathers() ? item_extents : with_extent(item_extents, groups.axis, groups.count);
  for (const element_type& type : op.outs) {
    call_.outs.push_back(outs_.emplace_back(owner, type, out_extents, how.out_layout).view());
  }

  static_cast<reference::old_values&>(call_.options) = task_.old_use;
  call_.options.skip_out_of_range = takes_ids(how.kind) && groups.has_bad_ids();
  call_.options.any_order = how.any_order;
  call_.options.unchecked = how.unchecked;
  place_groups(owner, item_extents);
  if (task_.lazy) use_lazy_items(*task_.lazy);
}

void staged_call::place_groups(const backend& owner, shape item_extents) {
  grouping groups = task_.groups;
  if (task_.lazy && task_.lazy->has_weight_axis) {
    item_extents.erase(item_extents.begin());
    groups.ids.extents.erase(groups.ids.extents.begin());
    --groups.axis;
  }
  const staged_groups staged = stage_groups(owner, op_->id, groups, item_extents, how_);
  call_.groups = staged.raw;
  call_.options.dim = staged.dim;
}

void staged_call::use_lazy_items(const staged_items& items) {
  call_.options.skip_out_of_range |= items.has_bad_ids;
  if (op_->lazy->call != verb::dot) return call_.lazy.push_back(items.raw);

  // To the reference, dot is a sum along the last axis into one group.
  call_.lazy = items.raw.inputs;
  call_.options.dim = dim_for(items.axis, task_.input.extents.size(), how_.dim);
  if (items.axis == 0 && how_.dim == dim_style::implied_if_possible) call_.options.dim.reset();
  if (!how_.states_count) drop_trailing_unit_axes(call_.outs[0], task_.groups.axis - 1);
}

void staged_call::run(const backend& where) {
  outs_[0].write(task_.old);
  for (std::size_t k = 1; k < outs_.size(); ++k) outs_[k].write(std::vector<number>(task_.old.size(), other_old_value));
  op_->run(where, call_);
}

std::vector<tensor<number>> staged_call::outputs() const {
  std::vector<tensor<number>> values;
  values.reserve(outs_.size());
  for (const placed_tensor& out : outs_) values.push_back(out.read());
  return values;
}

std::vector<tensor<number>> staged_call::reference_outputs() const {
  std::vector<tensor<number>> values(outs_.size(), tensor<number>::filled(outs_[0].view().extents, other_old_value));
  if (!task_.old.empty()) values[0].values = task_.old;
  if (op_->gathers()) {
    reference::gather(task_.input, task_.groups, values[0]);
  } else {
    const grouping groups = task_.lazy ? without_dropped(task_.groups, task_.lazy->present) : task_.groups;
    reference::reduce(task_.input, groups, values, op_->expected.fold, task_.old_use, op_->ends_with_position());
  }
  return values;
}

bool staged_call::wrote_only_its_outputs() const {
  return std::all_of(outs_.begin(), outs_.end(), [](const placed_tensor& out) { return out.gaps_are_intact(); });
}

std::string staged_call::description() const {
  constexpr std::array kinds{"by_index", "by_sorted_index", "by_offsets", "by_starts", "by_lengths", "by_size"};
  const raw_options& options = call_.options;
  std::ostringstream text;
  text << op_->name << " of " << to_string(task_.input.extents) << ' '
       << (task_.lazy ? describe(task_.lazy->raw) : name_of(how_.input_layout)) << ", "
       << (how_.planned ? "a plan " : "") << kinds.at(static_cast<std::size_t>(how_.kind)) << ' '
       << to_string(call_.groups.entries.extents) << " with strides " << to_string(call_.groups.entries.strides)
       << ", into " << to_string(call_.outs[0].extents) << ' ' << name_of(how_.out_layout);
  if (call_.groups.padding) text << ", the index padded by " << *call_.groups.padding;
  if (options.dim) text << " dim(" << *options.dim << ')';
  if (options.include_self) text << " include_self()";
  if (options.keep_empty) text << " keep_empty()";
  if (options.skip_out_of_range) text << " skip_out_of_range()";
  if (options.any_order) text << " any_order()";
  if (options.unchecked) text << " unchecked()";
  return text.str();
}

}  // namespace strew_test
