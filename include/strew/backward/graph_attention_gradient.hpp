// The CPU's short way through attention_backward. The general one takes a pass over the edges for each tracked array,
// and two more. For the usual scores through a graph, one pass by target and one by source write all gradients.
#pragma once

#include "../core/attention_problem.hpp"
#include "gradient_sums.hpp"
#include "score_forms.hpp"

namespace strew::detail {

/// Whether the types of a call allow that way.
template <class Scores, class Values, class Groups, class... Arrays>
inline constexpr bool is_graph_attention = false;
template <class Scores, class Values, class Plan, class... Arrays>
inline constexpr bool is_graph_attention<Scores, Values, graph_targets<Plan>, Arrays...> =
    !Plan::on_device && score_parts<Scores>::exist && is_edge_end<graph_sources, Values> &&
    (is_float_array<Arrays> && ...);

/// Takes arrays as pitched_rows, and notes whether all really are such.
class pitched_row_reader {
 public:
  explicit pitched_row_reader(int64_t heads) : heads_(heads) {}

  bool suits() const { return suits_; }

  /// The array is [rows, heads, width], or with a width of 0, [rows, heads].
  template <class T>
  pitched_rows<T> rows(T* first, const geometry& shape, int64_t width) {
    const auto has_axis = [&](int axis, int64_t extent, int64_t stride) {
      return shape.extent[axis] == extent && (extent == 1 || shape.stride[axis] == stride);
    };
    suits_ = suits_ && (width == 0 ? shape.rank == 2 && has_axis(1, heads_, 1)
                                   : shape.rank == 3 && has_axis(1, heads_, width) && has_axis(2, width, 1));
    return {first, shape.stride[0]};
  }

  template <class Tracked>
  attention_operand operand(const Tracked& tracked, int64_t width) {
    return {rows<const float>(tracked.first, tracked.shape, width),
            rows<float>(tracked.gradient.first, tracked.gradient.shape, width)};
  }

 private:
  int64_t heads_;
  bool suits_ = true;
};

/// Whether each gradient is that of one operand. Under gatv2, the source and the values must be one operand.
inline bool has_separate_gradients(score_form form, const graph_attention& call) {
  const float* const source = call.source.gradient.first;
  const float* const target = call.target.gradient.first;
  const float* const values = call.values.gradient.first;
  const float* const vector = call.vector.gradient.first;
  if (form != score_form::gatv2) return source != target && source != values && target != values;
  return source != target && source != vector && target != vector && source == values &&
         call.source.values.first == call.values.values.first && call.source.values.pitch == call.values.values.pitch &&
         call.score_width == call.value_width;
}

/// Returns false, and does nothing, for arrays that broadcast, have gaps in a row or share a gradient. So it does for
/// one head, where both ways wait for memory alike.
template <class Steps, class Scores, class Values, class Plan, class Out, class Stats, class GradOut>
bool run_graph_attention_gradient(Steps& steps, const attention_problem& call, const Scores& scores,
                                  const Values& values, const graph_targets<Plan>& targets, const Out& out,
                                  const Stats& stats, const GradOut& grad_out) {
  using parts = score_parts<Scores>;
  if (call.heads < 2) return false;
  const auto& source = detail::edge_end<graph_sources>(parts::ends(scores));
  const auto& target = detail::edge_end<graph_targets>(parts::ends(scores));
  const auto* const graph = targets.contents;
  if (source.part.contents != graph || target.part.contents != graph || values.part.contents != graph) return false;

  const geometry& ends = source.table().shape;
  const int64_t width = parts::form == score_form::gat ? 0 : ends.extent[ends.rank - 1];
  if (ends.is_empty() || out.shape.is_empty()) return false;
  pitched_row_reader read(call.heads);
  graph_attention fused{call.heads,
                        greatest<int64_t>(width, 1),
                        call.width,
                        parts::factor(scores),
                        read.operand(source.table(), width),
                        read.operand(target.table(), width),
                        {},
                        read.operand(values.table(), call.width),
                        read.rows<const float>(out.first, out.shape, call.width),
                        read.rows<const float>(stats.first, stats.shape, 2),
                        read.rows<const float>(grad_out.first, grad_out.shape, call.width)};
  if constexpr (parts::form == score_form::gatv2) {
    if (parts::vector(scores).shape.extent[0] != 1) return false;
    fused.vector = read.operand(parts::vector(scores), width);
  }
  if (!read.suits() || !has_separate_gradients(parts::form, fused)) return false;

  if constexpr (parts::form == score_form::gatv2) {
    const auto terms = detail::take_array<float>(steps, out.shape);
    fused.vector.gradient = {terms.first, terms.shape.stride[0]};
    steps.template attend_backward<parts::form>(call, fused, targets);
    const gradient_sums<Steps, false> sums(steps, call.asked, 0);
    const auto& gradient = parts::vector(scores).gradient;
    sums.template of_rows<false>(detail::terms_of(detail::as_items(terms, "scratch"), terms.shape),
                                 sum_target<plain_t<decltype(gradient)>>{gradient});
  } else {
    steps.template attend_backward<parts::form>(call, fused, targets);
  }
  return true;
}

}  // namespace strew::detail
