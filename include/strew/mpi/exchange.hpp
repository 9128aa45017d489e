// Moves the states of partial results between ranks. Each rank has them all, and owns one range.
//
// MPI only moves bytes, so the order of merging does not depend on the algorithms that it picks. They move in rounds of
// a fixed size, which bounds the buffers, and keeps every count and displacement within an int.
#pragma once

#include <cstddef>
#include <cstring>

#include "ranks.hpp"

namespace strew::detail::mpi {

/// What a rank sends, and what it receives, in one round: enough to hide a network's latency.
inline constexpr int64_t round_bytes = int64_t{16} << 20;

/// Merges `rows` rows of `count` states, which lie `pitch` apart, into the first. Neighbours pair off in each pass, so
/// that rounding grows only with the logarithm of the rows. The earlier operand is always on the left.
template <class State, class Merger>
void merge_pairwise(State* states, int64_t rows, int64_t pitch, int64_t count, const Merger& rule) {
  for (int64_t distance = 1; distance < rows; distance *= 2) {
    for (int64_t row = 0; row + distance < rows; row += 2 * distance) {
      State* const total = states + row * pitch;
      const State* const later = total + distance * pitch;
      for (int64_t k = 0; k < count; ++k) total[k] = rule.combine(total[k], later[k]);
    }
  }
}

template <class State>
class exchange {
 public:
  /// Rank r owns the states from bounds[r] up to bounds[r + 1]. Takes memory, and does not communicate.
  template <class Steps>
  exchange(ranks& all, const int64_t* bounds, Steps& steps) : all_(all), bounds_(bounds) {
    for (int r = 0; r < all.size(); ++r) longest_ = greatest(longest_, bounds[r + 1] - bounds[r]);
    piece_ = greatest<int64_t>(least(round_bytes / all.size() / int64_t{sizeof(State)}, longest_), 1);
    outgoing_ = steps.template take<State>(piece_ * all.size());
    incoming_ = steps.template take<State>(piece_ * all.size());
    places_ = steps.template take<int>(3 * int64_t{all.size()});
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
      check(MPI_Alltoallv(outgoing_, each_piece_, places_, MPI_BYTE, incoming_, own_piece_, places_, MPI_BYTE,
                          all_.comm()),
            "MPI_Alltoallv");
      all_.attempt([&] { mpi::merge_pairwise(incoming_, all_.size(), piece_, count, rule); });
      copy(incoming_, count, piece_start(states, all_.own(), done));
    }
    all_.agree();
  }

  /// Collective. Fills each range with its owner's states.
  void share_own(State* states) {
    for (int64_t done = 0; done < longest_; done += piece_) {
      for (int r = 0; r < all_.size(); ++r) each_piece_[r] = bytes(piece_of(r, done));
      check(MPI_Allgatherv(piece_start(states, all_.own(), done), each_piece_[all_.own()], MPI_BYTE, incoming_,
                           each_piece_, places_, MPI_BYTE, all_.comm()),
            "MPI_Allgatherv");
      for (int r = 0; r < all_.size(); ++r)
        copy(incoming_ + r * piece_, piece_of(r, done), piece_start(states, r, done));
    }
  }

 private:
  static int bytes(int64_t count) { return static_cast<int>(count * int64_t{sizeof(State)}); }

  static void copy(const State* from, int64_t count, State* to) {
    if (count > 0) std::memcpy(static_cast<void*>(to), from, static_cast<size_t>(bytes(count)));
  }

  /// How many of a rank's states move in the round after `done`.
  int64_t piece_of(int rank, int64_t done) const {
    return clamp<int64_t>(bounds_[rank + 1] - bounds_[rank] - done, 0, piece_);
  }

  State* piece_start(State* states, int rank, int64_t done) const {
    return states + least(bounds_[rank] + done, bounds_[rank + 1]);
  }

  ranks& all_;
  const int64_t* bounds_;
  int64_t longest_ = 0;
  int64_t piece_;  // The most states that go from one rank to another in a round
  State* outgoing_;
  State* incoming_;
  int* places_;  // These three are in bytes, with an entry for each rank.
  int* each_piece_;
  int* own_piece_;
};

}  // namespace strew::detail::mpi
