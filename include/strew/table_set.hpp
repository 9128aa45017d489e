// The tables of a model's features, checked once for many calls.
#pragma once

#include <memory>

#include "verbs/make_tables.hpp"

namespace strew {

/// What make_tables returns: a handle to tables of T, which `OnDevice` says are CUDA's. Its copies share the list of
/// the tables. It does not own their elements, so a const handle still permits updates.
template <class T, bool OnDevice = false>
class table_set {
 public:
  using element_type = T;
  static constexpr bool on_device = OnDevice;

  // There is no move, so that no handle is ever empty.
  table_set(const table_set&) = default;
  table_set& operator=(const table_set&) = default;

  std::int64_t feature_count() const { return inside_->size(); }

  /// The sum of the widths, which is the number of columns of `out`.
  std::int64_t total_width() const { return inside_->columns; }

 private:
  friend detail::access;

  explicit table_set(std::shared_ptr<const detail::table_list> list) : inside_(std::move(list)) {}

  std::shared_ptr<const detail::table_list> inside_;
};

/// The tables of a range of [rows, width] arrays, or of quantised tables: one for each feature. It serves under any
/// policy of the same back end.
///
/// - Features share a table by naming the same view. Tables that overlap in any other way are a shape_error.
/// - An array of rank 1 has one column.
/// - It copies the views to the policy's memory, and not their elements. It waits, and refuses a stream that is being
///   captured.
template <class Policy, class Views>
auto make_tables(const Policy& policy, Views&& views) {
  using table = detail::table_traits<std::remove_reference_t<decltype(*std::begin(views))>>;
  if constexpr (detail::check_policy<Policy>()) {
    if constexpr (detail::check_reach<Policy, table>()) {
      return detail::access::make<table_set<typename table::element, detail::backend<Policy>::reaches_device>>(
          detail::list_tables<table>(policy, std::forward<Views>(views)));
    }
  }
}

template <class Policy, class View>
auto make_tables(const Policy& policy, std::initializer_list<View> views) {
  static_assert(detail::is_view<View> || detail::is_owning<View>,
                "strew: braces would copy these tables, and an update would train the copies. Wrap each in "
                "strew::view.");
  return strew::make_tables(policy, std::vector<View>(views));
}

}  // namespace strew
