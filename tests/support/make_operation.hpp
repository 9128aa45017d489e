// Turns a raw_call back into a typed call of the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "support/operation.hpp"

#include STREW_TEST_POLICIES

namespace strew_test {

template <class T>
strew::view<T> typed(const raw_view& raw) {
  return strew::view(static_cast<T*>(raw.data), raw.extents, raw.strides);
}

template <class... Outs, std::size_t... K>
auto typed_outputs(const std::vector<raw_view>& outs, std::index_sequence<K...>) {
  if constexpr (sizeof...(Outs) == 1) {
    return typed<Outs...>(outs[0]);
  } else {
    return strew::outputs(typed<Outs>(outs[K])...);
  }
}

inline strew::options typed_options(const raw_options& raw) {
  strew::options options;
  if (raw.dim) options = options.dim(*raw.dim);
  if (raw.include_self) options = options.include_self();
  if (raw.keep_empty) options = options.keep_empty();
  if (raw.skip_out_of_range) options = options.skip_out_of_range();
  if (raw.any_order) options = options.any_order();
  if (raw.unchecked) options = options.unchecked();
  return options;
}

// Calls use(ids), with the ids padded if `padding` is set.
template <class Id, class Use>
auto with_ids(const raw_view& raw, const std::optional<std::int64_t>& padding, Use use) {
  const auto ids = typed<const Id>(raw);
  return padding ? use(strew::padded(ids, *padding)) : use(ids);
}

template <class Id>
auto typed_index(const raw_groups& raw) {
  return with_ids<Id>(raw.entries, raw.padding, [&](const auto& ids) {
    return raw.count ? strew::by_index(ids, *raw.count) : strew::by_index(ids);
  });
}

template <class Id, class Use>
void with_runs(const raw_groups& raw, Use use) {
  if (raw.kind == group_kind::size) {
    return use(raw.count ? strew::by_size(raw.size, *raw.count) : strew::by_size(raw.size));
  }
  const auto entries = typed<const Id>(raw.entries);
  switch (raw.kind) {
    case group_kind::offsets: return use(strew::by_offsets(entries));
    case group_kind::starts: return use(strew::by_starts(entries));
    default: return use(strew::by_lengths(entries));
  }
}

template <class Id, class Use>
void with_groups(const raw_groups& raw, Use use) {
  if (raw.kind == group_kind::index) return use(typed_index<Id>(raw));
  if (raw.kind != group_kind::sorted_index) return with_runs<Id>(raw, use);
  with_ids<Id>(raw.entries, raw.padding, [&](const auto& ids) {
    use(raw.count ? strew::by_sorted_index(ids, *raw.count) : strew::by_sorted_index(ids));
  });
}

// Runs call_verb(policy, groups, options) with the policy of `where` and the groups of `call`.
template <class Id, class Verb>
void run_verb(const backend& where, const raw_call& call, Verb call_verb) {
  const strew::options options = typed_options(call.options);
  with_policy(where, [&](const auto& policy) {
    with_groups<Id>(call.groups, [&](const auto& groups) {
      if (call.groups.planned) {
        call_verb(policy, strew::make_plan(policy, groups, options), options);
      } else {
        call_verb(policy, groups, options);
      }
    });
  });
}

template <class Id, class Item, class... Outs, class Reducer>
operation reduction(std::string name, Reducer reducer, oracle expected) {
  const auto run = [reducer](const backend& where, const raw_call& call) {
    const auto items = typed<const Item>(call.input);
    const auto outs = typed_outputs<Outs...>(call.outs, std::index_sequence_for<Outs...>{});
    run_verb<Id>(where, call, [&](const auto& policy, const auto& groups, const strew::options& options) {
      strew::reduce(policy, items, groups, outs, reducer, options);
    });
  };
  return {std::move(name),       element_type_of<Item>(),
          element_type_of<Id>(), {element_type_of<Outs>()...},
          std::move(expected),   run};
}

template <class Id, class Item, class Out>
operation gathering(std::string name) {
  const auto run = [](const backend& where, const raw_call& call) {
    run_verb<Id>(where, call, [&](const auto& policy, const auto& groups, const strew::options& options) {
      strew::gather(policy, typed<const Item>(call.input), groups, typed<Out>(call.outs[0]), options);
    });
  };
  return {std::move(name), element_type_of<Item>(), element_type_of<Id>(), {element_type_of<Out>()}, {}, run};
}

inline operation narrowing(operation op) {
  op.narrows = true;
  return op;
}

}  // namespace strew_test
