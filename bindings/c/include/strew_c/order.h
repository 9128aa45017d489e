/* Quantiles, top-k, sorting and scans within groups, and sums that depend on no order. */
#ifndef STREW_C_ORDER_H
#define STREW_C_ORDER_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct strew_quantile_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array out;
  double q; /* 0.5 for the median */
};

STREW_C_API int strew_quantile(const struct strew_quantile_call* call);

struct strew_quantile_backward_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array grad_out;
  struct strew_array grad_items;
  double q;
};

STREW_C_API int strew_quantile_backward(const struct strew_quantile_backward_call* call);

struct strew_top_k_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array values;    /* with [groups, k] in the place of the reduced axis */
  struct strew_array positions; /* int64, of the same shape */
};

STREW_C_API int strew_top_k(const struct strew_top_k_call* call);

struct strew_argsort_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array positions; /* int64 */
};

STREW_C_API int strew_argsort(const struct strew_argsort_call* call);

enum strew_scan_kind { strew_inclusive, strew_exclusive };

struct strew_scan_call {
  struct strew_how how;
  struct strew_array items;
  struct strew_groups groups;
  struct strew_array out;
  int reducer; /* a strew_reducer with one output */
  int kind;    /* a strew_scan_kind */
};

STREW_C_API int strew_scan(const struct strew_scan_call* call);

/* As strew_reduce, under the option order_free(). */
struct strew_order_free_reduce_call {
  struct strew_how how;
  struct strew_items items;
  struct strew_groups groups;
  struct strew_outputs out;
  int reducer; /* strew_sum, strew_mean or strew_sqrt_n */
};

STREW_C_API int strew_order_free_reduce(const struct strew_order_free_reduce_call* call);

#ifdef __cplusplus
}
#endif

#endif
