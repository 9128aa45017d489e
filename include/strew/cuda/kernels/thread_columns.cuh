// The N columns that a thread of the wide kernel takes: neighbours that move as one, or else columns that lie apart.
#pragma once

#include "../items/read.cuh"
#include "write_pack.cuh"

namespace strew::detail::gpu {

/// Neighbouring columns. The arrays must pass suits_lanes.
template <int N>
class packed_columns {
 public:
  static constexpr int count = N;
  template <class Rows>
  using loaded = loaded_t<Rows, N>;

  /// How the threads of a row share it.
  struct split {
    int64_t threads;

    explicit split(int64_t width) : threads(width / N) {}
  };

  STREW_DETAIL_DEVICE packed_columns(const split& /*row*/, int64_t thread, int64_t /*width*/) : first_(thread * N) {}

  template <class Rows>
  STREW_DETAIL_DEVICE loaded<Rows> load(const Rows& rows, const row_ref_t<Rows>& ref) const {
    return gpu::load_columns<N>(rows, ref, first_);
  }

  template <class Rows>
  STREW_DETAIL_DEVICE static auto values(const Rows& rows, const row_ref_t<Rows>& ref, const loaded<Rows>& raw) {
    return gpu::values_of<N>(rows, ref, raw);
  }

  template <class Out, class Reducer, class States>
  STREW_DETAIL_DEVICE void write(const Out& out, const Reducer& reducer, const States& states, int64_t items,
                                 int64_t group) const {
    gpu::write_pack(out, reducer, states, items, group, first_);
  }

 private:
  int64_t first_;
};

/// Columns that move one at a time, for any width, alignment and strides. A few threads take turns over a stretch of
/// the row, so that each of their loads is contiguous.
template <int N>
class spread_columns {
 public:
  static constexpr int count = N;
  template <class Rows>
  using loaded = pack<loaded_t<Rows, 1>, N>;

  /// Stretches are as even as can be, and each has at most the threads that a block has for a row.
  struct split {
    int spacing;
    int64_t threads;

    explicit split(int64_t width) {
      const int64_t stretches = divide_up(width, N * (block_size / wide_fan));
      spacing = static_cast<int>(divide_up(width, N * stretches));
      threads = stretches * spacing;
    }
  };

  STREW_DETAIL_DEVICE spread_columns(const split& row, int64_t thread, int64_t width)
      : first_(thread * N - thread % row.spacing * (N - 1)), last_(width - 1), spacing_(row.spacing) {}

  /// A column past the end of the row repeats the last one, and is never written.
  template <class Rows>
  STREW_DETAIL_DEVICE loaded<Rows> load(const Rows& rows, const row_ref_t<Rows>& ref) const {
    return gpu::make_pack<N>(
        [&](int k) { return gpu::load_columns<1>(rows, ref, least(first_ + k * spacing_, last_)); });
  }

  template <class Rows>
  STREW_DETAIL_DEVICE static auto values(const Rows& rows, const row_ref_t<Rows>& ref, const loaded<Rows>& raw) {
    return gpu::make_pack<N>([&](int k) { return gpu::values_of<1>(rows, ref, raw.at[k]).at[0]; });
  }

  template <class Out, class Reducer, class States>
  STREW_DETAIL_DEVICE void write(const Out& out, const Reducer& reducer, States states, int64_t items,
                                 int64_t group) const {
    const int64_t end = least(first_ + (N - 1) * spacing_, last_);
#pragma unroll 1
    for (int64_t column = first_; column <= end; column += spacing_, gpu::shift_down(states.at))
      out.write(reducer, states.at[0], items, group, column);
  }

 private:
  int64_t first_;
  int64_t last_;
  int spacing_;
};

}  // namespace strew::detail::gpu
