// The definition of run_strew. The build instantiates it in a file for each verb.
#pragma once

#include <strew/strew.hpp>

#include "calls.hpp"

namespace sweep {

template <class T>
auto view_of(std::vector<T>& array, const shape& axes) {
  return strew::view(array.data(), axes.extents, axes.strides);
}

template <verb Verb, class Policy, class T, class Id>
void run_typed(const Policy& policy, workload& w, values<T>& v, std::vector<Id>& id_array) {
  const strew::options along = strew::options().dim(w.axis);
  const auto ids = view_of(id_array, w.id_shape);
  const auto groups = [&] {
    if constexpr (has_offsets(Verb)) {
      return strew::by_offsets(ids);
    } else if constexpr (has_sorted_groups(Verb)) {
      return strew::by_sorted_index(ids);
    } else {
      return strew::by_index(ids, w.call.groups);
    }
  };
  const auto items = [&] { return view_of(v.per_item, w.item_shape); };
  const auto results = [&] { return view_of(v.out, w.group_shape); };
  const auto reduce = [&](auto reducer) { strew::reduce(policy, items(), groups(), results(), reducer, along); };

  if constexpr (Verb == verb::scatter_sum || Verb == verb::coo_sum || Verb == verb::csr_sum) {
    reduce(strew::sum{});
  } else if constexpr (Verb == verb::scatter_mean || Verb == verb::csr_mean) {
    reduce(strew::mean{});
  } else if constexpr (Verb == verb::scatter_max || Verb == verb::csr_max) {
    reduce(strew::max{});
  } else if constexpr (Verb == verb::scatter_stddev) {
    reduce(strew::stddev{});
  } else if constexpr (Verb == verb::scatter_argmax) {
    strew::reduce(policy, items(), groups(), strew::outputs(results(), view_of(w.positions, w.group_shape)),
                  strew::argmax{}, along);
  } else if constexpr (Verb == verb::argmax_backward) {
    const auto per_group = view_of(v.per_group, w.group_shape);
    strew::reduce_backward(policy, items(), groups(), strew::outputs(per_group, view_of(w.positions, w.group_shape)),
                           per_group, view_of(v.out, w.item_shape), strew::argmax{}, along);
  } else if constexpr (is_softmax(Verb)) {
    strew::softmax(policy, items(), groups(), view_of(v.out, w.item_shape), along);
  } else if constexpr (is_gather(Verb)) {
    strew::gather(policy, view_of(v.per_group, w.group_shape), groups(), view_of(v.out, w.item_shape), along);
  } else if constexpr (Verb == verb::index_add) {
    strew::index_add(policy, items(), ids, results(), along);
  } else if constexpr (Verb == verb::index_put) {
    strew::index_put(policy, items(), ids, results(), along);
  } else if constexpr (Verb == verb::bag) {
    strew::embedding_bag(policy, items(), std::get<std::vector<Id>>(w.lookups), groups(), results());
  } else {
    strew::dot(policy, items(), view_of(v.spare[0], w.item_shape), v.out);
  }
}

template <verb Verb>
void run_strew(workload& w, bool on_all_threads) {
  const auto policy = on_all_threads ? strew::par : strew::par.threads(1);
  const auto run = [&](auto& numbers, auto& ids) {
    if constexpr (takes_integers(Verb) || std::is_floating_point_v<std::decay_t<decltype(numbers.out[0])>>)
      run_typed<Verb>(policy, w, numbers, ids);
  };
  std::visit(run, w.numbers, w.ids);
}

}  // namespace sweep
