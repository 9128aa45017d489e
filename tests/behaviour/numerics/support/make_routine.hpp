// Turns the arguments of a routine back into a typed call of the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "behaviour/numerics/support/routine.hpp"
#include "support/make_operation.hpp"

namespace strew_test::numerics {

template <class Item, class Result>
struct typed_arguments {
  const arguments& raw;

  auto input() const { return typed<const Item>(raw.input); }
  auto weights() const { return typed<const Item>(raw.weights); }
  auto out(std::size_t k = 0) const { return typed<Result>(raw.outs.at(k)); }
  auto integer_out(std::size_t k) const { return typed<std::int64_t>(raw.outs.at(k)); }

  // Writable, so that they can go into strew::outputs().
  auto saved(std::size_t k = 0) const { return typed<Result>(raw.saved.at(k)); }
  auto saved_integers(std::size_t k) const { return typed<std::int64_t>(raw.saved.at(k)); }
  auto old(std::size_t k = 0) const { return typed<Result>(raw.old.at(k)); }
  auto upstream(std::size_t k = 0) const { return typed<Result>(raw.upstream.at(k)); }

  template <class Use>
  auto with_ids(Use use) const {
    return strew_test::with_ids<std::int32_t>(raw.ids, raw.padding, use);
  }
  template <class Use>
  void with_index(Use use) const {
    strew_test::with_ids<std::int64_t>(raw.groups.entries, raw.groups.padding, use);
  }
  auto messages() const {
    return strew::weighted(with_ids([this](const auto& ids) { return strew::gathered(input(), ids); }), weights());
  }

  strew::options options() const {
    strew::options all = typed_options(raw.options);
    if (raw.split_ties) all = all.split_ties();
    if (raw.scale_by_frequency) all = all.scale_by_frequency();
    return all;
  }
};

template <unsigned Features, class Policy, class Use>
void with_groups_among(const Policy& policy, const arguments& raw, Use use) {
  using id = std::int64_t;
  const raw_groups& groups = raw.groups;
  if constexpr ((Features & on_plans) != 0) {
    const auto plan = [&](const auto& each) { use(strew::make_plan(policy, each, typed_options(raw.options))); };
    if (groups.planned) return with_groups<id>(groups, plan);
  }
  if constexpr ((Features & on_index) != 0) {
    if (groups.kind == group_kind::index) return use(typed_index<id>(groups));
  }
  if constexpr ((Features & on_sorted_index) != 0) {
    const auto sorted = [&](const auto& ids) {
      use(groups.count ? strew::by_sorted_index(ids, *groups.count) : strew::by_sorted_index(ids));
    };
    if (groups.kind == group_kind::sorted_index) return with_ids<id>(groups.entries, groups.padding, sorted);
  }
  if constexpr ((Features & on_runs) != 0) {
    if (!takes_ids(groups.kind)) return with_runs<id>(groups, use);
  }
  throw std::logic_error("the routine is not compiled for these groups");
}

// `call` takes the policy, the groups and the typed_arguments.
template <unsigned Features, class Item, class Result = Item, class Call>
routine make_routine(std::string name, pass verb, std::vector<formula> formulas, Call call) {
  const auto run = [call](const backend& where, const arguments& raw) {
    with_policy(where, [&](const auto& policy) {
      with_groups_among<Features>(
          policy, raw, [&](const auto& groups) { call(policy, groups, typed_arguments<Item, Result>{raw}); });
    });
  };
  return {std::move(name),           verb, Features, std::move(formulas), element_type_of<Item>(),
          element_type_of<Result>(), run};
}

// fold::energy. Its derivative depends on each of its arguments.
template <class T>
struct energy {
  struct state {
    T total;
  };

  STREW_HOST_DEVICE static T factor(std::int64_t position) { return static_cast<T>(1 + (position + 1) % 3); }

  STREW_HOST_DEVICE state identity() const { return {0}; }
  STREW_HOST_DEVICE state lift(T value, std::int64_t position) const { return {factor(position) * value * value}; }
  STREW_HOST_DEVICE state combine(state a, state b) const { return {a.total + b.total}; }
  STREW_HOST_DEVICE T finish(state s, std::int64_t count) const {
    return count == 0 ? 0 : s.total * s.total / static_cast<T>(count);
  }
  STREW_HOST_DEVICE T derivative(T value, std::int64_t position, state s, std::int64_t count) const {
    return 4 * s.total * factor(position) * value / static_cast<T>(count);
  }
};

}  // namespace strew_test::numerics
