// The calls with many tables, for ctypes: the C interface does not offer them. STREW_TEST_REAL is the tables' type.
#include <strew_c.h>

#include <cstdint>
#include <strew/strew.hpp>
#include <vector>

enum class rule : int { sgd, adagrad, rowwise_adagrad, adam };

struct step_call {
  std::int64_t features;
  const strew_array* arrays;  // Each feature's table, then each one's first state, and so on
  strew_array ids;
  strew_array offsets;
  strew_array out;  // Or its gradient
  rule optimizer;
  std::int64_t step;
  double rate;
  double epsilon;
  double decay;
};

namespace {

auto rows_of(const strew_array& array) {
  return strew::view(static_cast<STREW_TEST_REAL*>(array.data), {array.extents[0], array.extents[1]});
}

auto entries_of(const strew_array& array) {
  return strew::view(static_cast<const std::int64_t*>(array.data), {array.extents[0]});
}

auto tables_of(const step_call& call, std::int64_t set) {
  std::vector<decltype(rows_of({}))> views;
  for (std::int64_t f = 0; f < call.features; ++f) views.push_back(rows_of(call.arrays[set * call.features + f]));
  return strew::make_tables(strew::par, views);
}

}  // namespace

extern "C" STREW_C_API void pool(const step_call& call) {
  strew::embedding_bags(strew::par, tables_of(call, 0), entries_of(call.ids),
                        strew::by_offsets(entries_of(call.offsets)), rows_of(call.out));
}

extern "C" STREW_C_API void update(const step_call& call) {
  const auto by = [&](const auto& optimizer) {
    strew::embedding_bags_update(strew::par, tables_of(call, 0), entries_of(call.ids),
                                 strew::by_offsets(entries_of(call.offsets)), rows_of(call.out),
                                 optimizer.weight_decay(call.decay));
  };
  switch (call.optimizer) {
    case rule::sgd: return by(strew::sgd(call.rate));
    case rule::adagrad: return by(strew::adagrad(tables_of(call, 1), call.rate, call.epsilon));
    case rule::rowwise_adagrad: return by(strew::rowwise_adagrad(tables_of(call, 1), call.rate, call.epsilon));
    case rule::adam:
      return by(strew::adam(tables_of(call, 1), tables_of(call, 2), call.step, call.rate, 0.9, 0.999, call.epsilon));
  }
}
