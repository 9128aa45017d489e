#include "tool/check.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <sstream>
#include <vector>

#include "tool/plain_loop.hpp"

namespace strew::bench {
namespace {

// The most terms whose sum is exact. A sum of so many stays far below 2^15, where floats would begin to round it.
constexpr double exact_terms = 1 << 22;

// Allowances in epsilons of the accumulator: for exp, log and cancellation, and for each term of an inexact sum.
constexpr double fixed_error = 256;
constexpr double error_per_term = 0.125;

// What strew promises of a float sum of any length, as a share of the sum of its terms' magnitudes.
constexpr double promised_error = 1e-4;

constexpr double smallest_half = 0x1p-24;

// What may be added to the rounding of a result: relative * |result| + absolute.
struct allowance {
  double relative = 0;
  double absolute = 0;
};

class error_model {
 public:
  explicit error_model(const workload& work) : work_(work) {
    if (rows_ == rows_for::table) uses_ = group_sizes({work.data.sources, work.data.table_rows});
  }

  allowance of_row(std::int64_t row) const {
    if (ranks_items(does_)) return {};
    const double terms = std::max(static_cast<double>(terms_of(row)), 1.0);
    const bool adds_up = rows_ != rows_for::items || does_ == verb::scan;
    if (is_exact_ && (terms <= exact_terms || !adds_up)) return {};
    const double fixed = epsilon_ * fixed_error;
    const double growing = fixed + epsilon_ * error_per_term * terms;
    const double bounded = work_.which.op == operation::any_order ? growing : std::min(growing, promised_error);
    if (is_logarithm_) return {0, bounded};
    if (is_total_) return {bounded, growing};  // which is far less than the promise, as terms are about 1/2
    return {bounded, is_share_ ? fixed / terms : fixed};
  }

  // For the gradient of an item's scores: its share of the group, times a sum over a head's columns that may cancel.
  allowance of_scores(std::int64_t item) const {
    const auto terms = static_cast<double>(work_.data.count(work_.targets().data()[item]));
    const double columns = static_cast<double>(work_.which.width) / static_cast<double>(heads_of(work_.which));
    const double fixed = epsilon_ * fixed_error;
    return {fixed, fixed * std::sqrt(columns) / terms};
  }

 private:
  // The number of terms behind a row of results. The rows of further outputs follow those of the first.
  std::int64_t terms_of(std::int64_t row) const {
    const problem& data = work_.data;
    if (rows_ == rows_for::table) return uses_.data()[row];
    if (does_ == verb::tables)
      return data.count(row % data.features * (data.groups / data.features) + row / data.features);
    return data.count(rows_ == rows_for::groups ? row % data.groups : work_.targets().data()[row % data.items]);
  }

  static bool is_exact(const timed_case& which) {
    switch (which.does()) {
      case verb::softmax:
      case verb::log_softmax:
      case verb::softmax_backward:
      case verb::log_softmax_backward:
      case verb::attention:
      case verb::attention_backward:
      case verb::adagrad_step:
      case verb::rowwise_step:
      case verb::weighted_bag_backward:
      case verb::bag_backward: return false;  // which may add one row many times over
      default: return !which.reducer || *which.reducer < reduction::logsumexp;
    }
  }

  const workload& work_;
  verb does_ = work_.which.does();
  rows_for rows_ = signature_of(does_).out;
  bool is_exact_ = is_exact(work_.which);
  // Whether results are logarithms of sums. The relative error of the sum is then their absolute error.
  bool is_logarithm_ = does_ == verb::log_softmax || does_ == verb::log_softmax_backward ||
                       (does_ == verb::reduce && work_.which.reducer == reduction::logsumexp);
  bool is_total_ = rows_ == rows_for::table || does_ == verb::index_add || work_.which.reducer == reduction::sum;
  // Whether results are shares of a group, which shrink as the group grows.
  bool is_share_ = does_ == verb::softmax || does_ == verb::softmax_backward || does_ == verb::reduce_backward;
  double epsilon_ = epsilon_of(work_.plain.values.type);
  std::vector<std::int64_t> uses_;
};

std::string mismatch(const char* what, std::size_t k, std::size_t width, double actual, double expected) {
  std::ostringstream text;
  text.precision(17);
  text << "the " << what << " at row " << k / width << ", column " << k % width << " is " << actual
       << ", but a plain loop gives " << expected;
  return text.str();
}

}  // namespace

std::optional<std::string> find_mismatch(const workload& work, const results& actual) {
  const results expected = exact_results(work);
  const error_model model(work);
  const element type = actual.values.type;
  // A float mean may round a reciprocal, then a product. A 16-bit result is rounded once, and by a step at random.
  const double narrowing = row_bytes(type, 1) == 2 ? epsilon_of(type) / (is_step(work.which.does()) ? 1 : 2) : 0;
  const double rounding = 2 * epsilon_of(work.plain.values.type) + narrowing;
  const double underflow = type == element::half ? smallest_half : 0;
  const auto width = static_cast<std::size_t>(work.which.op == operation::dot ? 1 : work.which.width);

  const std::size_t count = expected.values.size();
  const std::size_t scores = work.which.op == operation::attention_backward ? count - work.plain.weights.size() : count;
  const auto heads = static_cast<std::size_t>(heads_of(work.which));
  for (std::size_t k = 0; k < count;) {
    const allowance allowed = k < scores ? model.of_row(static_cast<std::int64_t>(k / width))
                                         : model.of_scores(static_cast<std::int64_t>((k - scores) / heads));
    for (const std::size_t end = std::min(count, k + (k < scores ? width : heads)); k < end; ++k) {
      const double found = actual.values[k];
      const double wanted = expected.values.data<double>()[k];
      const double tolerance = (rounding + allowed.relative) * std::abs(wanted) + allowed.absolute + underflow;
      const bool is_close = std::isfinite(wanted) && std::abs(found - wanted) <= tolerance;
      if (!is_close && found != rounded(wanted, type)) return mismatch("value", k, width, found, wanted);
    }
  }
  for (std::size_t k = 0; k < expected.positions.size(); ++k) {
    if (actual.positions[k] == expected.positions[k]) continue;
    return mismatch("position", k, width, static_cast<double>(actual.positions[k]),
                    static_cast<double>(expected.positions[k]));
  }
  const auto states = static_cast<std::size_t>(state_width(work.which));
  for (std::size_t k = 0; k < expected.states.size(); ++k) {
    // A state has the square of a gradient, so its root may be as far off as that gradient.
    const allowance allowed = model.of_row(static_cast<std::int64_t>(k / states));
    const double root = std::sqrt(expected.states[k]);
    if (std::abs(std::sqrt(actual.states[k]) - root) <= allowed.relative * root + allowed.absolute) continue;
    return mismatch("state", k, states, actual.states[k], expected.states[k]);
  }
  return std::nullopt;
}

}  // namespace strew::bench
