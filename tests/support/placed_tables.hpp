// The tables of a table_model in a back end's memory, and a fixture for the calls that take them.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "support/direct_test.hpp"
#include "support/table_model.hpp"

namespace strew_test {

enum class table_layout { dense, gapped, column_major };

template <class T>
class placed_tables {
 public:
  // If `width` is not 0, it replaces the model's.
  placed_tables(const backend& where, const table_model& model, const table_values& values,
                table_layout layout = table_layout::dense, std::int64_t width = 0) {
    for (std::size_t f = 0; f < values.size(); ++f) {
      const std::int64_t rows = model.features[f].rows;
      const std::int64_t columns = width > 0 ? width : model.features[f].width;
      const std::int64_t gap = layout == table_layout::gapped ? 1 : 0;
      const shape strides = layout == table_layout::column_major ? shape{1, rows} : shape{columns + gap, 1};
      std::vector<T> stored(values[f].empty() ? 0 : to_size(rows * (columns + gap)));
      places_.push_back(values[f].empty() ? shape{} : element_offsets({rows, columns}, strides));
      for (std::size_t k = 0; k < values[f].size(); ++k)
        stored[to_size(places_[f][k] += gap)] = static_cast<T>(values[f][k]);
      memory_.emplace_back(where, stored);
      if (model.owner(f) != f) {
        views.push_back(views[model.owner(f)]);
      } else {
        views.push_back(strew::view(memory_[f].data() + (stored.empty() ? 0 : gap), {rows, columns}, strides));
      }
    }
  }

  table_values read() const {
    table_values values(memory_.size());
    for (std::size_t f = 0; f < values.size(); ++f) {
      const std::vector<T> stored = memory_[f].read();
      for (const std::int64_t place : places_[f]) values[f].push_back(stored[to_size(place)]);
    }
    return values;
  }

  std::vector<strew::view<T>> views;

 private:
  std::vector<buffer<T>> memory_;
  std::vector<shape> places_;
};

class tables_fixture : public direct_test {
 protected:
  // Tables of all kinds of width. Some are shared, some have a hub, and some have long bags.
  static table_model draw_model(random_source& random, bool has_equal_bags = false) {
    const std::int64_t scale = where().slowdown() > 1 ? 1 : 8;
    const std::int64_t unit = random.one_of({1, 4, 8, 16});
    const std::int64_t size = random.between(0, 4);
    std::vector<feature> features;
    for (std::int64_t f = random.between(1, 5); f > 0; --f) {
      const std::int64_t longest =
          has_equal_bags ? size : random.one_of({0, 1, 3, 3, 9, 40}) * random.between(1, scale);
      feature next{random.one_of({1, 2, 7, 300}), unit * random.one_of({0, 1, 1, 2, 3, 5, 9}), longest};
      if (!features.empty() && random.chance(0.25)) next = {features[0].rows, features[0].width, longest, 0};
      next.hub = random.one_of({0.0, 0.0, 0.5});
      features.push_back(next);
    }
    table_model model(random, features, random.one_of({1, 2, 5, 11}) * random.between(1, scale), has_equal_bags);
    model.is_padded = random.chance(0.5);
    return model;
  }

  static std::int64_t trials(std::int64_t on_a_cpu) { return where().slowdown() > 1 ? on_a_cpu / 5 : on_a_cpu; }

  static table_layout draw_layout(random_source& random) {
    return random.one_of({table_layout::dense, table_layout::dense, table_layout::gapped, table_layout::column_major});
  }

  static auto padded_ids(const table_model& model, const buffer<std::int64_t>& ids) {
    return strew::padded(ids.view(), model.is_padded ? table_model::padding : -1);
  }

  template <class T>
  static testing::AssertionResult are_near(const std::vector<T>& actual, const doubles& expected, double tolerance) {
    if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const double value = actual[k];
      if (!(std::abs(value - expected[k]) <= tolerance * (1 + std::abs(expected[k]))))
        return testing::AssertionFailure() << "element " << k << " is " << value << ", not " << expected[k];
    }
    return testing::AssertionSuccess();
  }

  static testing::AssertionResult are_near(const table_values& actual, const table_values& expected, double tolerance) {
    for (std::size_t f = 0; f < expected.size(); ++f) {
      if (auto result = are_near(actual[f], expected[f], tolerance); !result) return result << " in table " << f;
    }
    return testing::AssertionSuccess();
  }
};

}  // namespace strew_test
