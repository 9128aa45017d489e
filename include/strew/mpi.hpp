// Reductions of items that are spread over the ranks of an MPI communicator. No umbrella includes this header; build
// with mpicxx, or link MPI::MPI_CXX.
//
// Each rank passes its own items and their groups, as it would to reduce. Groups are numbered alike on all ranks, and
// the result is that of one reduce of all items in the order of the ranks; so are positions.
//
// - The calls are collective. They use MPI only from the calling thread.
// - par starts threads only from MPI_THREAD_FUNNELED on. With a session alone, MPI does not tell the level, so par
//   starts them only if their number is stated, as in par.threads(8).
// - The bits depend on the number of ranks and on which items each has, as well as on what they do in reduce.
// - A rank may have no items. Each takes scratch for the states of all groups.
// - If any rank fails, all throw the error of the lowest that did, with its rank in the message: index_error,
//   shape_error (also for shapes that differ between ranks), std::bad_alloc, cuda_error, or else strew::error, as for
//   include_self() and keep_empty(). `out` is then unspecified.
//
// For CUDA policies, also include <strew/cuda.cuh>, before or after this header.
//
// - The calls wait for the policy's stream, even under par_nosync, and throw cuda_error if it is being captured.
// - Under par_nosync, bad ids and offsets throw on no rank. The rank that has them keeps the fault, as in reduce.
// - States travel through host memory, unless MPI says on every rank that it takes device pointers.
// - Under scratch_bytes, the calls are still collective.
#pragma once

#include "strew.hpp"

// mpi/ comes after strew.hpp, whose settings for nvcc must cover the shared headers. Its lambdas capture the CUDA back
// end's hidden types too, so it repeats one of those settings.
#if defined(__NVCC__) && defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
#endif

#include "mpi/reduce.hpp"

#if defined(__NVCC__) && defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

namespace strew::mpi {

struct group_range {
  std::int64_t first;
  std::int64_t last;  // The one after

  std::int64_t size() const { return last - first; }
};

/// This rank's share of m groups, if they are dealt out evenly. Does not communicate.
inline group_range own_groups(MPI_Comm comm, std::int64_t m) {
  const detail::mpi::ranks all(comm);
  detail::checked_count("the number of groups", m);
  return {detail::mpi::even_start(m, all.size(), all.own()), detail::mpi::even_start(m, all.size(), all.own() + 1)};
}

/// Leaves the whole result in `out`, with the same bits on every rank.
template <class Policy, class Items, class Groups, class Out, class Reducer = sum<>>
void all_reduce(MPI_Comm comm, const Policy& policy, const Items& items, const Groups& groups, Out&& out,
                const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  detail::mpi::reduce(comm, detail::mpi::delivery::whole, policy, items, groups, out, reducer, opts);
}

/// Leaves one range of the groups on each rank: as many as its `out` has rows, after those of the ranks before it.
/// The ranges may be those of own_groups, or any others, and may be empty.
template <class Policy, class Items, class Groups, class Out, class Reducer = sum<>>
void reduce_scatter(MPI_Comm comm, const Policy& policy, const Items& items, const Groups& groups, Out&& out,
                    const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  detail::mpi::reduce(comm, detail::mpi::delivery::own_range, policy, items, groups, out, reducer, opts);
}

}  // namespace strew::mpi
