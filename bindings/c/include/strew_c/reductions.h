/* Reductions, gathers, softmax and updates, with their gradients. */
#ifndef STREW_C_REDUCTIONS_H
#define STREW_C_REDUCTIONS_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct strew_reduce_call {
  struct strew_how how;
  struct strew_items items;
  struct strew_groups groups;
  struct strew_outputs out;
  int reducer; /* a strew_reducer */
};

STREW_C_API int strew_reduce(const struct strew_reduce_call* call);

struct strew_gather_call {
  struct strew_how how;
  struct strew_array per_group;
  struct strew_groups groups;
  struct strew_array out;
};

STREW_C_API int strew_gather(const struct strew_gather_call* call);

struct strew_weighted_scatter_call {
  struct strew_how how;
  struct strew_array src;
  struct strew_array weights; /* [n] or [t, n] */
  struct strew_array index;
  struct strew_outputs out;
  int reducer;
};

STREW_C_API int strew_weighted_scatter(const struct strew_weighted_scatter_call* call);

struct strew_dot_call {
  struct strew_how how;
  struct strew_items a;
  struct strew_items b; /* with values and ids of a's types */
  struct strew_array out;
};

STREW_C_API int strew_dot(const struct strew_dot_call* call);

enum strew_scale { strew_linear, strew_log };

struct strew_softmax_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array out;
  int scale; /* a strew_scale */
};

STREW_C_API int strew_softmax(const struct strew_softmax_call* call);

struct strew_softmax_backward_call {
  struct strew_how how;
  struct strew_array out;
  struct strew_groups groups;
  struct strew_array grad_out;
  struct strew_array grad_items;
  int scale;
};

STREW_C_API int strew_softmax_backward(const struct strew_softmax_backward_call* call);

/* Whether a call has old values, and wants their gradient. */
enum strew_history { strew_fresh, strew_old };

struct strew_reduce_backward_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_outputs out;      /* only for strew_logsumexp, strew_argmin and strew_argmax, or with old */
  struct strew_outputs grad_out; /* positions have none */
  struct strew_array grad_items;
  struct strew_array old; /* optional, with grad_old */
  struct strew_array grad_old;
  int reducer;
};

STREW_C_API int strew_reduce_backward(const struct strew_reduce_backward_call* call);

enum strew_table_gradient { strew_dense, strew_compact, strew_absent };

struct strew_bag_backward_call {
  struct strew_how how;
  struct strew_items items; /* gathered, with or without weights */
  struct strew_groups groups;
  struct strew_outputs out;
  struct strew_outputs grad_out;
  struct strew_array grad_table;   /* optional, where there are grad_weights */
  struct strew_array distinct_ids; /* optional, with count: int64, and they make grad_table compact */
  struct strew_array count;
  struct strew_array grad_weights; /* optional */
  int reducer;
};

STREW_C_API int strew_bag_backward(const struct strew_bag_backward_call* call);

enum strew_wanted { strew_both, strew_src_only, strew_weights_only };

struct strew_weighted_scatter_backward_call {
  struct strew_how how;
  struct strew_array src;
  struct strew_array weights;
  struct strew_array index;
  struct strew_outputs out;
  struct strew_outputs grad_out;
  struct strew_array grad_src; /* one of these two is optional */
  struct strew_array grad_weights;
  int reducer;
};

STREW_C_API int strew_weighted_scatter_backward(const struct strew_weighted_scatter_backward_call* call);

enum strew_update { strew_add, strew_put };

struct strew_index_update_call {
  struct strew_how how;
  struct strew_array src;
  struct strew_array index;
  struct strew_array out;
  int update; /* a strew_update */
};

STREW_C_API int strew_index_update(const struct strew_index_update_call* call);

struct strew_make_plan_call {
  struct strew_how how;
  struct strew_array index;
  int64_t group_count;
  struct strew_plan** plan; /* receives the plan, which strew_free_plan frees */
};

STREW_C_API int strew_make_plan(const struct strew_make_plan_call* call);
STREW_C_API void strew_free_plan(struct strew_plan* plan);

#ifdef __cplusplus
}
#endif

#endif
