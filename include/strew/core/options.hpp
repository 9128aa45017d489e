// The options of a call.
#pragma once

#include <optional>
#include <type_traits>

#include "access.hpp"
#include "sizes.hpp"

namespace strew {
namespace detail {

struct settings {
  std::optional<int64_t> dim;
  bool include_self = false;
  bool keep_empty = false;
  bool skip_out_of_range = false;
  bool any_order = false;
  bool unchecked = false;
  bool split_ties = false;

  bool scale_by_frequency = false;
  bool overwrites_input = false;  // Set by a verb whose output is one of its inputs
  bool follows_strides = false;   // Set for a back end that nests the axes as the items have them in memory
  bool keeps_offsets = false;     // Set for a plan that must store offsets, even if they outnumber its ids
  const char* out_name = "out";   // What a back end's messages call the output of a step

  settings writing(const char* name) const {
    settings named = *this;
    named.out_name = name;
    return named;
  }

  /// Whether out's old values matter, so that a call which fails must not have written to it.
  bool accumulates() const { return include_self || keep_empty || overwrites_input; }
};

}  // namespace detail

class order_free_options;

/// Each member returns a changed copy: strew::options().dim(1).include_self().
class options {
 public:
  /// The axis of the items that is reduced; negative counts from the end. By default it is the index's last.
  [[nodiscard]] options dim(std::int64_t k) const {
    options changed = *this;
    changed.inside_.dim = k;
    return changed;
  }

  /// out's old value is one more item, ahead of the others.
  [[nodiscard]] options include_self() const { return with(&detail::settings::include_self); }

  /// A group with no item keeps out's old value.
  [[nodiscard]] options keep_empty() const { return with(&detail::settings::keep_empty); }

  /// An id outside the range drops its item instead of being an error.
  [[nodiscard]] options skip_out_of_range() const { return with(&detail::settings::skip_out_of_range); }

  /// Floating-point bits may vary from run to run, where that is faster.
  [[nodiscard]] options any_order() const { return with(&detail::settings::any_order); }

  /// The bits of a sum, mean or sqrt_n depend only on which values its group has. It overrides any_order().
  [[nodiscard]] order_free_options order_free() const;

  /// The caller vouches for ids and offsets. Shapes and overlap are still checked.
  [[nodiscard]] options unchecked() const { return with(&detail::settings::unchecked); }

  /// In the backward pass of min and max, tied items share the gradient evenly. Forward calls ignore it.
  [[nodiscard]] options split_ties() const { return with(&detail::settings::split_ties); }

  /// In embedding_bag_backward, each row's gradient is divided by the number of its look-ups in the whole call.
  [[nodiscard]] options scale_by_frequency() const { return with(&detail::settings::scale_by_frequency); }

 private:
  friend detail::access;

  options with(bool detail::settings::*flag) const {
    options changed = *this;
    changed.inside_.*flag = true;
    return changed;
  }

  detail::settings inside_;
};

/// What order_free() returns. It is a type of its own, so that no other call compiles those kernels.
class order_free_options {
 public:
  [[nodiscard]] order_free_options dim(std::int64_t k) const { return inside_.dim(k).order_free(); }
  [[nodiscard]] order_free_options include_self() const { return inside_.include_self().order_free(); }
  [[nodiscard]] order_free_options keep_empty() const { return inside_.keep_empty().order_free(); }
  [[nodiscard]] order_free_options skip_out_of_range() const { return inside_.skip_out_of_range().order_free(); }
  [[nodiscard]] order_free_options any_order() const { return inside_.any_order().order_free(); }
  [[nodiscard]] order_free_options unchecked() const { return inside_.unchecked().order_free(); }
  [[nodiscard]] order_free_options split_ties() const { return inside_.split_ties().order_free(); }
  [[nodiscard]] order_free_options scale_by_frequency() const { return inside_.scale_by_frequency().order_free(); }
  [[nodiscard]] order_free_options order_free() const { return *this; }

  /// Stops a verb or a variable that would drop the promise.
  template <class Options, std::enable_if_t<std::is_same_v<Options, options>, int> = 0>
  operator Options() const {  // NOLINT(google-explicit-constructor)
    static_assert(sizeof(Options) == 0,
                  "strew: order_free() serves only reduce and its other names, embedding_bags, index_add and "
                  "index_update. To keep such options in a variable, declare it auto.");
    return inside_;
  }

 private:
  friend detail::access;

  options inside_;
};

inline order_free_options options::order_free() const {
  order_free_options changed;
  detail::access::writable(changed) = *this;
  detail::access::writable(changed).inside_.any_order = false;
  return changed;
}

namespace detail {

template <class T>
inline constexpr bool is_order_free = std::is_same_v<T, order_free_options>;

template <class T>
inline constexpr bool is_options = std::is_same_v<T, options> || is_order_free<T>;

/// For the last parameter of a verb that serves order_free().
template <class Options>
using if_options = std::enable_if_t<std::is_convertible_v<const Options&, options>, int>;

/// The last parameter of a call whose options stand in the reducer's place.
struct no_more_options : options {
  no_more_options() = default;

  template <class Options, std::enable_if_t<std::is_convertible_v<Options, options>, int> = 0>
  no_more_options(const Options& /*second*/) {  // NOLINT(google-explicit-constructor)
    static_assert(!std::is_convertible_v<Options, options>,
                  "strew: options are given twice. Chain them, as in strew::options().dim(0).include_self().");
  }
};

/// The type of the parameter that follows a reducer.
template <class Reducer>
using options_after = std::conditional_t<is_options<Reducer>, no_more_options, options>;

}  // namespace detail

}  // namespace strew
