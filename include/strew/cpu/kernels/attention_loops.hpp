// The loops of attention that read the user's expressions: a tile of scores, and a tile of weighted values.
#pragma once

#include "../../core/blend.hpp"
#include "../base/variants.hpp"
#include "../items/speculation.hpp"
#include "../schedule/attention_side.hpp"
#include "../simd/prefetch.hpp"
#include "attention_tile.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The sums of one run, and where its results go.
template <class T>
struct attention_sums {
  T* first;  // Those of the tile's first head. Null stands for zeros, in a tile without items.
  int64_t pitch;
  const void* out;
};

template <class T>
using score_function = void (*)(const void* scores, const head_span*, attention_tile<T>*);
template <class T>
using value_function = void (*)(const void* values, const head_span*, const attention_tile<T>*,
                                const attention_sums<T>*);
template <class T>
using weigh_function = void (*)(attention_tile<T>*);

/// Writes some heads of a tile's scores, with -inf for a dropped item. Lanes run across the heads.
template <class Scores, class T, class Lanes>
struct read_scores {
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* all, const head_span* span, attention_tile<T>* tile) {
    using values = typename Lanes::template of<T>;
    const auto scores = (*static_cast<const Scores*>(all))[span->batch];
    const int64_t heads = span->heads.size();
    const int64_t pitch = tile->heads.size();
    const int64_t items = tile->items;
    const column_prefetcher<> later{span->first_column, heads, heads > 1};
    T* to = tile->scores + (span->heads.first - tile->heads.first);
    for (int64_t i = 0; i < items; ++i, to += pitch) {
      scores.locate(tile->positions[i + tuning::attention_items_ahead], later);
      const int64_t item = tile->positions[i];
      if (!STREW_DETAIL_LIKELY(scores.has(item))) {
        for (int64_t head = 0; head < heads; ++head) to[head] = lowest<T>;
        continue;
      }
      const auto row = scores[item];
      for (int64_t first = 0; first < heads; first += Lanes::count) {
        const int64_t head = least(first, heads - Lanes::count);
        Lanes::store(to, head, 1, cast<values>(row.template load<Lanes>(later.first + head)));
      }
    }
  }
};

/// Gives the score -inf to the items whose values are dropped.
template <class Values, class T>
void leave_out_dropped(const void* all, const head_span* span, attention_tile<T>* tile) {
  const auto values = (*static_cast<const Values*>(all))[span->batch];
  for (int64_t i = 0; i < tile->items; ++i) {
    if (STREW_DETAIL_LIKELY(values.has(tile->positions[i]))) continue;
    tile->has_dropped_values = true;
    for (int64_t head = span->heads.first; head < span->heads.last; ++head)
      tile->scores[i * tile->heads.size() + head - tile->heads.first] = lowest<T>;
  }
}

/// Adds the weighted values of each run to the sums. If the tile finishes its runs, it then moves the sums to out, and
/// leaves zeros. Lanes run across a head's columns, and the last vector ends with them, as in kernel_frame.
///
/// The sums stay in the first-level cache, and take a few items at a time. So any heads and width take the same loop,
/// and each row is read once, from end to end.
template <class Values, class Out, class T, class Lanes>
class add_values {
  using tile_type = attention_tile<T>;
  using vector = typename Lanes::template of<T>;
  using rows_type = in_batch_t<Values>;
  static constexpr int64_t lanes = Lanes::count;
  static constexpr int64_t step = tile_type::step;

  /// The positions, with one that can be read in the place of each that is dropped. Null if all are.
  STREW_DETAIL_ALWAYS_INLINE static const int64_t* readable(const rows_type& values, const tile_type& tile,
                                                            int64_t* copy) {
    if (!Values::is_indirect || STREW_DETAIL_LIKELY(!tile.has_dropped_values)) return tile.positions;
    int64_t spare = -1;
    for (int64_t i = 0; i < tile.items; ++i) {
      copy[i] = values.has(tile.positions[i]) ? tile.positions[i] : -1;
      spare = greatest(spare, copy[i]);
    }
    for (int64_t i = 0; i < tile.items; ++i) copy[i] = copy[i] < 0 ? spare : copy[i];
    return spare < 0 ? nullptr : copy;
  }

  /// The value of an item that is left out may be NaN, so it is cleared rather than multiplied by 0.
  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static vector with_item(const vector& sum, const vector& weight, const Row& row,
                                                     int64_t column) {
    const vector value = cast<vector>(row.template load<Lanes>(column));
    return multiply_add(weight, detail::blend(weight < cast<vector>(0), cast<vector>(0), value), sum);
  }

  template <size_t... K, class... Rows>
  STREW_DETAIL_ALWAYS_INLINE static void add_step(const head_span& span, T* sums, int64_t pitch,
                                                  const T* const (&weights)[step], std::index_sequence<K...> /*items*/,
                                                  const Rows&... rows) {
    int64_t start = span.first_column;
    for (int64_t head = 0; head < span.heads.size(); ++head, start += span.width, sums += pitch) {
      const vector weight[] = {Lanes::broadcast(weights[K][head])...};
      int64_t k = 0;
      do {
        const int64_t column = start + least(k, span.width - lanes);
        vector sum = Lanes::load(sums, k, 1);
        ((sum = with_item(sum, weight[K], rows, column)), ...);
        Lanes::store(sums, k, 1, sum);
        k += lanes;
      } while (k < span.width);
    }
  }

  template <size_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void add_run(const rows_type& values, const head_span& span, const tile_type& tile,
                                                 const int64_t* positions, interval run, T* sums, int64_t pitch,
                                                 std::index_sequence<K...> each) {
    const int64_t heads = tile.heads.size();
    const T* const first = tile.weights + (span.heads.first - tile.heads.first);
    const column_prefetcher<> later{span.first_column, span.heads.size() * span.width, Values::is_indirect};
    for (int64_t i = run.first; i < run.last; i += step) {
      for (int64_t k = 0; k < step; ++k) values.locate(tile.positions[i + k + tuning::attention_items_ahead], later);
      const T* const weights[] = {first + (i + int64_t{K} < run.last ? i + int64_t{K} : tile.items) * heads...};
      add_step(span, sums, pitch, weights, each, values[positions[least(i + int64_t{K}, run.last - 1)]]...);
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static void finish(const Out& out, const head_span& span, int64_t group, const T* shares,
                                                T* sums, int64_t pitch) {
    for (int64_t head = 0; head < span.heads.size(); ++head) {
      const auto row = out[batch_index{1, {span.heads.first + head}}][group];
      const vector share = sums == nullptr ? cast<vector>(0) : Lanes::broadcast(shares[head]);
      for (int64_t k = 0; k < span.width; k += lanes) {
        vector result = cast<vector>(0);
        if (STREW_DETAIL_LIKELY(sums != nullptr)) {
          result = multiply(Lanes::load(sums, head * pitch + k, 1), share);
          Lanes::store(sums, head * pitch + k, 1, cast<vector>(0));
        }
        row.template store<Lanes>(span.first_in_head + least(k, span.width - lanes), result);
      }
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* all, const head_span* given, const tile_type* tile,
                                             const attention_sums<T>* into) {
    const head_span span = *given;
    const rows_type values = (*static_cast<const Values*>(all))[span.batch];
    const Out out = *static_cast<const Out*>(into->out);
    const int64_t head = span.heads.first - tile->heads.first;
    const int64_t pitch = into->pitch;
    T* const sums = into->first == nullptr ? nullptr : into->first + head * pitch + span.first_in_head;
    int64_t copy[tile_type::most_items];
    const int64_t* const positions = readable(values, *tile, copy);
    for (int64_t r = 0; r < tile->runs; ++r) {
      if (positions != nullptr && tile->items > 0) {
        add_run(values, span, *tile, positions, {tile->bounds[r], tile->bounds[r + 1]}, sums, pitch,
                std::make_index_sequence<step>{});
      }
      if (tile->groups != nullptr)
        finish(out, span, tile->first_group + tile->groups[r], tile->shares + r * tile->heads.size() + head, sums,
               pitch);
    }
  }
};

/// The variants of a loop over rows of T, by the widest lanes that a row fills. Each is Kernel<Isa, Lanes>.
template <template <class, class> class Kernel, class Function, class Items, class T, class Isa, bool InVectors>
class attention_table {
  static constexpr int n = greatest<int>(Isa::vector_bytes / sizeof(T), 2);
  static constexpr bool vectors = InVectors && has_vectors<T> && moves_in_vectors<Items>;

  template <bool IsCompiled, int N>
  static constexpr Function in_vectors =
      entry_if<IsCompiled, entry_isa<Isa, Items, true>, Kernel<Isa, vector_lanes<Isa, N, int32_t>>, Function>;

 public:
  // clang-format off
  static constexpr variant<Function> rows[] = {
    {"attention, vectors",      width_from(n),     in_vectors<vectors, n>},
    {"attention, half vectors", width_from(n / 2), in_vectors<vectors && is_tuned<Isa> && (n > 2), n / 2>},
    {"attention, scalars",      any_call,          entry_if<true, Isa, Kernel<Isa, one_lane<>>, Function>},
  };
  // clang-format on
};

template <template <class, class> class Kernel, class Function, class Items, class T, bool InVectors = true>
Function select_attention_loop(int64_t width, bool has_adjacent_columns) {
  const call_shape shape{width, has_adjacent_columns ? adjacent_columns : 0U};
  return with_best_isa([&](auto isa) {
    return select_from<attention_table<Kernel, Function, Items, T, decltype(isa), InVectors>>(shape);
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
