// The call of the library behind each case, for any policy. Only the files that kernels.cmake generates include this.
#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <strew/strew.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "tool/call_arguments.hpp"
#include "tool/kernel_choice.hpp"
#include "tool/numbers.hpp"

namespace strew::bench {

// In the order of `element` and of `reduction`.
using number_types = std::tuple<float, double, half, bfloat16>;
using reducer_types = std::tuple<sum<>, mean<>, max<>, argmax<>, min<>, logsumexp<>, variance<>, stddev<>>;

template <class Context, std::size_t Key>
class typed_call {
  static constexpr operation_facts facts = facts_of(kernel_key::op(Key));
  static constexpr verb does = facts.does;
  static constexpr element type = kernel_key::type(Key);
  static constexpr reduction reduces_by = kernel_key::reducer(Key).value_or(reduction::sum);
  using number = std::tuple_element_t<static_cast<std::size_t>(unquantized(type)), number_types>;
  using real = std::conditional_t<type == element::float64, double, float>;

 public:
  static void run(const Context& context, const call_arguments& given) { typed_call(context, given).call(); }

 private:
  typed_call(const Context& context, const call_arguments& given) : context_(context), given_(given) {}

  void call() const {
    const auto& policy = context_.policy;
    if constexpr (is_order_free(kernel_key::op(Key))) {
      strew::reduce(policy, values(n_), groups(), out(m_), reducer(), options().order_free());
    } else if constexpr (does == verb::reduce) {
      const options asked = given_.is_any_order ? options().any_order() : options();
      strew::reduce(policy, values(n_), groups(), reduced(), reducer(), asked);
    } else if constexpr (does == verb::gather) {
      gather(policy, values(m_), groups(), out(n_));
    } else if constexpr (does == verb::bag) {
      embedding_bag(policy, table(), sources(), groups(), out(m_), reducer());
    } else if constexpr (does == verb::weighted_bag) {
      embedding_bag(policy, table(), sources(), weights(), groups(), out(m_), reducer());
    } else if constexpr (does == verb::weighted_scatter) {
      weighted_scatter(policy, values(n_), weights(), groups(), out(m_), reducer());
    } else if constexpr (does == verb::dot) {
      dot(policy, gathered(table(), sources()), gathered(other(m_), targets()), view(first_out(), {n_}));
    } else if constexpr (does == verb::softmax) {
      softmax(policy, values(n_), groups(), out(n_));
    } else if constexpr (does == verb::log_softmax) {
      log_softmax(policy, values(n_), groups(), out(n_));
    } else if constexpr (does == verb::attention) {
      const auto x = by_head(input(given_.values), given_.size.table_rows);
      attention(policy, scores(input(given_.weights)), gathered(x, sources()), groups(), by_head(first_out(), m_));
    } else if constexpr (does == verb::reduce_backward) {
      reduce_backward(policy, values(n_), groups(), forward_results(), other(m_), out(n_), reducer());
    } else if constexpr (does == verb::softmax_backward) {
      softmax_backward(policy, rows(given_.saved, n_), groups(), other(n_), out(n_));
    } else if constexpr (does == verb::log_softmax_backward) {
      log_softmax_backward(policy, rows(given_.saved, n_), groups(), other(n_), out(n_));
    } else if constexpr (does == verb::bag_backward) {
      embedding_bag_backward(policy, table(), sources(), groups(), none, other(m_), out(given_.size.table_rows),
                             reducer());
    } else if constexpr (does == verb::weighted_bag_backward) {
      const auto x = tracked(table(), out(given_.size.table_rows));
      reduce_backward(policy, weighted(gathered(x, sources()), weights()), groups(), none, other(m_), none, reducer());
    } else if constexpr (does == verb::attention_backward) {
      call_attention_backward();
    } else if constexpr (does == verb::weighted_scatter_backward) {
      weighted_scatter_backward(policy, values(n_), weights(), groups(), none, other(m_), out(n_),
                                view(first_out() + n_ * d_, {n_}), reducer());
    } else if constexpr (does == verb::tables) {
      const auto& tables =
          kept([&] { return by_feature([&](auto first, auto count) { return table(first, count); }); });
      embedding_bags(policy, tables, sources(), groups(), samples(first_out()), reducer());
    } else if constexpr (is_step(does)) {
      call_step();
    } else if constexpr (does == verb::median) {
      median(policy, values(n_), groups(), out(m_));
    } else if constexpr (does == verb::top_k) {
      top_k(policy, values(n_), groups(),
            outputs(view(first_out(), {m_, top_count, d_}), view(given_.positions, {m_, top_count, d_})));
    } else if constexpr (does == verb::argsort) {
      argsort(policy, values(n_), groups(), view(given_.positions, {n_, d_}));
    } else if constexpr (does == verb::scan) {
      inclusive_scan(policy, values(n_), groups(), out(n_), reducer());
    } else if constexpr (does == verb::index_add) {
      index_add(policy, values(n_), targets(), out(m_));
    } else {
      static_assert(does == verb::index_put);
      index_put(policy, values(n_), targets(), out(m_));
    }
  }

  void call_attention_backward() const {
    const std::int64_t nodes = given_.size.table_rows;
    const auto x = tracked(by_head(input(given_.values), nodes), by_head(first_out(), nodes));
    const auto w = tracked(scores(input(given_.weights)), scores(first_out() + nodes * d_));
    const auto stats = view(static_cast<const real*>(given_.stats), {m_, given_.heads, 2});
    attention_backward(context_.policy, w, gathered(x, sources()), groups(),
                       outputs(by_head(input(given_.saved), m_), stats), by_head(input(given_.other), m_));
  }

  void call_step() const {
    const auto parts = [&](auto* all, std::int64_t width) {
      return by_feature([&](auto first, auto count) { return view(all + first * width, {count, width}); });
    };
    const auto& [tables, sums] = kept([&] {
      return std::pair(parts(first_out(), d_),
                       parts(static_cast<real*>(given_.states), does == verb::adagrad_step ? d_ : 1));
    });
    embedding_bags_update(context_.policy, tables, sources(), groups(), samples(input(given_.other)),
                          optimizer_with(sums), reducer());
  }

  template <class Sums>
  static auto optimizer_with(const Sums& sums) {
    if constexpr (does == verb::adagrad_step) {
      return adagrad(sums, step_rate, step_epsilon);
    } else {
      return rowwise_adagrad(sums, step_rate, step_epsilon);
    }
  }

  // The tables that part(first_row, rows) gives, one for each feature.
  template <class Part>
  auto by_feature(Part part) const {
    const std::int64_t count = given_.size.table_rows / given_.size.features;
    std::vector<decltype(part(count, count))> parts;
    for (std::int64_t f = 0; f < given_.size.features; ++f) parts.push_back(part(f * count, count));
    return make_tables(context_.policy, parts);
  }

  // What make() returned in the first call.
  template <class Make>
  const auto& kept(Make make) const {
    if (!given_.handles->has_value()) *given_.handles = make();
    return *std::any_cast<decltype(make())>(given_.handles);
  }

  decltype(auto) groups() const {
    if constexpr (facts.groups == form::index) {
      return by_index(targets(), m_);
    } else if constexpr (facts.groups == form::sorted_index) {
      return by_sorted_index(targets(), m_);
    } else if constexpr (facts.groups == form::offsets) {
      return by_offsets(view(given_.offsets, {m_ + 1}));
    } else if constexpr (facts.groups == form::plan) {
      return *context_.plan;
    } else {
      return context_.graph->targets();
    }
  }

  auto sources() const {
    if constexpr (facts.groups == form::graph) {
      return context_.graph->sources();
    } else {
      return view(given_.sources, {n_});
    }
  }

  static auto reducer() {
    if constexpr (reduces_by == reduction::fuse) {
      return fuse(mean{}, min{}, max{}, stddev{});
    } else {
      return std::tuple_element_t<static_cast<std::size_t>(reduces_by), reducer_types>{};
    }
  }

  auto reduced() const {
    if constexpr (reduces_by == reduction::fuse) {
      return outputs(out(m_, 0), out(m_, 1), out(m_, 2), out(m_, 3));
    } else if constexpr (reduces_by == reduction::argmax) {
      return outputs(out(m_), view(given_.positions, {m_, d_}));
    } else {
      return out(m_);
    }
  }

  auto forward_results() const {
    if constexpr (reduces_by == reduction::argmax) {
      return outputs(rows(given_.saved, m_), view(given_.saved_positions, {m_, d_}));
    } else if constexpr (reduces_by == reduction::logsumexp) {
      return rows(given_.saved, m_);
    } else {
      return none;
    }
  }

  auto table() const { return table(0, given_.size.table_rows); }
  auto table(std::int64_t first_row, std::int64_t count) const {
    const auto* first = static_cast<const std::uint8_t*>(given_.values) + first_row * row_bytes(type, d_);
    if constexpr (type == element::quantized8) {
      return quantized8(first, count, d_);
    } else if constexpr (type == element::quantized4) {
      return quantized4(first, count, d_);
    } else {
      return rows(first, count);
    }
  }

  template <class T>
  auto samples(T* first) const {
    return view(first, {m_ / given_.size.features, given_.size.features * d_});
  }

  template <class T>
  auto by_head(T* first, std::int64_t count) const {
    return view(first, {count, given_.heads, d_ / given_.heads});
  }
  template <class T>
  auto scores(T* first) const {
    return view(first, {n_, given_.heads});
  }

  static const number* input(const void* first) { return static_cast<const number*>(first); }
  auto rows(const void* first, std::int64_t count) const { return view(input(first), {count, d_}); }
  auto values(std::int64_t count) const { return rows(given_.values, count); }
  auto other(std::int64_t count) const { return rows(given_.other, count); }
  auto weights() const { return view(input(given_.weights), {n_}); }
  auto targets() const { return view(given_.targets, {n_}); }
  number* first_out() const { return static_cast<number*>(given_.out); }
  auto out(std::int64_t count, std::int64_t output = 0) const {
    return view(first_out() + output * count * d_, {count, d_});
  }

  const Context& context_;
  const call_arguments& given_;
  std::int64_t n_ = given_.size.items;
  std::int64_t m_ = given_.size.groups;
  std::int64_t d_ = given_.width;
};

template <class Context, const kernel_choice& Chosen, std::size_t... K>
bool add_kernels(std::index_sequence<K...> /*each*/) {
  ((kernel_table<Context>[Chosen.keys[K]] = typed_call<Context, Chosen.keys[K]>::run), ...);
  return true;
}

}  // namespace strew::bench
