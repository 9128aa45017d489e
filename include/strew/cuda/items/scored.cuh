// The items of attention: values that carry their score as a weight.
//
// Each head is a batch. Its score is part of an item's look-up, so the lanes of a team each compute the score of
// another item, and share it (item_loader.cuh).
#pragma once

#include "../../core/attention_problem.hpp"
#include "../../reducers/running_softmax.hpp"
#include "read.cuh"

namespace strew::detail::gpu {

template <class Values, class Scores, class T>
struct scored_rows : node_rows<scored_rows<Values, Scores, T>, Values, Scores> {
  using value_type = weighted_value<T>;
  static constexpr bool is_indirect = true;  // A score of -inf drops its item.

  // The scores have one column, which does not limit the lanes.
  static constexpr bool is_addressable = Values::is_addressable;
  static constexpr int64_t column_bytes = Values::column_bytes;
  static constexpr int pack_columns = Values::pack_columns;

  template <class F>
  void for_each_array(const F& f) const {
    this->child().for_each_array(f);
  }

  template <class OtherValues, class OtherScores>
  STREW_DETAIL_INLINE static scored_rows<OtherValues, OtherScores, T> with_children(const OtherValues& values,
                                                                                    const OtherScores& scores) {
    return {{detail::tuple_of(values, scores)}};
  }

  template <class Rows = Values>
  STREW_DETAIL_DEVICE weighted_ref<row_ref_t<Rows>, T> look_up(int64_t item, bool& is_present) const {
    const Scores& scores = detail::at<1>(this->children);
    bool has_score = is_present;  // Separate, so that neither side waits for the other's id
    const auto score_ref = scores.look_up(item, has_score);
    const auto value_ref = this->child().look_up(item, is_present);
    const T score = both(has_score, is_present) ? cast<T>(gpu::read_value(scores, score_ref, 0)) : lowest<T>;
    is_present = !detail::is_left_out(score);
    return {value_ref, score};
  }

  template <class Lanes, class Ref, class Rows = Values>
  STREW_DETAIL_DEVICE loaded_t<Rows, Lanes::count> load(const Ref& ref, int64_t column) const {
    return this->child().template load<Lanes>(ref.item, column);
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_DEVICE pack<value_type, Lanes::count> values(const Ref& ref, const Raw& raw) const {
    const auto row = cast<pack<T, Lanes::count>>(this->child().template values<Lanes>(ref.item, raw));
    return Lanes::with_weight(row, Lanes::broadcast(ref.weight));
  }
};

/// Both children have been placed.
template <class Values, class Scores, class T>
struct scored_items : item_node<Values, Scores> {
  using value_type = weighted_value<T>;

  scored_items(const Values& values, const Scores& scores) : item_node<Values, Scores>(values, scores) {
    this->shape = values.shape;
  }

  void list_inputs(argument_list& inputs) const {
    item_node<Values, Scores>::list_inputs(inputs);
    if (this->shape.rank > 2) inputs.weight_axes |= 1U << 1;
  }

  auto batches(const layout& merged) const {
    auto values = this->child().batches(merged);
    auto scores = detail::at<1>(this->children).batches(merged);
    return scored_rows<decltype(values), decltype(scores), T>::with_children(values, scores);
  }
};

}  // namespace strew::detail::gpu
