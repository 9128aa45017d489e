// Operations on lazy items. A type such as lazy::gathered<lazy::stored<float>, int> gives both the recipe for random
// items and the way from a raw_items back to the library's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "support/make_operation.hpp"

namespace strew_test {
namespace lazy {

template <class T>
struct stored {
  static recipe describe() { return {node_kind::stored, element_type_of<T>()}; }
  static auto build(const raw_items& raw) { return typed<const T>(raw.array); }
};

struct quantized8 {
  static recipe describe() { return {node_kind::quantized8, element_type_of<std::uint8_t>()}; }
  static auto build(const raw_items& raw) {
    return strew::quantized8(typed<const std::uint8_t>(raw.array), raw.array.extents[0], raw.width);
  }
};

struct quantized4 {
  static recipe describe() { return {node_kind::quantized4, element_type_of<std::uint8_t>()}; }
  static auto build(const raw_items& raw) {
    return strew::quantized4(typed<const std::uint8_t>(raw.array), raw.array.extents[0], raw.width);
  }
};

template <class Table, class Id>
struct gathered {
  static recipe describe() { return {node_kind::gathered, element_type_of<Id>(), {Table::describe()}}; }

  template <class Use>
  static auto with_parts(const raw_items& raw, Use use) {
    return with_ids<Id>(raw.array, raw.groups.padding,
                        [&](const auto& ids) { return use(Table::build(raw.inputs[0]), ids); });
  }

  static auto build(const raw_items& raw) {
    return with_parts(raw, [](const auto& table, const auto& ids) { return strew::gathered(table, ids); });
  }
};

// By an index or by offsets. The operation itself builds those of family::any.
template <class Table, class Id, family Groups>
struct expanded {
  static recipe describe() { return {node_kind::expanded, element_type_of<Id>(), {Table::describe()}, Groups}; }

  static auto build(const raw_items& raw) {
    if constexpr (Groups == family::index) {
      return strew::expanded(Table::build(raw.inputs[0]), typed_index<Id>(raw.groups));
    } else {
      static_assert(Groups == family::runs);
      return strew::expanded(Table::build(raw.inputs[0]), strew::by_offsets(typed<const Id>(raw.groups.entries)));
    }
  }
};

template <class Items, class Weight>
struct weighted {
  using items = Items;

  static recipe describe() { return {node_kind::weighted, element_type_of<Weight>(), {Items::describe()}}; }
  static auto weights(const raw_items& raw) { return typed<const Weight>(raw.array); }
  static auto build(const raw_items& raw) { return strew::weighted(Items::build(raw.inputs[0]), weights(raw)); }
};

template <class F, class First, class... Second>
struct transformed {
  static recipe describe() {
    const auto function = [](double a, [[maybe_unused]] double b) -> double {
      if constexpr (sizeof...(Second) == 0) {
        return F{}(static_cast<float>(a));
      } else {
        return F{}(static_cast<float>(a), static_cast<float>(b));
      }
    };
    return {node_kind::transformed, {}, {First::describe(), Second::describe()...}, family::any, function};
  }

  static auto build(const raw_items& raw) {
    return strew::transformed(F{}, First::build(raw.inputs[0]), Second::build(raw.inputs[1])...);
  }
};

// The ways to spell a call. `rest` is the output, the reducer and the options.

template <class Items>
struct reduce : Items {
  static constexpr verb call = verb::reduce;

  template <class Policy, class Groups, class... Rest>
  static void run(const Policy& policy, const raw_items& raw, const Groups& groups, const Rest&... rest) {
    strew::reduce(policy, Items::build(raw), groups, rest...);
  }
};

template <class Items>
struct embedding_bag : reduce<Items> {
  template <class Policy, class Groups, class... Rest>
  static void run(const Policy& policy, const raw_items& raw, const Groups& groups, const Rest&... rest) {
    Items::with_parts(
        raw, [&](const auto& table, const auto& ids) { strew::embedding_bag(policy, table, ids, groups, rest...); });
  }
};

template <class Items, class Weight>
struct embedding_bag<weighted<Items, Weight>> : reduce<weighted<Items, Weight>> {
  template <class Policy, class Groups, class... Rest>
  static void run(const Policy& policy, const raw_items& raw, const Groups& groups, const Rest&... rest) {
    Items::with_parts(raw.inputs[0], [&](const auto& table, const auto& ids) {
      strew::embedding_bag(policy, table, ids, typed<const Weight>(raw.array), groups, rest...);
    });
  }
};

// For family::sorted_index, which stands for its groups by the bare index.
template <class Items>
struct sparse_segment : reduce<Items> {
  template <class Policy, class Index, class... Rest>
  static void run(const Policy& policy, const raw_items& raw, const Index& index, const Rest&... rest) {
    Items::with_parts(
        raw, [&](const auto& data, const auto& ids) { strew::sparse_segment(policy, data, ids, index, rest...); });
  }
};

template <class Items>
struct weighted_scatter : Items {
  static constexpr verb call = verb::weighted_scatter;

  template <class Policy, class Groups, class... Rest>
  static void run(const Policy& policy, const raw_items& raw, const Groups& groups, const Rest&... rest) {
    strew::weighted_scatter(policy, Items::items::build(raw.inputs[0]), Items::weights(raw), groups, rest...);
  }
};

}  // namespace lazy

template <family Groups, class Id, class Policy, class Use>
void with_family(const Policy& policy, const raw_groups& raw, const strew::options& options, Use use) {
  if constexpr (Groups == family::index) {
    use(typed_index<Id>(raw));
  } else if constexpr (Groups == family::sorted_index) {
    use(typed<const Id>(raw.entries));
  } else if constexpr (Groups == family::runs) {
    with_runs<Id>(raw, use);
  } else {
    with_groups<Id>(raw, [&](const auto& groups) {
      if constexpr (Groups == family::any) {
        if (!raw.planned) return use(groups);
      }
      use(strew::make_plan(policy, groups, options));
    });
  }
}

// The groups of all these operations have 32-bit entries: kernels do not depend on their type.
template <class Call, family Groups, class... Outs, class Reducer>
operation lazy_reduction(std::string name, Reducer reducer, oracle expected) {
  const auto run = [reducer](const backend& where, const raw_call& call) {
    const auto outs = typed_outputs<Outs...>(call.outs, std::index_sequence_for<Outs...>{});
    const strew::options options = typed_options(call.options);
    with_policy(where, [&](const auto& policy) {
      with_family<Groups, std::int32_t>(policy, call.groups, options, [&](const auto& groups) {
        Call::run(policy, call.lazy[0], groups, outs, reducer, options);
      });
    });
  };
  return {std::move(name),
          element_type_of<float>(),
          element_type_of<std::int32_t>(),
          {element_type_of<Outs>()...},
          std::move(expected),
          run,
          lazy_form{Call::describe(), Groups, Call::call}};
}

// `run` calls dot on A and B.
template <class A, class B, class Out, class Run>
operation dot_product(std::string name, Run run) {
  const recipe products{node_kind::transformed, {}, {A::describe(), B::describe()}, family::any, std::multiplies<>{}};
  return {std::move(name),
          element_type_of<float>(),
          element_type_of<std::int32_t>(),
          {element_type_of<Out>()},
          {reference::sum},
          run,
          lazy_form{products, family::index, verb::dot}};
}

template <class A, class B, class Out>
operation dot_product(std::string name) {
  return dot_product<A, B, Out>(std::move(name), [](const backend& where, const raw_call& call) {
    with_policy(where, [&](const auto& policy) {
      strew::dot(policy, A::build(call.lazy[0]), B::build(call.lazy[1]), typed<Out>(call.outs[0]),
                 typed_options(call.options));
    });
  });
}

}  // namespace strew_test
