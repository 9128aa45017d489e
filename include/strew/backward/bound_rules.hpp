// A reducer's gradient rules, each bound to its own arrays of a backward call.
#pragma once

#include "../items/lanewise.hpp"
#include "../reducers/fuse.hpp"
#include "rule_places.hpp"

namespace strew::detail {

template <class Results, class Grads, class Rules, class Indices = std::make_index_sequence<Rules::size>>
class bound_rules;

template <class Results, class Grads, class... Rules, size_t... K>
class bound_rules<Results, Grads, tuple<Rules...>, std::index_sequence<K...>> {
 public:
  static constexpr size_t outs = decltype(Results::outs)::size;
  static constexpr size_t olds = decltype(Results::olds)::size;
  using places = rule_places<Grads::size, outs, olds, Rules...>;
  template <size_t J>
  using rule = plain_t<decltype(at<J>(std::declval<tuple<Rules...>>()))>;

  bound_rules(const Results& results, const Grads& grads, const tuple<Rules...>& rules)
      : results_(results), grads_(grads), rules_(rules) {}

  /// The gradient of rule J's first output.
  template <size_t J>
  const auto& grad() const {
    return at<places::grad_place(J)>(grads_);
  }

  /// The second output of rule J, which saves positions.
  template <size_t J>
  const auto& positions() const {
    return at<places::first_output(J) + 1>(results_.outs);
  }

  /// Whether old<J>() has values from which the statistics of rule J can start.
  template <size_t J>
  static constexpr bool has_old = olds > 0 || (outs > 0 && rule<J>::out_stands_for_old);

  /// The old values of rule J's output, or else the forward result if the rule can use that. If the call has neither,
  /// this returns the gradient as a placeholder of the right shape. chain_rule throws wherever its values would matter.
  template <size_t J>
  const auto& old() const {
    if constexpr (olds > 0) {
      return at<places::old_place(J)>(results_.olds);
    } else if constexpr (has_old<J>) {
      return at<places::first_output(J)>(results_.outs);
    } else {
      return grad<J>();
    }
  }

  /// Calls f with the footprint of each of the user's arrays that has a row for each group. Those of counts, which may
  /// have other shapes, are left out. The footprints point into this object.
  template <class F>
  void for_each_table(const F& f) const {
    (for_each_of<K>(f), ...);
  }

  /// The reducer that finds the statistics of all rules at once.
  auto stats_reducer(const settings& asked) const {
    return detail::unpack(detail::joined(stats_part_of<K>(asked)...), [](const auto&... parts) {
      if constexpr (sizeof...(parts) == 1) {
        return (parts.reducer, ...);
      } else {
        return detail::fuse_parts(parts...);
      }
    });
  }

  /// The gradient of the target: the sum of the tables of all rules.
  template <class Target, class Stats>
  auto table(const Target& target, const Stats& stats) const {
    return sum_of_tables(target, stats, std::make_index_sequence<places::old_gradients>{});
  }

  /// The sum of the divisor tables of the rules that have one.
  template <class Target, class Stats>
  auto divisor_table(const Target& target, const Stats& stats) const {
    return detail::unpack(detail::joined(divisor_table_of<K>(target, stats)...),
                          [](const auto&... tables) { return add_tables(tables...); });
  }

  /// The table of rule J, which has a gradient.
  template <size_t J, class Target, class Stats>
  auto table_of(const Target& target, const Stats& stats) const {
    return table_from<J>(target, stats, std::make_index_sequence<rule<J>::gradients>{},
                         std::make_index_sequence<stats_outputs<rule<J>>()>{},
                         std::make_index_sequence<(rule<J>::reads_out ? rule<J>::outputs : 0)>{});
  }

 private:
  template <size_t J, class Target, class Stats, size_t... G, size_t... S, size_t... O>
  auto table_from(const Target& target, [[maybe_unused]] const Stats& stats, std::index_sequence<G...> /*grads*/,
                  std::index_sequence<S...> /*stats*/, std::index_sequence<O...> /*outs*/) const {
    return at<J>(rules_).table(target, at<places::grad_place(J) + G>(grads_)...,
                               at<places::first_stats(J) + S>(stats)...,
                               at<places::first_output(J) + O>(results_.outs)...);
  }

  /// A tuple of the divisor table of rule J, or of nothing.
  template <size_t J, class Target, class Stats>
  auto divisor_table_of([[maybe_unused]] const Target& target, [[maybe_unused]] const Stats& stats) const {
    if constexpr (rule<J>::divides_by_weights) {
      constexpr size_t first = places::first_stats(J);
      return detail::tuple_of(at<J>(rules_).divisor_table(target, grad<J>(), at<first>(stats), at<first + 1>(stats)));
    } else {
      return tuple<>{};
    }
  }

  /// N counts the rules that have a gradient.
  template <class Target, class Stats, size_t... N>
  auto sum_of_tables(const Target& target, const Stats& stats, std::index_sequence<N...> /*rules*/) const {
    if constexpr (sizeof...(N) == 1) {
      return table_of<places::rule_with_gradient(0)>(target, stats);
    } else {
      return add_tables(table_of<places::rule_with_gradient(N)>(target, stats)...);
    }
  }

  template <class... Tables>
  static auto add_tables(const Tables&... tables) {
    return detail::lanewise<std::common_type_t<compute_t<typename Tables::value_type>...>>(sum_rule{}, tables...);
  }

  template <size_t J, class F>
  void for_each_of([[maybe_unused]] const F& f) const {
    if constexpr (rule<J>::gradients > 0) {
      visit<places::grad_place(J)>(grads_, std::make_index_sequence<rule<J>::gradients>{}, f);
      visit<places::first_output(J)>(results_.outs, std::make_index_sequence<(outs > 0 ? rule<J>::outputs : 0)>{}, f);
      visit<places::old_place(J)>(results_.olds, std::make_index_sequence<(olds > 0 ? 1 : 0)>{}, f);
    }
  }

  template <size_t First, class Tables, size_t... I, class F>
  static void visit([[maybe_unused]] const Tables& tables, std::index_sequence<I...> /*some*/,
                    [[maybe_unused]] const F& f) {
    (f(detail::footprint_of(at<First + I>(tables).name, at<First + I>(tables).first, at<First + I>(tables).shape)),
     ...);
  }

  /// A tuple of the reducer of rule J's statistics, or of nothing if it needs none.
  template <size_t J>
  auto stats_part_of([[maybe_unused]] const settings& asked) const {
    if constexpr (stats_outputs<rule<J>>() > 0) {
      using reducer = stats_reducer_t<rule<J>>;
      using part = fused_part<reducer, places::first_stats(J), stats_outputs<rule<J>>(), rule<J>::divides_by_weights,
                              can_resume<reducer, double>()>;
      return detail::tuple_of(part{at<J>(rules_).stats({asked.split_ties, olds > 0})});
    } else {
      return tuple<>{};
    }
  }

  Results results_;
  Grads grads_;
  tuple<Rules...> rules_;
};

}  // namespace strew::detail
