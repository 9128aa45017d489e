#include "tool/cases.hpp"

#include <cstddef>

namespace strew::bench {

std::string name_of(const timed_case& which) {
  std::string name(operation_names[static_cast<std::size_t>(which.op)]);
  if (which.reducer) name.append("/").append(reduction_names[static_cast<std::size_t>(*which.reducer)]);
  return name + "/" + std::to_string(which.width) + (which.peer.empty() ? "" : "/" + which.peer);
}

std::vector<timed_case> combine(const std::vector<operation>& operations, const std::vector<reduction>& reducers,
                                const std::vector<std::int64_t>& widths) {
  std::vector<timed_case> cases;
  for (const std::int64_t width : widths) {
    for (const operation op : operations) {
      if (op == operation::gather) {
        cases.push_back({op, std::nullopt, width});
      } else {
        for (const reduction reducer : reducers) cases.push_back({op, reducer, width});
      }
    }
  }
  return cases;
}

double floor_bytes(const timed_case& which, const problem_size& size) {
  constexpr double id = sizeof(std::int64_t);
  const auto n = static_cast<double>(size.items);
  const auto m = static_cast<double>(size.groups);
  const auto width = static_cast<double>(which.width);
  const double row = width * sizeof(float);

  // A gather never reads the row of an empty group.
  if (which.op == operation::gather) return (m - static_cast<double>(size.empty_groups)) * row + n * (id + row);
  // A plan counts as the ids that it stands for, however it stores them.
  const double groups = which.op == operation::csr ? (m + 1) * id : n * id;
  const double positions = which.reducer == reduction::argmax ? m * width * id : 0;
  return n * row + groups + m * row + positions;
}

}  // namespace strew::bench
