// The gradient of weights: for each, the dot product of the values that it scales with their gradients.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/place.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// Adds up values along the axes that are not `kept`, as far as those merge into the columns of a row. The others
/// become batches. Bit k stands for axis k.
inline problem sum_along(geometry shape, unsigned kept, int axis, const settings& asked,
                         const argument_list& arguments) {
  const int64_t items = (kept >> axis & 1U) != 0 ? std::exchange(shape.extent[axis], 1) : 1;
  bool has_columns = true;
  for (int k = 0; k < shape.rank; ++k) {
    if ((kept >> k & 1U) != 0 || shape.extent[k] > 0) continue;
    shape.extent[k] = 1;
    has_columns = false;
  }
  grouping grouped{group_kind::size, {}, -1, items, items, 1, asked.skip_out_of_range};
  layout merged = make_layout(shape, grouped, arguments.with_columns, arguments.with_columns_size,
                              kept | arguments.id_axes | arguments.weight_axes);
  merged.axis = grouped.axis = axis;
  if (!has_columns) merged.width = 0;
  return {grouped, merged, asked};
}

/// A dense array for the results of such a problem, with the axes that are not `kept` innermost.
inline geometry partial_sums(const problem& call, int rank, unsigned kept) {
  geometry sums{rank, {1, 1, 1, 1, 1, 1, 1, 1}, {}};
  sums.extent[call.grouped.axis] = call.grouped.items;
  for (int k = 0; k < call.merged.batch_rank; ++k) sums.extent[call.merged.batch_axis[k]] = call.merged.batch_extent[k];
  int64_t step = 1;
  for (const unsigned is_kept : {0U, 1U}) {
    for (int k = rank - 1; k >= 0; --k) {
      if ((kept >> k & 1U) == is_kept) sums.stride[k] = std::exchange(step, capped_product(step, sums.extent[k]));
    }
  }
  return sums;
}

/// Checks the shapes when it is made. `Outputs` is a list of one array, or of none.
template <class Outputs>
class weight_gradient {
 public:
  template <class Items>
  weight_gradient([[maybe_unused]] const Items& items, const Outputs& outputs, int axis)
      : outputs_(outputs), axis_(axis) {
    if constexpr (Outputs::count == 1) {
      geometry& shape = at<0>(outputs_.arrays).shape;
      check_same_extents("grad_weights", shape, "weights", items.weights.shape);
      if (!items.is_flat) return;
      const entry_placement placed = entry_placement::flat("grad_weights", shape, axis);
      if (placed.fold != 0) {
        fail<shape_error>(
            {"grad_weights has strides ", to_text(shape.stride, shape.rank), ", but must be evenly spaced"});
      }
      shape = placed.shape;
    }
  }

  /// Both have been placed.
  template <class Steps, class Gradients, class Values>
  void write([[maybe_unused]] Steps& steps, [[maybe_unused]] const settings& asked,
             [[maybe_unused]] const Gradients& gradients, [[maybe_unused]] const Values& values) const {
    if constexpr (Outputs::count == 1) {
      const auto& out = at<0>(outputs_.arrays);
      using type = product_t<product_t<typename Gradients::value_type, typename Values::value_type>,
                             typename plain_t<decltype(out)>::value_type>;
      auto products = detail::lanewise<type>(product_rule{}, gradients, values);
      products.shape = values.shape;
      argument_list arguments;
      detail::list_parts(products, arguments);
      unsigned kept = 0;
      for (int k = 0; k < products.shape.rank; ++k) {
        if ((k < out.shape.rank ? out.shape.extent[k] : 1) == products.shape.extent[k]) kept |= 1U << k;
      }
      const problem call =
          sum_along(products.shape, kept | 1U << axis_, axis_, asked.writing("grad_weights"), arguments);
      const geometry sums = partial_sums(call, products.shape.rank, kept);
      bool is_whole = true;
      for (int k = 0; k < sums.rank; ++k) is_whole = is_whole && ((kept >> k & 1U) != 0 || sums.extent[k] == 1);
      if (is_whole) return steps.sum_rows(call, products, detail::batches_of(out, call.merged));

      // A weight is shared by several rows, whose sums are added up in turn.
      const array<type*> scratch{steps.template take<type>(sums.size()), sums};
      steps.sum_rows(call, products, detail::batches_of(scratch, call.merged));
      const auto rows = detail::as_items(scratch, "scratch");
      argument_list only_rows;
      rows.list_inputs(only_rows);
      const problem rest = sum_along(sums, kept, axis_, checked_before(call).asked, only_rows);
      steps.sum_rows(rest, rows, detail::batches_of(out, rest.merged));
    }
  }

 private:
  Outputs outputs_;
  int axis_;
};

}  // namespace strew::detail
