// What backward passes take in place of a plain array.
#pragma once

#include "../core/outputs.hpp"
#include "../items/stored.hpp"

namespace strew {
namespace detail {

/// The type of strew::none.
struct no_array {
  static constexpr bool on_device = false;
};

/// The outputs of the forward call, and the values that they held before it. Each is a tuple of stored items, which may
/// be empty.
template <class Outs, class Olds>
struct forward_results;

template <class... Outs, class... Olds>
struct forward_results<tuple<Outs...>, tuple<Olds...>> {
  static constexpr bool on_device = (Outs::on_device || ...) || (Olds::on_device || ...);

  tuple<Outs...> outs;
  tuple<Olds...> olds;
};

/// A tuple of the stored items in an input that is an array, a list of outputs() or `none`.
template <class T>
auto as_tables([[maybe_unused]] const T& argument, [[maybe_unused]] const char* name) {
  if constexpr (std::is_same_v<plain_t<T>, no_array>) {
    return tuple<>{};
  } else if constexpr (is_output_list<borrowed_t<T>>) {
    return detail::unpack(detail::borrowed(argument).arrays,
                          [&](const auto&... each) { return detail::tuple_of(detail::as_items(each, name)...); });
  } else {
    return detail::tuple_of(detail::as_items(detail::as_input(argument), name));
  }
}

/// The list of outputs for an argument that may be `none`.
template <class T>
auto as_optional_outputs([[maybe_unused]] T& argument) {
  if constexpr (std::is_same_v<plain_t<T>, no_array>) {
    return output_list<>{};
  } else {
    return detail::as_outputs(argument);
  }
}

/// Lists the arrays of a tuple under one name.
template <size_t... I, class... Arrays>
void list_arrays([[maybe_unused]] const char* name,
                 [[maybe_unused]] const tuple_leaves<std::index_sequence<I...>, Arrays...>& arrays,
                 [[maybe_unused]] argument_list& arguments) {
  (arguments.add(detail::footprint_of(name, at<I>(arrays))), ...);
}

}  // namespace detail

/// Stands for a forward result that a backward pass does not read, or for a gradient that is not wanted.
inline constexpr detail::no_array none{};

/// Stands for `out` in a backward pass, and adds the values that it held before a call with include_self().
template <class Out, class Old>
auto with_old(Out&& out, Old&& old) {
  detail::keeper kept;
  auto outs = detail::as_tables(kept(std::forward<Out>(out)), "out");
  auto olds = detail::as_tables(kept(std::forward<Old>(old)), "old");
  return kept.wrap(detail::forward_results<decltype(outs), decltype(olds)>{outs, olds});
}

namespace detail {

/// The forward_results of an argument that is `out` or with_old(out, old).
template <class Out>
auto as_forward_results(const Out& out) {
  auto outs = detail::as_tables(out, "out");
  return forward_results<decltype(outs), tuple<>>{outs, {}};
}

template <class Outs, class Olds>
forward_results<Outs, Olds> as_forward_results(const owning<forward_results<Outs, Olds>>& results) {
  return results.value;
}

}  // namespace detail
}  // namespace strew
