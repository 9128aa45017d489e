// Items that are their group's row.
#pragma once

#include "../core/backend.hpp"
#include "gathered.hpp"

namespace strew {
namespace detail {

/// Kernels see gathered rows. The back end finds each item's group first, and sets `ids`.
template <class Table, class Groups>
struct expanded_items : looked_up_items<Table> {
  using groups_type = plain_t<decltype(detail::groups_inside(std::declval<const Groups&>()))>;
  static constexpr bool is_expanded = true;
  static constexpr bool on_device = Table::on_device || groups_type::on_device;
  static constexpr size_t arrays = Table::arrays + 1;

  Groups given;
  int leading_axes;  // From repeat()
  grouping grouped;
  const int64_t* ids;  // id_count() of them, a line after another; -1 for an item in no group

  const groups_type& groups() const { return detail::groups_inside(given); }
  int64_t id_count() const { return capped_product(grouped.lines(), grouped.items); }

  group_spec spec() const {
    group_spec lined_up = groups().spec();
    for (int k = 0; k < leading_axes && lined_up.shape.rank > 1; ++k) {
      lined_up.shape = with_leading_axis(lined_up.shape, 1, 0);
      if (lined_up.dim) ++*lined_up.dim;
    }
    return lined_up;
  }

  std::optional<int64_t> count(int axis) const {
    const std::optional<int64_t> rows = this->table.count(axis);
    return stated_item_count(spec(), axis, rows.value_or(0));
  }

  void place(const item_site& site) {
    this->place_table(site);
    settings along_axis = site.asked;
    along_axis.dim = site.axis;
    const int axis = reduced_axis(spec(), along_axis, this->rank());
    grouped = make_grouping(spec(), site.asked, this->shape, axis, this->table_rows);
    this->placed = {grouped.packed_lines(site.count)};
  }

  void repeat(int64_t times) {
    this->table.repeat(times);
    ++leading_axes;
  }

  void list_inputs(argument_list& inputs) const {
    this->list_table(inputs);
    inputs.add_ids(detail::footprint_of(groups()), this->placed.shape);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    this->table.for_each_lookup(f);
    f(*this);
  }

  /// The gather that writes the ids: a batch for each line, and one column.
  problem numbering(const settings& asked) const {
    geometry lines = this->placed.shape;
    for (int k = 0; k < lines.rank; ++k) {
      if (k != grouped.axis && lines.extent[k] > 1 && !grouped.varies_along(k)) lines.extent[k] = 1;
    }
    return {grouped, make_layout(lines, grouped, nullptr, 0), asked};
  }

  auto batches(const layout& merged) const { return this->looked_up(ids, -1, merged); }
};

}  // namespace detail

/// Item i is per_group[group of i], as gather would write it, but that an item in no group is dropped.
///
/// Offsets, starts and lengths do not state the number of items. It comes from the other arguments of the call, and
/// failing that, from reading the offsets or lengths, which waits for a GPU.
template <class PerGroup, class Groups>
auto expanded(PerGroup&& per_group, const Groups& groups) {
  if constexpr (detail::check_groups_type<Groups>()) {
    const auto rows = detail::as_items(std::forward<PerGroup>(per_group), "per_group");
    return detail::expanded_items<detail::plain_t<decltype(rows)>, Groups>{
        {{}, rows, {}, 0, {}}, groups, 0, {}, nullptr};
  }
}

}  // namespace strew
