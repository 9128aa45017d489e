// Finds the tracked arrays in some items, and the distinct gradients that they name.
#pragma once

#include "../items/tracked.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

template <class Items>
using children_t = decltype(Items::children);
template <class Items>
using weights_t = decltype(Items::weights);

/// A tuple of pointers to the tracked items in a tree.
template <class Items>
auto tracked_in([[maybe_unused]] const Items& items) {
  if constexpr (is_tracked<Items>) {
    return detail::tuple_of(&items);
  } else if constexpr (detected<weights_t, Items>) {
    return detail::joined(detail::tracked_in(items.child()), detail::tracked_in(items.weights));
  } else if constexpr (detected<children_t, Items>) {
    return detail::unpack(items.children,
                          [](const auto&... children) { return detail::joined(detail::tracked_in(children)...); });
  } else {
    return tuple<>{};
  }
}

template <class Items>
using tracked_in_t = decltype(detail::tracked_in(std::declval<const Items&>()));

/// Whether anything in a tree is tracked.
template <class Items>
inline constexpr bool tracks = tracked_in_t<Items>::size > 0;

/// Puts the gradient of flat weights on the items' axes. Throws unless it is evenly spaced.
void place_flat_gradient(const char* name, geometry& gradient, int axis);

/// The distinct gradients of a call. Each is a sum over the places that name it.
class gradient_list {
 public:
  struct entry {
    footprint gradient;
    int places;
    int written;  // How many of the places have been
    void* total;  // Scratch for the sum so far, if the gradient's own type is too narrow for it
  };

  /// Adds a place.
  void add(const footprint& gradient);

  /// The entry of a gradient that has elements.
  entry& find(const void* first);

  /// Lists each gradient once.
  void list(argument_list& outputs) const;

 private:
  entry entries_[max_arguments / 2];
  size_t size_ = 0;
};

template <class Items>
void add_gradients(const Items& items, [[maybe_unused]] gradient_list& gradients) {
  detail::unpack(detail::tracked_in(items), [&](const auto*... tracked) {
    (gradients.add(detail::footprint_of(tracked->gradient_name, tracked->gradient)), ...);
  });
}

template <class Tracked>
struct tracking;

/// What the types tell of a call's gradients.
template <class... Tracked>
struct tracking<tuple<const Tracked*...>> {
  static constexpr size_t places = sizeof...(Tracked);
  static constexpr bool on_device = (decltype(Tracked::gradient)::on_device || ...);
  static constexpr bool may_scale = false;  // Whether scale_by_frequency() applies

  /// Whether a gradient of this type may be named twice.
  template <class T>
  static constexpr bool may_repeat = (0 + ... +
                                      int{std::is_same_v<T, typename decltype(Tracked::gradient)::value_type>}) > 1;
};

template <class... Items>
using tracking_of = tracking<decltype(detail::joined(std::declval<tracked_in_t<Items>>()...))>;

template <class Tracking>
constexpr bool check_tracks() {
  static_assert(Tracking::places > 0, "strew: this call has no gradient to write. Use strew::tracked in the items.");
  return Tracking::places > 0;
}

/// Lists the inputs of a call, after its gradients and its groups.
template <class... Items>
void list_tracked_inputs(argument_list& arguments, const Items&... items) {
  static_assert((Items::arrays + ...) + tracking_of<Items...>::places < max_arguments,
                "strew: this call is made of too many arrays.");
  (items.list_inputs(arguments), ...);
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "tracked_gradients.inl"
#endif
