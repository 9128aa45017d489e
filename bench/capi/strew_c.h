/* A plain C interface to strew, for callers such as Python's ctypes.
 *
 * Unless it says otherwise, a function returns 0, or else 1 and leaves a message for strew_last_error(). */
#ifndef STREW_C_H
#define STREW_C_H

#include <stdint.h>

#define STREW_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

enum strew_type { strew_float32, strew_float64, strew_float16, strew_bfloat16, strew_int32, strew_int64 };
enum strew_grouping { strew_by_index, strew_by_sorted_index, strew_by_offsets };
enum strew_reducer { strew_sum, strew_mean, strew_max, strew_argmax };

/* Contiguous and row-major. */
struct strew_array {
  void* data;
  int type; /* a strew_type */
  int64_t rows;
  int64_t width;
};

struct strew_reduction {
  struct strew_array items;
  struct strew_array groups; /* ids or offsets, of width 1 */
  struct strew_array out;    /* of the items' type */
  int64_t* positions;        /* shaped like out; only for strew_argmax */
  int grouping;              /* a strew_grouping */
  int reducer;               /* a strew_reducer */
  int threads;
};

/* strew::reduce under strew::par, with default options. Fails if the build has no kernel for these types. */
STREW_C_API int strew_reduce(const struct strew_reduction* reduction);

/* The message of this thread's last failure. */
STREW_C_API const char* strew_last_error(void);

/* What the library runs on, and what built it. */
STREW_C_API const char* strew_instruction_set(void);
STREW_C_API const char* strew_compiler(void);

/* Returns the thread count of the OpenMP runtime that the library is bound to, or 0 without OpenMP. */
STREW_C_API int strew_openmp_threads(void);

/* Bytes a second that the threads read from memory just now, as strew-bench measures it. */
STREW_C_API int strew_read_bandwidth(int threads, double* bandwidth);

struct strew_graph {
  const int64_t* ids; /* the target of each edge; valid until this thread reads another graph */
  int64_t items;
  int64_t groups;
};

/* Reads a file as strew-bench --graph does. */
STREW_C_API int strew_read_graph(const char* path, struct strew_graph* graph);

#ifdef __cplusplus
}
#endif

#endif
