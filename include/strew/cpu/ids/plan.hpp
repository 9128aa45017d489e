// strew::plan: groups that have been checked and sorted, as offsets and the order in which to take the items.
#pragma once

#include <memory>

#include "../../core/backend.hpp"
#include "../../core/keys.hpp"
#include "../runtime/scratch.hpp"
#include "id_lines.hpp"

namespace strew {
namespace detail {

/// Independent of compiler flags, so that a plan can pass between any two files.
struct host_plan {
  static constexpr bool on_device = false;

  group_spec description;
  group_kind stored_kind;  // Offsets, starts or size; or sorted ids, where offsets would outnumber them
  int64_t entries;         // Of each line
  std::shared_ptr<int64_t[]> ids;
  std::shared_ptr<int64_t[]> order;  // Null unless the index was unsorted. Skipped items come last.

  const group_spec& spec() const { return description; }
  const int64_t* positions() const { return order.get(); }
};

}  // namespace detail

/// What make_plan returns under a CPU policy. It never changes, so threads may share it, and copies share its memory.
class plan {
 public:
  static constexpr bool on_device = false;

  // There is no move, so that no plan is ever empty.
  plan(const plan&) = default;
  plan& operator=(const plan&) = default;

  std::int64_t group_count() const { return *inside_->description.count; }

 private:
  friend detail::access;

  explicit plan(std::shared_ptr<const detail::host_plan> inside) : inside_(std::move(inside)) {}

  std::shared_ptr<const detail::host_plan> inside_;
};

namespace detail {

template <>
inline constexpr bool is_plan<plan> = true;

namespace STREW_DETAIL_UNTYPED {

/// Memory that outlives a call.
template <class T>
std::unique_ptr<T[]> uninitialised(int64_t count) {
  if (count >= size_limit / int64_t{sizeof(T)}) detail::raise(std::bad_alloc());
  return std::unique_ptr<T[]>(new T[static_cast<size_t>(count)]);  // NOLINT(modernize-make-unique)
}

/// Checks the groups, and sorts them if they are an unsorted index.
plan build_plan(const host_context& context, const id_lines& source, const settings& asked);

/// Makes a plan with a group for each distinct key of one line. It calls reserve(the number of groups), and then
/// store(group, key) for each, perhaps on several threads.
plan build_keyed_plan(const host_context& context, const id_lines& source, key_kind kind, const settings& asked,
                      function_ref<void(int64_t)> reserve, function_ref<void(int64_t, int64_t)> store);

/// Checks an unsorted index, and sorts it for one call. The ids and their order are made in `memory`.
id_lines sort_in_scratch(const host_context& context, const id_lines& index, const settings& asked, scratch& memory);

/// A plan as the groups of one call. Throws if its offsets or lengths do not suit that call's number of items.
id_lines plan_ids(const team& threads, const host_plan& stored, const grouping& grouped);

/// The offsets of a plan of an index, without its order. If it stores ids in their place, they are made in `memory`.
id_lines plan_offsets(const team& threads, const host_plan& stored, const grouping& grouped, scratch& memory);

}  // namespace STREW_DETAIL_UNTYPED
}  // namespace detail
}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "plan.inl"
#endif
