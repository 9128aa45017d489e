// A verb with its reducer and types fixed, behind a plain function. Kernels are the costly part of the build, so each
// is compiled once, in behaviour/operations/, and every test that needs it finds it here by name.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/backend.hpp"
#include "support/element_type.hpp"
#include "support/placed_tensor.hpp"
#include "support/reference.hpp"

namespace strew_test {

enum class group_kind { index, sorted_index, offsets, starts, lengths, size };

inline const std::vector<group_kind> group_kinds{group_kind::index,  group_kind::sorted_index, group_kind::offsets,
                                                 group_kind::starts, group_kind::lengths,      group_kind::size};

const char* name_of(group_kind kind);

inline bool takes_ids(group_kind kind) { return kind == group_kind::index || kind == group_kind::sorted_index; }

struct raw_groups {
  group_kind kind = group_kind::index;
  raw_view entries;       // Ids, offsets, starts or lengths.
  std::int64_t size = 0;  // For by_size.
  std::optional<std::int64_t> count = std::nullopt;
  bool planned = false;
  std::optional<std::int64_t> padding = std::nullopt;
};

struct raw_options : reference::old_values {
  std::optional<int> dim;
  bool skip_out_of_range = false;
  bool any_order = false;
  bool unchecked = false;
};

// Those that are set, each after a space.
std::string describe(const raw_options& options);

// A node of lazy items. The operation knows which kind it is.
struct raw_items {
  raw_view array;                      // Values, bytes, ids or weights.
  std::vector<raw_items> inputs = {};  // The table, or what is weighted or transformed.
  raw_groups groups = {};              // Those of expanded items; of gathered ones, only the padding.
  raw_options plan_options = {};
  std::int64_t width = 0;  // Of a quantised table.
};

struct raw_call {
  raw_view input;
  raw_groups groups;
  std::vector<raw_view> outs;
  raw_options options;
  std::vector<raw_items> lazy = {};  // Instead of the input: one, or the two of dot.
};

// The random values that put a reducer to work, and keep its result independent of the order of evaluation.
enum class sample {
  addends,   // Sums are exact in float.
  factors,   // Products are exact, and in range.
  extremes,  // The smallest and largest of a group are anywhere in it, often tied, sometimes NaN or infinite.
  flags,     // Zero or not, with one of the two so rare that single items decide.
};

struct oracle {
  reference::fold fold;  // Empty for gather.
  sample values = sample::addends;
  bool divides = false;  // Then the last bits are free.
  bool sees_weights = false;
};

// The kinds of groups that share kernels. Lazy operations are compiled for one family each.
enum class family { index, sorted_index, runs, plans, any };

enum class node_kind { stored, quantized8, quantized4, gathered, expanded, weighted, transformed };

// The type of some lazy items.
struct recipe {
  node_kind kind;
  element_type type;  // Of the node's own array.
  std::vector<recipe> inputs = {};
  family groups = family::any;  // Of expanded items.
  // Of transformed ones. With one input, it ignores the second.
  std::function<double(double, double)> function = nullptr;
};

enum class verb { reduce, weighted_scatter, dot };

struct lazy_form {
  recipe items;  // For dot, the products.
  family groups;
  verb call = verb::reduce;
};

struct operation {
  std::string name;
  element_type input;
  element_type id;
  std::vector<element_type> outs;
  oracle expected;
  std::function<void(const backend&, const raw_call&)> run;
  std::optional<lazy_form> lazy = std::nullopt;
  bool narrows = false;  // Whether a result that the first output cannot hold is an error.

  bool ends_with_position() const { return expected.values == sample::extremes && outs.size() == 2; }
  bool gathers() const { return !expected.fold; }
};

// Adds operations to the program, from a static object.
struct operation_set {
  operation_set(std::initializer_list<operation> members);
};

std::vector<const operation*> operations();  // Those on arrays.
std::vector<const operation*> lazy_operations();
const operation& find_operation(const std::string& name);

}  // namespace strew_test
