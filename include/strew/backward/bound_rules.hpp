// A reducer's terms, each with its own arrays of a backward call.
#pragma once

#include "../items/lanewise.hpp"
#include "../reducers/fuse.hpp"
#include "rule_places.hpp"

namespace strew::detail {

template <class Results, class Grads, class Terms, class Indices = std::make_index_sequence<Terms::size>>
class bound_terms;

template <class Results, class Grads, class... Terms, size_t... K>
class bound_terms<Results, Grads, tuple<Terms...>, std::index_sequence<K...>> {
 public:
  static constexpr size_t outs = decltype(Results::outs)::size;
  static constexpr size_t olds = decltype(Results::olds)::size;
  using places = term_places<Grads::size, outs, olds, Terms...>;
  template <size_t J>
  using term = plain_t<decltype(at<J>(std::declval<tuple<Terms...>>()))>;

  bound_terms(const Results& results, const Grads& grads, const tuple<Terms...>& terms)
      : results_(results), grads_(grads), terms_(terms) {}

  /// The gradient of term J's first output.
  template <size_t J>
  const auto& grad() const {
    return at<places::grad_place(J)>(grads_);
  }

  /// Whether the summary of term J can start from old<J>().
  template <size_t J>
  static constexpr bool has_old = olds > 0 || (outs > 0 && term<J>::out_stands_for_old);

  /// Its old value, or the forward result if that can stand for it. Otherwise the gradient stands in, where a term does
  /// not look at it or its result is not used.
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

  /// Passes over those of counts, which may have other shapes. The footprints last as long as this object.
  template <class F>
  void for_each_table(const F& f) const {
    (for_each_of<K>(f), ...);
  }

  /// Makes the summaries of all terms in one reduction.
  auto summary_reducer(const settings& asked) const {
    return detail::unpack(detail::joined(summary_of<K>(asked)...), [](const auto&... parts) {
      if constexpr (sizeof...(parts) == 1) {
        return (parts.reducer, ...);
      } else {
        return detail::fuse_parts(parts...);
      }
    });
  }

  /// The sum of the tables of all terms.
  template <class Site, class Summaries>
  auto table(const Site& site, const Summaries& summaries) const {
    return detail::unpack(detail::joined(table_of<K>(site, summaries)...), [](const auto&... tables) {
      if constexpr (sizeof...(tables) == 1) {
        return (tables, ...);
      } else {
        using type = std::common_type_t<compute_t<typename plain_t<decltype(tables)>::value_type>...>;
        return detail::lanewise<type>(sum_rule{}, tables...);
      }
    });
  }

  /// A tuple of the table of term J, or of nothing if it has no gradient.
  template <size_t J, class Site, class Summaries>
  auto table_of([[maybe_unused]] const Site& site, [[maybe_unused]] const Summaries& summaries) const {
    if constexpr (term<J>::gradients > 0) {
      const auto tables = detail::joined(
          detail::slice<places::grad_place(J), term<J>::gradients>(grads_),
          detail::slice<places::first_summary(J), summary_outputs<term<J>>()>(summaries),
          detail::slice<places::first_output(J), (term<J>::reads_out ? term<J>::outputs : 0)>(results_.outs));
      return detail::tuple_of(
          detail::unpack(tables, [&](const auto&... each) { return at<J>(terms_).table(site, each...); }));
    } else {
      return tuple<>{};
    }
  }

 private:
  template <size_t J, class F>
  void for_each_of([[maybe_unused]] const F& f) const {
    if constexpr (term<J>::gradients > 0) {
      visit<places::grad_place(J)>(grads_, std::make_index_sequence<term<J>::gradients>{}, f);
      visit<places::first_output(J)>(results_.outs, std::make_index_sequence<(outs > 0 ? term<J>::outputs : 0)>{}, f);
      visit<places::old_place(J)>(results_.olds, std::make_index_sequence<(olds > 0 ? 1 : 0)>{}, f);
    }
  }

  template <size_t First, class Tables, size_t... I, class F>
  static void visit([[maybe_unused]] const Tables& tables, std::index_sequence<I...> /*some*/,
                    [[maybe_unused]] const F& f) {
    (f(detail::footprint_of(at<First + I>(tables).name, at<First + I>(tables).first, at<First + I>(tables).shape)),
     ...);
  }

  template <size_t J>
  auto summary_of([[maybe_unused]] const settings& asked) const {
    if constexpr (summary_outputs<term<J>>() > 0) {
      using reducer = term_summary_t<term<J>>;
      using part = fused_part<reducer, places::first_summary(J), summary_outputs<term<J>>(), false,
                              can_resume<reducer, double>()>;
      return detail::tuple_of(part{at<J>(terms_).summary({asked.split_ties, olds > 0})});
    } else {
      return tuple<>{};
    }
  }

  Results results_;
  Grads grads_;
  tuple<Terms...> terms_;
};

}  // namespace strew::detail
