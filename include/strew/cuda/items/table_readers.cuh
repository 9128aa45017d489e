// The readers of what only a table holds: parts that belong to the item that asks, and sums over planes.
#pragma once

#include "../../items/per_item.hpp"
#include "../../items/plane_sum.hpp"
#include "readers.cuh"

namespace strew::detail::gpu {

template <class Items>
struct reader<per_item_rows<Items, aspect::value>> {
  using rows = per_item_rows<Items, aspect::value>;
  using inner = reader<Items>;
  using ticket = typename inner::ticket;
  template <int N>
  using loaded = typename inner::template loaded<N>;
  static constexpr int most_lanes = inner::most_lanes;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& own, lookup at, bool& is_present) {
    return inner::look_up(own.items, at.item, is_present);
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& own, const ticket& found, int64_t column) {
    return inner::template load<N>(own.items, found, column);
  }
  template <int N>
  STREW_DETAIL_DEVICE static auto values(const rows& own, const ticket& found, const loaded<N>& raw) {
    return inner::template values<N>(own.items, found, raw);
  }
};

/// A position or a weight is its own ticket.
template <class Items, aspect Aspect>
struct reader<per_item_rows<Items, Aspect>> {
  using rows = per_item_rows<Items, Aspect>;
  using ticket = typename rows::value_type;
  template <int N>
  struct loaded {};
  static constexpr int most_lanes = vector_bytes;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& own, lookup at, bool& is_present) {
    const ticket value = is_present ? own[at].value : ticket{};
    is_present = is_present && own.has(at);
    return value;
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& /*own*/, const ticket& /*value*/, int64_t /*column*/) {
    return {};
  }
  template <int N>
  STREW_DETAIL_DEVICE static pack<ticket, N> values(const rows& /*own*/, const ticket& value, loaded<N> /*raw*/) {
    return pack<ticket, N>(value);
  }
};

/// Only the first plane, which is all that most calls have, is loaded ahead. A sum of no planes drops its rows.
template <class Table>
struct reader<plane_sum_rows<Table>> {
  using rows = plane_sum_rows<Table>;
  using inner = reader<in_batch_t<Table>>;
  struct ticket {
    typename inner::ticket first;
    lookup at;
  };
  template <int N>
  struct loaded {
    typename inner::template loaded<N> first;
    int64_t column;
  };
  static constexpr int most_lanes = inner::most_lanes;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& sum, lookup at, bool& is_present) {
    is_present = both(is_present, sum.planes > 0);
    return {inner::look_up(sum.in_plane(0), at, is_present), at};
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& sum, const ticket& found, int64_t column) {
    return {inner::template load<N>(sum.in_plane(0), found.first, column), column};
  }
  template <int N>
  STREW_DETAIL_DEVICE static auto values(const rows& sum, const ticket& found, const loaded<N>& raw) {
    using totals = pack<typename rows::value_type, N>;
    using long_totals = pack<long_sum_t<typename rows::value_type>, N>;
    totals total = inner::template values<N>(sum.in_plane(0), found.first, raw.first);
    long_totals earlier(long_sum_t<typename rows::value_type>{});  // The chains before that of `total`
#pragma unroll 1
    for (int64_t plane = 1; plane < sum.planes; ++plane) {
      const auto table = sum.in_plane(plane);
      bool is_present = true;
      const auto later = inner::look_up(table, found.at, is_present);
      const auto terms = inner::template values<N>(table, later, inner::template load<N>(table, later, raw.column));
      if (plane % inner_piece_terms != 0) {
        total = plus(total, terms);
      } else {
        earlier = plus(earlier, cast<long_totals>(total));
        total = terms;
      }
    }
    return sum.planes <= inner_piece_terms ? total : cast<totals>(plus(earlier, cast<long_totals>(total)));
  }

 private:
  template <class T, int N>
  STREW_DETAIL_DEVICE static pack<T, N> plus(const pack<T, N>& a, const pack<T, N>& b) {
    return gpu::make_pack<N>([&](int k) { return add(a.at[k], b.at[k]); });
  }
};

}  // namespace strew::detail::gpu
