// The bodies of quantile_backward, which ranks the items again, and of top_k_backward, which has their positions.
#pragma once

#include "../core/put_problem.hpp"
#include "../reducers/contract.hpp"
#include "../verbs/gather.hpp"
#include "../verbs/order.hpp"
#include "tracked_gradients.hpp"

namespace strew::detail {

/// The one or two items that made a quantile share its gradient, by their weights in it. All others get 0.
template <class GradOut, class GradItems>
struct quantile_gradient_rule {
  static constexpr bool descends = false;
  static constexpr bool heeds_nan = true;
  static constexpr bool wants_the_first = false;
  static constexpr bool is_per_item = true;
  static constexpr int64_t slots = 0;

  GradOut grad_out;
  GradItems grad_items;
  double q;

  rank_range wanted(const ranked_column& at) const { return quantile_place(q, at).ranks(); }

  template <class Ranked>
  STREW_DETAIL_INLINE void write(const ranked_column& at, int64_t slot, const Ranked& ranked) const {
    using real = std::common_type_t<compute_t<typename GradOut::value_type>, double>;
    const quantile_place place(q, at);
    real gradient = 0;
    if (at.count > 0 && slot >= place.lower && slot < place.ranks().last) {
      const real weight = slot == place.lower ? 1 - place.fraction : place.fraction;
      gradient = weight * cast<real>(grad_out[at.batch][at.group].template load<one_lane<>>(at.column));
    }
    grad_items[at.batch][ranked.position(slot)].template store<one_lane<>>(at.column, gradient);
  }

  template <class F>
  void for_each_array(const F& f) const {
    f("grad_out", grad_out);
    f("grad_items", grad_items);
  }
};

template <class Policy, class Items, class Groups, class GradOut, class GradItems>
void quantile_gradient(const Policy& policy, Items items, const Groups& groups, const GradOut& grad_out,
                       const output_list<GradItems>& outs, double q, const settings& asked) {
  static_assert(!tracks<Items>,
                "strew: the gradient of a quantile writes only grad_items. For tracked arrays, pass that on to "
                "strew::reduce_backward with strew::by_size(1).");
  if constexpr (check_reach<Policy, Items, Groups, GradOut, GradItems>() && is_writable<GradItems> &&
                check_ordered<typename Items::value_type, typename GradOut::value_type,
                              typename GradItems::value_type>()) {
    check_quantile(q);
    refuse_old_values("a quantile", asked);
    const GradItems& grad_items = at<0>(outs.arrays);
    const group_spec spec = groups.spec();
    detail::place_like(grad_items.shape, items, reduced_axis(spec, asked, items.rank()), asked);
    check_same_extents("grad_items", grad_items.shape, "the items", items.shape);

    argument_list arguments;
    arguments.add_rows(detail::footprint_of("grad_items", grad_items));
    arguments.add_rows(detail::footprint_of("grad_out", grad_out));
    detail::list_inputs(items, arguments);
    arguments.add(detail::footprint_of(groups));
    const footprint per_item{"items", nullptr, 0, &items.shape};
    const grouping grouped = grouping_of_arguments(spec, asked, per_item, arguments.all[1]);
    check_row_for_each_group(arguments.all[1], per_item, items.shape, grouped);
    check_overlap(arguments.all, 1, arguments.size);
    const problem call = merge_axes(items.shape, grouped, asked, arguments);

    const auto from = detail::batches_of(grad_out, call.merged);
    const auto to = detail::batches_of(grad_items, call.merged);
    const quantile_gradient_rule<plain_t<decltype(from)>, plain_t<decltype(to)>> rule{from, to, q};
    backend<Policy>::run(policy, asked, [&](auto& steps) { steps.order(call, items, groups, rule); });
  }
}

/// An array of top_k's shape, with a row for each slot of each group. It is a copy if those are not evenly spaced.
template <class Steps, class Array>
Array row_for_each_slot(Steps& steps, const char* name, Array rows, int axis) {
  geometry& shape = rows.shape;
  const int64_t groups = shape.extent[axis];
  const int64_t slots = shape.extent[axis + 1];
  if (groups > 1 && slots > 1 && shape.stride[axis] != slots * shape.stride[axis + 1] && !shape.is_empty()) {
    array<typename Array::value_type*> copy{steps.template take<typename Array::value_type>(shape.size()), shape};
    copy.shape.make_row_major();
    detail::copy_into(steps, axis, detail::as_items(rows, name), copy);
    rows = {copy.first, copy.shape};
  }
  if (slots > 1) shape.stride[axis] = shape.stride[axis + 1];
  shape = without_slots(shape, axis);
  shape.extent[axis] = capped_product(groups, slots);
  return rows;
}

template <class Policy, class Positions, class Groups, class GradValues, class GradItems>
void top_k_gradient(const Policy& policy, const Positions& positions, const Groups& groups,
                    const GradValues& grad_values, const output_list<GradItems>& outs, const settings& asked) {
  using value = typename GradItems::value_type;
  if constexpr (check_reach<Policy, Positions, Groups, GradValues, GradItems>() && is_writable<GradItems> &&
                check_real_numbers<typename GradValues::value_type, value>() &&
                check_position_type<typename Positions::value_type>()) {
    refuse_old_values("top_k", asked);
    const GradItems& grad_items = at<0>(outs.arrays);
    const group_spec spec = groups.spec();
    const int axis = reduced_axis(spec, asked, grad_items.shape.rank);
    check_slots("positions", positions.shape, grad_items.shape, axis);
    check_same_extents("grad_values", grad_values.shape, "positions", positions.shape);
    grouping slots = make_grouping(spec, asked, grad_items.shape, axis, positions.shape.extent[axis]);
    slots.groups = capped_product(slots.groups, positions.shape.extent[axis + 1]);
    const footprint arguments[] = {detail::footprint_of("grad_items", grad_items),
                                   detail::footprint_of("positions", positions),
                                   detail::footprint_of("grad_values", grad_values)};
    check_overlap(arguments, 1, 3);

    backend<Policy>::run(policy, asked, [&](auto& steps) {
      const auto places = detail::row_for_each_slot(steps, "positions", positions, axis);
      const auto grads = detail::row_for_each_slot(steps, "grad_values", grad_values, axis);
      const put_problem call(slots, asked.writing("grad_items"), grads.shape, places.shape, grad_items.shape);
      steps.template put_at_positions<floating_t<compute_t<typename GradValues::value_type>>>(
          call, grads.first, places.first, grad_items.first);
    });
  }
}

}  // namespace strew::detail
