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

enum class skew { zipf, uniform, hub };
inline constexpr std::array<std::string_view, 3> skew_names{"zipf", "uniform", "hub"};

struct arguments {
  std::optional<std::string> graph_path;
  std::optional<edge_columns> columns;
  bool group_by_source = false;
  std::int64_t items = 500'000;
  std::int64_t groups = 50'000;
  skew spread = skew::zipf;

  std::vector<operation> operations{operation::scatter, operation::coo, operation::csr, operation::plan,
                                    operation::gather};
  std::vector<reduction> reducers{reduction::sum, reduction::mean, reduction::max, reduction::argmax};
  std::vector<std::int64_t> widths{1, 16, 64, 128};
  bool on_cuda = false;
  int threads = 1;
  std::optional<double> bandwidth;  // bytes a second
  bool describe_only = false;
};

extern const std::string_view usage;

// Takes "--flag value" and "--flag=value". Google Benchmark must have removed its own flags.
arguments parse_arguments(const std::vector<std::string_view>& words);

}  // namespace strew::bench
