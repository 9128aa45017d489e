// Runs the two passes of the gradient of attention through a graph.
#pragma once

#include "../core/graph_parts.hpp"
#include "kernels/attention_gradient_kernels.hpp"
#include "typed_passes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Groups>
void sum_edge_gradients(const host_context& context, const attention_problem& call, const Groups& groups, int64_t nodes,
                        const edge_gradient_kernels& kernels) {
  const geometry edges{1, {call.grouped.items}, {1}};
  problem pass{make_grouping(groups.spec(), call.asked, edges, 0, nodes), {}, call.asked};
  pass.merged.width = pass.merged.full_width = kernels.width();
  scratch offsets(context);
  const id_lines ids = read_groups(context.threads, pass.grouped, call.asked, groups, offsets);
  run_reduction<item_order_of<Groups>(), false>(context, pass, ids, kernels, nullptr);
}

template <score_form Form, class Plan>
void run_attention_gradient(const host_context& context, const attention_problem& call, const graph_attention& arrays,
                            const graph_targets<Plan>& by_target) {
  const auto& graph = *by_target.contents;
  const reversed_edges<Plan> by_source{{&graph}};
  scratch_pile memory(context);
  const edge_gradient_call edges{
      arrays,
      call.grouped.items,
      lookups_ahead<strided_batches<const float*>>(2 * call.heads * call.width),
      graph.sources.as_array().first,
      graph.targets.as_array().first,
      graph.targets_by_source.as_array().first,
      by_source.plan().positions(),
      {memory.take<float>(capped_product(call.grouped.items, 2 * call.heads)), 2 * call.heads}};
  const int64_t width = Form == score_form::gat ? arrays.value_width : least(arrays.score_width, arrays.value_width);
  const int64_t score_row = call.heads * arrays.score_width;
  const node_gradient vector{arrays.vector.gradient, Form == score_form::gatv2 ? score_row : 0};
  const node_gradient values{arrays.values.gradient, Form == score_form::gatv2 ? 0 : call.heads * arrays.value_width};

  // In the lanes of row_sum, the scores have the bits that the forward call saw.
  constexpr int64_t widest = avx512_isa::vector_bytes / sizeof(float);
  const int64_t summed = width < tuning::row_sum_avx512_vectors * widest ? least(width, widest - 1) : width;
  sum_edge_gradients(context, call, by_target, graph.targets.limit,
                     {edges,
                      edge_gradient_loops<gradients_by_target, Form>::select(summed),
                      {arrays.target.gradient, score_row},
                      vector});
  sum_edge_gradients(context, call, by_source, graph.sources.limit,
                     {edges,
                      edge_gradient_loops<gradients_by_source, Form>::select(width),
                      {arrays.source.gradient, score_row},
                      values});
}

}  // namespace strew::detail::STREW_DETAIL_CPU
