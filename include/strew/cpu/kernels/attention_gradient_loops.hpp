// The loops of the gradient of attention through a graph. Each adds the terms of some edges of one node to its sums.
//
// That by target finds two factors for each edge and head: its share, and the gradient of its score. That by source
// reads them. A factor of 0 drops its row, so that a masked edge counts nowhere even if its values are NaN.
#pragma once

#include <cstring>

#include "../../core/edge_ids.hpp"
#include "../../core/graph_attention.hpp"
#include "../../items/operations.hpp"
#include "../../reducers/running_softmax.hpp"
#include "../items/row_total.hpp"
#include "../simd/prefetch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

struct edge_gradient_call {
  graph_attention arrays;
  int64_t edges;
  int64_t ahead;  // How many edges the prefetches run ahead
  id_pointer sources;
  id_pointer targets;
  id_pointer targets_by_source;
  const int64_t* edges_by_source;
  pitched_rows<float> factors;  // An edge's shares, and then the gradients of its scores
};

/// The sums of a node: of its own operand of the scores, and of one more. For a target that is the vector, and for a
/// source the values.
struct node_sums {
  float* own;
  float* other;
};

using edge_gradient_function = void (*)(const edge_gradient_call*, int64_t first_edge, int64_t last_edge, node_sums);

/// A row whose columns are computed as they are loaded.
template <class F>
struct computed_row {
  F at;

  template <class Lanes>
  STREW_DETAIL_ALWAYS_INLINE auto load(int64_t column) const {
    return at(column);
  }
};

template <class F>
computed_row(F) -> computed_row<F>;

template <class Lanes>
struct edge_row_loops {
  using values = typename Lanes::template of<float>;

  STREW_DETAIL_ALWAYS_INLINE static values load(const float* row, int64_t column) {
    return Lanes::load(row, column, 1);
  }

  STREW_DETAIL_ALWAYS_INLINE static void store(float* row, int64_t column, const values& given) {
    Lanes::store(row, column, 1, given);
  }

  /// The gradient of the argument of leaky_relu.
  STREW_DETAIL_ALWAYS_INLINE static values through_relu(const values& grad, const values& x, const values& slope) {
    return detail::blend(x <= cast<values>(0), multiply(grad, slope), grad);
  }

  /// Adds term(column) to the columns from `first` on. The last vector ends with them, and adds 0 to those it has
  /// again.
  template <class Term>
  STREW_DETAIL_ALWAYS_INLINE static void add_to(float* sums, int64_t first, int64_t width, const Term& term) {
    const int64_t last = first + width - Lanes::count;
    int64_t column = first;
    for (; column <= last; column += Lanes::count) store(sums, column, add(load(sums, column), term(column)));
    if constexpr (Lanes::count > 1) {
      if (column == first + width) return;
      const auto is_new = cast<typename values::mask>(column - last) <= values::mask::iota();
      store(sums, last, add(load(sums, last), choose(is_new, term(last), cast<values>(0))));
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static void add_scaled(float* sums, int64_t first, int64_t width, float factor,
                                                    const float* row) {
    if (factor == 0) return;
    const values scale = Lanes::broadcast(factor);
    add_to(sums, first, width, [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA { return multiply(scale, load(row, k)); });
  }

  /// Adds the gradient that gatv2's score gives to either end of an edge.
  STREW_DETAIL_ALWAYS_INLINE static void add_through_vector(float* sums, int64_t first, const graph_attention& arrays,
                                                            float grad, const float* source, const float* target) {
    if (grad == 0) return;
    const values scale = Lanes::broadcast(grad);
    const values slope = Lanes::broadcast(arrays.factor);
    add_to(sums, first, arrays.score_width, [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
      return through_relu(multiply(scale, load(arrays.vector.values.first, k)), add(load(source, k), load(target, k)),
                          slope);
    });
  }

  STREW_DETAIL_ALWAYS_INLINE static void fetch(const float* row, int64_t columns) {
    column_prefetcher<>{0, columns, true}(row_address<32>{reinterpret_cast<std::uintptr_t>(row)});
  }
};

/// The lanes for four numbers, beside rows that have the given ones.
template <class Lanes>
struct four_lanes : type_tag<one_lane<>> {};
template <class Isa, int N, class Position>
struct four_lanes<vector_lanes<Isa, N, Position>>
    : std::conditional<(N >= 4), vector_lanes<Isa, 4, Position>, one_lane<>> {};

/// It takes four pairs of an edge and a head at a time, whose sums share their shuffles and their exponential. They are
/// four heads of one edge, or else one head of four edges.
template <score_form Form, class Lanes>
class gradients_by_target : edge_row_loops<Lanes> {
  using base = edge_row_loops<Lanes>;
  using base::load;
  using typename base::values;
  using four = typename four_lanes<Lanes>::type;
  using scalars = edge_row_loops<four>;
  using total = row_total<float, Lanes>;

  struct pair {
    int64_t edge;
    int64_t source;
    int64_t head;
  };

  struct target_rows {
    const float* operand;
    const float* out;
    const float* grad_out;
    const float* stats;
  };

  /// Finds each pair's score before its last step, and the dot product of grad_out and value - out.
  template <class Pairs>
  STREW_DETAIL_ALWAYS_INLINE static void add_up_rows(const graph_attention& arrays, const target_rows& target,
                                                     const Pairs& at, float* sums, float* products) {
    const auto differences = [&](pair p) STREW_DETAIL_INLINE_LAMBDA {
      const float* const value = arrays.values.values[p.source];
      return computed_row{[&target, value, first = p.head * arrays.value_width](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
        return multiply(load(target.grad_out, first + k),
                        subtract(load(value, first + k), load(target.out, first + k)));
      }};
    };
    total::write(products, {0, arrays.value_width}, differences(at(0)), differences(at(1)), differences(at(2)),
                 differences(at(3)));
    if constexpr (Form == score_form::gat) {
      STREW_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) sums[k] = arrays.source.values[at(k).source][at(k).head] + target.operand[at(k).head];
    } else {
      const auto terms = [&](pair p) STREW_DETAIL_INLINE_LAMBDA {
        const float* const source = arrays.source.values[p.source];
        return computed_row{[&, source, first = p.head * arrays.score_width](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
          return score_term(arrays, source, target.operand, first + k);
        }};
      };
      total::write(sums, {0, arrays.score_width}, terms(at(0)), terms(at(1)), terms(at(2)), terms(at(3)));
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static values score_term(const graph_attention& arrays, const float* source,
                                                      const float* target, int64_t k) {
    if constexpr (Form == score_form::dot) return multiply(load(source, k), load(target, k));
    return multiply(load(arrays.vector.values.first, k), activated(arrays, source, target, k));
  }

  STREW_DETAIL_ALWAYS_INLINE static values activated(const graph_attention& arrays, const float* source,
                                                     const float* target, int64_t k) {
    return leaky_relu_rule{}(add(load(source, k), load(target, k)), Lanes::broadcast(arrays.factor));
  }

  /// Turns the sums into shares, and the products into the gradients of the sums.
  STREW_DETAIL_ALWAYS_INLINE static void find_factors(float number, const float* largest, const float* totals,
                                                      float* sums, float* products) {
    using some = typename scalars::values;
    const some factor = cast<some>(number);
    const some zero = cast<some>(0);
    for (int k = 0; k < 4; k += four::count) {
      const some sum = scalars::load(sums, k);
      const some score = Form == score_form::gat   ? leaky_relu_rule{}(sum, factor)
                         : Form == score_form::dot ? multiply(sum, factor)
                                                   : sum;
      const some share = share_rule{}(score, scalars::load(largest, k), scalars::load(totals, k));
      const some of_score = multiply(share, scalars::load(products, k));
      const some of_sum = Form == score_form::gat   ? scalars::through_relu(of_score, sum, factor)
                          : Form == score_form::dot ? multiply(of_score, factor)
                                                    : of_score;
      scalars::store(sums, k, share);
      scalars::store(products, k, choose(share == zero, zero, of_sum));
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static void add_terms(const graph_attention& arrays, const float* target, pair p,
                                                   float grad, node_sums sums) {
    const float* const source = arrays.source.values[p.source];
    const int64_t width = arrays.score_width;
    if constexpr (Form == score_form::gat) {
      sums.own[p.head] += grad;
    } else if constexpr (Form == score_form::dot) {
      base::add_scaled(sums.own, p.head * width, width, grad, source);
    } else if (grad != 0) {
      const values scale = Lanes::broadcast(grad);
      base::add_through_vector(sums.own, p.head * width, arrays, grad, source, target);
      base::add_to(sums.other, p.head * width, width, [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
        return multiply(scale, activated(arrays, source, target, k));
      });
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static void fetch_after(const edge_gradient_call& call, int64_t edge) {
    const graph_attention& arrays = call.arrays;
    const int64_t later = *(call.sources + least(edge + call.ahead, call.edges - 1));
    base::fetch(arrays.source.values[later], arrays.heads * arrays.score_width);
    if (Form != score_form::gatv2) base::fetch(arrays.values.values[later], arrays.heads * arrays.value_width);
  }

  /// Writes the factors of some edges. The last four may repeat the last edge.
  STREW_DETAIL_ALWAYS_INLINE static void write_factors(const edge_gradient_call& call, const target_rows& target,
                                                       interval edges) {
    const graph_attention& arrays = call.arrays;
    const int64_t heads = arrays.heads;
    float largest[4];
    float totals[4];
    float sums[4];
    float products[4];
    const auto write = [&](const auto& at) STREW_DETAIL_INLINE_LAMBDA {
      add_up_rows(arrays, target, at, sums, products);
      find_factors(arrays.factor, largest, totals, sums, products);
    };
    int64_t head = 0;
    const auto read_stats = [&](int64_t head_step) STREW_DETAIL_INLINE_LAMBDA {
      for (int k = 0; k < 4; ++k) {
        largest[k] = target.stats[2 * (head + k * head_step)];
        totals[k] = target.stats[2 * (head + k * head_step) + 1];
      }
    };
    for (; head + 4 <= heads; head += 4) {
      read_stats(1);
      for (int64_t edge = edges.first; edge < edges.last; ++edge) {
        if (head == 0) fetch_after(call, edge);
        const int64_t source = *(call.sources + edge);
        write([=](int k) STREW_DETAIL_INLINE_LAMBDA { return pair{edge, source, head + k}; });
        std::memcpy(call.factors[edge] + head, sums, sizeof sums);
        std::memcpy(call.factors[edge] + heads + head, products, sizeof products);
      }
    }
    for (; head < heads; ++head) {
      read_stats(0);
      for (int64_t first = edges.first; first < edges.last; first += 4) {
        pair pairs[4];
        STREW_DETAIL_UNROLL
        for (int k = 0; k < 4; ++k) {
          const int64_t edge = least(first + k, edges.last - 1);
          if (head == 0) fetch_after(call, edge);
          pairs[k] = {edge, *(call.sources + edge), head};
        }
        write([&](int k) STREW_DETAIL_INLINE_LAMBDA { return pairs[k]; });
        STREW_DETAIL_UNROLL
        for (int k = 0; k < 4; ++k) {
          call.factors[pairs[k].edge][head] = sums[k];
          call.factors[pairs[k].edge][heads + head] = products[k];
        }
      }
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const edge_gradient_call* given, int64_t first_edge, int64_t last_edge,
                                             node_sums sums) {
    const edge_gradient_call call = *given;  // A local, which the stores cannot alias
    const graph_attention& arrays = call.arrays;
    const int64_t node = *(call.targets + first_edge);
    const target_rows target{arrays.target.values[node], arrays.out[node], arrays.grad_out[node], arrays.stats[node]};
    for (int64_t first = first_edge; first < last_edge; first += tuning::attention_gradient_tile) {
      const interval edges{first, least(first + tuning::attention_gradient_tile, last_edge)};
      write_factors(call, target, edges);
      for (int64_t edge = edges.first; edge < edges.last; ++edge) {
        const int64_t source = *(call.sources + edge);
        const float* const grads = call.factors[edge] + arrays.heads;
        for (int64_t head = 0; head < arrays.heads; ++head)
          add_terms(arrays, target.operand, {edge, source, head}, grads[head], sums);
      }
    }
  }
};

/// Its edges are numbered by source.
template <score_form Form, class Lanes>
struct gradients_by_source : edge_row_loops<Lanes> {
  using base = edge_row_loops<Lanes>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const edge_gradient_call* given, int64_t first_edge, int64_t last_edge,
                                             node_sums sums) {
    const edge_gradient_call call = *given;
    const graph_attention& arrays = call.arrays;
    const int64_t heads = arrays.heads;
    const int64_t width = arrays.score_width;
    const float* const source = arrays.source.values[*(call.sources + call.edges_by_source[first_edge])];
    float* const of_values = Form == score_form::gatv2 ? sums.own : sums.other;
    for (int64_t edge = first_edge; edge < last_edge; ++edge) {
      const int64_t later = least(edge + call.ahead, call.edges - 1);
      const int64_t later_node = *(call.targets_by_source + later);
      base::fetch(call.factors[call.edges_by_source[later]], 2 * heads);
      base::fetch(arrays.grad_out[later_node], heads * arrays.value_width);
      if (Form != score_form::gat) base::fetch(arrays.target.values[later_node], heads * width);

      const int64_t node = *(call.targets_by_source + edge);
      const float* const factors = call.factors[call.edges_by_source[edge]];
      for (int64_t head = 0; head < heads; ++head) {
        const float grad = factors[heads + head];
        base::add_scaled(of_values, head * arrays.value_width, arrays.value_width, factors[head],
                         arrays.grad_out[node]);
        if constexpr (Form == score_form::gat) {
          sums.own[head] += grad;
        } else if constexpr (Form == score_form::dot) {
          base::add_scaled(sums.own, head * width, width, grad, arrays.target.values[node]);
        } else {
          base::add_through_vector(sums.own, head * width, arrays, grad, source, arrays.target.values[node]);
        }
      }
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
