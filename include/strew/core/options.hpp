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

namespace detail {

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
using options_after = std::conditional_t<std::is_same_v<Reducer, options>, no_more_options, options>;

}  // namespace detail

}  // namespace strew
