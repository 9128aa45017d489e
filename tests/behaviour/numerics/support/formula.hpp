// The reducers and their derivatives as a textbook gives them: two passes over a whole group, in long double.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace strew_test::numerics {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// A result may be off by `scale` epsilons of its accumulator, and by one of its own type. A scale of 0 means exact.
struct estimate {
  double value = 0;
  double scale = 0;
};

// A sum whose terms have errors of their own.
class tally {
 public:
  void add(estimate term, double factor = 1);
  estimate total() const;

 private:
  long double sum_ = 0;
  double inherited_ = 0;
  double magnitude_ = 0;
  std::int64_t terms_ = 0;
};

enum class fold {
  sum,
  mean,
  sqrt_n,
  weighted_mean,
  weighted_sqrt_n,
  prod,
  min,
  max,
  argmin,
  argmax,
  first,
  last,
  count,
  logsumexp,
  variance,
  stddev,
  energy,  // A user's: (Σ k x²)² / count, where k = 1 + (position + 1) mod 3.
};

struct member {
  double value;
  std::int64_t position;  // -1 for the old value, which comes first.
  double weight = 1;      // Which the value has been multiplied by.
};

using members = std::vector<member>;

struct formula {
  formula(fold what, double subtracted = 1) : kind(what), correction(subtracted) {}  // NOLINT: implicit, for lists

  bool has_position() const { return kind == fold::argmin || kind == fold::argmax; }
  bool has_gradient() const { return kind != fold::count; }
  bool backward_reads_out() const { return has_position() || kind == fold::logsumexp; }
  bool backward_reads_old() const;

  estimate value(const members& group) const;
  std::int64_t position(const members& group) const;  // -1 if no item wins.
  std::vector<estimate> derivatives(const members& group, bool split_ties) const;

  fold kind;
  double correction;
};

std::vector<estimate> softmax(const members& group, bool takes_log);

// The members are the results of the forward pass.
std::vector<estimate> softmax_gradient(const members& group, const std::vector<double>& upstream, bool takes_log);

}  // namespace strew_test::numerics
