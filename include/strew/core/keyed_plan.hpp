// What make_plan returns for by_key: a plan of either back end, and the key of each of its groups.
#pragma once

#include <memory>

#include "backend.hpp"
#include "view.hpp"

namespace strew {

/// A view of a plan's keys, which keeps them alive. On the host it is also a range.
template <class Key, class Memory = detail::any_memory>
class key_view : public view<const Key, Memory> {
 public:
  std::size_t size() const { return static_cast<std::size_t>(this->extent(0)); }
  bool empty() const { return size() == 0; }

  const Key* begin() const {
    static_assert(!std::is_same_v<Memory, detail::device_memory>,
                  "strew: a CUDA plan's keys are in device memory. Copy size() of them from data().");
    return this->data();
  }
  const Key* end() const { return begin() + size(); }

  template <class Integer>
  const Key& operator[](Integer group) const {
    return begin()[group];
  }

 private:
  friend detail::access;

  key_view(const std::shared_ptr<const Key>& keys, std::int64_t count) : view<const Key, Memory>(keys.get(), {count}) {
    detail::access::writable(*this).owner = keys;
  }
};

/// Serves wherever a Plan does, which is strew::plan or strew::cuda::plan.
template <class Key, class Plan>
class keyed_plan : public Plan {
 public:
  // There is no move, so that no plan is ever empty.
  keyed_plan(const keyed_plan&) = default;
  keyed_plan& operator=(const keyed_plan&) = default;

  /// Each group's key, ascending, in the memory of the policy that made the plan.
  auto keys() const {
    using memory = std::conditional_t<Plan::on_device, detail::device_memory, detail::any_memory>;
    return detail::access::make<key_view<Key, memory>>(keys_, this->group_count());
  }

 private:
  friend detail::access;

  keyed_plan(const Plan& groups, std::shared_ptr<const Key> keys) : Plan(groups), keys_(std::move(keys)) {}

  std::shared_ptr<const Key> keys_;
};

namespace detail {

template <class Key, class Memory>
inline constexpr bool is_view<key_view<Key, Memory>> = true;
template <class Key, class Plan>
inline constexpr bool is_plan<keyed_plan<Key, Plan>> = true;

}  // namespace detail
}  // namespace strew
