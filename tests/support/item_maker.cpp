#include "support/item_maker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/generators.hpp"

namespace strew_test {
namespace {

using reference::grouping;

shape only_along(const item_slot& slot) { return with_extent(shape(slot.extents.size(), 1), slot.axis, slot.count()); }

made_items all_present(const item_slot& slot) {
  made_items items;
  items.values = tensor<number>::filled(slot.extents, 0);
  items.present = tensor<number>::filled(slot.extents, 1);
  items.axis = slot.axis;
  return items;
}

// For what no call may read, in the types that can show it.
double poison(const element_type& type) { return type.epsilon == 0 ? 99 : std::nan(""); }

}  // namespace

group_kind random_kind(random_source& random, family groups) {
  switch (groups) {
    case family::index: return group_kind::index;
    case family::sorted_index: return group_kind::sorted_index;
    case family::runs:
      return random.one_of(
          {group_kind::offsets, group_kind::offsets, group_kind::starts, group_kind::lengths, group_kind::size});
    default: return random.chance(0.4) ? group_kind::index : random.one_of(group_kinds);
  }
}

bool has_quantized_table(const recipe& node) {
  return node.kind == node_kind::quantized8 || node.kind == node_kind::quantized4 ||
         std::any_of(node.inputs.begin(), node.inputs.end(), has_quantized_table);
}

made_items item_maker::make(const recipe& node, const item_slot& slot) {
  switch (node.kind) {
    case node_kind::stored: return stored(node, slot);
    case node_kind::quantized8: return quantized(node, slot, 8);
    case node_kind::quantized4: return quantized(node, slot, 4);
    case node_kind::gathered: return gathered(node, slot);
    case node_kind::expanded: return expanded(node, slot);
    case node_kind::weighted: return weighted(node, slot);
    default: return transformed(node, slot);
  }
}

made_items item_maker::stored(const recipe& node, const item_slot& slot) {
  made_items items = all_present(slot);
  const std::vector<std::int64_t> item_of = broadcast_offsets(only_along(slot), slot.extents);
  for (std::size_t i = 0; i < item_of.size(); ++i) {
    items.values.values[i] = item_of[i] == slot.unread_item ? poison(node.type) : addend(node.type);
  }
  items.raw.array = place(node.type, items.values);
  return items;
}

made_items item_maker::quantized(const recipe& node, const item_slot& slot, int bits) {
  const element_type parameter = bits == 8 ? element_type_of<float>() : element_type_of<strew::half>();
  const std::int64_t width = slot.extents[1];
  const std::int64_t code_bytes = (width * bits + 7) / 8;
  const std::int64_t codes = std::int64_t{1} << bits;

  made_items items = all_present(slot);
  tensor<number> bytes{{slot.count(), code_bytes + 2 * static_cast<std::int64_t>(parameter.size)}, {}};
  for (std::int64_t r = 0; r < slot.count(); ++r) {
    const double step = style_->is_order_sensitive ? random_->fraction() : random_->one_of({0.0, 0.125, 0.25, 0.25});
    const double scale = r == slot.unread_item ? poison(parameter) : step;
    const double bias = addend(parameter) - step * static_cast<double>(codes) / 2;
    std::vector<std::byte> row(to_size(bytes.extents[1]));
    for (std::int64_t column = 0; column < code_bytes * 8 / bits; ++column) {  // A spare nibble is random too.
      const std::int64_t code = random_->between(0, codes - 1);
      row[to_size(column * bits / 8)] |= static_cast<std::byte>(code << column * bits % 8);
      if (column < width) items.values[r * width + column] = static_cast<double>(code) * scale + bias;
    }
    parameter.store(scale, &row[to_size(code_bytes)]);
    parameter.store(bias, &row[to_size(code_bytes) + parameter.size]);
    for (const std::byte byte : row) bytes.values.emplace_back(std::to_integer<int>(byte));
  }
  const bool is_aligned = random_->one_of(style_->layouts) == layout::dense;
  items.raw.array = placed(*owner_, node.type, bytes, is_aligned ? layout::dense : layout::misaligned);
  items.raw.width = width;
  return items;
}

made_items item_maker::gathered(const recipe& node, const item_slot& slot) {
  const std::int64_t n = slot.count();
  const bool is_padded = style_->drops_items && random_->chance(0.6);
  outline sizes{slot.extents, only_along(slot), slot.axis, table_rows(node.type, n)};
  sizes.spread = random_->one_of({skew::uniform, skew::uniform, skew::power_law});
  sizes.drops_items = style_->drops_items && (!is_padded || random_->chance(0.3));
  if (sizes.drops_items && random_->chance(0.03)) sizes.group_count = 0;
  grouping rows = random_grouping(*random_, sizes, group_kind::index, node.type);
  if (is_padded) pad(*random_, rows, node.type);
  for (std::size_t i = 0; style_->drops_items && i < slot.doomed.size(); ++i) {
    if (slot.doomed[i]) rows.ids.values[i] = rows.padding.value_or(rows.count);
  }

  made_items items = looked_up(node.inputs[0], slot, rows);
  const std::int64_t lines = divisor_of(n);
  rows.ids.extents =
      random_->one_of<shape>({{n}, {n}, {n}, {lines, n / lines}, {lines, n / lines}, {lines, 1, n / lines}});
  items.raw.array = place(node.type, as_numbers(rows.ids));
  items.raw.groups.padding = rows.padding;
  items.has_bad_ids |= rows.has_bad_ids();
  return items;
}

made_items item_maker::expanded(const recipe& node, const item_slot& slot) {
  const std::int64_t n = slot.count();
  phrasing how =
      random_phrasing(*random_, node.groups == family::runs ? group_kind::offsets : random_kind(*random_, node.groups));
  if (how.kind == group_kind::size && n == 0) how.kind = group_kind::lengths;
  how.planned &= node.groups == family::any;
  how.dim = dim_style::from_the_front;
  how.groups_layout = random_->one_of(style_->layouts);

  outline sizes{slot.extents, only_along(slot), slot.axis};
  sizes.group_count = how.kind == group_kind::size ? divisor_of(n) : table_rows(node.type, n);
  sizes.spread = random_->one_of({skew::uniform, skew::hub, skew::mostly_empty});
  sizes.drops_items = style_->drops_items;
  for (std::size_t k = 0; k + (slot.columns_alike ? 1 : 0) < slot.extents.size(); ++k) {
    if (slot.extents[k] > 1 && random_->chance(slot.extents[k] > 4 ? 0.05 : 0.3)) sizes.id_extents[k] = slot.extents[k];
  }
  grouping groups = random_grouping(*random_, sizes, how.kind, node.type);
  if (style_->drops_items && takes_ids(how.kind) && random_->chance(0.5)) pad(*random_, groups, node.type);
  if (how.kind == group_kind::offsets && !slot.is_counted) {  // Then the items end where the offsets do.
    for (std::int64_t& id : groups.ids.values) id = std::min(id, groups.count - 1);
    how.expands_groups = false;
  }

  made_items items = looked_up(node.inputs[0], slot, groups);
  const staged_groups staged = stage_groups(*owner_, node.type, groups, slot.extents, how);
  items.raw.groups = staged.raw;
  items.raw.plan_options.dim = staged.dim;
  items.raw.plan_options.skip_out_of_range = takes_ids(how.kind) && groups.has_bad_ids();
  items.has_bad_ids |= items.raw.plan_options.skip_out_of_range && !how.planned;
  return items;
}

made_items item_maker::weighted(const recipe& node, const item_slot& slot) {
  made_items items = make(node.inputs[0], slot);
  const shape flat{slot.count()};
  const shape like_ids = node.inputs[0].kind == node_kind::gathered ? items.raw.array.extents : flat;

  const bool has_columns_alike = slot.columns_alike || random_->chance(0.9);
  shape leading(slot.extents.begin(), slot.extents.end() - (has_columns_alike ? 1 : 0));
  for (std::int64_t& extent : leading) {
    if (random_->chance(0.15)) extent = 1;
  }
  if (leading.size() > 1 && leading != like_ids && random_->chance(0.7)) {
    return scaled(std::move(items), node.type, leading, leading);
  }
  return scaled(std::move(items), node.type, only_along(slot), random_->chance(0.7) ? like_ids : flat);
}

made_items item_maker::make_scatter_items(const recipe& node, const item_slot& slot, std::int64_t t) {
  made_items items = make(node.inputs[0], slot);
  shape lined_up = only_along(slot);
  if (t == 0) return scaled(std::move(items), node.type, lined_up, {slot.count()});

  for (tensor<number>* each : {&items.values, &items.present}) {
    const std::vector<number> once = each->values;
    for (std::int64_t k = 1; k < t; ++k) each->values.insert(each->values.end(), once.begin(), once.end());
    each->extents.insert(each->extents.begin(), t);
  }
  lined_up.insert(lined_up.begin(), t);
  items.has_weight_axis = true;
  return scaled(std::move(items), node.type, lined_up, {t, slot.count()});
}

made_items item_maker::transformed(const recipe& node, const item_slot& slot) {
  made_items items = all_present(slot);
  std::vector<tensor<number>> arguments(2, items.values);
  const std::size_t narrow_input =
      node.inputs.size() == 2 && random_->chance(0.2) ? to_size(random_->between(0, 1)) : 2;
  for (std::size_t k = 0; k < node.inputs.size(); ++k) {
    item_slot own = slot;
    if (k > 0) own.doomed.clear();
    for (std::size_t axis = 0; k == narrow_input && axis < own.extents.size(); ++axis) {
      if (axis != slot.axis && random_->chance(0.6)) own.extents[axis] = 1;
    }
    const made_items input = make(node.inputs[k], own);
    const std::vector<std::int64_t> at = broadcast_offsets(own.extents, slot.extents);
    for (std::size_t i = 0; i < at.size(); ++i) {
      arguments[k].values[i] = input.values[at[i]];
      items.present.values[i] *= input.present[at[i]];
    }
    items.raw.inputs.push_back(input.raw);
    items.has_bad_ids |= input.has_bad_ids;
  }
  for (std::int64_t i = 0; i < length(items.values.values); ++i) {
    items.values[i] = node.function(arguments[0][i].real(), arguments[1][i].real());
  }
  return items;
}

made_items item_maker::looked_up(const recipe& table, const item_slot& slot, const grouping& rows) {
  item_slot table_slot{with_extent(slot.extents, slot.axis, rows.count), slot.axis};
  table_slot.unread_item = rows.padding.value_or(-1);
  table_slot.columns_alike = slot.columns_alike;
  const made_items source = make(table, table_slot);

  made_items items = all_present(slot);
  reference::gather(source.values, rows, items.values);
  reference::gather(source.present, rows, items.present);
  items.raw.inputs = {source.raw};
  items.has_bad_ids = source.has_bad_ids;
  return items;
}

// The weights are `lined_up` with the items' axes, and the library gets them in the shape `given`.
made_items item_maker::scaled(made_items items, const element_type& type, const shape& lined_up, const shape& given) {
  const double unit = type.holds(0.5) ? 0.5 : 1;
  auto weights = tensor<number>::filled(given, poison(type));
  std::vector<bool> is_drawn(weights.values.size());
  const std::vector<std::int64_t> at = broadcast_offsets(lined_up, items.values.extents);
  for (std::size_t i = 0; i < at.size(); ++i) {
    if (items.present.values[i] == 0.0) continue;
    if (!is_drawn[to_size(at[i])]) {
      weights[at[i]] = style_->is_order_sensitive ? addend(type) : unit * static_cast<double>(random_->between(-2, 4));
      is_drawn[to_size(at[i])] = true;
    }
    items.values.values[i] = {items.values.values[i].real() * weights[at[i]].real(), weights[at[i]].real()};
  }
  items.raw = {place(type, weights), {items.raw}};
  return items;
}

std::int64_t item_maker::table_rows(const element_type& id, std::int64_t n) {
  const std::int64_t most = random_->one_of<std::int64_t>({3, n / 4 + 5, n / 4 + 5, n + 5});
  return random_->between(style_->is_order_sensitive ? most : 1, most) % (id.holds(1 << 30) ? most + 1 : 100) + 1;
}

std::int64_t item_maker::divisor_of(std::int64_t n) { return n == 0 ? 1 : std::gcd(n, random_->between(1, 12) * 30); }

double item_maker::addend(const element_type& type) {
  if (style_->is_order_sensitive && type.epsilon != 0) return order_sensitive_value(*random_);
  return static_cast<double>(random_->between(-28, 32)) * (type.epsilon != 0 ? 0.25 : 1);
}

raw_view item_maker::place(const element_type& type, const tensor<number>& array) {
  return placed(*owner_, type, array, random_->one_of(style_->layouts));
}

}  // namespace strew_test
