// The gradient of weights: for each, the dot product of the values that it scales with their gradients.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/place.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// The problem of adding up items of the given shape along all axes that `out` lacks, as the columns of one row.
inline problem check_weight_sums(geometry shape, const geometry& out, int axis, const settings& asked,
                                 const argument_list& arguments) {
  const int64_t items = std::exchange(shape.extent[axis], 1);
  unsigned kept = 0;
  bool has_columns = true;
  for (int k = 0; k < shape.rank; ++k) {
    if (k < out.rank && out.extent[k] == shape.extent[k]) {
      kept |= 1U << k;
    } else if (shape.extent[k] == 0) {
      shape.extent[k] = 1;
      has_columns = false;
    }
  }
  grouping how{group_kind::size, {}, -1, items, items, 1, asked.skip_out_of_range};
  layout merged = make_layout(shape, how, arguments.with_columns, arguments.with_columns_size,
                              kept | arguments.id_axes | arguments.weight_axes);
  merged.axis = how.axis = axis;
  if (!has_columns) merged.width = 0;
  bool is_one_row = (axis < out.rank ? out.extent[axis] : 1) == items;
  for (int k = 0; k < merged.batch_rank; ++k) is_one_row = is_one_row && (kept >> merged.batch_axis[k] & 1U) != 0;
  if (!is_one_row) {
    fail<shape_error>(
        {"grad_weights needs the values that share a weight to be evenly spaced columns of one item: give the "
         "weights the items' leading extents, and add up their gradient afterwards"});
  }
  return {how, merged, asked};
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
      const problem call = check_weight_sums(products.shape, out.shape, axis_, asked, arguments);
      steps.sum_rows(call, products, detail::batches_of(out, call.merged));
    }
  }

 private:
  Outputs outputs_;
  int axis_;
};

}  // namespace strew::detail
