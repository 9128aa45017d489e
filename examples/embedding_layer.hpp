// A recommender's embedding layer: three tables, one of them quantised, fill one feature matrix with a row for each
// sample. It is written once, for any policy and the kind of vector that the policy can reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <vector>

#include <strew/strew.hpp>

constexpr std::int64_t user_width = 2;
constexpr std::int64_t product_width = 4;
constexpr std::int64_t tag_width = 2;
constexpr std::int64_t feature_width = user_width + product_width + tag_width;

constexpr std::int64_t tags_per_sample = 3;
constexpr int no_tag = -1;

template <template <class...> class Vector>
struct batch {
  std::int64_t size;
  Vector<int> user;             // One for each sample
  Vector<int> viewed;           // Any number of products for each sample,
  Vector<int> viewed_offsets;   // which begin here,
  Vector<float> seconds_spent;  // and count by this much
  Vector<int> tags;             // [size, tags_per_sample], filled up with no_tag
};

template <template <class...> class Vector>
class embedding_layer {
 public:
  embedding_layer(const std::vector<float>& users, const std::vector<float>& products, const std::vector<float>& tags)
      : users_(users), tags_(tags), product_count_(rows(products, product_width)) {
    // Products are many, so their table takes a byte a value.
    std::vector<std::uint8_t> bytes(
        static_cast<std::size_t>(product_count_ * strew::quantized8_row_bytes(product_width)));
    strew::quantize8(strew::view(products, {product_count_, product_width}), bytes);
    products_ = bytes;
  }

  template <class Policy>
  Vector<float> operator()(const Policy& policy, const batch<Vector>& samples) const {
    Vector<float> features(static_cast<std::size_t>(samples.size * feature_width));
    const auto columns = [&](std::int64_t first, std::int64_t width) {
      return strew::view(strew::view(features).data() + first, {samples.size, width}, {feature_width, std::int64_t{1}});
    };

    strew::gather(policy, matrix(users_, user_width), strew::by_index(samples.user), columns(0, user_width));
    strew::embedding_bag(policy, strew::quantized8(products_, product_count_, product_width), samples.viewed,
                         samples.seconds_spent, strew::by_offsets(samples.viewed_offsets),
                         columns(user_width, product_width), strew::weighted_mean{});
    strew::embedding_bag(policy, matrix(tags_, tag_width), strew::padded(samples.tags, no_tag),
                         strew::by_size(tags_per_sample), columns(user_width + product_width, tag_width),
                         strew::mean{});
    return features;
  }

 private:
  template <class Table>
  static std::int64_t rows(const Table& table, std::int64_t width) {
    return static_cast<std::int64_t>(table.size()) / width;
  }
  static auto matrix(const Vector<float>& table, std::int64_t width) {
    return strew::view(table, {rows(table, width), width});
  }

  Vector<float> users_;
  Vector<float> tags_;
  Vector<std::uint8_t> products_;
  std::int64_t product_count_;
};

// Prints the features of three samples.
template <template <class...> class Vector, class Policy>
void run_layer(const Policy& policy) {
  using floats = std::vector<float>;
  using ints = std::vector<int>;
  const embedding_layer<Vector> layer(floats{1, 2, 3, 4}, floats{0, 1, 2, 3, 8, 6, 4, 2, -3, 3, 1, -1},
                                      floats{10, 20, 30, 40, 50, 90});
  const batch<Vector> samples{3,
                              ints{1, 0, 1},
                              ints{0, 1, 2},
                              ints{0, 2, 2, 3},
                              floats{30, 10, 5},
                              ints{0, 1, 2, 2, no_tag, no_tag, 0, no_tag, 1}};

  const Vector<float> features = layer(policy, samples);
  std::cout << std::fixed << std::setprecision(2);
  std::int64_t printed = 0;
  for (const float value : features) std::cout << std::setw(6) << value << (++printed % feature_width == 0 ? "\n" : "");
}
