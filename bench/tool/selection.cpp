#include "tool/selection.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

namespace strew::bench {
namespace {

template <class T>
bool has(const std::vector<T>& list, const T& member) {
  return std::find(list.begin(), list.end(), member) != list.end();
}

template <class Enum>
std::vector<Enum> first_of(std::size_t count) {
  std::vector<Enum> members;
  for (std::size_t k = 0; k < count; ++k) members.push_back(static_cast<Enum>(k));
  return members;
}

std::vector<operation> operations_of(const arguments& args) {
  if (!args.operations.empty()) return args.operations;
  if (args.families.empty() && args.has_bags()) return {operation::bag, operation::weighted_bag};
  std::vector<operation> chosen =
      args.families.empty()
          ? std::vector{operation::scatter, operation::coo, operation::csr, operation::plan, operation::gather}
          : first_of<operation>(all_operations.size());
  // On a CPU it is the same as scatter.
  chosen.erase(std::remove(chosen.begin(), chosen.end(), operation::any_order), chosen.end());
  if (args.on_cuda) chosen.insert(chosen.begin() + 1, operation::any_order);
  return chosen;
}

std::vector<std::optional<reduction>> reducers_of(const arguments& args) {
  std::vector<reduction> named = args.reducers;
  if (named.empty()) named = {reduction::sum, reduction::mean, reduction::max, reduction::argmax};
  if (args.reducers.empty() && !args.families.empty()) named = first_of<reduction>(reduction_names.size());
  std::vector<std::optional<reduction>> chosen(named.begin(), named.end());
  chosen.emplace_back();
  return chosen;
}

// The operations that compute the same thing, set by set.
std::vector<std::vector<operation>> rivals_among(const std::vector<operation>& operations) {
  std::vector<std::vector<operation>> sets;
  for (const operation op : operations) {
    const auto own = std::find_if(sets.begin(), sets.end(),
                                  [&](const auto& set) { return facts_of(set.front()).does == facts_of(op).does; });
    (own == sets.end() ? sets.emplace_back() : *own).push_back(op);
  }
  return sets;
}

template <class Name, class Uses>
void require_use(const char* kind, const std::vector<Name>& names, const std::vector<timed_case>& cases, Uses uses) {
  for (const Name name : names) {
    if (std::any_of(cases.begin(), cases.end(), [&](const timed_case& which) { return uses(which) == name; })) continue;
    throw usage_error(
        std::string("the ") + kind + " " + std::string(name_of(name)) +
        " goes with none of the other choices: see which families, reducers and types each operation has");
  }
}

// The name of a case's kernel, as STREW_BENCH_KERNELS takes it.
std::string pattern_of(const timed_case& which) {
  std::string pattern(name_of(which.op));
  return pattern.append("/")
      .append(which.reducer ? name_of(*which.reducer) : "-")
      .append("/")
      .append(name_of(which.type));
}

}  // namespace

std::vector<timed_case> choose_cases(const arguments& args) {
  std::vector<timed_case> cases;
  for (const std::int64_t width : args.widths) {
    for (const element type : args.types) {
      for (const std::vector<operation>& rivals : rivals_among(operations_of(args))) {
        for (const std::optional<reduction> reducer : reducers_of(args)) {
          for (const operation op : rivals) {
            const timed_case which{op, reducer, width, type};
            const bool is_in_family = args.families.empty() || has(args.families, family_of(which));
            if (takes(op, reducer) && takes(op, type) && is_in_family) cases.push_back(which);
          }
        }
      }
    }
  }
  require_use("operation", args.operations, cases, [](const timed_case& which) { return which.op; });
  require_use("family", args.families, cases, family_of);
  require_use("type", args.types, cases, [](const timed_case& which) { return which.type; });
  // A script may pass the same reducers with each operation, gather among them.
  if (std::any_of(cases.begin(), cases.end(), [](const timed_case& which) { return which.reducer.has_value(); })) {
    require_use("reducer", args.reducers, cases, [](const timed_case& which) { return which.reducer; });
  }
  return cases;
}

std::string drop_unbuilt(std::vector<timed_case>& cases, const std::function<bool(const timed_case&)>& is_built) {
  constexpr std::size_t most_named = 4;
  const auto end = std::stable_partition(cases.begin(), cases.end(), is_built);
  std::vector<std::string> missing;
  for (auto which = end; which != cases.end(); ++which) {
    if (!has(missing, pattern_of(*which))) missing.push_back(pattern_of(*which));
  }
  cases.erase(end, cases.end());
  if (missing.empty()) return {};

  std::string message = "this build leaves out";
  for (std::size_t k = 0; k < std::min(missing.size(), most_named); ++k) message += (k == 0 ? " " : ", ") + missing[k];
  if (missing.size() > most_named) message += " and " + std::to_string(missing.size() - most_named) + " more";
  return message + "; configure it with -DSTREW_BENCH_KERNELS=all, or with a list of such names, and build it again";
}

}  // namespace strew::bench
