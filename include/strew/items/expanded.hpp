// Items that are their group's row.
#pragma once

#include "../core/backend.hpp"
#include "gathered.hpp"

namespace strew {
namespace detail {

/// `groups` for items that have gained `count` leading axes. Groups of rank 1 serve along any axis as they are.
group_spec with_leading_axes(group_spec groups, int count);

/// Checks the groups of expanded items of the given shape against the rows of their table.
grouping expansion_grouping(const group_spec& groups, const geometry& items, int64_t table_rows, const item_site& site);

/// The gather that writes each item's group into an array of shape `ids`. It has a batch for each line, and one column.
problem numbering_problem(const grouping& grouped, geometry ids, const settings& asked);

/// Kernels read these as gathered items. Before that, the back end finds each item's group, and sets `ids`.
template <class Table, class Groups>
struct expanded_items : looked_up_items<Table> {
  using groups_type = plain_t<decltype(detail::groups_inside(std::declval<const Groups&>()))>;
  static constexpr bool is_expanded = true;
  static constexpr bool on_device = Table::on_device || groups_type::on_device;
  static constexpr size_t arrays = Table::arrays + 1;

  Groups given;
  int leading_axes = 0;  // The number of calls of repeat()
  grouping grouped{};
  const int64_t* ids = nullptr;  // id_count() of them, line after line; -1 for an item in no group

  const groups_type& groups() const { return detail::groups_inside(given); }
  group_spec spec() const { return with_leading_axes(groups().spec(), leading_axes); }
  int64_t id_count() const { return capped_product(grouped.lines(), grouped.items); }
  problem numbering(const settings& asked) const { return numbering_problem(grouped, this->placed.shape, asked); }

  static const geometry* id_shape() { return nullptr; }

  std::optional<int64_t> count(int axis) const {
    const std::optional<int64_t> rows = this->table().count(axis);
    return stated_item_count(spec(), axis, rows.value_or(0));
  }

  void repeat(int64_t times) {
    item_node<Table>::repeat(times);
    ++leading_axes;
  }

  void place(const item_site& site) {
    this->place_table(site);
    grouped = expansion_grouping(spec(), this->shape, this->table_rows, site);
    this->placed = {grouped.packed_lines(site.count)};
  }

  void list_inputs(argument_list& inputs) const {
    this->list_table(inputs);
    inputs.add_ids(detail::footprint_of(groups()), this->placed.shape);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    item_node<Table>::for_each_lookup(f);
    f(*this);
  }

  auto batches(const layout& merged) const { return this->batches_with(ids, -1, merged); }
};

template <class Table, class Groups>
auto make_expanded(const Table& table, const Groups& groups) {
  if constexpr (is_graph_part<Groups>) {
    return graph_lookup_items<Table, Groups>(table, groups);
  } else {
    return expanded_items<Table, Groups>{looked_up_items<Table>(table), groups};
  }
}

}  // namespace detail

/// Item i is per_group[group of i], as gather would write it. An item in no group is dropped.
///
/// Offsets, starts and lengths do not state the number of items. It comes from the other arguments of the call, and
/// failing that, from reading the offsets or lengths, which waits for a GPU.
template <class PerGroup, class Groups>
auto expanded(PerGroup&& per_group, const Groups& groups) {
  if constexpr (detail::check_groups_type<Groups>()) {
    detail::keeper kept;
    return kept.wrap(detail::make_expanded(detail::as_items(kept(std::forward<PerGroup>(per_group)), "per_group"),
                                           detail::borrowed(kept(groups))));
  }
}

}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "expanded.inl"
#endif
