// The step of an optimiser on many tables.
//
// A team of lanes takes the row whose run starts at its place (row_runs.cuh). So it has all of the row's gradient, as a
// row-wise rule needs. A lane has the same columns under any alignment, which therefore changes no bit.
#pragma once

#include <new>

#include "../../optimizers/row_step.hpp"
#include "row_runs.cuh"

namespace strew::detail::gpu {

/// The neighbouring columns of a lane.
inline constexpr int step_columns = 4;

template <class T>
using step_pack = pack<T, step_columns>;

/// A lane's columns of a row. They move as one if they can. Those past the end of the row read 0.
template <class T>
class lane_columns {
  using value = std::remove_const_t<T>;

 public:
  STREW_DETAIL_DEVICE lane_columns(T* row, int64_t stride, int64_t column, int64_t width)
      : first_(row + column * stride), stride_(stride), count_(width - column) {}

  STREW_DETAIL_DEVICE lane_columns(const table_ref& table, int64_t row, int64_t column)
      : lane_columns(static_cast<T*>(table.first) + row * table.row_stride, table.column_stride, column, table.width) {}

  template <class To>
  STREW_DETAIL_DEVICE step_pack<To> load() const {
    if (is_one_pack()) return cast<step_pack<To>>(lanes<step_columns>::load(first_, 0, 1));
    return gpu::make_pack<step_columns>([&](int k) { return k < count_ ? cast<To>(first_[k * stride_]) : To{}; });
  }

  template <class From>
  STREW_DETAIL_DEVICE void store(const step_pack<From>& values) const {
    if (is_one_pack()) return lanes<step_columns>::store(first_, 0, 1, values);
#pragma unroll
    for (int k = 0; k < step_columns; ++k) {
      if (k < count_) first_[k * stride_] = cast<value>(values.at[k]);
    }
  }

 private:
  STREW_DETAIL_DEVICE bool is_one_pack() const {
    return stride_ == 1 && count_ >= step_columns &&
           reinterpret_cast<std::uintptr_t>(first_) % alignof(step_pack<value>) == 0;
  }

  T* first_;
  int64_t stride_;
  int64_t count_;
};

template <class Grad, class Sum, class Step, size_t States>
struct step_job {
  row_gradients<Grad, Sum> gradients;
  const Step* step;
  const table_ref* tables;
  const table_ref* states[States + 1];
  int64_t count;
  int team_shift;
  abort_flag abort;
};

/// Calls a user's rule from __device__ code, where a host-only one is an error and not a warning.
template <class Rule, class T, class... States>
STREW_DETAIL_DEVICE T call_rule(const Rule& rule, T weight, T gradient, States&... states) {
  if constexpr (is_built_in<Rule>) {
    return rule.template apply<one_lane<>>(weight, gradient, states...);
  } else {
    return static_cast<T>(rule(weight, gradient, states...));
  }
}

/// One team's row. R numbers the states that have one value for a row, and C the others.
template <class Stored, class Job, class RowStates, class ColumnStates>
class row_stepper;

template <class Stored, class Grad, class Sum, class Step, size_t States, size_t... R, size_t... C>
class row_stepper<Stored, step_job<Grad, Sum, Step, States>, std::index_sequence<R...>, std::index_sequence<C...>> {
  using T = compute_t<Stored>;
  static constexpr size_t row_states = sizeof...(R);

  struct loaded {
    step_pack<T> weights;
    step_pack<T> gradients;
    step_pack<T> states[sizeof...(C) + 1];
  };

 public:
  STREW_DETAIL_DEVICE row_stepper(const step_job<Grad, Sum, Step, States>& job, int64_t place, const row_visit& visit)
      : job_(job), place_(place), visit_(visit), table_(job.tables[visit.feature]), team_(1 << job.team_shift) {}

  STREW_DETAIL_DEVICE void run() const {
    const Step step = *job_.step;
    const int64_t width = table_.width;
    const int64_t first = team_.rank() * step_columns;
    const int64_t span = team_.size() * step_columns;
    if constexpr (is_rowwise<typename Step::rule_type>) {
      if (width == 0) return;
      [[maybe_unused]] T states[] = {*row_state(R)..., T{}};
      loaded own;
      long_sum_t<T> squares = 0;
#pragma unroll 1
      for (int64_t column = first; column < width; column += span) {
        own = load(step, column);
        T in_pack = 0;
#pragma unroll
        for (int k = 0; k < step_columns; ++k)
          in_pack = multiply_add(own.gradients.at[k], own.gradients.at[k], in_pack);
        squares += in_pack;
      }
      auto total = static_cast<T>(squares);
#pragma unroll 1
      for (int distance = 1; distance < team_.size(); distance *= 2)
        total = add(total, team_.from(team_.rank() ^ distance, total));
      const auto rule = step.rule.for_row(total / static_cast<T>(width), states[R]...);
      team_.sync();  // All lanes have read the states.
      if (team_.rank() == 0) ((*row_state(R) = states[R]), ...);
#pragma unroll 1
      for (int64_t column = first; column < width; column += span) {
        if (width > span) own = load(step, column);
        apply(step, rule, own, column);
      }
    } else {
#pragma unroll 1
      for (int64_t column = first; column < width; column += span) apply(step, step.rule, load(step, column), column);
    }
  }

 private:
  STREW_DETAIL_DEVICE T* row_state(size_t k) const {
    const table_ref& state = job_.states[k][visit_.feature];
    return static_cast<T*>(state.first) + visit_.row * state.row_stride;
  }

  STREW_DETAIL_DEVICE lane_columns<T> column_state(size_t k, int64_t column) const {
    return {job_.states[row_states + k][visit_.feature], visit_.row, column};
  }

  STREW_DETAIL_DEVICE step_pack<Sum> gradient(int64_t column) const {
    const row_gradients<Grad, Sum>& from = job_.gradients;
    if (visit_.terms < 0) {
      return lane_columns<const Sum>(from.slots + ~visit_.terms * from.slot_width, 1, column, table_.width)
          .template load<Sum>();
    }
    step_pack<Sum> total(0);
#pragma unroll 1
    for (int k = 0; k < visit_.terms; ++k) {
      const gradient_term<Sum> term = from.terms[place_ + k];
      const lane_columns<const Grad> columns(from.grad_out + term.source, from.column_stride, column, table_.width);
      total = add(total, multiply(columns.template load<Sum>(), step_pack<Sum>(term.factor)));
    }
    return total;
  }

  STREW_DETAIL_DEVICE loaded load(const Step& step, int64_t column) const {
    loaded own;
    own.weights = lane_columns<Stored>(table_, visit_.row, column).template load<T>();
    ((own.states[C] = column_state(C, column).template load<T>()), ...);
    const step_pack<Sum> sums = gradient(column);
    own.gradients = gpu::make_pack<step_columns>(
        [&](int k) { return step.template with_decay<one_lane<>>(cast<T>(sums.at[k]), own.weights.at[k]); });
    return own;
  }

  template <class Rule>
  STREW_DETAIL_DEVICE void apply(const Step& step, const Rule& rule, loaded own, int64_t column) const {
    const uint32_t noise = step.noise_of_row(table_.first_key + visit_.row);
#pragma unroll
    for (int k = 0; k < step_columns; ++k) {
      const T exact = gpu::call_rule(rule, own.weights.at[k], own.gradients.at[k], own.states[C].at[k]...);
      own.weights.at[k] = detail::round_stochastically<Stored>(exact, noise, static_cast<uint32_t>(column + k));
    }
    lane_columns<Stored>(table_, visit_.row, column).store(own.weights);
    (column_state(C, column).store(own.states[C]), ...);
  }

  const step_job<Grad, Sum, Step, States>& job_;
  int64_t place_;
  row_visit visit_;
  const table_ref& table_;
  lane_team team_;
};

inline namespace STREW_DETAIL_ARCHITECTURES {

/// Reads the optimiser's parameters, and counts the update unless it is to change nothing.
template <class T, class Rule>
STREW_DETAIL_KERNEL void start_step(step_settings<Rule> settings, error_record* record, error_slot* slot,
                                    short_name name, abort_flag abort, uint64_t* updates, row_step_t<T, Rule>* step) {
  if (threadIdx.x != 0) return;
  const fault found = settings.find_fault();
  if (found.kind != fault_kind::none && record != nullptr) record->abort_with({found, name}, slot);
  if (!abort.is_set()) new (step) row_step_t<T, Rule>(settings.template start<T>((*updates)++));
}

template <class Stored, class Grad, class Sum, class Step, size_t States>
STREW_DETAIL_ROOMY_KERNEL void step_rows(const __grid_constant__ step_job<Grad, Sum, Step, States> job) {
  constexpr size_t row_states = row_states_of<typename Step::rule_type>;
  const int64_t place = thread_index() >> job.team_shift;
  if (place >= job.count || job.abort.is_set()) return;
  const row_visit visit = job.gradients.visits[place];
  if (visit.terms == 0) return;
  row_stepper<Stored, step_job<Grad, Sum, Step, States>, std::make_index_sequence<row_states>,
              std::make_index_sequence<States - row_states>>(job, place, visit)
      .run();
}

template <class Stored, class Sum, bag_share Share, class Lookups, class Groups, class Grad, class Rule, size_t States>
void update_tables(context& ctx, error_reporter& errors, const bags_problem& call, const Lookups& lookups,
                   const Groups& given, const strided_batches<const Grad*>& grad_out,
                   const bound_optimizer<Rule, States>& optimizer) {
  using T = compute_t<Stored>;
  using started = row_step_t<T, Rule>;
  const table_list& tables = call.tables;
  const step_settings<Rule>& settings = optimizer.settings;
  bool reads_arrays = false;
  settings.for_each_parameter([&](const char* name, const parameter& one) {
    ctx.check_argument(name, one.address());
    reads_arrays = reads_arrays || one.address() != nullptr;
  });
  if (const fault found = settings.find_fault(false); found.kind != fault_kind::none) report(found, "step", false);

  const any_groups groups = open_groups(ctx, errors, call.bags, given, call.asked.unchecked);
  const table_ids ids = gpu::open_table_ids<Groups>(ctx, call, lookups, groups);
  groups.check_later();
  if (call.bags.groups == 0) return;
  error_record* const record = reads_arrays ? errors.open_record() : nullptr;
  auto* const step = ctx.scratch.take<started>(1);
  const abort_flag abort = errors.abort();
  ctx.launch(start_step<T, Rule>, 1, settings, record, ctx.config.slot, short_name("step"), abort,
             updates_on_device(tables), step);
  if (call.bags.items == 0 || tables.columns == 0) return;
  gpu::check_memory(ctx, "grad_out", grad_out);

  const sorted_lookups sorted = sort_lookups(ctx, errors, tables, ids, Share != bag_share::whole);
  step_job<Grad, Sum, started, States> job{
      gpu::find_row_gradients<Sum>(ctx, errors, tables, sorted, gpu::weights_of(lookups), Share, grad_out),
      step,
      ids.tables,
      {},
      sorted.count,
      team_shift_for(least<int64_t>(divide_up(tables.widest, step_columns), warp_size)),
      abort};
  for (size_t k = 0; k != States; ++k)
    ctx.check_argument("the list of the states", job.states[k] = refs_on_device(*optimizer.states[k]));
  ctx.launch(step_rows<Stored, Grad, Sum, started, States>, capped_product(sorted.count, 1 << job.team_shift), job);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
