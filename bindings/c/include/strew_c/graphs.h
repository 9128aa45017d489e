/* Graphs, message passing and attention. An edge e runs from the source s to the target t. */
#ifndef STREW_C_GRAPHS_H
#define STREW_C_GRAPHS_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct strew_graph;

struct strew_make_graph_call {
  struct strew_how how;
  struct strew_array source;
  struct strew_array target;
  int64_t source_count;
  int64_t target_count;
  struct strew_array order;   /* optional, int64: receives the caller's number of each of the graph's edges */
  struct strew_graph** graph; /* receives the graph, which strew_free_graph frees */
};

STREW_C_API int strew_make_graph(const struct strew_make_graph_call* call);
STREW_C_API void strew_free_graph(struct strew_graph* graph);

/* An array, and for a backward verb the gradient to write. */
struct strew_operand {
  struct strew_array values;
  struct strew_array gradient;
};

enum strew_message {
  strew_source,          /* x[s] */
  strew_weighted_source, /* y[e] * x[s], with y in the graph's order of edges, and with the leading extents of x */
  strew_product,         /* x[s] * y[e], with y in the caller's order */
  strew_relu_of_sum      /* relu(x[s] + y[e]), likewise */
};

struct strew_messages {
  int message; /* a strew_message */
  struct strew_operand x;
  struct strew_operand y;
};

/* Reduces the messages to each target. */
struct strew_propagate_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_messages messages;
  struct strew_outputs out;
  int reducer;
};

STREW_C_API int strew_propagate(const struct strew_propagate_call* call);

enum strew_statistics { strew_with_variance, strew_without_variance };

/* Reduces them by several reducers in one pass. */
struct strew_propagate_statistics_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_messages messages;
  struct strew_array sum;
  struct strew_array min;
  struct strew_array max;
  struct strew_array variance; /* optional, since it takes most of the time */
};

STREW_C_API int strew_propagate_statistics(const struct strew_propagate_statistics_call* call);

enum strew_gradients { strew_of_x, strew_of_x_and_y };

struct strew_propagate_backward_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_messages messages; /* The gradient of y is optional. */
  struct strew_array old;         /* for strew_min and strew_max under strew_include_self */
  struct strew_array grad_out;
  int reducer;
};

STREW_C_API int strew_propagate_backward(const struct strew_propagate_backward_call* call);

/* x has a row for each source, and y one for each target. Sums run over the last axis. */
enum strew_score {
  strew_dot_score,  /* factor * sum(x[s] * y[t]) */
  strew_gat_score,  /* leaky_relu(x[s] + y[t], factor) */
  strew_gatv2_score /* sum(a * leaky_relu(x[s] + y[t], factor)), with an a of [1, heads, d] */
};

struct strew_scores {
  int score; /* a strew_score */
  struct strew_operand x;
  struct strew_operand y;
  struct strew_operand a;
  double factor;
};

/* Writes the scores, in the graph's order of edges. */
struct strew_score_edges_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_scores scores;
  struct strew_array out;
};

STREW_C_API int strew_score_edges(const struct strew_score_edges_call* call);

struct strew_score_edges_backward_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_scores scores;
  struct strew_array grad_out;
};

STREW_C_API int strew_score_edges_backward(const struct strew_score_edges_backward_call* call);

/* Adds up values[s] for each target, weighted by the softmax of the scores. Under strew_gatv2_score, x holds the
 * values. */
struct strew_attention_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_scores scores;
  struct strew_operand values;
  struct strew_array out;
  struct strew_array stats;
};

STREW_C_API int strew_attention(const struct strew_attention_call* call);

struct strew_attention_backward_call {
  struct strew_how how;
  const struct strew_graph* graph;
  struct strew_scores scores;
  struct strew_operand values;
  struct strew_array out;
  struct strew_array stats;
  struct strew_array grad_out;
};

STREW_C_API int strew_attention_backward(const struct strew_attention_backward_call* call);

#ifdef __cplusplus
}
#endif

#endif
