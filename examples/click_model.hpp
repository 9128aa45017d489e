// Trains a small model to predict clicks. One call pools the bags of all features, a dense head turns them into
// log-odds, and one more call trains all tables. All its arithmetic is strew's. It is written once, for any policy and
// the kind of vector that the policy can reach.
#pragma once

#include <cstddef>
#include <iomanip>
#include <iostream>
#include <random>
#include <utility>
#include <vector>

#include <strew/strew.hpp>

#include "click_log.hpp"

constexpr std::size_t samples = 128;  // In a batch
constexpr std::size_t user_width = 4;
constexpr std::size_t product_width = 8;
constexpr std::size_t tag_width = 4;
constexpr std::size_t pooled_width = user_width + 2 * product_width + tag_width;
constexpr std::size_t hidden_width = 8;

template <template <class...> class Vector, class Policy>
class click_model {
 public:
  explicit click_model(const Policy& policy) : policy_(policy) {}

  // The mean logistic loss
  float loss(const batch<Vector>& data) const {
    predict(data);
    const auto z = logits_.values;
    Vector<float> mean(1);
    strew::reduce(policy_, strew::log(1 + strew::exp(z)) - z * data.clicked, strew::by_size(samples), mean,
                  strew::mean{});
    return mean[0];
  }

  // Takes a step of gradient descent, and leaves the gradient of the pooled bags.
  void train_head(const batch<Vector>& data) const {
    predict(data);
    strew::copy(policy_, (strew::sigmoid(logits_.values) - data.clicked) / samples, logits_.gradient);
    strew::dot_backward(policy_, strew::relu(hidden_.tracked()), second_.tracked(), logits_.gradient);
    strew::dot_backward(policy_, pooled_.tracked(), first_.tracked(), hidden_.gradient);
    for (const tensor& layer : {first_, second_})
      strew::copy(policy_, layer.values - 0.5F * layer.gradient, layer.values);
  }

  // Follows train_head. No gradient of a table is ever stored.
  void train_tables(const batch<Vector>& data) const {
    strew::embedding_bags_update(policy_, tables_, data.ids, strew::by_offsets(data.offsets), flat(pooled_.gradient),
                                 strew::rowwise_adagrad(sums_, 0.1), strew::mean{});
  }

 private:
  using array = strew::view<float>;
  using shape = std::vector<std::size_t>;
  using table_set = decltype(strew::make_tables(std::declval<Policy>(), {array()}));

  struct tensor {
    array values, gradient;

    auto tracked() const { return strew::tracked(values, gradient); }
  };

  void predict(const batch<Vector>& data) const {
    strew::embedding_bags(policy_, tables_, data.ids, strew::by_offsets(data.offsets), flat(pooled_.values),
                          strew::mean{});
    strew::dot(policy_, pooled_.values, first_.values, hidden_.values);
    strew::dot(policy_, strew::relu(hidden_.values), second_.values, logits_.values);
  }

  static array flat(const array& pooled) { return strew::view(pooled, {samples, pooled_width}); }

  // Random values in [-scale, scale]. The view takes over their vector.
  array make_array(const shape& extents, float scale = 0) {
    std::size_t size = 1;
    for (const std::size_t extent : extents) size *= extent;
    Vector<float> values = noise(size, scale, random_);
    return strew::view(std::move(values), extents);
  }

  tensor make_tensor(const shape& extents, float scale = 0) {
    return {make_array(extents, scale), make_array(extents)};
  }

  // A table for each feature. The two that name products share theirs.
  table_set make_tables(const shape& widths, float scale) {
    const array of_users = make_array({users, widths[0]}, scale);
    const array of_products = make_array({products, widths[1]}, scale);
    const array of_tags = make_array({tags, widths[2]}, scale);
    return strew::make_tables(policy_, {of_users, of_products, of_products, of_tags});
  }

  Policy policy_;
  std::mt19937 random_{2};
  table_set tables_ = make_tables({user_width, product_width, tag_width}, 0.3F);
  table_set sums_ = make_tables({1, 1, 1}, 0);  // Of each row's squared gradients

  // In a dot, the axes of extent 1 broadcast. So each sample meets each row of a layer.
  tensor pooled_ = make_tensor({samples, 1, pooled_width});
  tensor first_ = make_tensor({1, hidden_width, pooled_width}, 0.5F);
  tensor hidden_ = make_tensor({samples, hidden_width});
  tensor second_ = make_tensor({1, hidden_width}, 0.5F);
  tensor logits_ = make_tensor({samples});
};

// The loss on batches that training did not see.
template <template <class...> class Vector, class Policy>
float held_out_loss(const Policy& policy, bool trains_tables) {
  click_log log;
  const click_model<Vector, Policy> model(policy);
  for (int step = 0; step < 80; ++step) {
    const auto data = log.next<Vector>(samples);
    model.train_head(data);
    if (trains_tables) model.train_tables(data);
  }

  constexpr int held_out = 8;
  float total = 0;
  for (int k = 0; k < held_out; ++k) total += model.loss(log.next<Vector>(samples));
  return total / held_out;
}

template <template <class...> class Vector, class Policy>
void compare_losses(const Policy& policy) {
  std::cout << std::fixed << std::setprecision(3);
  std::cout << "held-out loss with trained tables: " << held_out_loss<Vector>(policy, true) << "\n";
  std::cout << "held-out loss with frozen tables: " << held_out_loss<Vector>(policy, false) << "\n";
}
