// An exercise whose arguments lie ready in a back end's memory.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "behaviour/numerics/support/exercise.hpp"
#include "support/phrasing.hpp"

namespace strew_test::numerics {

// What a softmax or a backward pass writes over. The input of softmax_backward is the saved result.
enum class in_place { no, over_input, over_upstream };

bool can_overwrite(const routine& verb, in_place target);

// What must not change the answer. Each takes effect only where the routine and the exercise allow it.
struct wording : phrasing {
  layout upstream_layout = layout::dense;
  layout other_layout = layout::dense;  // Of ids, weights, and saved and old values.
  in_place overwrites = in_place::no;
  bool narrows_counts = false;  // To one column.
  bool spreads_ids = false;     // So far apart that a softmax cannot afford a state for each.
};

// Whether `actual` is as close to `expected` as the types allow.
bool is_close(double actual, estimate expected, const routine& verb);

class trial {
 public:
  trial(const backend& owner, const routine& verb, exercise task, const wording& how);

  // Gives the outputs the contents that each run starts from.
  void reset();
  void run(const backend& where);
  std::vector<tensor<number>> outputs() const;

  // Runs the call; checks its outputs, and that it wrote nothing between them.
  testing::AssertionResult is_right(const backend& where);

  std::string description() const;

  arguments call;

 private:
  struct output {
    placed_tensor memory;
    std::vector<number> initial;
  };

  void place_groups();
  void place_items();
  void place_results();
  void place_backward_arguments();
  void add_output(const element_type& type, const shape& extents, const std::vector<double>& initial = {});
  raw_view place_input(const element_type& type, const tensor<double>& values, layout style, in_place role);
  shape weight_extents() const;

  const backend* owner_;
  const routine* verb_;
  exercise task_;
  wording how_;
  std::vector<output> outs_;
};

}  // namespace strew_test::numerics
