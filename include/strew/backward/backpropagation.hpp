// Reverse mode: each node of an expression passes the gradient of its values on to its inputs.
//
// Those gradients are lazy items, and grow on their way down. At a tracked array, one step adds them up into its
// gradient. Only two nodes store theirs: row_sum, a number for each row, and a look-up in a lazy table, a row for each
// of the table's.
#pragma once

#include "../derivatives/filtered.hpp"
#include "../derivatives/input_gradient.hpp"
#include "../derivatives/row_factors.hpp"
#include "compact.hpp"
#include "gradient_sums.hpp"
#include "graph_gradient.hpp"
#include "tracked_gradients.hpp"

namespace strew::detail {

/// The type of the gradient of a weight: that of the products, which is no narrower than the array that takes it.
template <class Product, class Weights>
struct weight_term : type_tag<Product> {};
template <class Product, class Values, class Gradient>
struct weight_term<Product, tracked_items<Values, Gradient>>
    : type_tag<product_t<Product, typename Gradient::value_type>> {};

/// The terms of the gradient of weights: those of the products' gradient, times the values.
template <class Items, class Weights, class Terms>
auto weight_terms(const weighted_items<Items, Weights>& node, const Terms& terms) {
  using type = typename weight_term<product_t<typename Terms::value_type, typename Items::value_type>, Weights>::type;
  if constexpr (Terms::are_wider) {
    return terms.replaced_by(detail::make_operation<type>(product_rule{}, terms.items, node.child()));
  } else {
    return terms.replaced_by(detail::lanewise<type>(product_rule{}, terms.items, node.child()));
  }
}

/// One backward call. `Tracking` is that of all its items, and T the type of the gradient of their values.
template <class Steps, class Tracking, class T>
class backpropagation {
 public:
  backpropagation(Steps& steps, const settings& asked, int axis, const gradient_list& gradients)
      : sums_(steps, asked, axis), gradients_(gradients) {}

  /// Writes the gradient of all that is tracked in a placed node, from the terms of the gradient of its values.
  template <class Node, class Terms>
  void through([[maybe_unused]] const Node& node, [[maybe_unused]] const Terms& terms) {
    if constexpr (tracks<Node>) pass_on(node, terms);
  }

  /// Likewise for weighted items. `to_weights` are the terms of the weights' gradient.
  template <class Items, class Weights, class Terms, class WeightTerms>
  void through(const weighted_items<Items, Weights>& node, const Terms& terms,
               [[maybe_unused]] const WeightTerms& to_weights) {
    if constexpr (is_tracked<Weights> && is_stored<Weights>) {
      write(node.weights, [&](auto to, auto may_add) {
        if (node.is_flat) place_flat_gradient(to.name, to.array.shape, sums_.axis());
        sums_.template over_axes<may_add()>(to_weights, to);
      });
    } else {
      through(node.weights, to_weights.template replaced_by<true>(to_weights.items));
    }
    through(node.child(), terms.replaced_by(node.with_child(terms.items)));
  }

  /// Adds up terms into a factor for each row of the given shape.
  template <class Terms>
  row_factors<typename Terms::value_type> factors_of(const Terms& terms, const geometry& rows) {
    using type = typename Terms::value_type;
    const array<type*> factors = take_or_reuse<type>(rows);
    sums_.template over_axes<false>(terms, sum_target<array<type*>>{factors});
    return detail::as_row_factors(factors);
  }

  /// Offers scratch that the caller no longer reads.
  void reuse(const array<T*>& scratch) {
    spare_ = scratch.first;
    spare_size_ = scratch.shape.size();
  }

 private:
  template <class Values, class Gradient, class Terms>
  void pass_on(const tracked_items<Values, Gradient>& node, const Terms& terms) {
    write(node, [&](const auto& to, auto may_add) { sums_.template of_rows<may_add()>(terms, to); });
  }

  template <class Function, class... Inputs, class Terms>
  void pass_on(const transformed_items<Function, Inputs...>& node, const Terms& terms) {
    to_inputs(node, terms, std::index_sequence_for<Inputs...>{});
  }

  template <class Node, class Terms, size_t... K>
  void to_inputs(const Node& node, const Terms& terms, std::index_sequence<K...> /*inputs*/) {
    (to_input<K, (sizeof...(K) > 1)>(node, terms), ...);
  }

  template <size_t K, bool Broadcasts, class Node, class Terms>
  void to_input([[maybe_unused]] const Node& node, [[maybe_unused]] const Terms& terms) {
    if constexpr (tracks<plain_t<decltype(at<K>(node.children))>>) {
      pass_on(at<K>(node.children),
              terms.template replaced_by<Broadcasts>(detail::input_gradient<K>(node, terms.items)));
    }
  }

  template <class Items, class Weights, class Terms>
  void pass_on(const weighted_items<Items, Weights>& node, const Terms& terms) {
    through(node, terms, detail::weight_terms(node, terms));
  }

  template <class Items, class Terms>
  void pass_on(const row_sum_items<Items>& node, const Terms& terms) {
    pass_on(node.child(), detail::terms_of(factors_of(terms, node.shape), node.child().shape));
  }

  /// Factors that have the shape of the sums serve as they are.
  template <class Items, class U>
  void pass_on(const row_sum_items<Items>& node, const gradient_terms<row_factors<U>, false>& terms) {
    pass_on(node.child(), detail::terms_of(terms.items, node.child().shape));
  }

  template <class Node, class Terms, class Table = plain_t<decltype(std::declval<const Node&>().table())>>
  void pass_on(const Node& node, const Terms& given) {
    const auto by_row = detail::terms_by_row(sums_.steps(), node, given, sums_.axis());
    const auto& terms = by_row.terms;
    const auto& rows = by_row.rows;
    const Table& table = node.table();
    if constexpr (!is_tracked<Table>) {
      const auto gradient = detail::take_array<typename Terms::value_type>(sums_.steps(), table.shape);
      sums_.template of_lookups<false>(terms, rows, sum_target<plain_t<decltype(gradient)>>{gradient});
      pass_on(table, detail::terms_of(without_zero_rows(gradient), table.shape));
    } else if constexpr (is_compact<decltype(Table::gradient)>) {
      sums_.of_distinct_lookups(terms, rows, node.table_rows, table.gradient, table.gradient_name);
    } else {
      write(table, [&](const auto& to, auto may_add) { sums_.template of_lookups<may_add()>(terms, rows, to); });
    }
  }

  /// A row that nothing looked up passes no gradient on, even if its derivatives are infinite or NaN.
  template <class U>
  auto without_zero_rows(const array<U*>& gradient) {
    const auto items = detail::as_items(gradient, "scratch");
    const auto magnitudes = detail::terms_of(detail::lanewise<U>(abs_rule{}, items), gradient.shape);
    const int axis = sums_.axis();
    const geometry rows = with_rows(geometry{0, {}, {}}, axis + 1, axis, gradient.shape.extent[axis]);
    return detail::filtered(items, factors_of(magnitudes, rows));
  }

  template <class U>
  array<U*> take_or_reuse(geometry shape) {
    if constexpr (std::is_same_v<U, T>) {
      if (shape.size() <= spare_size_) {
        spare_size_ = -1;
        shape.make_row_major();
        return {spare_, shape};
      }
    }
    return detail::take_array<U>(sums_.steps(), shape);
  }

  /// Calls sum(target, may_add) with where the terms of one place go. The last place of several rounds their total.
  template <class Values, class Gradient, class Sum>
  void write(const tracked_items<Values, Gradient>& node, const Sum& sum) {
    using element = typename Gradient::value_type;
    using total_type = wider_t<T, element>;
    const Gradient& gradient = node.gradient;
    if constexpr (!Tracking::template may_repeat<element>) {
      sum(sum_target<Gradient>{gradient, node.gradient_name}, std::false_type{});
    } else {
      gradient_list::entry alone{{}, 1, 0, nullptr};
      gradient_list::entry& entry = gradient.shape.is_empty() ? alone : gradients_.find(gradient.first);
      const bool adds = entry.written++ > 0;
      if constexpr (std::is_same_v<total_type, element>) {
        sum(sum_target<Gradient>{gradient, node.gradient_name, adds}, std::true_type{});
      } else {
        array<total_type*> total{static_cast<total_type*>(entry.total), gradient.shape};
        total.shape.make_row_major();
        if (!adds) entry.total = total.first = detail::take_array<total_type>(sums_.steps(), total.shape).first;
        sum(sum_target<array<total_type*>>{total, "scratch", adds}, std::true_type{});
        if (entry.written == entry.places)
          detail::copy_into(sums_.steps(), 0, detail::as_items(total, "scratch"), gradient, node.gradient_name);
      }
    }
  }

  gradient_sums<Steps, Tracking::may_scale> sums_;
  gradient_list gradients_;
  T* spare_ = nullptr;
  int64_t spare_size_ = -1;
};

}  // namespace strew::detail
