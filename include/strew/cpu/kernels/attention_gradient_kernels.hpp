// Either pass of the gradient of attention through a graph, as a sum of floats by node. So the sorted pass shares out
// the nodes, cuts the hubs, and joins their pieces.
#pragma once

#include "../runtime/scratch.hpp"
#include "../schedule/reduction_kernels.hpp"
#include "attention_gradient_loops.hpp"
#include "select_attention.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <template <score_form, class> class Loop, score_form Form>
struct edge_gradient_loops {
  using function = edge_gradient_function;
  static constexpr bool has_vectors = true;
  static constexpr bool has_avx512 = true;
  template <class Isa, class Lanes>
  using loop = Loop<Form, Lanes>;

  static function select(int64_t width) {
    return select_attention_loop<edge_gradient_loops, strided_batches<float*>, float>(width, true);
  }
};

/// Where one of a node's two sums goes. Its width is 0 if the form lacks it.
struct node_gradient {
  pitched_rows<float> rows;
  int64_t width;
};

class edge_gradient_kernels final : public reduction_kernels {
 public:
  edge_gradient_kernels(const edge_gradient_call& call, edge_gradient_function add_edges, node_gradient own,
                        node_gradient other)
      : reduction_kernels(facts_of(own.width + other.width)),
        call_(call),
        add_edges_(add_edges),
        own_(own),
        other_(other) {}

  int64_t width() const { return own_.width + other_.width; }

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    for (int64_t r = 0; r < runs.size; ++r) {
      const node_sums sums = runs.finishes() ? of_node(to.first_group + runs.groups[r]) : of_slot(table, r);
      empty(sums);
      if (runs.bounds[r] < runs.bounds[r + 1]) add_edges_(&call_, runs.bounds[r], runs.bounds[r + 1], sums);
      if (!runs.finishes()) runs.counts[r] = runs.bounds[r + 1] - runs.bounds[r];
    }
  }

  /// The sorted pass folds item by item only where states are results.
  bool fold_items(const batch_index& /*batch*/, const item_list& /*items*/,
                  const state_table& /*table*/) const override {
    return false;
  }

  void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t /*table_size*/) const override {
    for (int64_t k = 0; k < size; ++k) empty(of_slot(table, slots[k]));
  }

  void merge(const state_table& into, const state_table& later, int64_t slots) const override {
    for (int64_t k = 0; k < slots; ++k) {
      for (int64_t j = 0; j < width(); ++j) into.row<float>(k)[j] += later.row<float>(k)[j];
    }
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    for (int64_t k = 0; k < results.size; ++k) {
      const node_sums from = of_slot(table, results.slots[k]);
      const node_sums into = of_node(to.first_group + results.groups[k]);
      for (int64_t j = 0; j < own_.width; ++j) into.own[j] = from.own[j];
      for (int64_t j = 0; j < other_.width; ++j) into.other[j] = from.other[j];
    }
  }

  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override {
    for (int64_t group = first_group; group < last_group; ++group) empty(of_node(to.first_group + group));
  }

 private:
  static kernel_facts facts_of(int64_t width) {
    kernel_facts facts;
    facts.row_bytes = round_to_cache_lines(capped_product(width, sizeof(float)));
    facts.state_bytes = facts.out_bytes = sizeof(float);
    facts.item_bytes = 4 * sizeof(float);  // An edge reads several rows, and adds to one.
    facts.rounds = facts.finishes_any_group = true;
    return facts;
  }

  node_sums of_node(int64_t node) const { return {own_.rows[node], other_.rows[node]}; }

  node_sums of_slot(const state_table& table, int64_t slot) const {
    return {table.row<float>(slot), table.row<float>(slot) + own_.width};
  }

  void empty(node_sums sums) const {
    for (int64_t j = 0; j < own_.width; ++j) sums.own[j] = 0;
    for (int64_t j = 0; j < other_.width; ++j) sums.other[j] = 0;
  }

  const edge_gradient_call& call_;
  edge_gradient_function add_edges_;
  node_gradient own_;
  node_gradient other_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
