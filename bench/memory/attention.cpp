// A graph transformer's attention, on a graph with hubs.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <strew/strew.hpp>
#include <vector>

#include "measure.hpp"
#include "support/generate.hpp"

namespace strew::bench {
namespace {

class attention_input {
 public:
  static constexpr std::size_t nodes = 100'000;
  static constexpr std::size_t edges = 5'000'000;
  static constexpr std::size_t heads = 8;
  static constexpr std::size_t d = 32;
  static constexpr std::size_t size = nodes * heads * d;

  attention_input() {
    std::minstd_rand random(1);
    for (auto* array : {&queries_, &keys_, &values_}) {
      array->resize(size);
      for (float& value : *array) value = static_cast<float>(random() % 17) / 8 - 1;
    }
  }

  static void describe() {
    std::printf("attention of floats, %zu edges, %zu nodes, %zu heads, d = %zu\n", edges, nodes, heads, d);
    const double scores = static_cast<double>(edges * heads * sizeof(float)) / mebibyte;
    std::printf("The scores would take %.0f MiB, and the messages %.0f MiB. ", scores, scores * d);
  }

  void run(int threads, const counting_allocator<std::byte>& allocator, std::vector<float>& out) const {
    const auto rows = [](auto& array) { return view(array, {nodes, heads, d}); };
    const auto scores = row_sum(expanded(rows(queries_), graph_.targets()) * gathered(rows(keys_), graph_.sources()));
    attention(par.threads(threads).with(allocator), scores * scale, gathered(rows(values_), graph_.sources()),
              graph_.targets(), rows(out));
  }

  /// Compares one head of each node with a plain loop. No score is large enough to need the largest taken off.
  bool is_right(const std::vector<float>& out) const {
    const auto start = [](std::int64_t node, std::size_t head) {
      return (static_cast<std::size_t>(node) * heads + head) * d;
    };
    std::vector<double> totals(nodes);
    std::vector<double> sums(nodes * d);
    for (std::size_t e = 0; e < edges; ++e) {
      const auto node = static_cast<std::size_t>(target_[e]);
      const std::size_t to = start(target_[e], node % heads);
      const std::size_t from = start(source_[e], node % heads);
      double score = 0;
      for (std::size_t c = 0; c < d; ++c) score += queries_[to + c] * keys_[from + c];
      const double weight = std::exp(score * scale);
      totals[node] += weight;
      for (std::size_t c = 0; c < d; ++c) sums[node * d + c] += weight * values_[from + c];
    }
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const std::size_t node = k / d;
      const double expected = totals[node] > 0 ? sums[k] / totals[node] : 0;
      if (!(std::abs(out[(node * heads + node % heads) * d + k % d] - expected) <= 1e-5)) return false;
    }
    return true;
  }

 private:
  static constexpr float scale = 0.25F;

  std::vector<std::int64_t> source_ = random_sources(edges, nodes).ids;
  std::vector<std::int64_t> target_ = power_law(edges, nodes, 1).ids;
  strew::graph<plan> graph_ = make_graph(seq, source_, target_, nodes);
  std::vector<float> queries_;
  std::vector<float> keys_;
  std::vector<float> values_;
};

}  // namespace

bool attention_meets_target() {
  attention_input::describe();
  const attention_input data;
  std::vector<float> out;
  return meets_target({[&] { out.assign(attention_input::size, -2); },
                       [&](int threads, const auto& allocator) { data.run(threads, allocator, out); },
                       [&] { return data.is_right(out); }},
                      32);
}

}  // namespace strew::bench
