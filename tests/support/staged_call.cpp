#include "support/staged_call.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace strew_test {
namespace {

using reference::grouping;

constexpr double other_old_value = 77;  // In outputs after the first.

std::string describe(const raw_items& items) {
  const raw_view& array = items.array.extents.empty() ? items.groups.entries : items.array;
  std::string text = "(" + to_string(array.extents) + " with strides " + to_string(array.strides);
  if (items.groups.padding) text += " padded by " + std::to_string(*items.groups.padding);
  for (const raw_items& input : items.inputs) text += " " + describe(input);
  return text + ")";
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

staged_call::staged_call(const backend& owner, const operation& op, problem task, const phrasing& how)
    : op_(&op), task_(std::move(task)), how_(how) {
  if (!task_.lazy) {
    placed_tensor input(owner, op.input, task_.input.extents, how.input_layout);
    input.write(task_.input.values);
    task_.input = input.read();  // As rounded and broadcast.
    call_.input = input.view();
  }

  const grouping& groups = task_.groups;
  const shape item_extents = with_extent(task_.input.extents, groups.axis, groups.item_count());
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

bool staged_call::kept_old_values() const { return task_.old.empty() || outs_[0].read().values == task_.old; }

std::string staged_call::description() const {
  std::ostringstream text;
  text << op_->name << " of " << to_string(task_.input.extents) << ' '
       << (task_.lazy ? describe(task_.lazy->raw) : name_of(how_.input_layout)) << ", "
       << (how_.planned ? "a plan " : "") << name_of(how_.kind) << ' ' << to_string(call_.groups.entries.extents)
       << " with strides " << to_string(call_.groups.entries.strides) << ", into " << to_string(call_.outs[0].extents)
       << ' ' << name_of(how_.out_layout);
  if (call_.groups.padding) text << ", the index padded by " << *call_.groups.padding;
  return text.str() + describe(call_.options);
}

}  // namespace strew_test
