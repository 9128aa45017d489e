/* What compare.py needs beyond the C interface: cases that show what C++ can compose, facts about the build, the
 * memory floor and the file readers. */
#ifndef STREW_BENCH_H
#define STREW_BENCH_H

#include "strew_c.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reduces relu(table[ids[i]] + addend[i]). */
struct strew_relu_message_call {
  struct strew_how how;
  struct strew_array table;
  struct strew_array ids;
  struct strew_array addend;
  struct strew_groups groups;
  struct strew_outputs out;
  int reducer;
};

STREW_C_API int strew_relu_message(const struct strew_relu_message_call* call);

/* Reduces by four reducers in one pass. */
struct strew_fused_statistics_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array mean;
  struct strew_array min;
  struct strew_array max;
  struct strew_array stddev;
};

STREW_C_API int strew_fused_statistics(const struct strew_fused_statistics_call* call);

/* GNN layers without their dense parts. x, y and z are the operands, and edge e runs from s to t. */
enum strew_layer_kind {
  strew_graph_sum,  /* the sum of x[s] */
  strew_gine,       /* of relu(x[s] + y[e]) */
  strew_schnet,     /* of x[s] * y[e] * z[e] */
  strew_gat,        /* attention to x[s], by the scores leaky_relu(y[s] + z[t]) */
  strew_gatv2,      /* by <z, leaky_relu(x[s] + y[t])> */
  strew_transformer /* by <y[s], z[t]> */
};

/* Runs a layer forward, and then backward if grad_out is given. */
struct strew_layer_call {
  struct strew_how how;
  int layer;
  const struct strew_graph* graph;
  struct strew_array operands[3];
  struct strew_array gradients[3]; /* one for each operand, even without grad_out */
  double factor;                   /* the slope of leaky_relu, or the scale of a transformer's scores */
  struct strew_array out;
  struct strew_array stats; /* for attention */
  struct strew_array grad_out;
};

STREW_C_API int strew_layer(const struct strew_layer_call* call);

/* What the library runs on, and what built it. */
STREW_C_API const char* strew_instruction_set(void);
STREW_C_API const char* strew_compiler(void);

/* Returns the thread count of the OpenMP runtime that the library is bound to, or 0 without OpenMP. */
STREW_C_API int strew_openmp_threads(void);

/* Bytes a second that the threads read from memory just now, as strew-bench measures it. */
STREW_C_API int strew_read_bandwidth(int threads, double* bandwidth);

/* The arrays are valid until this thread reads another file. */
struct strew_edge_list {
  const int64_t* sources;
  const int64_t* targets;
  int64_t edges;
  int64_t source_count;
  int64_t target_count;
  const char* notices; /* a line for each choice that the reader made */
};

/* Reads a file as strew-bench --graph does. */
STREW_C_API int strew_read_graph(const char* path, struct strew_edge_list* graph);

/* Reads a file with a bag of ids on each line, as an edge from each id to its bag. */
STREW_C_API int strew_read_bags(const char* path, struct strew_edge_list* graph);

#ifdef __cplusplus
}
#endif

#endif
