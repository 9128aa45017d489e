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

#ifdef __cplusplus
}
#endif

#endif
