// The bags of many tables: the kernels of embedding_bag, pointed at one table after another.
#pragma once

#include "../../items/table_lookups.hpp"
#include "../items/contiguous_entries.hpp"
#include "../kernels/select_reduction.hpp"
#include "feature_bags.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The order of items whose groups feature_bags has made offsets.
template <class Groups>
inline constexpr item_order order_in_bags = item_order_of<Groups>() == item_order::by_ids
                                                    || item_order_of<Groups>() == item_order::by_plan
                                                ? item_order::by_plan
                                                : item_order::by_offsets;

/// The ids and weights as the inner loops read them. Throws for a bad id.
template <class Lookups>
auto read_lookups(const team& threads, const bags_problem& call, const Lookups& lookups, feature_bags& bags) {
  const auto ids = make_contiguous(lookups.ids.entries(), threads, bags.memory);
  check_lookups(threads, call, bags.offsets, bags.features, source_of(ids.array.first), lookups.padding);
  if constexpr (Lookups::has_weights) {
    return detail::tuple_of(ids, make_contiguous(lookups.weights.entries(), threads, bags.memory));
  } else {
    return detail::tuple_of(ids, no_weights{});
  }
}

template <class Stored, bool KeepsWeight, class Lookups, class Groups, class Reducer, class Out>
void reduce_bags(const host_context& context, const bags_problem& call, const Lookups& lookups, const Groups& groups,
                 const Reducer& reducer, const writer<Out>& out) {
  constexpr item_order order = order_in_bags<Groups>;
  feature_bags bags(context, call, groups);
  if (call.bags.groups == 0) return;
  const auto entries = read_lookups(context.threads, call, lookups, bags);
  if (call.tables.columns == 0) return;

  const bool is_permuted = bags.offsets.order != nullptr;
  const auto items_of = [&](int64_t feature) {
    using reader = table_reader<Stored>;
    const table_ref& table = call.tables[feature];
    const gathered_rows<typename reader::leaf, plain_t<decltype(at<0>(entries))>> rows{
        {detail::tuple_of(reader::leaf_of(table), at<0>(entries))},
        is_permuted ? call.bags.items : bags.features[feature + 1].first_item,  // Where prefetches end
        table.rows,
        lookups.padding.value};
    return detail::times_weights<KeepsWeight>(rows, at<1>(entries));
  };
  kernel_facts facts = facts_of<order, decltype(items_of(0))>(call.tables.widest, false, reducer, out);
  facts.row_bytes = most_row_bytes(call.tables.widest, facts.state_bytes);

  reduce_sections(context, bags.offsets, bags.features, facts, [&](int64_t feature, kernels_visitor visit) {
    const auto items = items_of(feature);
    writer<Out> own = out;
    Out& columns = at<0>(own.outputs);
    columns.first += call.tables[feature].first_column * columns.strides.column;
    const kernel_arguments arguments{&items, &reducer, &own, call.bags.items, call.tables[feature].width};
    const call_shape shape{arguments.width, is_permuted ? 0U : unpermuted};
    visit(selected_kernels(facts, arguments, select_loops<order>(shape, items, reducer, own), row_access::scattered));
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
