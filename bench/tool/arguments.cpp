#include "tool/arguments.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <strew/cpu/runtime/hardware_threads.hpp>
#include <system_error>

#include "support/fields.hpp"

namespace strew::bench {

namespace {

constexpr std::int64_t max_threads = 4096;

// A flag's value, which knows the flag so that it can complain.
struct value {
  std::string_view flag;
  std::string_view text;

  [[noreturn]] void reject(const std::string& expected) const {
    throw usage_error(std::string(flag) + " takes " + expected + ", not " + excerpt(text));
  }

  std::int64_t positive(std::int64_t largest = std::numeric_limits<std::int64_t>::max()) const {
    const auto number = parse_natural(text);
    if (!number || *number < 1) reject("a positive integer");
    if (*number > largest) reject("at most " + std::to_string(largest));
    return *number;
  }

  template <std::size_t N>
  std::size_t choice(const std::array<std::string_view, N>& names) const {
    std::string all;
    for (std::size_t k = 0; k < N; ++k) {
      if (names[k] == text) return k;
      all.append(k == 0 ? "" : k + 1 < N ? ", " : " or ").append(names[k]);
    }
    reject(all);
  }

  template <class Parse>
  auto list(Parse parse) const {
    fields parts;
    split(text, ',', parts);
    std::vector<decltype(parse(*this))> result;
    for (const std::string_view part : parts) result.push_back(parse(value{flag, part}));
    return result;
  }

  template <class Enum, std::size_t N>
  std::vector<Enum> choices(const std::array<std::string_view, N>& names) const {
    return list([&](value part) { return static_cast<Enum>(part.choice(names)); });
  }
};

edge_columns parse_columns(value given) {
  const auto numbers = given.list([](value part) { return static_cast<std::size_t>(part.positive()); });
  if (numbers.size() != 2 || numbers[0] == numbers[1]) given.reject("two different columns, as in 1,2");
  return {numbers[0] - 1, numbers[1] - 1};
}

double parse_bandwidth(value given) {
  const std::string text(given.text);
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(number > 0 && number < 1e9)) given.reject("a positive number of GB/s");
  return number * 1e9;
}

std::vector<family> parse_families(value given) {
  return (given.text == "all" ? value{given.flag, "core,fused,statistics,backward"} : given)
      .choices<family>(family_names);
}

struct valued_flag {
  std::string_view name;
  void (*apply)(arguments&, value);
};

constexpr std::array<std::string_view, 2> end_names{"source", "target"};
constexpr std::array<std::string_view, 2> device_names{"cpu", "cuda"};
constexpr std::array<std::string_view, 2> answers{"yes", "no"};

constexpr valued_flag valued_flags[] = {
    {"--graph", [](arguments& a, value v) { a.graph_path = std::string(v.text); }},
    {"--columns", [](arguments& a, value v) { a.columns = parse_columns(v); }},
    {"--group-by", [](arguments& a, value v) { a.group_by_source = v.choice(end_names) == 0; }},
    {"--bags", [](arguments& a, value v) { a.bags_path = std::string(v.text); }},
    {"--bag-numbers", [](arguments& a, value v) { a.are_bags_numbered = v.choice(answers) == 0; }},
    {"--bag-size", [](arguments& a, value v) { a.bag_size = v.positive(); }},
    {"--table-rows", [](arguments& a, value v) { a.table_rows = v.positive(); }},
    {"--items", [](arguments& a, value v) { a.items = v.positive(); }},
    {"--groups", [](arguments& a, value v) { a.groups = v.positive(); }},
    {"--skew", [](arguments& a, value v) { a.spread = static_cast<skew>(v.choice(skew_names)); }},
    {"--device", [](arguments& a, value v) { a.on_cuda = v.choice(device_names) == 1; }},
    {"--families", [](arguments& a, value v) { a.families = parse_families(v); }},
    {"--operations", [](arguments& a, value v) { a.operations = v.choices<operation>(operation_names); }},
    {"--reducers", [](arguments& a, value v) { a.reducers = v.choices<reduction>(reduction_names); }},
    {"--types", [](arguments& a, value v) { a.types = v.choices<element>(element_names); }},
    {"--widths", [](arguments& a, value v) { a.widths = v.list([](value part) { return part.positive(); }); }},
    {"--threads", [](arguments& a, value v) { a.threads = static_cast<int>(v.positive(max_threads)); }},
    {"--bandwidth", [](arguments& a, value v) { a.bandwidth = parse_bandwidth(v); }},
    {"--json", [](arguments& a, value v) { a.json_path = std::string(v.text); }},
    {"--csv", [](arguments& a, value v) { a.csv_path = std::string(v.text); }},
};

const valued_flag& find_flag(std::string_view name, bool has_equals) {
  for (const valued_flag& flag : valued_flags) {
    if (flag.name == name) return flag;
  }
  if (starts_with(name, "--benchmark_") && !has_equals) {
    throw usage_error("a flag of Google Benchmark needs its value after '=', as in " + std::string(name) + "=VALUE");
  }
  if (starts_with(name, "-")) throw usage_error("unknown option " + excerpt(name));
  throw usage_error("unexpected " + excerpt(name) + "; a file goes after --graph or --bags");
}

// A flag that would have no effect is a mistake worth hearing about.
void reject_idle_flags(const std::vector<std::string_view>& given, const arguments& args) {
  const bool skew_sets_groups = args.spread == skew::few || args.spread == skew::sparse;
  const std::string skew_flag = "--skew " + std::string(skew_names[static_cast<std::size_t>(args.spread)]);
  for (const std::string_view flag : given) {
    const std::string name(flag);
    const auto forbid = [&](bool is_given, const std::string& other) {
      if (is_given) throw usage_error(std::string(flag).append(" cannot go with ").append(other));
    };
    if (name == "--items" || name == "--groups" || name == "--skew" || name == "--bag-size" || name == "--table-rows") {
      if (args.input_path()) {
        throw usage_error(name + " is for the generated graph, and cannot go with " +
                          (args.bags_path ? "--bags" : "--graph"));
      }
    }
    if (name == "--threads") forbid(args.on_cuda, "--device cuda");
    if (name == "--bags") forbid(args.graph_path.has_value(), "--graph");
    if (name == "--items") forbid(args.bag_size.has_value(), "--bag-size");
    if (name == "--groups" || name == "--bag-size") forbid(skew_sets_groups, skew_flag);
    if (name == "--json" || name == "--csv") forbid(args.describe_only, "--describe");
    if ((name == "--columns" || name == "--group-by" || name == "--bipartite") && !args.graph_path) {
      throw usage_error(name + " needs --graph");
    }
    if (name == "--bag-numbers" && !args.bags_path) throw usage_error(name + " needs --bags");
  }
}

// Either may be yet to be created.
bool is_same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code error;
  const auto resolved = [&](const std::string& path) { return fs::weakly_canonical(fs::absolute(path, error), error); };
  return a == b || fs::equivalent(a, b, error) || (resolved(a) == resolved(b) && !error);
}

void reject_same_files(const std::vector<std::optional<std::string>>& paths) {
  for (auto later = paths.begin(); later != paths.end(); ++later) {
    for (auto earlier = paths.begin(); earlier != later; ++earlier) {
      if (*later && *earlier && is_same_file(**later, **earlier)) {
        throw usage_error(excerpt(**later) + " is named twice, and would be overwritten");
      }
    }
  }
}

}  // namespace

arguments parse_arguments(const std::vector<std::string_view>& words, const std::optional<std::string>& benchmark_out) {
  arguments result;
  result.threads = detail::cpu::hardware_threads().usable();
  std::vector<std::string_view> given;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string_view word = words[k];
    const std::size_t equals = word.find('=');
    const std::string_view name = word.substr(0, equals);
    if (name == "--describe" || name == "--bipartite") {
      if (name != word) throw usage_error(std::string(name) + " takes no value");
      (name == "--describe" ? result.describe_only : result.is_bipartite) = true;
      given.push_back(name);
      continue;
    }
    const valued_flag& flag = find_flag(name, name != word);
    std::string_view text;
    if (equals != std::string_view::npos) {
      text = word.substr(equals + 1);
    } else if (k + 1 < words.size() && !starts_with(words[k + 1], "--")) {
      text = words[++k];
    }
    if (text.empty()) throw usage_error(std::string(flag.name) + " needs a value");
    if (std::find(given.begin(), given.end(), flag.name) != given.end()) {
      throw usage_error(std::string(flag.name) + " is given twice");
    }
    given.push_back(flag.name);
    flag.apply(result, {flag.name, text});
  }
  reject_idle_flags(given, result);
  reject_same_files({result.input_path(), result.json_path, result.csv_path, benchmark_out});
  return result;
}

}  // namespace strew::bench
