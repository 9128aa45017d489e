// Made-up impressions for the click model. Each id has a hidden pull, and a click is likelier the more they all pull.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

// In [-scale, scale]. Unlike the standard's distributions, the same everywhere.
inline std::vector<float> noise(std::size_t count, float scale, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = scale * (static_cast<float>(random() % 2001) / 1000 - 1);
  return values;
}

constexpr std::size_t users = 60;
constexpr std::size_t products = 40;
constexpr std::size_t tags = 16;

struct feature {
  std::size_t ids;
  std::size_t fewest, most;  // In a sample's bag
};

constexpr std::array<feature, 4> features{{
    {users, 1, 1},     // Who is looking
    {products, 1, 1},  // What they are shown
    {products, 0, 6},  // What they have seen before
    {tags, 1, 3},      // What the page is about
}};

// The bags lie feature by feature, and within a feature sample by sample.
template <template <class...> class Vector>
struct batch {
  Vector<std::size_t> ids;
  Vector<std::size_t> offsets;
  Vector<float> clicked;  // 1 or 0 for each sample
};

class click_log {
 public:
  click_log() {
    for (const feature& each : features) pulls_.push_back(noise(each.ids, 3, random_));
  }

  template <template <class...> class Vector>
  batch<Vector> next(std::size_t samples) {
    std::vector<std::size_t> ids, offsets{0};
    std::vector<float> log_odds(samples);
    for (std::size_t f = 0; f < features.size(); ++f) {
      for (float& sample : log_odds) {
        const std::size_t size = features[f].fewest + below(features[f].most - features[f].fewest + 1);
        for (std::size_t k = 0; k < size; ++k) {
          ids.push_back(below(features[f].ids));
          sample += pulls_[f][ids.back()] / static_cast<float>(size);
        }
        offsets.push_back(ids.size());
      }
    }
    std::vector<float> clicked(samples);
    for (std::size_t b = 0; b < samples; ++b)
      clicked[b] = static_cast<float>(below(1000)) < 1000 / (1 + std::exp(-log_odds[b])) ? 1 : 0;
    return {ids, offsets, clicked};
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  std::mt19937 random_{1};
  std::vector<std::vector<float>> pulls_;
};
