// cuSPARSE as a peer, with whichever of its algorithms is the fastest on the case.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>

#include "tool/cuda/sparse_product.hpp"
#include "tool/cuda/trial.hpp"

namespace strew::bench {
namespace {

device_array<int> narrowed(const std::vector<std::int64_t>& ids) {
  std::vector<int> narrow(ids.size());
  std::transform(ids.begin(), ids.end(), narrow.begin(), [](std::int64_t id) { return static_cast<int>(id); });
  return device_array<int>(narrow);
}

// The items of each group in turn.
device_array<int> columns_of(const problem& data, operation op) {
  if (std::max(data.items, data.groups) >= std::numeric_limits<int>::max()) {
    throw std::runtime_error("the graph is too large for the 32-bit indices that cuSPARSE is given");
  }
  std::vector<std::int64_t> columns(data.index.size());
  std::iota(columns.begin(), columns.end(), std::int64_t{0});
  if (op == operation::plan) {
    std::vector<std::int64_t> next = data.offsets;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[static_cast<std::size_t>(next[static_cast<std::size_t>(data.index[i])]++)] = static_cast<std::int64_t>(i);
    }
  }
  return narrowed(columns);
}

class cusparse_trial final : public cuda_trial {
 public:
  cusparse_trial(const cuda_problem& data, const workload& work) : cuda_trial(data, work) {
    out_.clear();  // The product multiplies the old values by 0, and they are NaN.
    for (std::size_t algorithm = 0; algorithm < sparse_product::algorithms; ++algorithm) {
      try {
        try_out(algorithm);
      } catch (const std::runtime_error&) {  // Not every algorithm takes every case.
        if (!best_ && algorithm + 1 == sparse_product::algorithms) throw;
      }
    }
  }

  std::size_t scratch_bytes() const override { return best_->scratch_bytes(); }

 private:
  void call() override { (*best_)(); }

  void try_out(std::size_t algorithm) {
    const std::int64_t n = data_.host.items;
    const sparse_product product({case_.op == operation::coo, data_.host.groups, n, n, case_.width, rows_.data(),
                                  columns_.data(), ones_.data(), items(), sums()},
                                 algorithm, nullptr);
    for (int pass = 0; pass < 3; ++pass) {
      const double seconds = data_.clock.seconds(product);
      if (seconds >= best_seconds_) continue;
      best_seconds_ = seconds;
      best_ = product;
    }
  }

  device_array<int> columns_ = columns_of(data_.host, case_.op);
  device_array<int> rows_ = narrowed(case_.op == operation::coo ? data_.host.sorted_index : data_.host.offsets);
  device_array<float> ones_{std::vector<float>(columns_.size(), 1)};
  std::optional<sparse_product> best_;
  double best_seconds_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::unique_ptr<trial> make_cusparse_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<cusparse_trial>(data, work);
}

}  // namespace strew::bench
