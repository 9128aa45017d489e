// A reduction over ranks: each makes a partial result, the owners of ranges merge those, and the states are finished.
//
// Both back ends make the same collective calls, so ranks may differ in their policies.
#pragma once

#include <optional>

#include "distribution.hpp"
#include "exchange.hpp"
#include "workspace.hpp"

namespace strew::detail::mpi {

/// What holds for all ranks if it holds for any.
struct shared_flags {
  unsigned group_axes;  // As in `coverage`
  unsigned needs_host_buffers;
};

/// Every step that may throw on one rank alone is inside attempt() or together().
template <class Policy, class Workspace, class Items, class Groups, class Reducer, class Outputs>
void reduce_in_steps(ranks& all, delivery result, const Policy& policy, Workspace& space, Items items,
                     const Groups& groups, const Reducer& reducer, const Outputs& out, const settings& asked) {
  using state = unfinished_t<Reducer>;
  const distribution parts =
      mpi::distribute<Reducer>(all, result, policy, space, items, groups.spec(), at<0>(out.arrays).shape, asked);

  state_array<Reducer> states{nullptr, parts.all_states};
  shared_flags flags{};
  all.attempt([&] {
    flags = {detail::check_batch<Reducer>(items, groups, states, asked).group_axes, space.is_cuda_aware() ? 0U : 1U};
  });
  // All ranks pass device pointers, or none does: for one, MPI may choose a transport that the peer lacks.
  flags = all.union_of(flags);

  const merger<Reducer> rule{{}, reducer};
  std::optional<exchange<state, Workspace>> traffic;
  position_span* counted = nullptr;
  const auto kept_from = [&](const state_array<Reducer>& some, int64_t position) {
    if constexpr (Workspace::on_device) space.set_position(counted, position);
    return kept_states<Reducer>{reducer, some, {{position, position}, flags.group_axes}, counted};
  };
  const auto accumulate = [&] {
    states.first = space.template take<state>(states.shape.size());
    if constexpr (Workspace::on_device) counted = space.template take<position_span>(1);
    traffic.emplace(all, parts.owned, space, flags.needs_host_buffers == 0);
    space.clear(states.first, states.shape.size(), rule);
    detail::accumulate_states(space.policy(), items, groups, reducer, kept_from(states, parts.first_position), asked);
  };
  const auto finish = [&](state* first) {
    detail::finish_states(space.policy(), kept_from({first, parts.result_states}, parts.all_items), out.arrays,
                          std::make_index_sequence<Outputs::count>{});
  };

  all.together([&] {
    if constexpr (Workspace::on_device) {  // A dry run adds up the scratch of both phases.
      accumulate();
      finish(nullptr);
      if (!space.start()) return;
    }
    accumulate();
  });
  if (backend<Policy>::only_measures(policy)) return;

  traffic->merge_own(states.first, rule);
  if (result == delivery::whole) traffic->share_own(states.first);
  all.together([&] {
    finish(states.first + parts.result_offset);
    space.wait();
  });
}

/// Calls work(workspace), whose first agree() throws if the policy cannot serve.
template <class Policy, class Work>
void with_workspace([[maybe_unused]] ranks& all, const Policy& policy, [[maybe_unused]] const settings& asked,
                    const Work& work) {
  if constexpr (backend<Policy>::reaches_device) {
    device_workspace<typename backend<Policy>::phased_call> space(policy);
    all.attempt([&] { space.policy().refuse_capture("strew::mpi waits for the other ranks, so call it outside"); });
    work(space);
  } else {
    backend<Policy>::run(policy, asked, [&](auto& steps) {
      host_workspace space(policy, steps);
      work(space);
    });
  }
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
      mpi::with_workspace(all, policy, asked, [&](auto& space) {
        mpi::reduce_in_steps(all, result, policy, space, items, groups, *bound, out, asked);
      });
    }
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
  if constexpr (check_policy<Policy>() && check_groups_type<Groups>()) {
    ranks all(comm);
    if constexpr (backend<Policy>::reaches_device) all.pass_on<typename backend<Policy>::phased_call::error_type>();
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
