/* Embedding tables. */
#ifndef STREW_C_TABLES_H
#define STREW_C_TABLES_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct strew_quantize_call {
  struct strew_array table;
  struct strew_array out; /* quantised, with the table's extents */
};

STREW_C_API int strew_quantize(const struct strew_quantize_call* call);

/* A list of tables, or of an optimiser's states. It does not own their elements. */
struct strew_table_set;

struct strew_make_tables_call {
  struct strew_how how;
  const struct strew_array* views; /* one for each feature, all of one type */
  int64_t count;
  struct strew_table_set** tables; /* receives the tables, which strew_free_tables frees */
};

STREW_C_API int strew_make_tables(const struct strew_make_tables_call* call);
STREW_C_API void strew_free_tables(struct strew_table_set* tables);

/* The bags of all features, and how each is pooled. Weights, out, grad_out and an optimiser's states are float32, or
 * float64 beside tables of float64. */
struct strew_bags {
  const struct strew_table_set* tables;
  struct strew_array ids;
  struct strew_array weights; /* optional */
  const int64_t* padding;     /* optional: the id whose look-ups are left out */
  struct strew_array offsets; /* features * batch + 1, of the ids' type */
  int reducer;                /* a strew_reducer with one output. An update takes strew_sum, _mean or _sqrt_n. */
};

struct strew_embedding_bags_call {
  struct strew_how how;
  struct strew_bags bags;
  struct strew_array out;
};

STREW_C_API int strew_embedding_bags(const struct strew_embedding_bags_call* call);

enum strew_rule { strew_sgd, strew_adagrad, strew_rowwise_adagrad, strew_adam };

/* No member that the rule reads has a default. */
struct strew_optimizer {
  int rule;                                /* a strew_rule */
  const struct strew_table_set* states[2]; /* none, the sums, or Adam's means and squares */
  int64_t step;                            /* from 1. But for Adam, 0 leaves the counting to the tables. */
  double rate;
  double epsilon;
  double beta1;
  double beta2;
  double weight_decay;
  uint64_t seed; /* for the rounding of 16-bit tables */
};

struct strew_embedding_bags_update_call {
  struct strew_how how;
  struct strew_bags bags;
  struct strew_array grad_out;
  struct strew_optimizer optimizer;
};

STREW_C_API int strew_embedding_bags_update(const struct strew_embedding_bags_update_call* call);

#ifdef __cplusplus
}
#endif

#endif
