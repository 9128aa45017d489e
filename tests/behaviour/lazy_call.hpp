// Calls of lazy operations on arrays that a test spells out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/assertions.hpp"
#include "support/fixture.hpp"

namespace strew_test {

using reals = std::vector<double>;

class lazy_call_test : public policy_test {
 protected:
  template <class T>
  static raw_view array(const shape& extents, const reals& values) {
    return placed(where(), element_type_of<T>(), {extents, {values.begin(), values.end()}});
  }
  template <class T>
  static raw_view array(const reals& values) {
    return array<T>({length(values)}, values);
  }
  template <class T>
  static raw_view filled(const shape& extents, double value) {
    return array<T>(extents, reals(to_size(element_count(extents)), value));
  }

  static raw_items gathered(const raw_view& table, const raw_view& ids, std::optional<std::int64_t> padding = {}) {
    raw_items items{ids, {{table}}};
    items.groups.padding = padding;
    return items;
  }
  static raw_items expanded(const raw_view& table, const raw_groups& groups) { return {{}, {{table}}, groups}; }
  static raw_items weighted(const raw_items& items, const raw_view& weights) { return {weights, {items}}; }
  static raw_items transformed(const std::vector<raw_items>& inputs) { return {{}, inputs}; }

  static raw_groups by(group_kind kind, const reals& entries) { return {kind, array<std::int32_t>(entries)}; }

  // Its outputs start as `old`.
  class attempt {
   public:
    static constexpr double old = 42;

    attempt(const std::string& name, const std::vector<raw_items>& items, const raw_groups& groups, const shape& out)
        : arguments{{}, groups, {}, {}, items}, op_(&find_operation(name)) {
      for (const element_type& type : op_->outs) {
        outs_.emplace_back(where(), type, out, layout::dense).write(tensor<number>::filled(out, old).values);
        arguments.outs.push_back(outs_.back().view());
      }
    }

    void operator()() const { op_->run(where(), arguments); }
    tensor<number> out() const { return outs_[0].read(); }

    testing::AssertionResult gives(const reals& expected) const {
      (*this)();
      return identical(out(), {expected.begin(), expected.end()});
    }

    attempt with(bool raw_options::*option) const {
      attempt changed = *this;
      changed.arguments.options.*option = true;
      return changed;
    }

    raw_call arguments;

   private:
    const operation* op_;
    std::vector<placed_tensor> outs_;
  };
};

}  // namespace strew_test
