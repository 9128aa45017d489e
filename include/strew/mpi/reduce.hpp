// A reduction over ranks: each makes a partial result, the owners of ranges merge those, and the states are finished.
#pragma once

#include <memory>
#include <optional>

#include "../partial/states.hpp"
#include "exchange.hpp"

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

  void check_against(const call_signature& first) const {
    if (result != first.result) fail<error>({"one of this rank and rank 0 calls all_reduce, the other reduce_scatter"});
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

/// Every step that may throw on one rank alone is inside together().
template <class Policy, class Steps, class Items, class Groups, class Reducer, class Outputs>
void reduce_in_steps(ranks& all, delivery result, const Policy& policy, Steps& steps, Items items, const Groups& groups,
                     const Reducer& reducer, const Outputs& out, const settings& asked) {
  using state = unfinished_t<Reducer>;
  const group_spec spec = groups.spec();
  geometry whole_out = at<0>(out.arrays).shape;
  int axis = 0;
  int64_t* owned = nullptr;      // The bounds of the ranks' groups, and then of their states
  int64_t* positions = nullptr;  // Those of their items
  all.together([&] {
    axis = reduced_axis(spec, asked, items.rank());
    check_has_axis("out", whole_out, axis);
    owned = steps.template take<int64_t>(2 * (int64_t{all.size()} + 1));
    positions = owned + all.size() + 1;
  });

  const int64_t rows = whole_out.extent[axis];
  all.gather_bounds(rows, owned);
  const int64_t m = result == delivery::whole ? rows : owned[all.size()];
  whole_out.extent[axis] = m;
  state_array<Reducer> states{};
  all.together([&] {
    detail::place_items(policy, items, spec, whole_out, asked);
    states.shape = group_after_group(traits_of<Reducer>::uses_values ? items.shape : whole_out, axis, m);
  });

  const call_signature mine{result, axis, states.shape, sizeof(state)};
  const call_signature first = all.value_of(0, mine);
  all.gather_bounds(items.shape.extent[axis], positions);
  std::optional<exchange<state>> traffic;
  coverage covered{{positions[all.own()], positions[all.own()]}};
  const merger<Reducer> rule{{}, reducer};
  all.together([&] { mine.check_against(first); });
  all.together([&] {
    states.first = steps.template take<state>(states.shape.size());
    for (int r = 0; r <= all.size(); ++r)
      owned[r] = (result == delivery::whole ? even_start(m, all.size(), r) : owned[r]) * states.shape.stride[axis];
    traffic.emplace(all, owned, steps);
    std::uninitialized_fill_n(states.first, states.shape.size(), rule.identity());
    covered = detail::accumulate_states(policy, items, groups, reducer, kept_states<Reducer>{reducer, states, covered},
                                        asked);
  });

  traffic->merge_own(states.first, rule);
  if (result == delivery::whole) {
    traffic->share_own(states.first);
  } else {
    states.first += owned[all.own()];
    states.shape.extent[axis] = rows;
  }
  covered.span.end = positions[all.size()];
  covered.group_axes = all.union_of(covered.group_axes);
  all.together([&] {
    detail::finish_states(policy, kept_states<Reducer>{reducer, states, covered}, out.arrays,
                          std::make_index_sequence<Outputs::count>{});
  });
}

template <class Policy, class Items, class Groups, class Reducer, class Out, class... Outs>
void reduce_arrays(ranks& all, delivery result, const Policy& policy, const Items& items, const Groups& groups,
                   const output_list<Out, Outs...>& out, const Reducer& reducer, const settings& asked) {
  using item = typename Items::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Out, Outs...>() && is_writable<Out> && (is_writable<Outs> && ...)) {
    const auto bind = [&] {
      return detail::bind_reducer<item, typename Out::value_type, typename Outs::value_type...>(reducer);
    };
    if constexpr (check_reducer<decltype(bind()), item, typename Out::value_type, typename Outs::value_type...>()) {
      std::optional<decltype(bind())> bound;
      all.together([&] { bound.emplace(bind()); });
      backend<Policy>::run(policy, asked, [&](auto& steps) {
        mpi::reduce_in_steps(all, result, policy, steps, items, groups, *bound, out, asked);
      });
    }
  }
}

template <class Policy>
constexpr bool check_cpu_policy() {
  if constexpr (check_policy<Policy>()) {
    static_assert(!backend<Policy>::reaches_device, "strew: strew::mpi takes only the CPU policies, seq and par.");
    return !backend<Policy>::reaches_device;
  } else {
    return false;
  }
}

template <class Policy>
using threads_t = decltype(std::declval<const Policy&>().threads(1));

/// Keeps a parallel policy on the calling thread, unless MPI allows more. Where MPI does not tell, a number of threads
/// that the user has stated vouches for the level.
template <class Policy>
Policy within_thread_level(const Policy& policy) {
  if constexpr (detected<threads_t, Policy>) {
    const std::optional<int> level = thread_level();
    const bool allows_threads = level ? *level >= MPI_THREAD_FUNNELED : access::inside(policy).threads > 0;
    if (!allows_threads) return policy.threads(1);
  }
  return policy;
}

template <class Policy, class Items, class Groups, class Out, class Reducer>
void reduce(MPI_Comm comm, delivery result, const Policy& policy, const Items& items, const Groups& groups, Out& out,
            const Reducer& reducer, const options& opts) {
  if constexpr (check_cpu_policy<Policy>() && check_groups_type<Groups>()) {
    ranks all(comm);
    // Copying an executor can fail too, and so can describing a container or an mdspan.
    std::optional<Policy> allowed;
    std::optional<plain_t<decltype(detail::items_to_reduce<wants_weights<Reducer>>(items))>> described;
    std::optional<decltype(detail::as_outputs(out))> outs;
    all.together([&] {
      allowed.emplace(mpi::within_thread_level(policy));
      described.emplace(detail::items_to_reduce<wants_weights<Reducer>>(items));
      outs.emplace(detail::as_outputs(out));
    });
    mpi::reduce_arrays(all, result, *allowed, *described, detail::groups_inside(groups), *outs,
                       detail::reducer_or_sum(reducer),
                       detail::settings_for<Policy>(detail::options_of(reducer, opts)));
  }
}

}  // namespace strew::detail::mpi
