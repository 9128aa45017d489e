// Items that are a function of other items.
#pragma once

#include "../core/operators.hpp"
#include "../core/tuple.hpp"
#include "stored.hpp"

namespace strew {
namespace detail {

/// What a user's function gets for a value of type T.
template <class T>
using argument_t = std::conditional_t<is_float16<T>, float, T>;

/// The base of strew's own functions, which also take whole lanes, through `on_lanes<Lanes>`.
struct lane_function {};

/// Takes the values as lanes hold them.
template <class F, class Result, class... Arguments>
struct elementwise {
  using result_type = Result;

  F f;

  template <class... Values>
  STREW_DETAIL_INLINE Result operator()(const Values&... values) const {
    return detail::invoke_operator<Result>(f, cast<Arguments>(values)...);
  }

  template <class Lanes, class... Values>
  STREW_DETAIL_INLINE auto on_lanes(const Values&... values) const {
    if constexpr (std::is_base_of_v<lane_function, F>) {
      return f.template on_lanes<Lanes>(values...);
    } else {
      return Lanes::apply(*this, values...);
    }
  }
};

template <class Function, class... Rows>
struct transformed_row {
  const Function& function;
  tuple<Rows...> rows;

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    return load<Lanes>(column, std::index_sequence_for<Rows...>{});
  }

  template <class Lanes, size_t... I>
  STREW_DETAIL_INLINE auto load(int64_t column, std::index_sequence<I...> /*inputs*/) const {
    return function.template on_lanes<Lanes>(detail::at<I>(rows).template load<Lanes>(column)...);
  }
};

template <class Function, class Indices, class... Inputs>
struct transformed_rows;

template <class Function, size_t... I, class... Inputs>
struct transformed_rows<Function, std::index_sequence<I...>, Inputs...> {
  using value_type = typename Function::result_type;
  using lane_types = joined_t<type_list<unweighted_t<value_type>>, typename Inputs::lane_types...>;
  static constexpr bool is_addressable = (Inputs::is_addressable && ...);
  static constexpr bool is_indirect = (Inputs::is_indirect || ...);
  static constexpr bool has_weights = (Inputs::has_weights || ...);
  static constexpr int64_t column_bytes = greatest_of(Inputs::column_bytes...);

  Function function;
  tuple<Inputs...> inputs;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    using picked =
        transformed_rows<Function, std::index_sequence<I...>, decltype(std::declval<const Inputs&>()[batch])...>;
    return picked{function, detail::tuple_of(detail::at<I>(inputs)[batch]...)};
  }

  template <class Index>
  STREW_DETAIL_INLINE bool has(Index item) const {
    return (detail::at<I>(inputs).has(item) && ...);
  }

  template <class Index>
  STREW_DETAIL_INLINE auto operator[](Index item) const {
    using row = transformed_row<Function, decltype(std::declval<const Inputs&>()[item])...>;
    return row{function, detail::tuple_of(detail::at<I>(inputs)[item]...)};
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate(Index item, const F& f) const {
    (detail::at<I>(inputs).locate(item, f), ...);
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate_entries(Index item, const F& f) const {
    (detail::at<I>(inputs).locate_entries(item, f), ...);
  }

  template <class F>
  void for_each_array(const F& f) const {
    (detail::at<I>(inputs).for_each_array(f), ...);
  }
};

/// Widens `shape` to cover `input`.
inline void broadcast_into(geometry& shape, const geometry& input) {
  bool fits = shape.rank == input.rank;
  for (int k = 0; fits && k < shape.rank; ++k)
    fits = shape.extent[k] == input.extent[k] || shape.extent[k] == 1 || input.extent[k] == 1;
  if (!fits) {
    fail<shape_error>({"items of shapes ", to_text(shape), " and ", to_text(input),
                       " cannot be combined: the ranks must agree, and the extents too, unless one is 1"});
  }
  for (int k = 0; k < shape.rank; ++k) {
    if (shape.extent[k] == 1) shape.extent[k] = input.extent[k];
  }
  if (shape.size() >= size_limit) fail<shape_error>({"the size of the items overflows: extents ", to_text(shape)});
}

template <class Function, class Indices, class... Inputs>
struct transformed_items;

template <class Function, size_t... I, class... Inputs>
struct transformed_items<Function, std::index_sequence<I...>, Inputs...> : described_items {
  using value_type = typename Function::result_type;
  static constexpr bool on_device = (Inputs::on_device || ...);
  static constexpr size_t arrays = (Inputs::arrays + ...);

  Function function;
  tuple<Inputs...> inputs;
  geometry shape;

  int rank() const {
    for (const int other : {at<I>(inputs).rank()...}) {
      if (other == at<0>(inputs).rank()) continue;
      fail<shape_error>({"items of ranks ", at<0>(inputs).rank(), " and ", other, " cannot be combined"});
    }
    return at<0>(inputs).rank();
  }

  std::optional<int64_t> count(int axis) const {
    for (const std::optional<int64_t>& counted : {at<I>(inputs).count(axis)...}) {
      if (counted) return counted;
    }
    return std::nullopt;
  }

  const geometry* id_shape() const {
    for (const geometry* ids : {at<I>(inputs).id_shape()...}) {
      if (ids != nullptr && ids->rank > 1) return ids;
    }
    return nullptr;
  }

  void place(const item_site& site) {
    (at<I>(inputs).place(site), ...);
    shape = at<0>(inputs).shape;
    (broadcast_into(shape, at<I>(inputs).shape), ...);
  }

  void repeat(int64_t times) { (at<I>(inputs).repeat(times), ...); }
  void list_inputs(argument_list& list) const { (at<I>(inputs).list_inputs(list), ...); }

  template <class F>
  void for_each_lookup(const F& f) {
    (at<I>(inputs).for_each_lookup(f), ...);
  }

  auto batches(const layout& merged) const {
    using rows = transformed_rows<Function, std::index_sequence<I...>,
                                  decltype(std::declval<const Inputs&>().batches(merged))...>;
    return rows{function, detail::tuple_of(at<I>(inputs).batches(merged)...)};
  }
};

/// Gives the common type of its arguments.
struct common_result {
  template <class... Arguments>
  std::common_type_t<Arguments...> operator()(const Arguments&... arguments) const;
};

/// What host code may ask for the result of an F. Of a __device__ lambda it sees only a stand-in, which knows the
/// result if the lambda states it. If not, the result is presumed, and the kernels check it.
#if defined(__CUDACC_EXTENDED_LAMBDA__)
template <class F>
struct callee
    : std::conditional<
          __nv_is_extended_device_lambda_closure_type(F),
          std::conditional_t<__nv_is_extended_device_lambda_with_preserved_return_type(F), F, common_result>, const F> {
};
#else
template <class F>
struct callee : type_tag<const F> {};
#endif

template <class F, class... Arguments>
using transform_result_t =
    plain_t<decltype(std::declval<typename callee<F>::type&>()(std::declval<const Arguments&>()...))>;

template <class F, class... Arguments>
using value_result_t = std::enable_if_t<!std::is_void_v<transform_result_t<F, Arguments...>>>;

template <class F, class... Inputs>
auto make_transformed(const F& f, const Inputs&... inputs) {
  constexpr bool is_callable = detected<value_result_t, F, argument_t<typename Inputs::value_type>...>;
  static_assert(is_callable,
                "strew: transformed needs a function that takes one value of each of the items, returns a value, and "
                "has a const call operator.");
  if constexpr (is_callable) {
    using result = argument_t<transform_result_t<F, argument_t<typename Inputs::value_type>...>>;
    using function = elementwise<F, result, argument_t<typename Inputs::value_type>...>;
    return transformed_items<function, std::index_sequence_for<Inputs...>, Inputs...>{
        {}, {f}, detail::tuple_of(inputs...), {}};
  } else {
    return detail::nth<0>(inputs...);  // A stand-in, so that no other error follows
  }
}

}  // namespace detail

/// Element by element, f(first[i], others[i]...). Half types come to f as float.
///
/// The items have one rank and one count, and on the other axes an extent of 1 broadcasts. An item is dropped if one of
/// its inputs is. f may be called more than once for an element, in any order and on any thread.
template <class F, class First, class... Others>
auto transformed(F f, First&& first, Others&&... others) {
  return detail::make_transformed(f, detail::as_items(std::forward<First>(first), "items"),
                                  detail::as_items(std::forward<Others>(others), "items")...);
}

}  // namespace strew
