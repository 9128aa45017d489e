#include "tool/workload.hpp"

#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <utility>

#include "tool/plain_loop.hpp"

namespace strew::bench {
namespace {

// Multiples of `step` in (-1, 1), with a mean of 0. A draw serves eight, since there may be billions.
template <class T>
void draw(T* values, std::size_t count, double step, std::mt19937_64& random) {
  T of_byte[256];
  for (int byte = 0; byte < 256; ++byte) of_byte[byte] = static_cast<T>(std::trunc((byte - 127.5) / 128 / step) * step);
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < count; ++k, bits >>= 8) {
    if (k % 8 == 0) bits = random();
    values[k] = of_byte[bits % 256];
  }
}

// The forward case whose results a backward one reads, if it reads any.
std::optional<operation> forward_of(const timed_case& which) {
  if (which.op == operation::softmax_backward) return operation::softmax;
  if (which.op == operation::log_softmax_backward) return operation::log_softmax;
  if (which.op == operation::attention_backward) return operation::attention;
  if (which.does() != verb::reduce_backward) return std::nullopt;
  if (which.reducer != reduction::argmax && which.reducer != reduction::logsumexp) return std::nullopt;
  return which.op == operation::csr_backward ? operation::csr : operation::scatter;
}

}  // namespace

workload::workload(const problem& its_data, timed_case its_case) : data(its_data), which(std::move(its_case)) {
  const element plain_type = which.type == element::float64 ? element::float64 : element::float32;
  const element number_type = unquantized(which.type);
  const signature shapes = signature_of(which.does());

  std::mt19937_64 random(3);
  const auto drawn = [&](double count, double step) {
    numbers made(plain_type, static_cast<std::size_t>(count));
    if (plain_type == element::float64) {
      draw(made.data<double>(), made.size(), step, random);
    } else {
      draw(made.data<float>(), made.size(), step, random);
    }
    return made;
  };
  constexpr double weight_step = 0.25;  // few bits, so that sums of products are exact too
  plain.values = drawn(element_count(shapes.values, which, data.size()), step_of(which.type));
  plain.other = drawn(element_count(shapes.other, which, data.size()), step_of(number_type));
  plain.weights = drawn(weight_count(which, data.size()), weight_step);

  if (const auto forward = forward_of(which)) {
    const operation backward = std::exchange(which.op, *forward);
    results saved = exact_results(*this);
    which.op = backward;
    plain.saved = {converted(converted(saved.values, number_type, 1), plain_type, 1), std::move(saved.positions)};
  }
  if (which.op == operation::attention_backward) plain.stats = converted(exact_stats(*this), plain_type, 1);
  if (which.type == plain_type) return;
  narrowed = {converted(plain.values, which.type, which.width),
              converted(plain.weights, number_type, 1),
              converted(plain.other, number_type, 1),
              {converted(plain.saved.values, number_type, 1), plain.saved.positions},
              plain.stats};
}

results workload::blank_results(element type) const {
  if (is_step(which.does())) {
    const auto states = static_cast<std::size_t>(data.table_rows * state_width(which));
    return {
        converted(plain.values, type, 1), {}, {type == element::float64 ? type : element::float32, states, old_value}};
  }
  const auto count = static_cast<std::size_t>(result_count(which, data.size()));
  const bool is_updated = which.op == operation::index_add || which.op == operation::index_put;
  return {numbers(type, count, is_updated ? old_value : std::numeric_limits<double>::quiet_NaN()),
          std::vector<std::int64_t>(static_cast<std::size_t>(position_count(which, data.size())), -1)};
}

}  // namespace strew::bench
