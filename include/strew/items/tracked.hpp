// Items that tell a backward pass where their gradient goes.
#pragma once

#include "../core/outputs.hpp"
#include "stored.hpp"

namespace strew {
namespace detail {

/// Has the kernel form of `Values`, so a forward call compiles nothing for the tracking.
template <class Values, class Gradient>
struct tracked_items : Values {
  Gradient gradient;
  const char* gradient_name;

  void repeat(int64_t times) {
    Values::repeat(times);
    gradient.shape = with_leading_axis(gradient.shape, 1, 0);
  }
};

template <class Items>
inline constexpr bool is_tracked = false;
template <class Values, class Gradient>
inline constexpr bool is_tracked<tracked_items<Values, Gradient>> = true;

/// Tracks any items, whose gradient is in a list of one array, or of none.
template <class Values, class... Gradient>
auto track(const Values& values, [[maybe_unused]] const output_list<Gradient...>& gradient,
           [[maybe_unused]] const char* name) {
  static_assert(sizeof...(Gradient) <= 1, "strew: a gradient is one array, or strew::none.");
  if constexpr (sizeof...(Gradient) == 1) {
    return tracked_items<Values, Gradient...>{values, at<0>(gradient.arrays), name};
  } else {
    return values;
  }
}

}  // namespace detail

/// Serves as the array `values`. Backward passes overwrite `gradient` with its gradient, and forward calls ignore that.
///
/// The two have one shape, or this throws shape_error. Places that name the same gradient get their sum.
template <class Values, class Gradient>
auto tracked(Values&& values, Gradient&& gradient) {
  constexpr bool are_arrays = detail::is_array_like<Values> && detail::is_array_like<Gradient>;
  static_assert(are_arrays,
                "strew: tracked takes two arrays. Track the arrays inside lazy items, not the items. "
                "Only embedding_bag_backward writes a compact gradient.");
  if constexpr (are_arrays) {
    detail::keeper kept;
    const auto items = detail::track(detail::as_items(kept(std::forward<Values>(values)), "tracked values"),
                                     detail::as_outputs(kept(std::forward<Gradient>(gradient))), "a tracked gradient");
    detail::check_same_extents("gradient", items.gradient.shape, "the tracked values", items.shape);
    return kept.wrap(items);
  }
}

}  // namespace strew
