// The bodies of embedding_bags and embedding_bags_update: they check types and shapes, and run one step.
#pragma once

#include <tuple>

#include "../items/table_lookups.hpp"
#include "../optimizers/row_step.hpp"
#include "../reducers/mean.hpp"
#include "reduce.hpp"

namespace strew::detail {

template <class Policy, class... Tables>
constexpr bool check_tables_policy() {
  constexpr bool suits = ((backend<Policy>::reaches_device == Tables::on_device) && ...);
  static_assert(suits, "strew: tables serve only the back end that made them. Call make_tables with such a policy.");
  return suits;
}

template <class Policy, class Tables, class Lookups, class Groups, class Samples>
constexpr bool check_bags_types() {
  if constexpr (check_policy<Policy>() && check_groups_type<Groups>()) {
    using inside = plain_t<decltype(detail::groups_inside(std::declval<const Groups&>()))>;
    constexpr bool is_floating = std::is_floating_point_v<compute_t<typename Samples::value_type>>;
    static_assert(is_floating, "strew: with many tables, out and grad_out hold float, double, half or bfloat16.");
    return check_tables_policy<Policy, Tables>() && check_reach<Policy, Lookups, inside, Samples>() && is_floating;
  } else {
    return false;
  }
}

template <class Policy, class Tables, class Lookups, class Groups, class Out, class Reducer>
void reduce_bags(const Policy& policy, const Tables& tables, const Lookups& lookups, const Groups& groups, Out& given,
                 const Reducer& reducer, const options& opts) {
  const auto out = detail::as_array(given);
  using out_type = plain_t<decltype(out)>;
  detail::check_writable(output_list<out_type>{});
  if constexpr (check_bags_types<Policy, Tables, Lookups, Groups, out_type>() && is_writable<out_type>) {
    using stored = std::remove_const_t<typename Tables::element_type>;
    constexpr bool keeps_weight = wants_weights<Reducer>;
    using item = typename decltype(detail::times_weights<keeps_weight>(
        std::declval<typename table_reader<stored>::leaf>(), lookups.weights.entries()))::value_type;
    const auto bound = detail::bind_reducer<item, typename out_type::value_type>(reducer);
    using bound_type = plain_t<decltype(bound)>;
    if constexpr (check_reducer<bound_type, item, typename out_type::value_type>()) {
      static_assert(traits_of<bound_type>::uses_values, "strew: embedding_bags cannot count. Use strew::reduce.");
      const auto& bags = detail::groups_inside(groups);
      const footprint arrays[] = {detail::footprint_of("out", out), lookups.ids.memory(), lookups.weights.memory(),
                                  detail::footprint_of(bags)};
      const table_list& list = *access::inside(tables);
      const bags_problem call = check_bags(list, bags.spec(), lookups.ids.given.shape, arrays[0], access::inside(opts));
      check_overlap(arrays, 1, 4);
      check_apart(arrays[0], list, "table");

      layout samples;
      samples.column_axis = 1;
      const auto rows = detail::make_writer<bound_type>(detail::tuple_of(out), samples, call.asked, call.bags.items);
      backend<Policy>::run(policy, call.asked, [&](auto& steps) {
        steps.template reduce_bags<stored, keeps_weight>(call, lookups, bags, bound, rows);
      });
    }
  }
}

/// How a reducer shares out a bag's gradient, and the accumulator that it names.
template <class Reducer>
struct bag_gradient {
  static constexpr bool exists = false;
};

template <bag_share Share, class Named>
struct shared_gradient {
  static constexpr bool exists = true;
  static constexpr bag_share share = Share;
  using named = std::conditional_t<std::is_void_v<Named>, float, Named>;
};

template <class T>
struct bag_gradient<sum<T>> : shared_gradient<bag_share::whole, T> {};
template <class T>
struct bag_gradient<mean<T>> : shared_gradient<bag_share::by_count, T> {};
template <class T>
struct bag_gradient<sqrt_n<T>> : shared_gradient<bag_share::by_root, T> {};

template <class Element, class Reducer, class... States>
constexpr bool check_update_types() {
  constexpr bool is_trainable = !std::is_const_v<Element>;
  static_assert(is_trainable, "strew: tables that are const or quantised cannot be updated.");
  static_assert(bag_gradient<Reducer>::exists, "strew: embedding_bags_update takes the reducer sum, mean or sqrt_n.");
  constexpr bool has_states = (std::is_same_v<typename States::element_type, compute_t<Element>> && ...);
  static_assert(has_states || !is_trainable,
                "strew: an optimiser's state must be writable float, or double beside tables of double.");
  return is_trainable && bag_gradient<Reducer>::exists && has_states;
}

/// Throws unless the first `row_states` of the states are [rows, 1], the others like the tables, and all of them apart
/// from each other and from the inputs.
void check_update(const bags_problem& call, const table_list* const* states, size_t state_count, size_t row_states,
                  const footprint (&inputs)[4]);

template <class Policy, class Tables, class Lookups, class Groups, class Grad, template <class...> class Optimizer,
          class Rule, class... States, class Reducer>
void update_tables(const Policy& policy, const Tables& tables, const Lookups& lookups, const Groups& groups,
                   const Grad& grad_out, const Optimizer<Rule, States...>& optimizer, const Reducer& /*reducer*/,
                   const options& opts) {
  using stored = typename Tables::element_type;
  static_assert(std::is_trivially_copyable_v<Rule>,
                "strew: an optimiser's rule must be trivially copyable. Pass its state as in "
                "strew::optimizer(rule, state).");
  if constexpr (check_bags_types<Policy, Tables, Lookups, Groups, Grad>()) {
    if constexpr (check_update_types<stored, Reducer, States...>() && check_tables_policy<Policy, States...>()) {
      const auto& bags = detail::groups_inside(groups);
      const footprint inputs[] = {detail::footprint_of("grad_out", grad_out), lookups.ids.memory(),
                                  lookups.weights.memory(), detail::footprint_of(bags)};
      const bags_problem call =
          check_bags(*access::inside(tables), bags.spec(), lookups.ids.given.shape, inputs[0], access::inside(opts));

      const auto& inside = access::inside(optimizer);
      const auto bound = std::apply(
          [&](const States&... states) {
            return bound_optimizer<Rule, sizeof...(States)>{inside.settings, {access::inside(states).get()...}};
          },
          inside.states);
      using started = typename row_step_t<compute_t<stored>, Rule>::rule_type;
      static_assert(row_states_of<started> <= sizeof...(States), "strew: the rule has more row_states than states.");
      check_update(call, bound.states, sizeof...(States), row_states_of<started>, inputs);

      layout samples;
      samples.column_axis = 1;
      const auto gradients = detail::batches_of(grad_out, samples);
      using gradient = bag_gradient<Reducer>;
      using total = wider_t<wider_t<stored, typename Grad::value_type>, typename gradient::named>;
      backend<Policy>::run(policy, call.asked, [&](auto& steps) {
        steps.template update_tables<stored, total, gradient::share>(call, lookups, bags, gradients, bound);
      });
    }
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "embedding_bags.inl"
#endif
