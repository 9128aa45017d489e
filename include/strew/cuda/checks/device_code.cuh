// Makes host-only code a compile error.
//
// Where a __host__ __device__ function calls a host function, nvcc only warns, and emits a kernel that does nothing.
// From a __device__ function it is an error. So the functions here, which never run, make each of the user's calls.
#pragma once

#include "../../derivatives/user_grad_rule.hpp"
#include "../../reducers/fuse.hpp"
#include "../../reducers/if_empty.hpp"
#include "../../reducers/monoid.hpp"
#include "../../reducers/unfinished.hpp"
#include "../runtime/lanes.cuh"

namespace strew::detail::gpu {

template <class To, class From>
__device__ void cast_needs_device_code([[maybe_unused]] const From& from) {
  if constexpr (!(is_number<To> && is_number<From>)&&std::is_constructible_v<To, const From&>) {
    static_cast<void>(static_cast<To>(from));
  }
}

template <class Reducer, class Item>
__device__ void needs_device_code(const Reducer& reducer, const Item& item) {
  static_cast<void>(reducer.finish(reducer.combine(reducer.identity(), reducer.lift(item, int64_t{0})), int64_t{1}));
}

template <class Op, class T, class Item>
__device__ void needs_device_code(const monoid_of<Op, T>& reducer, const Item& item) {
  gpu::cast_needs_device_code<T>(item);
  const T& value = reducer.neutral;
  if constexpr (!is_standard_operator<Op>) {
    static_cast<void>(reducer.op(value, value));
  } else if constexpr (!is_number<T> && is_standard<Op, std::plus>) {
    static_cast<void>(value + value);
  } else if constexpr (!is_number<T> && is_standard<Op, std::multiplies>) {
    static_cast<void>(value * value);
  }
}

template <class Reducer, class T, class Item>
__device__ void needs_device_code(const total_of<Reducer, T>& total, const Item& item) {
  const Reducer& reducer = total.reducer;
  const state_t<Reducer> state = reducer.combine(reducer.identity(), reducer.lift(item, int64_t{0}));
  // Every use of a user's derivative starts with this reduction.
  static_cast<void>(reducer.derivative(cast<argument_t<Item>>(item), int64_t{0}, state, int64_t{1}));
}

template <class Reducer, class Out, class Item>
__device__ void needs_device_code(const if_empty_of<Reducer, Out>& reducer, const Item& item);

template <size_t... I, class... Parts, class Item>
__device__ void needs_device_code(const fused_of<std::index_sequence<I...>, Parts...>& reducer, const Item& item) {
  (gpu::needs_device_code(detail::at<I>(reducer.parts).reducer, Parts::item_of(item)), ...);
}

template <class Reducer, class Out, class Item>
__device__ void needs_device_code(const if_empty_of<Reducer, Out>& reducer, const Item& item) {
  gpu::needs_device_code(static_cast<const Reducer&>(reducer), item);
}

template <class Reducer, class Start, class Item>
__device__ void needs_device_code(const batch_of<Reducer, Start>& reducer, const Item& item) {
  gpu::needs_device_code(static_cast<const Reducer&>(reducer), item);
}

template <class Iterator>
__device__ void needs_device_code(const Iterator& iterator) {
  static_cast<void>(*(iterator + 1));
}

template <class T, class Result, class Rule>
__device__ void needs_device_code([[maybe_unused]] const updating_output<T, Result, Rule>& out) {
  if constexpr (!is_standard_operator<Rule>) {
    const auto& result = *reinterpret_cast<const argument_t<Result>*>(out.kept);
    static_cast<void>(out.rule(cast<argument_t<T>>(*out.kept), result));
  }
}

/// Lazy items need no test here: they have only pointers, and kernels call the user's functions directly.
template <class Items>
__device__ void items_need_device_code(const Items& /*items*/) {}

template <class Iterator>
__device__ void items_need_device_code(const strided_batches<Iterator>& items) {
  gpu::needs_device_code(items.first);
}

template <class... Outputs, size_t... I>
__device__ void outputs_need_device_code(const writer<Outputs...>& out, std::index_sequence<I...> /*outputs*/) {
  (gpu::needs_device_code(detail::at<I>(out.outputs).first), ...);
}

/// Makes all calls of a reduction. A kernel need only take its address.
template <class Items, class Reducer, class Out>
__device__ void reduction_needs_device_code(const Items& items, const typename Items::value_type& item,
                                            const Reducer& reducer, const result_t<Reducer>& result, const Out& out) {
  gpu::cast_needs_device_code<typename plain_t<decltype(detail::at<0>(out.outputs))>::value_type>(
      detail::part<0, Out::count>(result));
  gpu::items_need_device_code(items);
  gpu::needs_device_code(reducer, item);
  gpu::outputs_need_device_code(out, typename Out::each_output{});
}

}  // namespace strew::detail::gpu
