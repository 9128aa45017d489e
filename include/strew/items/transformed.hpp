// Items that are a function of other items.
#pragma once

#include "../core/operators.hpp"
#include "broadcasting.hpp"
#include "stored.hpp"

namespace strew {
namespace detail {

/// The base of strew's own functions, which also take whole lanes, through `on_lanes<Lanes>`.
struct lane_function {};

/// Whether the inputs of an F stay in lanes where they broadcast along the columns. That costs a branch for each load.
template <class F>
inline constexpr bool broadcasts_in_lanes = false;

/// A function F whose arguments are converted to `Arguments`, and whose result to `Result`.
template <class F, class Result, class... Arguments>
struct elementwise {
  using result_type = Result;
  static constexpr bool is_users = !std::is_base_of_v<lane_function, F> && !is_standard_operator<F>;
  static constexpr bool broadcasts = broadcasts_in_lanes<F>;

  F f;

  /// What kernels get of it, or of a type that derives from it.
  const elementwise& for_kernels() const { return *this; }

  template <class... Values>
  STREW_DETAIL_INLINE Result operator()(const Values&... values) const {
    return detail::invoke_operator<Result>(f, cast<Arguments>(values)...);
  }

  template <class Lanes, class... Values>
  STREW_DETAIL_INLINE auto on_lanes(const Values&... values) const {
    if constexpr (std::is_base_of_v<lane_function, F> && !computes_by_column<Lanes>) {
      return f.template on_lanes<Lanes>(values...);
    } else {
      return Lanes::apply(*this, values...);
    }
  }
};

template <class Function, class Indices, class... Inputs>
struct transformed_rows;

template <class Function, class... Inputs>
STREW_DETAIL_INLINE transformed_rows<Function, std::index_sequence_for<Inputs...>, Inputs...> make_transformed_rows(
    const Function& function, const Inputs&... inputs) {
  return {{detail::tuple_of(inputs...)}, function};
}

/// The first two steps return a tuple, with the result of each input.
template <class Function, size_t... I, class... Inputs>
struct transformed_rows<Function, std::index_sequence<I...>, Inputs...>
    : node_rows<transformed_rows<Function, std::index_sequence<I...>, Inputs...>, Inputs...> {
  using value_type = typename Function::result_type;
  using lane_types = joined_t<type_list<unweighted_t<value_type>>, typename Inputs::lane_types...>;
  static constexpr bool is_elementwise = true;
  static constexpr bool has_user_function = Function::is_users || (Inputs::has_user_function || ...);

  Function function;

  template <class... Others>
  STREW_DETAIL_INLINE auto with_children(const Others&... inputs) const {
    return detail::make_transformed_rows(function, inputs...);
  }

  template <class Index, class Flag>
  STREW_DETAIL_INLINE auto look_up(Index item, Flag& is_present) const {
    Flag in_input[] = {(static_cast<void>(I), is_present)...};  // Separate, so that no input waits for another's id
    auto refs = detail::tuple_of(detail::at<I>(this->children).look_up(item, in_input[I])...);
    is_present = (in_input[I] && ...);
    return refs;
  }

  template <class Lanes, class Refs>
  STREW_DETAIL_INLINE auto load(const Refs& refs, int64_t column) const {
    return detail::tuple_of(detail::at<I>(this->children).template load<Lanes>(detail::at<I>(refs), column)...);
  }

  template <class Lanes, class Refs, class Raw>
  STREW_DETAIL_INLINE auto values(const Refs& refs, const Raw& raw) const {
    return function.template on_lanes<Lanes>(
        detail::at<I>(this->children).template values<Lanes>(detail::at<I>(refs), detail::at<I>(raw))...);
  }

  template <class Lanes, class Read>
  STREW_DETAIL_INLINE auto combine(const Read& read) const {
    return function.template on_lanes<Lanes>(read(detail::at<I>(this->children))...);
  }
};

template <class Function, class... Inputs>
struct transformed_items : item_node<Inputs...> {
  using value_type = typename Function::result_type;

  Function function;

  bool is_shared(int axis) const { return this->shares_children(axis); }

  auto batches(const layout& merged) const { return batches(merged, std::index_sequence_for<Inputs...>{}); }

  template <size_t... I>
  auto batches(const layout& merged, std::index_sequence<I...> /*inputs*/) const {
    const auto rows =
        detail::make_transformed_rows(function.for_kernels(), detail::at<I>(this->children).batches(merged)...);
    if constexpr (Function::broadcasts && sizeof...(I) > 1) {
      return rows.map_children(with_broadcasting{});
    } else {
      return rows;
    }
  }
};

/// Gives the common type of its arguments.
struct common_result {
  template <class... Arguments>
  std::common_type_t<Arguments...> operator()(const Arguments&... arguments) const;
};

/// The type that host code asks for the result of an F. For a __device__ lambda, host code sees only a stand-in, which
/// knows the result if the lambda states it. Otherwise the result is taken to be the common type, and kernels check it.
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
    return transformed_items<function, Inputs...>{item_node<Inputs...>(inputs...), {f}};
  } else {
    return detail::nth<0>(inputs...);  // A stand-in, so that no other error follows
  }
}

/// The result of with_derivative.
template <class F, class Derivative>
struct function_with_derivative {
  F f;
  Derivative derivative;
};

template <class Function, class Derivative>
struct differentiable : Function {
  Derivative derivative;
};

template <class Derivative, class Function, class... Inputs>
transformed_items<differentiable<Function, Derivative>, Inputs...> add_derivative(
    const transformed_items<Function, Inputs...>& items, const Derivative& derivative) {
  return {static_cast<const item_node<Inputs...>&>(items), {items.function, derivative}};
}

/// For the stand-in that make_transformed returns after an error.
template <class Derivative, class Items>
Items add_derivative(const Items& items, const Derivative& /*derivative*/) {
  return items;
}

template <class F, class Derivative, class... Inputs>
auto make_transformed(const function_with_derivative<F, Derivative>& both, const Inputs&... inputs) {
  return detail::add_derivative(detail::make_transformed(both.f, inputs...), both.derivative);
}

}  // namespace detail

/// A function for `transformed` that has a gradient. df takes the same arguments as f, and returns the partial
/// derivative by each: a tuple or a struct of them, or a number for one argument. Only backward calls use it.
template <class F, class Derivative>
detail::function_with_derivative<F, Derivative> with_derivative(F f, Derivative df) {
  return {f, df};
}

/// Element by element, f(first[i], others[i]...). Half types come to f as float.
///
/// Axes line up from the left, and missing ones are 1. An extent of 1 broadcasts, but along the items only that of a
/// stored array. An item is dropped if one of its inputs is. f may be called more than once for an element, in any
/// order and on any thread.
template <class F, class First, class... Others>
auto transformed(F f, First&& first, Others&&... others) {
  detail::keeper kept;
  return kept.wrap(detail::make_transformed(f, detail::as_items(kept(std::forward<First>(first)), "items"),
                                            detail::as_items(kept(std::forward<Others>(others)), "items")...));
}

}  // namespace strew
