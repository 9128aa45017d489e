// The bytes steer the generators of the behaviour suite, and then the damage that is done to the call.

#include "stress/fuzz_calls.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "cpu/backend.hpp"
#include "stress/support/strided.hpp"
#include "stress/support/wild_groups.hpp"
#include "strew/core/error.hpp"

namespace strew_test::stress {
namespace {

// Some are large enough for threads to share, and for unsorted items to be partitioned.
outline any_outline(random_source& random, const element_type& id) {
  if (random.chance(0.99) || !id.holds(1 << 30)) return small_outline(random, id);
  const std::int64_t width = random.one_of({1, 1, 2, 9, 40});
  const std::int64_t n = random.between(1, 70'000 / width);
  outline sizes = rows(n, random.between(1, random.one_of<std::int64_t>({9, n / 9 + 1, 2 * n})), width,
                       random.one_of({skew::uniform, skew::hub, skew::power_law, skew::mostly_empty}));
  sizes.drops_items = random.chance(0.3);
  return sizes;
}

// Items that are only expanded by offsets take their number from the other arguments.
bool states_its_count(const recipe& items) {
  if (items.kind == node_kind::transformed)
    return std::any_of(items.inputs.begin(), items.inputs.end(), states_its_count);
  return items.kind != node_kind::expanded || items.groups != family::runs;
}

class fuzzed_call {
 public:
  explicit fuzzed_call(std::string_view input) : input_(input) {}

  fuzz_outcome run() {
    const outline sizes = any_outline(shapes_, verb_.id);
    how_.unchecked = false;
    const meddling meddle{[this](reference::grouping& groups, const shape& items) { regroup(groups, items); },
                          [this](pending_call& call) { return make(call); }};
    const testing::AssertionResult result = examine(values_, verb_, sizes, how_, policy_, meddle);
    if (!result) fault_ = result.message();
    if (policy_.meter().in_use != 0) fault_ = "scratch has leaked";
    return {verb_.name, is_valid_, fault_.empty() ? "" : description_ + ": " + fault_};
  }

 private:
  // Each kind of choice has its own bytes, so that a change to one leaves the others as they are.
  random_source steered_by(std::size_t first, std::size_t last) const {
    return random_source(std::string(input_.substr(0, 2)), input_.substr(std::min(first, input_.size()), last - first));
  }

  void regroup(reference::grouping& groups, const shape& items) {
    items_ = items;
    axis_ = groups.axis;
    groups_ = random_wild_groups(damage_, verb_, policy_, groups, items, how_);
    // There, too large a size would be no damage, but a valid call on more items.
    const bool takes_any_count = verb_.op != nullptr && verb_.op->lazy && !states_its_count(verb_.op->lazy->items);
    if (takes_any_count && groups.count > 0 && groups_.raw.size > items[axis_] / groups.count) groups_.raw.size *= -1;
    const auto count = verb_.is_softmax() ? std::nullopt : std::optional(groups.count);
    const std::optional<reference::grouping> meant = meaning_of(groups_, verb_.id, items, axis_, count);
    is_valid_ = meant.has_value();
    groups = meant.value_or(groups);
  }

  void restride_inputs(arguments& given) {
    const auto restride = [&](raw_view& view, const element_type& type) {
      const bool is_out = view.data == given.outs[0].data;
      if (!view.extents.empty() && !is_out && strides_.chance(0.5)) view = restrided(strides_, view, type.size);
    };
    restride(given.input, verb_.op != nullptr ? verb_.op->input : verb_.routine->item);
    if (verb_.routine == nullptr) return;
    restride(given.ids, element_type_of<std::int32_t>());
    restride(given.weights, verb_.routine->item);
    for (raw_view& upstream : given.upstream) restride(upstream, verb_.routine->result);
  }

  // Gives the first output an extent that fits nothing, or lays it over the groups.
  void maybe_misplace(arguments& given) {
    raw_view& out = given.outs[0];
    const raw_view& entries = given.groups.entries;
    const std::size_t k = to_size(damage_.between(0, length(out.extents) - 1));
    if (damage_.chance(0.03) && k != axis_) {
      out.extents[k] += damage_.one_of<std::int64_t>({2, 3, std::int64_t{1} << 32, INT64_MAX / 2, INT64_MIN});
      is_valid_ = false;
    } else if (damage_.chance(0.02) && out.data != nullptr && element_count(out.extents) > 0 &&
               entries.data != nullptr && !given.groups.planned) {
      out.data = entries.data;
      is_valid_ = false;
    }
  }

  bool make(pending_call& call) {
    arguments& given = call.given;
    given.groups = groups_.raw;
    given.options.dim = groups_.dim;
    given.options.skip_out_of_range = groups_.skip_out_of_range;
    const bool has_valid_groups = std::exchange(is_valid_, true);
    is_valid_ &= !call.has_bad_lookups || groups_.skip_out_of_range;
    restride_inputs(given);

    const raw_view home = given.outs[0];
    const std::size_t size = call.out_types[0].size;
    const bool moves = how_.overwrites == numerics::in_place::no && strides_.chance(0.5);
    const shape strides = moves ? random_strides(strides_, home.extents, true) : home.strides;
    const strided_array moved(home.extents, strides, size, contents(home, size));
    if (moves) given.outs[0] = moved.view();
    is_valid_ &= !reaches_an_element_twice(home.extents, strides);

    const std::vector<raw_view> outs = given.outs;
    const auto outputs = [&] {
      std::vector<bytes> all;
      for (std::size_t k = 0; k < outs.size(); ++k) all.push_back(contents(outs[k], call.out_types[k].size));
      return all;
    };
    const std::vector<bytes> before = outputs();
    maybe_misplace(given);
    // A call that reads no ids cannot find bad ones, but it must still stay within its arrays.
    const bool must_fail =
        !is_valid_ || (!has_valid_groups && (verb_.routine == nullptr || verb_.routine->reads_ids()));
    is_valid_ &= has_valid_groups;
    given.options.unchecked = is_valid_ && damage_.chance(0.1);
    description_ = verb_.name + " of " + to_string(items_) + ' ' + describe(groups_, verb_.id) + " into " +
                   to_string(given.outs[0].extents) + " with strides " + to_string(given.outs[0].strides);
    if (std::getenv("STREW_FUZZ_VERBOSE") != nullptr) std::cerr << description_ << '\n';
    try {
      call.run(policy_, given);
      if (must_fail) fault_ = "a bad call was accepted";
    } catch (const strew::error& error) {
      if (is_valid_) fault_ = std::string("a valid call was refused: ") + error.what();
      if (call.reads_outputs && outputs() != before) fault_ = std::string("out was changed before: ") + error.what();
    }
    if (!moved.gaps_are_intact()) fault_ = "it wrote between the elements of out";
    if (moves) overwrite(home, size, contents(moved.view(), size));
    return is_valid_ && fault_.empty();
  }

  std::string_view input_;
  random_source choices_ = steered_by(2, 48);
  random_source shapes_ = steered_by(48, 96);
  random_source damage_ = steered_by(96, 192);
  random_source strides_ = steered_by(192, 288);
  random_source values_ = steered_by(288, fuzz_input_bytes);

  const subject verb_ = choices_.one_of(subjects());
  const cpu_backend policy_ = cpu_backend::custom(choices_.one_of({1, 2, 3, 8, 40}), run_shuffled);
  wording how_ = random_wording(choices_, verb_, choices_.chance(0.5));

  shape items_;
  std::size_t axis_ = 0;
  wild_groups groups_;
  bool is_valid_ = true;
  std::string description_;
  std::string fault_;
};

}  // namespace

fuzz_outcome fuzz_call(std::string_view input) { return fuzzed_call(input).run(); }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const fuzz_outcome outcome = fuzz_call({reinterpret_cast<const char*>(data), size});
  if (outcome.fault.empty()) return 0;
  std::cerr << outcome.fault << '\n';
  std::abort();
}

}  // namespace strew_test::stress
