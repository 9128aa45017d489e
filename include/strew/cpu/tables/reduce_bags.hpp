// The bags of many tables: the kernels of embedding_bag, pointed at one table after another.
#pragma once

#include "../items/contiguous_entries.hpp"
#include "feature_bags.hpp"
#include "fold_few_bags.hpp"
#include "primed_kernels.hpp"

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

  using leaf = typename table_reader<Stored>::leaf;
  const gathered_rows<leaf, plain_t<decltype(at<0>(entries))>> rows{
      {detail::tuple_of(table_reader<Stored>::leaf_of(call.tables[0]), at<0>(entries))},
      call.bags.items,
      0,
      lookups.padding.value};
  const auto any_items = detail::times_weights<KeepsWeight>(rows, at<1>(entries));
  const bool is_permuted = bags.offsets.order != nullptr;
  using items_type = plain_t<decltype(any_items)>;
  if constexpr (order == item_order::by_offsets && may_fold_few_bags<items_type, Reducer, Out>) {
    if (has_few_bags(call) && out.rules.overwrites()) {
      int64_t buffer[tuning::block];
      const int64_t* const offsets = bags.offsets.line(0).read(0, call.bags.groups + 1, buffer);
      return with_best_isa([&](auto isa) {
        using Isa = decltype(isa);
        Isa::template run<fold_few_bags<items_type, Reducer, Out, Isa>, void, const bags_problem&, const int64_t*,
                          const items_type&, const Reducer&, const writer<Out>&>(call, offsets, any_items, reducer,
                                                                                 out);
      });
    }
  }

  kernel_facts facts = facts_of<order, items_type>(call.tables.widest, false, reducer, out);
  facts.row_bytes = most_row_bytes(call.tables.widest, facts.state_bytes);

  reduce_sections(context, bags.offsets, bags.features, facts, [&](int64_t feature, kernels_visitor visit) {
    auto items = any_items;  // Changing a copy takes a fraction of the time that building them does.
    point_at(call.tables[feature], is_permuted ? call.bags.items : bags.features[feature + 1].first_item, items);
    writer<Out> own = out;
    Out& columns = at<0>(own.outputs);
    columns.first += call.tables[feature].first_column * columns.strides.column;
    const kernel_arguments arguments{&items, &reducer, &own, call.bags.items, call.tables[feature].width};
    const call_shape shape{arguments.width, is_permuted ? 0U : unpermuted};
    const selected_kernels kernels(facts, arguments, select_loops<order>(shape, items, reducer, own),
                                   row_access::scattered);
    const int64_t first = bags.features[feature].first_item;
    visit(primed_kernels(kernels, first, [&] {
      const int64_t last = least(first + lookups_ahead<items_type>(shape.width), bags.features[feature + 1].first_item);
      const auto its_rows = items[batch_index{}];
      for (int64_t i = first; i < last; ++i)
        prefetch_row(its_rows, is_permuted ? bags.offsets.order[i] : i, shape.width);
    }));
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
