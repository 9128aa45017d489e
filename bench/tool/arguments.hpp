// strew-bench's own flags.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/edge_layout.hpp"
#include "tool/cases.hpp"

namespace strew::bench {

struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class skew { zipf, uniform, hub, few, sparse };
inline constexpr std::array<std::string_view, 5> skew_names{"zipf", "uniform", "hub", "few", "sparse"};

// The values of the flags. An empty member was not given, and its default depends on the others.
struct arguments {
  std::optional<std::string> graph_path;
  std::optional<edge_columns> columns;
  bool is_bipartite = false;
  bool group_by_source = false;
  std::optional<std::string> bags_path;
  std::optional<bool> are_bags_numbered;

  std::optional<std::int64_t> items;
  std::optional<std::int64_t> groups;
  std::optional<std::int64_t> bag_size;
  std::optional<std::int64_t> table_rows;
  skew spread = skew::zipf;

  std::vector<family> families;
  std::vector<operation> operations;
  std::vector<reduction> reducers;
  std::vector<element> types{element::float32};
  std::vector<std::int64_t> widths{1, 16, 64, 128};
  bool on_cuda = false;
  int threads = 1;
  std::optional<double> bandwidth;  // bytes a second

  bool describe_only = false;
  bool names_kernels = false;
  std::optional<std::string> json_path;
  std::optional<std::string> csv_path;

  const std::optional<std::string>& input_path() const { return bags_path ? bags_path : graph_path; }
  bool has_bags() const { return bags_path || bag_size; }
};

// Takes "--flag value" and "--flag=value". Google Benchmark must have removed its own flags, of which
// `benchmark_out` names a file too.
arguments parse_arguments(const std::vector<std::string_view>& words,
                          const std::optional<std::string>& benchmark_out = std::nullopt);

// The flags' part of the help.
std::string describe_flags();

}  // namespace strew::bench
