// The list of a call's gradients.
#pragma once

#include "tracked_gradients.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void place_flat_gradient(const char* name, geometry& gradient, int axis) {
  const entry_placement placed = entry_placement::flat(name, gradient, axis);
  if (placed.fold != 0)
    fail<shape_error>({name, " has strides ", to_text(gradient.stride, gradient.rank), ", but must be evenly spaced"});
  gradient = placed.shape;
}

STREW_DETAIL_COMPILED void gradient_list::add(const footprint& gradient) {
  size_t k = 0;
  while (k < size_ && !is_same_array(entries_[k].gradient, gradient)) ++k;
  if (k == size_) entries_[size_++] = {gradient, 0, 0, nullptr};
  ++entries_[k].places;
}

STREW_DETAIL_COMPILED gradient_list::entry& gradient_list::find(const void* first) {
  size_t k = 0;
  while (k + 1 < size_ && (entries_[k].gradient.address != first || entries_[k].gradient.is_empty())) ++k;
  return entries_[k];
}

STREW_DETAIL_COMPILED void gradient_list::list(argument_list& outputs) const {
  for (size_t k = 0; k < size_; ++k) outputs.add(entries_[k].gradient);
}

}  // namespace strew::detail
