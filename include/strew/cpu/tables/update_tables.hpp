// The step of an optimiser on many tables. A row's gradient is a bag of grad_out's rows, which the kernels of
// embedding_bag add up. All checks and all allocations come before the first write.
#pragma once

#include <atomic>
#include <memory>

#include "reduce_bags.hpp"
#include "row_runs.hpp"
#include "step_rows.hpp"
#include "stepping_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// grad_out as a table with a row at each of its elements, so that an id tells both a sample and a feature's columns.
template <class Grad>
struct gradient_table {
  strided_batches<const Grad*> rows;
  int64_t origin;  // The id of sample 0 and column 0
  int64_t row_stride;

  gradient_table(const strided_batches<const Grad*>& grad_out, int64_t batch, int64_t columns)
      : origin(greatest<int64_t>(-grad_out.strides.row * (batch - 1), 0) +
               greatest<int64_t>(-grad_out.strides.column * (columns - 1), 0)),
        row_stride(grad_out.strides.row) {
    rows = {{}, grad_out.first - origin, {{}, 1, grad_out.strides.column}};
  }

  int64_t id_of(int64_t sample, int64_t column) const {
    return origin + sample * row_stride + column * rows.strides.column;
  }
};

/// What each look-up adds to its row's gradient: a factor times a row of the gradient_table. The source is -1 if it is
/// dropped.
template <class Sum>
struct gradient_terms {
  int64_t* sources;
  Sum* factors;  // Null if all are 1
};

/// Returns the number of dropped look-ups in each bag.
template <class Keeps>
const std::atomic<int64_t>* count_dropped(const team& threads, feature_bags& bags, interval all, const Keeps& keeps) {
  const grouping& grouped = bags.offsets.grouped;
  auto* const dropped = bags.memory.take<std::atomic<int64_t>>(grouped.groups);
  for (int64_t bag = 0; bag < grouped.groups; ++bag) new (dropped + bag) std::atomic<int64_t>(0);
  threads.for_parts(all.size(), [&](interval part, int /*worker*/) {
    bags.for_each_bag({all.first + part.first, all.first + part.last},
                      [&](int64_t feature, int64_t sample, interval whole, interval items) {
                        int64_t count = 0;
                        for (int64_t i = items.first; i < items.last; ++i) count += keeps(feature, i) ? 0 : 1;
                        std::atomic<int64_t>& total = dropped[feature * grouped.batch + sample];
                        if (items.size() == whole.size()) total.store(count, std::memory_order_relaxed);
                        if (items.size() < whole.size()) total.fetch_add(count, std::memory_order_relaxed);
                      });
  });
  return dropped;
}

/// Lists the term and the key of each look-up at its place.
template <class Sum, bag_share Share, class Grad, class Ids, class Weights>
gradient_terms<Sum> list_terms(const team& all_threads, const bags_problem& call, feature_bags& bags,
                               const tuple<Ids, Weights>& entries, const padding_id& padding,
                               const gradient_table<Grad>& grad_out, const row_runs& runs) {
  constexpr bool has_weights = !std::is_same_v<Weights, no_weights>;
  constexpr bool has_factors = has_weights || Share != bag_share::whole;
  const gradient_terms<Sum> terms{bags.memory.take<int64_t>(runs.size()),
                                  has_factors ? bags.memory.take<Sum>(runs.size()) : nullptr};
  const team threads = all_threads.for_bytes(capped_product(runs.size(), 4 * sizeof(int64_t)));
  const interval all{bags.features[0].first_item, bags.features[bags.features.size].first_item};
  const auto* const ids = at<0>(entries).array.first;
  const auto position = [order = bags.offsets.order](int64_t i) { return order == nullptr ? i : order[i]; };
  const auto is_row = [k = padding.value](int64_t id, int64_t rows) { return both(in_range(id, rows), id != k); };

  const std::atomic<int64_t>* dropped = nullptr;
  if constexpr (Share != bag_share::whole) {
    if (padding.is_set || call.asked.skip_out_of_range) {
      dropped = count_dropped(threads, bags, all, [&](int64_t feature, int64_t i) {
        return is_row(to_int64(ids[position(i)]), call.tables[feature].rows);
      });
    }
  }
  const auto list_bag = [&](int64_t feature, int64_t sample, interval whole, interval items) {
    const int64_t rows = call.tables[feature].rows;
    const int64_t source = grad_out.id_of(sample, call.tables[feature].first_column);
    const int64_t count = whole.size() - (dropped == nullptr ? 0 : dropped[feature * call.bags.batch + sample].load());
    [[maybe_unused]] const Sum share = share_of_bag<Sum>(Share, count);
    for (int64_t i = items.first, place = i + runs.shift(feature); i < items.last; ++i, ++place) {
      const int64_t id = to_int64(ids[position(i)]);
      const bool is_kept = is_row(id, rows);
      runs.keys()[place] = is_kept ? id : rows;
      terms.sources[place] = is_kept ? source : -1;
      if constexpr (has_weights) {
        terms.factors[place] = share * cast<Sum>(at<1>(entries)[batch_index{}][position(i)]);
      } else if constexpr (has_factors) {
        terms.factors[place] = share;
      }
    }
  };
  threads.for_parts(all.size(), [&](interval part, int /*worker*/) {
    bags.for_each_bag({all.first + part.first, all.first + part.last}, list_bag);
  });
  return terms;
}

/// Adds up each row's terms, and calls step(section, some of its groups, their sums). It depends on no type of the
/// tables, the ids or the optimiser. `row_bytes` is what a step moves for each column.
template <bool HasFactors, class Grad, class Sum>
void sum_by_row(const host_context& context, const row_runs& runs, const gradient_table<Grad>& grad_out,
                const gradient_terms<Sum>& terms, int64_t widest, int64_t row_bytes,
                function_ref<void(int64_t, interval, const Sum*)> step) {
  const id_lines offsets = runs.sort(context);
  using ids = contiguous_entries<strided_batches<const int64_t*>, entry_kind::ids>;
  const gathered_rows<strided_batches<const Grad*>, ids> rows{
      {detail::tuple_of(grad_out.rows, ids{{}, {{}, terms.sources, {{}, 1, 0}}})}, runs.size(), size_limit, -1};
  const auto items = [&] {
    if constexpr (HasFactors) {
      using factors = contiguous_entries<strided_batches<const Sum*>, entry_kind::weights>;
      return detail::times_weights<false>(rows, factors{{}, {{}, terms.factors, {{}, 1, 0}}});
    } else {
      return rows;
    }
  }();
  const sum_of<Sum> reducer{};
  const auto tile_of = [&](int64_t width) {
    return writer<strided_batches<Sum*>>{detail::tuple_of(strided_batches<Sum*>{{}, nullptr, {{}, width, 1}}),
                                         {runs.size(), false, false}};
  };
  const auto widest_tile = tile_of(widest);
  kernel_facts facts = facts_of<item_order::by_plan, plain_t<decltype(items)>>(widest, false, reducer, widest_tile);
  facts.row_bytes = stepping_kernels::slot_bytes(widest, facts.state_bytes);
  facts.out_bytes = row_bytes;
  facts.rules.keep_empty = facts.ignores_empty_groups = true;

  reduce_sections(context, offsets, runs.sections(), facts, [&](int64_t k, kernels_visitor visit) {
    const int64_t width = runs.sections()[k].width;
    const auto tile = tile_of(width);
    const selected_kernels sums(facts, {&items, &reducer, &tile, runs.size(), width},
                                select_loops<item_order::by_plan>({width, 0}, items, reducer, tile),
                                row_access::scattered);
    visit(stepping_kernels(sums, width * int64_t{sizeof(Sum)}, [&](interval groups, const std::byte* gradients) {
      step(k, groups, reinterpret_cast<const Sum*>(gradients));
    }));
  });
}

template <class Stored, class Sum, bag_share Share, class Lookups, class Groups, class Grad, class Rule, size_t States>
void update_tables(const host_context& context, const bags_problem& call, const Lookups& lookups, const Groups& groups,
                   const strided_batches<const Grad*>& grad_out, const bound_optimizer<Rule, States>& optimizer) {
  optimizer.settings.for_each_parameter([](const char* name, const parameter& given) {
    if (given.is_typed_for_device()) fail<error>({name, " is in device memory, which a CPU policy cannot reach"});
  });
  if (const fault found = optimizer.settings.find_fault(); found.kind != fault_kind::none) report(found, "step", false);
  const table_list& tables = call.tables;
  feature_bags bags(context, call, groups);
  if (call.bags.groups == 0) return;
  const auto entries = read_lookups(context.threads, call, lookups, bags);
  const row_runs runs(tables, bags.features, bags.memory);
  if (runs.size() > 0 && tables.columns > 0) {
    const gradient_table<Grad> table(grad_out, call.bags.batch, tables.columns);
    const auto terms = list_terms<Sum, Share>(context.threads, call, bags, entries, lookups.padding, table, runs);

    using T = compute_t<Stored>;
    const auto step = optimizer.settings.template start<T>(tables.updates.load());
    const auto kernel = select_step_rows<Stored, Sum, plain_t<decltype(step)>, States>();
    const auto step_rows = [&](int64_t k, interval part, const Sum* sums) {
      const int64_t feature = runs.feature_of(k);
      touched_rows<States> touched{&tables[feature], {}, runs.rows_of(k), runs.sections()[k].groups};
      for (size_t s = 0; s != States; ++s) touched.states[s] = &(*optimizer.states[s])[feature];
      kernel(step, touched, part, sums);
    };
    sum_by_row<Lookups::has_weights || Share != bag_share::whole, Grad, Sum>(
        context, runs, table, terms, tables.widest, 2 * (sizeof(Stored) + States * sizeof(T)), step_rows);
  }
  ++tables.updates;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
