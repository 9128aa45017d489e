// The calls with many tables that are counted, and their arguments.
#pragma once

#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include "counters/calls.cuh"

namespace strew::bench {

/// Whether one row, or one bag, has half of all look-ups.
enum class table_skew { none, hot_row, long_bag };

/// The look-ups of some features, each of which has a table of its own. The widths repeat.
struct table_problem {
  static constexpr int64_t lookups = 41'600;

  table_problem(int64_t its_features, const std::vector<int64_t>& some_widths, double bag_size, table_skew skew)
      : features(its_features), batch(groups_for(lookups / features, bag_size)), rows(lookups / features) {
    // Under either skew, half of the look-ups go to the first feature, and the others are spread evenly.
    const int64_t extra = skew == table_skew::none ? 0 : lookups / 2;
    std::mt19937_64 random(1);
    const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % static_cast<std::uint64_t>(end)); };
    std::vector<std::vector<int64_t>> bags(static_cast<std::size_t>(features * batch));
    for (int64_t i = 0; i < lookups; ++i) {
      const int64_t bag = i >= extra ? below(features * batch) : skew == table_skew::hot_row ? below(batch) : 0;
      bags[static_cast<std::size_t>(bag)].push_back(i < extra && skew == table_skew::hot_row ? 0 : below(rows));
    }
    auto bag = bags.begin();
    for (int64_t f = 0; f < features; ++f) {
      const int64_t width = widths.emplace_back(some_widths[widths.size() % some_widths.size()]);
      std::set<int64_t> touched;
      for (int64_t sample = 0; sample < batch; ++sample, ++bag) {
        ids.insert(ids.end(), bag->begin(), bag->end());
        offsets.push_back(static_cast<int64_t>(ids.size()));
        touched.insert(bag->begin(), bag->end());
        looked_up_values += width * static_cast<int64_t>(bag->size());
      }
      columns += width;
      touched_rows += static_cast<int64_t>(touched.size());
      touched_values += width * static_cast<int64_t>(touched.size());
    }
  }

  int64_t features;
  int64_t batch;
  int64_t rows;  // Of each table
  std::vector<int64_t> widths;
  std::vector<int64_t> ids;
  std::vector<int64_t> offsets{0};
  int64_t columns = 0;
  int64_t looked_up_values = 0;
  int64_t touched_rows = 0;
  int64_t touched_values = 0;
};

struct table_workload {
  table_problem host;
  device_array<int64_t> ids{host.ids};
  device_array<int64_t> offsets{host.offsets};
  device_array<float> per_sample{std::vector<float>(static_cast<std::size_t>(host.batch * host.columns), 1)};
  device_array<float> memory{
      std::vector<float>(static_cast<std::size_t>(host.rows * (2 * host.columns + host.features)))};
  table_set<float, true> tables = tables_at(0, host.widths);
  table_set<float, true> sums = tables_at(host.columns, host.widths);
  table_set<float, true> row_sums = tables_at(2 * host.columns, std::vector<int64_t>(host.widths.size(), 1));

  view<float> samples() const { return view(per_sample, {host.batch, host.columns}); }

  /// A table of each width, one after another in `memory`, from the place of so many columns.
  table_set<float, true> tables_at(int64_t column, const std::vector<int64_t>& widths) const {
    std::vector<view<float>> views;
    for (const int64_t width : widths) {
      views.push_back(view(memory.data() + column * host.rows, {host.rows, width}));
      column += width;
    }
    return make_tables(cuda::par, views);
  }

  /// The ids, the offsets, a row for each look-up, and so many values besides.
  double bytes_with(int64_t values) const {
    return static_cast<double>(ids.bytes() + offsets.bytes()) + 4 * static_cast<double>(host.looked_up_values + values);
  }
};

struct table_path {
  const char* name;
  int operations;  // The bar, for any number of tables
  double (*argument_bytes)(const table_workload&);
  void (*run)(const policy&, const table_workload&);
};

// An update reads and writes each row that is looked up, and its state.
inline const table_path table_paths[] = {
    {"`embedding_bags`", 2, [](auto& w) { return w.bytes_with(w.host.batch * w.host.columns); },
     [](auto& p, auto& w) { embedding_bags(p, w.tables, w.ids, by_offsets(w.offsets), w.samples()); }},
    {"Adagrad", 11, [](auto& w) { return w.bytes_with(4 * w.host.touched_values); },
     [](auto& p, auto& w) {
       embedding_bags_update(p, w.tables, w.ids, by_offsets(w.offsets), w.samples(), adagrad(w.sums, 0.1));
     }},
    {"row-wise Adagrad", 11, [](auto& w) { return w.bytes_with(2 * (w.host.touched_values + w.host.touched_rows)); },
     [](auto& p, auto& w) {
       embedding_bags_update(p, w.tables, w.ids, by_offsets(w.offsets), w.samples(), rowwise_adagrad(w.row_sums, 0.1));
     }}};

}  // namespace strew::bench
