// The only file that includes CLI11, which is slow to compile.
#include "tool/arguments.hpp"

#include <CLI/CLI.hpp>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <limits>
#include <strew/cpu/runtime/hardware_threads.hpp>
#include <system_error>

#include "support/fields.hpp"

namespace strew::bench {

namespace {

constexpr std::int64_t max_threads = 4096;

// A flag's value. It knows the flag, so that a message can name both, and say what the flag takes.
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
  if (given.text != "all") return given.choices<family>(family_names);
  std::vector<family> all(family_names.size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = static_cast<family>(k);
  return all;
}

constexpr std::array<std::string_view, 2> end_names{"source", "target"};
constexpr std::array<std::string_view, 2> device_names{"cpu", "cuda"};
constexpr std::array<std::string_view, 2> answers{"yes", "no"};

// One heading of the help, and the flags under it.
struct flag_group {
  CLI::App& app;
  const char* heading;

  CLI::Option* flag(const char* name, const char* value_name, const char* help,
                    const std::function<void(value)>& store) const {
    const auto check_and_store = [name, store](const CLI::results_t& texts) {
      if (texts.size() > 1) throw usage_error(std::string(name) + " is given twice");
      if (texts[0].empty() || starts_with(texts[0], "--")) throw usage_error(std::string(name) + " needs a value");
      store({name, texts[0]});
      return true;
    };
    CLI::Option* added = app.add_option(name, check_and_store, help);
    return added->take_all()->type_name(value_name)->option_text(value_name)->group(heading);
  }

  CLI::Option* flag(const char* name, const char* help, bool& is_given) const {
    const auto check = [name](const std::string& text) {
      if (text != "true") throw usage_error(std::string(name) + " takes no value");
    };
    return app.add_flag(name, is_given, help)->each(check)->option_text(" ")->group(heading);
  }
};

void add_input_flags(CLI::App& app, arguments& a) {
  const flag_group file{app, "Input from a file, gzipped or not"};
  CLI::Option* graph = file.flag("--graph", "FILE",
                                 "an edge list (SNAP, CSV, TSV), a Matrix Market file, a .npy array of edges, or an\n"
                                 "index: a .npy array, or text with one id in each line",
                                 [&](value v) { a.graph_path = std::string(v.text); });
  file.flag("--columns", "S,T", "the columns of the source and the target, from 1, where the file leaves it open",
            [&](value v) { a.columns = parse_columns(v); })
      ->needs(graph);
  file.flag("--bipartite", "sources and targets are different things, such as users and items: number each apart",
            a.is_bipartite)
      ->needs(graph);
  file.flag("--group-by", "END", "source or target (default: target)",
            [&](value v) { a.group_by_source = v.choice(end_names) == 0; })
      ->needs(graph);
  CLI::Option* bags = file.flag("--bags", "FILE", "a bag of ids in each line, or in each row of a .npy matrix",
                                [&](value v) { a.bags_path = std::string(v.text); });
  bags->excludes(graph);
  file.flag("--bag-numbers", "WORD",
            "yes or no: whether each line starts with its bag's number (default: if they count up)",
            [&](value v) { a.are_bags_numbered = v.choice(answers) == 0; })
      ->needs(bags);

  const flag_group made{app, "Generated input (the default)"};
  CLI::Option* const generating[] = {
      made.flag("--items", "N", "edges (default: 500000)", [&](value v) { a.items = v.positive(); }),
      made.flag("--groups", "M", "nodes (default: 50000), or bags (default: 16384)",
                [&](value v) { a.groups = v.positive(); }),
      made.flag("--skew", "KIND",
                "zipf (the default: exponent 0.8, or 1.05 for the ids of bags), uniform, hub (90% in\n"
                "one), few (16 groups), or sparse (ten groups to an item)",
                [&](value v) { a.spread = static_cast<skew>(v.choice(skew_names)); }),
      made.flag("--bag-size", "K", "bags of K ids, instead of a graph", [&](value v) { a.bag_size = v.positive(); })
          ->excludes("--items"),
      made.flag("--table-rows", "R", "(default: one for each node, or 1000000 for bags)",
                [&](value v) { a.table_rows = v.positive(); })};
  for (CLI::Option* flag : generating) flag->excludes(graph)->excludes(bags);
}

void add_case_flags(CLI::App& app, arguments& a) {
  const flag_group cases{app, "Cases (lists are separated by commas)"};
  cases.flag("--operations", "LIST",
             "see below (default: scatter, coo, csr, plan and gather, with any_order on a GPU; for\n"
             "bags, bag and weighted_bag)",
             [&](value v) { a.operations = v.choices<operation>(operation_names); });
  cases.flag("--reducers", "LIST",
             "sum, mean, max, argmax (the default four), min, logsumexp, variance, stddev, or fuse\n"
             "(mean, min, max and stddev in one pass)",
             [&](value v) { a.reducers = v.choices<reduction>(reduction_names); });
  cases.flag("--families", "LIST",
             "every operation and reducer of core, fused, statistics, backward, order, or all. The\n"
             "last four reducers belong to statistics",
             [&](value v) { a.families = parse_families(v); });
  cases.flag("--types", "LIST",
             "float (the default), double, half, bfloat16; for bag, weighted_bag and tables also\n"
             "quantized8 and quantized4",
             [&](value v) { a.types = v.choices<element>(element_names); });
  cases.flag("--widths", "LIST", "numbers in a row (default: 1,16,64,128)",
             [&](value v) { a.widths = v.list([](value part) { return part.positive(); }); });
  cases.flag("--device", "NAME",
             "cpu (the default) or cuda. On a GPU, peers do the sums of floats too: cuSPARSE's SpMM,\n"
             "an atomicAdd kernel, and at width 1 CUB's segmented reduce and Thrust's reduce_by_key",
             [&](value v) { a.on_cuda = v.choice(device_names) == 1; });
  cases.flag("--threads", "K", "of the CPU (default: as many as the process may use)",
             [&](value v) { a.threads = static_cast<int>(v.positive(max_threads)); });
  cases.flag("--bandwidth", "GB/S", "take this bandwidth instead of measuring it",
             [&](value v) { a.bandwidth = parse_bandwidth(v); });
}

void add_output_flags(CLI::App& app, arguments& a) {
  const flag_group output{app, "Output"};
  CLI::Option* describe = output.flag("--describe", "print what was read, and stop", a.describe_only);
  output.flag("--kernel-names", "end each row with the CPU kernels that the call chose", a.names_kernels)
      ->excludes(describe);
  output
      .flag("--json", "FILE", "also write Google Benchmark's JSON, which bench/chart.py draws",
            [&](value v) { a.json_path = std::string(v.text); })
      ->excludes(describe);
  output.flag("--csv", "FILE", "also write the table as CSV", [&](value v) { a.csv_path = std::string(v.text); })
      ->excludes(describe);
}

// Declares the flags, which store their values in `result`.
void add_flags(CLI::App& app, arguments& result) {
  app.set_help_flag();  // main() answers --help, for Google Benchmark's flags too
  app.allow_extras();   // see reject_unknown()
  add_input_flags(app, result);
  add_case_flags(app, result);
  add_output_flags(app, result);
}

[[noreturn]] void reject_unknown(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (starts_with(name, "--benchmark_") && name == word) {
    throw usage_error("a flag of Google Benchmark needs its value after '=', as in " + name + "=VALUE");
  }
  if (starts_with(name, "-")) throw usage_error("unknown option " + excerpt(name));
  throw usage_error("unexpected " + excerpt(word) + "; a file goes after --graph or --bags");
}

// Refuses a flag that the value of another would leave without effect.
void reject_idle_flags(const CLI::App& app, const arguments& args) {
  const auto exclude = [&](const std::string& cause, const char* flag) {
    if (app.count(flag) > 0) throw usage_error(cause + " excludes " + flag);
  };
  if (args.on_cuda) {
    exclude("--device cuda", "--threads");
    exclude("--device cuda", "--kernel-names");
  }
  if (args.spread == skew::few || args.spread == skew::sparse) {
    const std::string cause = "--skew " + std::string(skew_names[static_cast<std::size_t>(args.spread)]);
    exclude(cause, "--groups");
    exclude(cause, "--bag-size");
  }
}

// Whether two paths name one file, which need not exist yet.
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
  CLI::App app;
  add_flags(app, result);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));  // CLI11 takes them last to first.
  } catch (const CLI::ParseError& error) {
    throw usage_error(error.what());
  }
  if (app.remaining_size() > 0) reject_unknown(app.remaining().front());
  reject_idle_flags(app, result);
  reject_same_files({result.input_path(), result.json_path, result.csv_path, benchmark_out});
  return result;
}

std::string describe_flags() {
  arguments unused;
  CLI::App app;
  add_flags(app, unused);
  return CLI::Formatter().make_groups(&app, CLI::AppFormatMode::Normal);
}

}  // namespace strew::bench
