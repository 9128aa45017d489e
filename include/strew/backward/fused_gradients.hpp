// The bodies of embedding_bag_backward and weighted_scatter_backward. Each tracks the arguments whose gradients it is
// given, and so is a reduce_backward.
//
// Only grad_src is a step of its own: a gather, which adds up the weight sets in vectors across the columns.
#pragma once

#include "../items/weight_set_sum.hpp"
#include "../verbs/weighted_scatter.hpp"
#include "tracked_reduction.hpp"

namespace strew::detail {

/// The tracking of these calls, whose gradients are distinct arrays.
struct fused_tracking {
  static constexpr bool may_scale = true;
  template <class T>
  static constexpr bool may_repeat = false;
};

template <class Items>
constexpr bool check_untracked() {
  static_assert(!tracks<Items>,
                "strew: this call takes its gradients as arguments. For tracked arrays, call strew::reduce_backward.");
  return !tracks<Items>;
}

/// The outputs for grad_table: a list of one array or of none, or a compact gradient.
template <class T>
auto as_table_outputs(T& argument) {
  if constexpr (is_compact<borrowed_t<T>>) {
    return argument.value;
  } else {
    return detail::as_optional_outputs(argument);
  }
}

template <class Table, class... Arrays>
auto track(const Table& table, const compact_gradient<Arrays...>& gradient, const char* name) {
  return tracked_items<Table, compact_gradient<Arrays...>>{table, gradient, name};
}

/// Throws unless the gradient of placed items, if they are tracked, has their shape.
template <class Items>
void check_gradient([[maybe_unused]] const Items& items, [[maybe_unused]] const char* name) {
  if constexpr (is_tracked<Items>) check_same_extents(items.gradient_name, items.gradient.shape, name, items.shape);
}

template <class Rows>
void check_bag_gradients(const Rows& rows, [[maybe_unused]] int axis) {
  if constexpr (tracks<Rows>) {
    if constexpr (is_compact<decltype(rows.table().gradient)>) {
      rows.table().gradient.check(rows.table().shape, axis, rows.shape.extent[axis]);
    } else {
      detail::check_gradient(rows.table(), "table");
    }
  }
}

template <class Rows, class Weights>
void check_bag_gradients(const weighted_items<Rows, Weights>& items, int axis) {
  detail::check_bag_gradients(items.child(), axis);
  detail::check_gradient(items.weights, "weights");
}

/// Checks the overlap, and runs the steps. `grad_src` is a list of one array that is on the items' axes, or of none.
template <class Chain, class Groups, class GradSrc>
class fused_gradient_pass {
 public:
  fused_gradient_pass(const Chain& chain, const Groups& groups, const GradSrc& grad_src, int64_t weight_sets)
      : chain_(chain), groups_(groups), grad_src_(grad_src), weight_sets_(weight_sets) {
    argument_list arguments;
    detail::list_arrays("grad_src", grad_src.arrays, arguments);
    detail::unpack(detail::tracked_in(chain.items()),
                   [&](const auto*... tracked) { (list_gradient(*tracked, arguments), ...); });
    const size_t outputs = arguments.size;
    chain.template list_inputs<4>(detail::footprint_of(detail::groups_inside(groups)), arguments);
    check_overlap(arguments.all, outputs, arguments.size);
  }

  template <bool SplitsTies, class Steps, class Rule>
  void run(Steps& steps, const Rule& rule) const {
    const auto& inside = detail::groups_inside(groups_);
    const auto stats = rule.reduce_stats(steps, inside);
    detail::write_tracked_gradients<SplitsTies, fused_tracking>(steps, chain_, rule, groups_, stats, {});
    if constexpr (GradSrc::count > 0) {
      const auto table = rule.template item_table<SplitsTies, false>(stats);
      using type = product_t<typename decltype(table)::value_type, typename Chain::items_type::value_type>;
      const auto weights = detail::per_item<aspect::weight>(chain_.items());
      detail::gather_into(steps, chain_.grouped(), chain_.later_steps().writing("grad_src"),
                          detail::weight_set_sum(detail::lanewise<type>(product_rule{}, table, weights), weight_sets_),
                          inside, at<0>(grad_src_.arrays), {});
    }
  }

 private:
  template <class Tracked>
  static void list_gradient(const Tracked& tracked, argument_list& arguments) {
    if constexpr (is_compact<decltype(tracked.gradient)>) {
      detail::list_arrays(tracked.gradient_name, tracked.gradient.arrays, arguments);
    } else {
      arguments.add(detail::footprint_of(tracked.gradient_name, tracked.gradient));
    }
  }

  const Chain& chain_;
  const Groups& groups_;
  const GradSrc& grad_src_;
  int64_t weight_sets_;
};

/// The look-ups of a bag, whose table is tracked.
template <class Table, class Ids, class GradTable>
auto tracked_lookups(const Table& table, const Ids& ids, GradTable& grad_table) {
  const auto rows = detail::as_items(table, "table");
  check_untracked<plain_t<decltype(rows)>>();
  return detail::make_gathered(detail::track(rows, detail::as_table_outputs(grad_table), "grad_table"), ids);
}

template <class Weights, class GradWeights>
auto tracked_weights(const Weights& weights, GradWeights& grad_weights) {
  const auto factors = detail::as_items(weights, "weights");
  check_untracked<plain_t<decltype(factors)>>();
  return detail::track(factors, detail::as_optional_outputs(grad_weights), "grad_weights");
}

template <class Policy, class Items, class Groups, class Out, class GradOut, class Reducer>
void bag_gradients(const Policy& policy, const Items& items, const Groups& groups, const Out& out,
                   const GradOut& grad_out, const Reducer& reducer, const options& opts) {
  if constexpr (check_policy<Policy>() && check_groups_type<Groups>()) {
    const auto chain =
        detail::make_chain_rule(policy, items, detail::groups_inside(groups), detail::as_forward_results(out),
                                detail::as_tables(grad_out, "grad_out"), reducer, settings_for<Policy>(opts));
    if constexpr (is_chain_rule<decltype(chain)> && check_reach<Policy, tracking_of<Items>>()) {
      detail::check_bag_gradients(chain.items(), chain.grouped().axis);
      detail::run_backward(policy, chain, fused_gradient_pass(chain, detail::borrowed(groups), output_list<>{}, 1));
    }
  }
}

/// Checks grad_src against the items, and puts it on their axes. With weight sets, those have one more, in front.
void place_src_gradient(geometry& grad_src, const geometry& items, bool has_weight_sets);

/// `forward` is the scatter_reduction of the forward call, with tracked weights.
template <class Policy, class Scatter, class Out, class GradOut, class GradSrc, class Reducer>
void scatter_gradients(const Policy& policy, Scatter forward, const Out& out, const GradOut& grad_out, GradSrc grad_src,
                       const Reducer& reducer) {
  static_assert(GradSrc::count <= 1, "strew: grad_src is one array, or strew::none.");
  using items = decltype(forward.items);
  check_untracked<plain_t<decltype(forward.items.child())>>();
  settings asked = access::inside(forward.opts);
  asked.scale_by_frequency = false;
  if constexpr (tracks<items>) {
    geometry& shape = forward.items.weights.gradient.shape;
    if (forward.weight_sets && shape.rank == 2) shape = weights_across(shape, static_cast<int>(*asked.dim));
  }
  const auto chain =
      detail::make_chain_rule(policy, forward.items, detail::groups_inside(forward.groups),
                              detail::as_forward_results(out), detail::as_tables(grad_out, "grad_out"), reducer, asked);
  if constexpr (is_chain_rule<decltype(chain)> && check_reach<Policy, GradSrc, tracking_of<items>>()) {
    detail::check_gradient(chain.items().weights, "weights");
    if constexpr (GradSrc::count > 0)
      place_src_gradient(at<0>(grad_src.arrays).shape, chain.items().shape, forward.weight_sets.has_value());
    detail::run_backward(policy, chain,
                         fused_gradient_pass(chain, forward.groups, grad_src, forward.weight_sets.value_or(1)));
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "fused_gradients.inl"
#endif
