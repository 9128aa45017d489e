// Selects the loops of attention. Each takes the widest lanes that its rows fill.
#pragma once

#include "../base/variants.hpp"
#include "attention_scores.hpp"
#include "attention_values.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// `Loops` has the type of its entry points as `function`, and its variants as loop<Isa, Lanes>.
template <class Loops, class Items, class T, class Isa>
class attention_table {
  using function = typename Loops::function;
  static constexpr int n = greatest<int>(Isa::vector_bytes / sizeof(T), 2);
  static constexpr bool vectors = Loops::has_vectors && has_vectors<T> && moves_in_vectors<Items>;

  static constexpr bool wide = vectors && Loops::has_avx512 && Isa::vector_bytes > 16;

  template <bool IsCompiled, class Lanes, class RowIsa = Isa>
  static constexpr function when = entry_if<IsCompiled, entry_isa<RowIsa, Items, !std::is_same_v<Lanes, one_lane<>>>,
                                            typename Loops::template loop<RowIsa, Lanes>, function>;

 public:
  // clang-format off
  static constexpr variant<function> rows[] = {
    {"attention, AVX-512",      width_from(2 * n) & on_avx512, when<wide, vector_lanes<avx512_isa, 2 * n, int32_t>, avx512_isa>},
    {"attention, vectors",      width_from(n),     when<vectors, vector_lanes<Isa, n, int32_t>>},
    {"attention, half vectors", width_from(n / 2), when<vectors && is_tuned<Isa> && (n > 2), vector_lanes<Isa, n / 2, int32_t>>},
    {"attention, scalars",      any_call,          when<true, one_lane<>>},
  };
  // clang-format on
};

template <class Loops, class Items, class T>
typename Loops::function select_attention_loop(int64_t width, bool has_adjacent_columns) {
  const call_shape shape{width, has_adjacent_columns ? adjacent_columns : 0U};
  return with_best_isa([&](auto isa) { return select_from<attention_table<Loops, Items, T, decltype(isa)>>(shape); });
}

template <class T>
using score_function = void (*)(const void* scores, const head_span*, attention_tile<T>*);
template <class T>
using weigh_function = void (*)(attention_tile<T>*);
template <class T>
using value_function = void (*)(const void* values, const head_span*, const attention_tile<T>*,
                                const attention_sums<T>*);

template <class Scores, class T>
struct score_loops {
  using function = score_function<T>;
  static constexpr bool has_vectors = true;
  static constexpr bool has_avx512 = false;
  template <class Isa, class Lanes>
  using loop = read_scores<Scores, T, Lanes>;
};

template <class T>
struct weigh_loops {
  using function = weigh_function<T>;
  static constexpr bool has_vectors = true;
  static constexpr bool has_avx512 = false;
  template <class Isa, class Lanes>
  using loop = weigh_scores<T, Isa, Lanes>;
};

template <class Values, class Out, class T>
struct value_loops {
  using function = value_function<T>;
  static constexpr bool has_vectors = moves_in_vectors<Out>;
  static constexpr bool has_avx512 = Values::is_indirect && std::is_same_v<T, float>;  // As in sum_rows_table
  template <class Isa, class Lanes>
  using loop = add_values<Values, Out, T, Lanes>;
};

/// For tiles of at least so many heads.
template <class T, class Scores>
score_function<T> select_score_loop(const Scores& scores, const attention_side& side, int64_t heads) {
  return select_attention_loop<score_loops<Scores, T>, Scores, T>(side.splits_heads ? 1 : heads,
                                                                  suits_vectors(scores, side.merged.width));
}

template <class T>
weigh_function<T> select_weigh_loop(int64_t heads) {
  return select_attention_loop<weigh_loops<T>, strided_batches<T*>, T>(heads, true);
}

template <class T, class Values, class Out>
value_function<T> select_value_loop(const Values& values, const attention_side& side, const Out& out) {
  return select_attention_loop<value_loops<Values, Out, T>, Values, T>(
      side.span_width(), suits_vectors(values, side.merged.width) && out.has_unit_columns());
}

}  // namespace strew::detail::STREW_DETAIL_CPU
