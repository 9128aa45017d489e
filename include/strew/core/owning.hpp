// Keeps temporary arrays alive in the arguments that users may store: views, groups, lazy items and lists of outputs.
//
// Only the outermost object owns. What it wraps refers to the arrays, and is all that a verb takes, since the caller's
// argument outlives the call. So the verbs copy no reference counts, which would double the code that they compile to.
#pragma once

#include <initializer_list>
#include <iterator>
#include <memory>

#include "access.hpp"
#include "sources.hpp"

namespace strew::detail {

/// Holds any number of temporaries. It is null if there are none.
using shared_owner = std::shared_ptr<const void>;

/// Makes `all` hold what `more` holds too.
void add_owner(shared_owner& all, const shared_owner& more);

/// A value that refers to arrays, with the owner of those that came as temporaries.
template <class T>
struct owning {
  T value;
  shared_owner owner;
};

template <class T>
inline constexpr bool is_owning = false;
template <class T>
inline constexpr bool is_owning<owning<T>> = true;

/// An argument without its owner, if it has one.
template <class T>
const T& borrowed(const T& argument) {
  return argument;
}

template <class T>
const T& borrowed(const owning<T>& argument) {
  return argument.value;
}

template <class T>
struct borrowed_type : type_tag<T> {};
template <class T>
struct borrowed_type<owning<T>> : type_tag<T> {};
template <class T>
using borrowed_t = typename borrowed_type<plain_t<T>>::type;

/// view.hpp sets this. The inside of a view is an owning array.
template <class T>
inline constexpr bool is_view = false;

/// Built-in arrays and initializer lists. A temporary one cannot be moved, so its elements are copied.
template <class T>
inline constexpr bool is_built_in_array = std::is_array_v<T>;
template <class T>
inline constexpr bool is_built_in_array<std::initializer_list<T>> = true;

/// The copy of a built-in array.
template <class T>
struct copied_elements {
  std::unique_ptr<std::remove_const_t<T>[]> first;
  size_t count;

  T* data() const { return first.get(); }
  size_t size() const { return count; }
};

/// Collects the owners of the arguments of a function that returns an `owning`:
///
///     keeper kept;
///     return kept.wrap(make_x(kept(std::forward<A>(a)), kept(std::forward<B>(b))));
class keeper {
 public:
  /// Returns a reference to the argument, or, for a temporary that may own its elements, to its new place on the heap.
  template <class T>
  auto& operator()(T&& argument) {
    if constexpr (is_built_in_array<plain_t<T>> && !std::is_lvalue_reference_v<T>) {
      using element = std::remove_pointer_t<decltype(std::data(argument))>;
      auto& copy = hold<copied_elements<element>>(copied_elements<element>{nullptr, std::size(argument)});
      copy.first = std::make_unique<std::remove_const_t<element>[]>(copy.count);
      for (size_t k = 0; k < copy.count; ++k) copy.first[k] = std::data(argument)[k];
      return copy;
    } else {
      return refer(std::forward<T>(argument));
    }
  }

  template <class T>
  owning<T> wrap(const T& value) {
    return {value, release()};
  }

  shared_owner release() { return std::move(owner_); }

 private:
  template <class T>
  std::remove_reference_t<T>& refer(T&& argument) {
    using type = plain_t<T>;
    if constexpr (is_owning<type>) {
      add_owner(owner_, argument.owner);
    } else if constexpr (is_view<type>) {
      add_owner(owner_, access::inside(argument).owner);
    } else if constexpr (is_temporary_source<T>()) {
      static_assert(std::is_constructible_v<type, T>,
                    "strew: a temporary array that cannot be moved cannot be kept alive. Give it a name.");
      if constexpr (std::is_constructible_v<type, T>) {
        if (detail::may_own_elements(argument)) return hold<type>(std::forward<T>(argument));
      }
    }
    return argument;
  }

  /// An expression that has no storage is refused later, with a message of its own.
  template <class T>
  static constexpr bool is_temporary_source() {
    if constexpr (std::is_lvalue_reference_v<T>) {
      return false;
    } else {
      return is_source<T> && source_kind_of<T> != source_kind::computed;
    }
  }

  template <class Held, class T>
  Held& hold(T&& temporary) {
    const auto held = std::make_shared<Held>(std::forward<T>(temporary));
    add_owner(owner_, held);
    return *held;
  }

  shared_owner owner_;
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "owning.inl"
#endif
