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

}  // namespace

bool can_express(group_kind kind, const grouping& groups) {
  const auto& ids = groups.ids.values;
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

staged_call::staged_call(const backend& owner, const operation& op, problem task, const phrasing& how)
    : op_(&op), task_(std::move(task)), how_(how), input_(owner, op.input, task_.input.extents, how.input_layout) {
  input_.write(task_.input.values);
  task_.input = input_.read();  // As rounded and broadcast.
  call_.input = input_.view();

  const grouping& groups = task_.groups;
  const shape item_extents = with_extent(task_.input.extents, groups.axis, item_count(groups));
  const shape out_extents = op.gathers() ? item_extents : with_extent(item_extents, groups.axis, groups.count);
  for (const element_type& type : op.outs) {
    call_.outs.push_back(outs_.emplace_back(owner, type, out_extents, how.out_layout).view());
  }

  static_cast<reference::old_values&>(call_.options) = task_.old_use;
  call_.options.skip_out_of_range = takes_ids(how.kind) && drops_items(groups);
  call_.options.any_order = how.any_order;
  call_.options.unchecked = how.unchecked;
  place_groups(owner, item_extents);
}

void staged_call::place_groups(const backend& owner, const shape& item_extents) {
  const grouping& groups = task_.groups;
  const std::size_t axis = groups.axis;
  raw_groups& raw = call_.groups;
  raw.kind = how_.kind;
  raw.planned = how_.planned;
  if (how_.states_count || how_.planned) raw.count = groups.count;

  bool states_dim = how_.dim != dim_style::implied_if_possible;
  if (raw.kind == group_kind::size) {
    raw.size = item_count(groups) / groups.count;
    states_dim |= axis != 0;
  } else {
    const tensor<std::int64_t> entries = entries_of(raw.kind, groups);
    std::vector<number> values;
    values.reserve(entries.values.size());
    for (const std::int64_t entry : entries.values) values.emplace_back(static_cast<double>(entry));
    entries_.emplace(owner, op_->id, entries.extents, how_.groups_layout).write(values);

    raw_view& view = raw.entries = entries_->view();
    if (how_.expands_groups) {
      expand(view, item_extents, axis);
    } else if (states_dim && has_one_lane(groups)) {
      view = raw_view{view.data, {view.extents[axis]}, {view.strides[axis]}};
    } else if (!how_.planned || how_.dim != dim_style::from_the_end) {  // A plan counts from the end of its own axes.
      drop_trailing_unit_axes(view, axis);
    }
    states_dim |= view.extents.size() != axis + 1;
  }
  const int origin = how_.dim == dim_style::from_the_end ? static_cast<int>(item_extents.size()) : 0;
  if (states_dim) call_.options.dim = static_cast<int>(axis) - origin;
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
  std::vector<tensor<number>> values(outs_.size(), tensor<number>::filled(call_.outs[0].extents, other_old_value));
  if (!task_.old.empty()) values[0].values = task_.old;
  if (op_->gathers()) {
    reference::gather(task_.input, task_.groups, values[0]);
  } else {
    reference::reduce(task_.input, task_.groups, values, op_->expected.fold, task_.old_use, op_->ends_with_position());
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
  text << op_->name << " of " << to_string(call_.input.extents) << ' ' << name_of(how_.input_layout) << ", "
       << (how_.planned ? "a plan " : "") << kinds.at(static_cast<std::size_t>(how_.kind)) << ' '
       << to_string(call_.groups.entries.extents) << " with strides " << to_string(call_.groups.entries.strides)
       << ", into " << to_string(call_.outs[0].extents) << ' ' << name_of(how_.out_layout);
  if (options.dim) text << " dim(" << *options.dim << ')';
  if (options.include_self) text << " include_self()";
  if (options.keep_empty) text << " keep_empty()";
  if (options.skip_out_of_range) text << " skip_out_of_range()";
  if (options.any_order) text << " any_order()";
  if (options.unchecked) text << " unchecked()";
  return text.str();
}

}  // namespace strew_test
