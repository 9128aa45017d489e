// strew's call in each family, written as a user would: default options and default scratch.
//
// They are templates, so that a library compiles only those that it names with STREW_TIMED_FAMILY.
#pragma once

#include <cuda_bf16.h>

#include <strew/cuda.cuh>

#include "gpu/native/call.hpp"
#include "tool/cuda/runtime.hpp"

namespace strew::bench::families {

template <class T>
view<T> per_item(T* data, const operands& o) {
  return view(data, {o.items, o.width});
}

template <class T>
view<T> per_group(T* data, const operands& o) {
  return view(data, {o.groups, o.width});
}

template <class T = float>
view<const T> values(const operands& o) {
  return per_item(static_cast<const T*>(o.values), o);
}

// The k-th of the results that have a row for each group.
template <class T = float>
view<T> group_out(const operands& o, int k = 0) {
  return per_group(static_cast<T*>(o.out) + k * o.groups * o.width, o);
}

inline view<float> item_out(const operands& o) { return per_item(static_cast<float*>(o.out), o); }
inline auto ids(const operands& o) { return view(o.ids, {o.items}); }
inline auto rows(const operands& o) { return view(o.rows, {o.items}); }
inline auto offsets(const operands& o) { return view(o.offsets, {o.groups + 1}); }

template <class Policy>
call scatter_sum(Policy policy, operands o) {
  return [=] { scatter(policy, values(o), ids(o), group_out(o)); };
}

template <class Policy>
call scatter_sum_any_order(Policy policy, operands o) {
  return [=] { scatter(policy, values(o), ids(o), group_out(o), options().any_order()); };
}

template <class Policy>
call scatter_sum_bfloat16(Policy policy, operands o) {
  return [=] { scatter(policy, values<__nv_bfloat16>(o), ids(o), group_out<__nv_bfloat16>(o)); };
}

template <class Policy>
call scatter_max(Policy policy, operands o) {
  return [=] { scatter(policy, values(o), ids(o), group_out(o), max{}); };
}

template <class Policy>
call csr_sum(Policy policy, operands o) {
  return [=] { segment_csr(policy, values(o), offsets(o), group_out(o)); };
}

template <class Policy>
call csr_sum_bfloat16(Policy policy, operands o) {
  return [=] { segment_csr(policy, values<__nv_bfloat16>(o), offsets(o), group_out<__nv_bfloat16>(o)); };
}

template <class Policy>
call csr_max(Policy policy, operands o) {
  return [=] { segment_csr(policy, values(o), offsets(o), group_out(o), max{}); };
}

template <class Policy>
call coo_sum(Policy policy, operands o) {
  return [=] { segment_coo(policy, values(o), ids(o), group_out(o)); };
}

template <class Policy>
call index_add(Policy policy, operands o) {
  return [=] { strew::index_add(policy, values(o), ids(o), group_out(o)); };
}

template <class Policy>
call index_add_any_order(Policy policy, operands o) {
  return [=] { strew::index_add(policy, values(o), ids(o), group_out(o), options().any_order()); };
}

template <class Policy>
call bag(Policy policy, operands o) {
  return [=] { embedding_bag(policy, values(o), rows(o), by_offsets(offsets(o)), group_out(o)); };
}

template <class Policy>
call bag_backward(Policy policy, operands o) {
  return [=] {
    embedding_bag_backward(policy, values(o), rows(o), by_offsets(offsets(o)), none, per_group(o.grads, o),
                           item_out(o));
  };
}

template <class Policy>
call scatter_softmax(Policy policy, operands o) {
  return [=] { strew::scatter_softmax(policy, values(o), ids(o), item_out(o)); };
}

template <class Policy>
call csr_softmax(Policy policy, operands o) {
  return [=] { softmax(policy, values(o), by_offsets(offsets(o)), item_out(o)); };
}

// The softmax of each group's scores weighs the rows that its items look up.
template <class Policy>
call attention(Policy policy, operands o) {
  return [=, scratch = device_array<float>(static_cast<std::size_t>(o.items))] {
    const auto weights = view(scratch.data(), {o.items});
    softmax(policy, view(o.scores, {o.items}), by_offsets(offsets(o)), weights);
    embedding_bag(policy, values(o), rows(o), weights, by_offsets(offsets(o)), group_out(o));
  };
}

template <class Policy>
call csr_statistics(Policy policy, operands o) {
  return [=] {
    const auto out = outputs(group_out(o, 0), group_out(o, 1), group_out(o, 2), group_out(o, 3));
    segment_csr(policy, values(o), offsets(o), out, fuse(mean{}, min{}, max{}, stddev{0}));
  };
}

template <class Policy>
call scatter_sum_backward(Policy policy, operands o) {
  return [=] { reduce_backward(policy, values(o), by_index(ids(o)), none, per_group(o.grads, o), item_out(o)); };
}

// Ties share the gradient, as in torch.
template <class Policy>
call scatter_max_backward(Policy policy, operands o) {
  return [=] {
    reduce_backward(policy, values(o), by_index(ids(o)), none, per_group(o.grads, o), item_out(o), max{},
                    options().split_ties());
  };
}

// The values are the result of the softmax.
template <class Policy>
call csr_softmax_backward(Policy policy, operands o) {
  return [=] { softmax_backward(policy, values(o), by_offsets(offsets(o)), per_item(o.grads, o), item_out(o)); };
}

}  // namespace strew::bench::families

#define STREW_TIMED_FAMILY(name) \
  STREW_TIMED_CALL(name, families::name((o.waits ? strew::cuda::par : strew::cuda::par_nosync).on(o.stream), o))
