#include "support/phrasing.hpp"

#include <algorithm>
#include <cstdint>

namespace strew_test {
namespace {

using reference::grouping;

bool is_sorted(const grouping& groups) {
  const lanes at(groups.ids.extents, groups.axis);
  for (std::int64_t lane = 0; lane < at.count(); ++lane) {
    for (std::int64_t i = 1; i < groups.item_count(); ++i) {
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
  const std::int64_t n = groups.item_count();
  if (!groups.has_one_lane() || n == 0 || groups.count == 0 || n % groups.count != 0) return false;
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
      while (i < groups.item_count() && groups.ids[id_at(lane, i)] < g) ++i;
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

}  // namespace

int dim_for(std::size_t axis, std::size_t rank, dim_style style) {
  return static_cast<int>(axis) - (style == dim_style::from_the_end ? static_cast<int>(rank) : 0);
}

void drop_trailing_unit_axes(raw_view& view, std::size_t axis) {
  while (view.extents.size() > axis + 1 && view.extents.back() == 1) {
    view.extents.pop_back();
    view.strides.pop_back();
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
    raw.size = groups.item_count() / groups.count;
    states_dim |= axis != 0;
  } else {
    raw_view& view = raw.entries = placed(owner, id, as_numbers(entries_of(raw.kind, groups)), how.groups_layout);
    if (how.expands_groups) {
      expand(view, item_extents, axis);
    } else if (states_dim && groups.has_one_lane()) {
      view = raw_view{view.data, {view.extents[axis]}, {view.strides[axis]}, view.memory};
    } else if (!how.planned || how.dim != dim_style::from_the_end) {  // A plan counts from the end of its own axes.
      drop_trailing_unit_axes(view, axis);
    }
    states_dim |= view.extents.size() != axis + 1;
  }
  if (!states_dim) return {raw, std::nullopt};
  return {raw, dim_for(axis, item_extents.size(), how.dim)};
}

}  // namespace strew_test
