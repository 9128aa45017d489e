#include "support/table_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace strew_test {
namespace {

double share_of_lookup(pooling how, std::size_t count) {
  if (how == pooling::mean) return 1 / static_cast<double>(count);
  return how == pooling::sqrt_n ? 1 / std::sqrt(static_cast<double>(count)) : 1;
}

}  // namespace

table_model::table_model(random_source& random, std::vector<feature> given, std::int64_t samples, bool has_equal_bags)
    : features(std::move(given)), batch(samples) {
  for (const feature& each : features) {
    for (std::int64_t sample = 0; sample < batch; ++sample) {
      for (std::int64_t k = has_equal_bags ? each.longest_bag : random.between(0, each.longest_bag); k > 0; --k) {
        ids.push_back(random.chance(each.hub) ? each.rows - 1 : random.between(0, each.rows - 1));
        weights.push_back(random.one_of({-1.0F, 0.5F, 1.0F, 2.0F}));
      }
      offsets.push_back(length(ids));
    }
  }
}

std::int64_t table_model::columns() const {
  std::int64_t total = 0;
  for (const feature& each : features) total += each.width;
  return total;
}

table_values table_model::filled(double value, std::int64_t width) const {
  table_values tables;
  for (const feature& each : features)
    tables.emplace_back(each.shares < 0 ? to_size(each.rows * (width > 0 ? width : each.width)) : 0, value);
  return tables;
}

table_values table_model::draw_tables(random_source& random, std::int64_t width) const {
  table_values tables = filled(0, width);
  for (doubles& table : tables) {
    for (double& value : table) value = static_cast<double>(random.between(-16, 16)) / 8;
  }
  return tables;
}

void table_model::for_each_bag(
    const std::function<void(std::size_t, std::size_t, const std::vector<std::size_t>&)>& f) const {
  const std::int64_t all_columns = columns();
  std::int64_t first_column = 0;
  std::size_t bag = 0;
  for (std::size_t k = 0; k < features.size(); first_column += features[k++].width) {
    for (std::int64_t sample = 0; sample < batch; ++sample, ++bag) {
      std::vector<std::size_t> kept;
      for (std::size_t i = to_size(offsets[bag]); i < to_size(offsets[bag + 1]); ++i) {
        if (ids[i] >= 0 && ids[i] < features[k].rows && !(is_padded && ids[i] == padding)) kept.push_back(i);
      }
      f(k, to_size(sample * all_columns + first_column), kept);
    }
  }
}

doubles table_model::pool(const table_values& tables, pooling how) const {
  doubles out(to_size(batch * columns()));
  for_each_bag([&](std::size_t f, std::size_t first, const std::vector<std::size_t>& kept) {
    const std::size_t width = to_size(features[f].width);
    for (const std::size_t i : kept) {
      const double factor = (is_weighted ? weights[i] : 1) * share_of_lookup(how, kept.size());
      for (std::size_t c = 0; c < width; ++c) {
        const double term = factor * tables[owner(f)][to_size(ids[i]) * width + c];
        double& result = out[first + c];
        result = how == pooling::max && i != kept[0] ? std::max(result, term) : result + term;
      }
    }
  });
  return out;
}

void table_model::for_each_gradient(const std::vector<float>& grad_out, pooling how,
                                    const std::function<void(std::size_t, std::size_t, doubles)>& step) const {
  std::map<std::pair<std::size_t, std::size_t>, doubles> gradients;
  for_each_bag([&](std::size_t f, std::size_t first, const std::vector<std::size_t>& kept) {
    for (const std::size_t i : kept) {
      const double factor = (is_weighted ? weights[i] : 1) * share_of_lookup(how, kept.size());
      doubles& gradient = gradients[{owner(f), to_size(ids[i])}];
      gradient.resize(to_size(features[f].width));
      for (std::size_t c = 0; c < gradient.size(); ++c) gradient[c] += factor * grad_out[first + c];
    }
  });
  for (const auto& [row, gradient] : gradients) {
    if (!gradient.empty()) step(row.first, row.second, gradient);
  }
}

}  // namespace strew_test
