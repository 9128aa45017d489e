#include "tool/arguments.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "support/fields.hpp"

namespace strew::bench {

const std::string_view usage = R"(Usage: strew-bench [options]

Times strew on a graph. Each edge is an item, a row of floats, and its target is its group. Every result is checked
against a plain loop first. The floor of a case is the bytes that it must read and write once, over the bandwidth
measured in this run: that of the best streaming read loop, or on a GPU that of a copy. A case that fits in cache, or
writes much, can pass 100%.

Input (by default, a generated graph):
  --graph FILE         an edge list (SNAP, CSV, TSV) or a Matrix Market file, gzipped or not
  --columns S,T        the columns of an edge list's source and target, from 1, where the file leaves it open
  --group-by END       source or target (default: target)
  --items N            edges to generate (default: 500000)
  --groups M           nodes to generate (default: 50000)
  --skew KIND          of the generated groups: zipf (exponent 0.8, the default), uniform, or hub (90% in one)
  --describe           print what was read, and stop

Cases (lists are separated by commas):
  --operations LIST    scatter (unsorted ids), coo (sorted ids), csr (offsets), plan (unsorted ids through a plan
                       made beforehand), gather, any_order (scatter under that option; default: all, this last
                       one only on a GPU)
  --reducers LIST      sum, mean, max, argmax (default: all)
  --widths LIST        floats in a row (default: 1,16,64,128)
  --device NAME        cpu (the default) or cuda. On a GPU, peers do the sums too: cuSPARSE's SpMM, a plain atomicAdd
                       kernel, and at width 1 CUB's segmented reduce and Thrust's reduce_by_key
  --threads K          of the CPU (default: one for each core)
  --bandwidth GB/S     take this bandwidth instead of measuring it

Examples:
  strew-bench --graph soc-Slashdot0902.txt.gz
  strew-bench --graph ratings.csv --columns 1,2 --operations scatter,plan --reducers sum --widths 32
  strew-bench --benchmark_filter='csr/max' --benchmark_out=times.json

Google Benchmark's flags work too:
)";

namespace {

constexpr std::int64_t max_threads = 4096;

int available_cores() {
#ifdef __linux__
  cpu_set_t allowed;  // fewer than the machine has, under taskset or in a container
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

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

struct valued_flag {
  std::string_view name;
  void (*apply)(arguments&, value);
};

constexpr std::array<std::string_view, 2> end_names{"source", "target"};
constexpr std::array<std::string_view, 2> device_names{"cpu", "cuda"};

constexpr valued_flag valued_flags[] = {
    {"--graph", [](arguments& a, value v) { a.graph_path = std::string(v.text); }},
    {"--columns", [](arguments& a, value v) { a.columns = parse_columns(v); }},
    {"--group-by", [](arguments& a, value v) { a.group_by_source = v.choice(end_names) == 0; }},
    {"--items", [](arguments& a, value v) { a.items = v.positive(); }},
    {"--groups", [](arguments& a, value v) { a.groups = v.positive(); }},
    {"--skew", [](arguments& a, value v) { a.spread = static_cast<skew>(v.choice(skew_names)); }},
    {"--device", [](arguments& a, value v) { a.on_cuda = v.choice(device_names) == 1; }},
    {"--operations",
     [](arguments& a, value v) {
       a.operations = v.list([](value part) { return static_cast<operation>(part.choice(operation_names)); });
     }},
    {"--reducers",
     [](arguments& a, value v) {
       a.reducers = v.list([](value part) { return static_cast<reduction>(part.choice(reduction_names)); });
     }},
    {"--widths", [](arguments& a, value v) { a.widths = v.list([](value part) { return part.positive(); }); }},
    {"--threads", [](arguments& a, value v) { a.threads = static_cast<int>(v.positive(max_threads)); }},
    {"--bandwidth", [](arguments& a, value v) { a.bandwidth = parse_bandwidth(v); }},
};

const valued_flag& find_flag(std::string_view name) {
  for (const valued_flag& flag : valued_flags) {
    if (flag.name == name) return flag;
  }
  if (starts_with(name, "-")) throw usage_error("unknown option " + excerpt(name));
  throw usage_error("unexpected " + excerpt(name) + "; a file goes after --graph");
}

// A flag that would have no effect is a mistake worth hearing about.
void reject_idle_flags(const std::vector<std::string_view>& given, const arguments& args) {
  const bool has_file = args.graph_path.has_value();
  for (const std::string_view name : given) {
    if (args.on_cuda && name == "--threads") throw usage_error("--threads cannot go with --device cuda");
    if (has_file && (name == "--items" || name == "--groups" || name == "--skew")) {
      throw usage_error(std::string(name) + " is for the generated graph, and cannot go with --graph");
    }
    if (!has_file && (name == "--columns" || name == "--group-by"))
      throw usage_error(std::string(name) + " needs --graph");
  }
}

}  // namespace

arguments parse_arguments(const std::vector<std::string_view>& words) {
  arguments result;
  result.threads = available_cores();
  std::vector<std::string_view> given;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string_view word = words[k];
    if (word == "--describe") {
      result.describe_only = true;
      continue;
    }
    const std::size_t equals = word.find('=');
    const valued_flag& flag = find_flag(word.substr(0, equals));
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
  if (result.on_cuda && std::find(given.begin(), given.end(), "--operations") == given.end()) {
    result.operations.insert(result.operations.begin() + 1, operation::any_order);
  }
  return result;
}

}  // namespace strew::bench
