// Which states and which positions each rank has. The ranks settle that, and check their shapes, before any state
// moves.
#pragma once

#include "../partial/states.hpp"
#include "ranks.hpp"

namespace strew::detail::mpi {

enum class delivery { whole, own_range };

/// Where part k starts, if `count` things are dealt out evenly.
inline int64_t even_start(int64_t count, int parts, int k) {
  return count / parts * k + least<int64_t>(count % parts, k);
}

/// What all ranks must agree on before any state moves.
struct call_signature {
  delivery result;
  int axis;
  geometry shape;  // Of the whole result
  size_t state_bytes;
  bool only_measures;

  void check_against(const call_signature& first) const {
    if (result != first.result) fail<error>({"one of this rank and rank 0 calls all_reduce, the other reduce_scatter"});
    if (only_measures != first.only_measures) fail<error>({"only one of this rank and rank 0 is in scratch_bytes"});
    if (state_bytes != first.state_bytes) fail<error>({"the reducer or the types differ from those of rank 0"});
    if (axis == first.axis && same_extents(shape, first.shape)) return;
    fail<shape_error>({"the result has shape ", to_text(shape), " with its groups along axis ", axis,
                       ", but on rank 0 shape ", to_text(first.shape), " and axis ", first.axis});
  }
};

/// Strides with `axis` outermost, so that a range of groups is a range of memory.
inline geometry group_after_group(geometry shape, int axis, int64_t groups) {
  shape.extent[axis] = 1;
  shape.make_row_major();
  shape.stride[axis] = shape.size();
  shape.extent[axis] = groups;
  return shape;
}

struct distribution {
  geometry all_states;     // Those of all groups, which each rank has
  geometry result_states;  // Those that this rank finishes
  int64_t result_offset;   // Where they start among all
  const int64_t* owned;    // Rank r merges the states from owned[r] up to owned[r + 1].
  int64_t first_position;  // That of this rank's first item
  int64_t all_items;
};

/// Collective. Also places `items`. `out` is the shape of this rank's first output.
template <class Reducer, class Policy, class Workspace, class Items>
distribution distribute(ranks& all, delivery result, const Policy& policy, Workspace& space, Items& items,
                        const group_spec& spec, geometry out, const settings& asked) {
  int axis = 0;
  int64_t* owned = nullptr;      // The bounds of the ranks' groups, and then of their states
  int64_t* positions = nullptr;  // Those of their items
  all.together([&] {
    axis = reduced_axis(spec, asked, items.rank());
    check_has_axis("out", out, axis);
    owned = space.template take_on_host<int64_t>(2 * (int64_t{all.size()} + 1));
    positions = owned + all.size() + 1;
  });

  const bool is_whole = result == delivery::whole;
  const int64_t rows = out.extent[axis];
  all.gather_bounds(rows, owned);
  const int64_t m = is_whole ? rows : owned[all.size()];
  out.extent[axis] = m;
  geometry states;
  all.together([&] {
    detail::place_items(policy, items, spec, out, asked);
    states = group_after_group(traits_of<Reducer>::uses_values ? items.shape : out, axis, m);
  });

  const call_signature mine{result, axis, states, sizeof(unfinished_t<Reducer>),
                            backend<Policy>::only_measures(policy)};
  const call_signature first = all.value_of(0, mine);
  all.gather_bounds(items.shape.extent[axis], positions);
  all.together([&] { mine.check_against(first); });

  for (int r = 0; r <= all.size(); ++r)
    owned[r] = capped_product(is_whole ? even_start(m, all.size(), r) : owned[r], states.stride[axis]);
  geometry finished = states;
  finished.extent[axis] = rows;
  return {states, finished, is_whole ? 0 : owned[all.own()], owned, positions[all.own()], positions[all.size()]};
}

}  // namespace strew::detail::mpi
