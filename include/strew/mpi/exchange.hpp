// Moves the states of partial results between ranks. Each rank has them all, and owns one range.
//
// MPI only moves bytes, so the order of merging does not depend on the algorithms that it picks. They move in rounds of
// a fixed size, which bounds the buffers, and keeps every count and displacement within an int.
#pragma once

#include <cstddef>

#include "ranks.hpp"

namespace strew::detail::mpi {

/// What a rank sends, and what it receives, in one round: enough to hide a network's latency.
inline constexpr int64_t round_bytes = int64_t{16} << 20;

/// MPI sees only two buffers, `outgoing_` and `incoming_`. A direct exchange has them on the device, and any other on
/// the host. See workspace.hpp for `Workspace`.
template <class State, class Workspace>
class exchange {
 public:
  /// Rank r owns the states from bounds[r] up to bounds[r + 1]. All ranks must agree on `is_direct`. Takes memory, and
  /// does not communicate.
  exchange(ranks& all, const int64_t* bounds, Workspace& space, bool is_direct)
      : all_(all), space_(space), bounds_(bounds), is_direct_(is_direct) {
    for (int r = 0; r < all.size(); ++r) longest_ = greatest(longest_, bounds[r + 1] - bounds[r]);
    piece_ = greatest<int64_t>(least(round_bytes / all.size() / int64_t{sizeof(State)}, longest_), 1);
    const int64_t round = piece_ * all.size();
    outgoing_ = space.template take_for_mpi<State>(round, is_direct);
    incoming_ = space.template take_for_mpi<State>(round, is_direct);
    merged_ = Workspace::on_device && !is_direct ? space.template take<State>(round) : incoming_;
    places_ = space.template take_on_host<int>(3 * int64_t{all.size()});
    each_piece_ = places_ + all.size();
    own_piece_ = each_piece_ + all.size();
    for (int r = 0; r < all.size(); ++r) places_[r] = bytes(r * piece_);
  }

  /// Collective. Leaves in this rank's range the states of all ranks, merged pairwise.
  template <class Merger>
  void merge_own(State* states, const Merger& rule) {
    for (int64_t done = 0; done < longest_; done += piece_) {
      const int64_t count = piece_of(all_.own(), done);
      for (int r = 0; r < all_.size(); ++r) {
        each_piece_[r] = bytes(piece_of(r, done));
        own_piece_[r] = bytes(count);
        copy(piece_start(states, r, done), piece_of(r, done), outgoing_ + r * piece_);
      }
      hand_over();
      check(MPI_Alltoallv(outgoing_, each_piece_, places_, MPI_BYTE, incoming_, own_piece_, places_, MPI_BYTE,
                          all_.comm()),
            "MPI_Alltoallv");
      if (merged_ != incoming_) {
        for (int r = 0; r < all_.size(); ++r) copy(incoming_ + r * piece_, count, merged_ + r * piece_);
      }
      all_.attempt([&] { space_.merge(merged_, all_.size(), piece_, count, rule); });
      copy(merged_, count, piece_start(states, all_.own(), done));
    }
    all_.agree();
  }

  /// Collective. Fills each range with its owner's states. A failure waits for the caller's next agree().
  void share_own(State* states) {
    for (int64_t done = 0; done < longest_; done += piece_) {
      for (int r = 0; r < all_.size(); ++r) each_piece_[r] = bytes(piece_of(r, done));
      copy(piece_start(states, all_.own(), done), piece_of(all_.own(), done), outgoing_);
      hand_over();
      check(MPI_Allgatherv(outgoing_, each_piece_[all_.own()], MPI_BYTE, incoming_, each_piece_, places_, MPI_BYTE,
                           all_.comm()),
            "MPI_Allgatherv");
      for (int r = 0; r < all_.size(); ++r) {
        if (r != all_.own()) copy(incoming_ + r * piece_, piece_of(r, done), piece_start(states, r, done));
      }
    }
  }

 private:
  static int bytes(int64_t count) { return static_cast<int>(count * int64_t{sizeof(State)}); }

  void copy(const State* from, int64_t count, State* to) {
    if (count > 0) all_.attempt([&] { space_.copy(to, from, static_cast<size_t>(bytes(count))); });
  }

  /// Collective. Waits until the device has left both buffers, since MPI knows no streams. A rank that has failed can
  /// still lend host buffers to a round, but a failed device would fail inside MPI, so a direct exchange stops here.
  void hand_over() {
    all_.attempt([&] { space_.wait(); });
    if (is_direct_) all_.agree();
  }

  /// How many of a rank's states move in the round after `done`.
  int64_t piece_of(int rank, int64_t done) const {
    return clamp<int64_t>(bounds_[rank + 1] - bounds_[rank] - done, 0, piece_);
  }

  State* piece_start(State* states, int rank, int64_t done) const {
    return states + least(bounds_[rank] + done, bounds_[rank + 1]);
  }

  ranks& all_;
  Workspace& space_;
  const int64_t* bounds_;
  bool is_direct_;
  int64_t longest_ = 0;
  int64_t piece_;  // The most states that go from one rank to another in a round
  State* outgoing_;
  State* incoming_;
  State* merged_;  // Where incoming states are merged: in place, unless they must go to the device first
  int* places_;    // These three are in bytes, with an entry for each rank.
  int* each_piece_;
  int* own_piece_;
};

}  // namespace strew::detail::mpi
