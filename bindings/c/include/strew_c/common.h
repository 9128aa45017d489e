/* What all verbs share: arrays, items, groups, policies and errors. */
#ifndef STREW_C_COMMON_H
#define STREW_C_COMMON_H

#include <stddef.h>
#include <stdint.h>

/* Rises with every change to this header that breaks a compiled caller. It is also the shared library's version. */
#define STREW_C_VERSION 2

#define STREW_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

enum strew_status { strew_ok, strew_failed, strew_bad_shape, strew_bad_index, strew_out_of_memory };

enum strew_type {
  strew_float32,
  strew_float64,
  strew_float16,
  strew_bfloat16,
  strew_int32,
  strew_int64,
  strew_quantized8,
  strew_quantized4,
  strew_int8,
  strew_int16,
  strew_uint8,
  strew_quantized8_first,
  strew_quantized4_first
};

enum strew_grouping {
  strew_by_index,
  strew_by_sorted_index,
  strew_by_offsets,
  strew_by_starts,
  strew_by_size,
  strew_by_plan,
  strew_by_lengths
};

enum strew_reducer {
  strew_sum,
  strew_mean,
  strew_max,
  strew_argmax,
  strew_min,
  strew_argmin,
  strew_prod,
  strew_sqrt_n,
  strew_first,
  strew_last,
  strew_logsumexp,
  strew_variance,
  strew_stddev
};

enum strew_form {
  strew_stored,            /* values[i] */
  strew_gathered,          /* values[ids[i]] */
  strew_weighted_gathered, /* weights[i] * values[ids[i]] */
  strew_expanded           /* values[group of i], where ids holds the groups' offsets */
};

enum strew_policy { strew_par, strew_seq, strew_cuda };

enum strew_option {
  strew_include_self = 1,
  strew_keep_empty = 2,
  strew_skip_out_of_range = 4,
  strew_unchecked = 8,
  strew_split_ties = 16,
  strew_scale_by_frequency = 32,
  strew_along_dim = 64,   /* dim counts even if it is 0 */
  strew_population = 128, /* a variance divides by the count, not by one less */
  strew_no_wait = 256     /* strew_cuda returns once the work is on the stream: see strew_synchronize */
};

enum { strew_max_rank = 8, strew_max_outputs = 2 };

/* A source of device memory, in the order of a stream: a block may come back while work on that stream is still to use
 * it. `allocate` aligns to 256 bytes, as cudaMalloc does, and returns null if it fails. The functions and their context
 * must outlive every block. */
struct strew_allocator {
  void* context;
  void* (*allocate)(void* context, size_t bytes, int device, void* stream);
  void (*deallocate)(void* context, void* block, size_t bytes, int device, void* stream);
};

struct strew_how {
  int policy;  /* a strew_policy */
  int threads; /* optional: the most that strew_par may use */
  int options; /* a sum of strew_option */
  int dim;     /* the reduced axis, if not 0 or under strew_along_dim */

  /* For strew_cuda. The device is current during the call, and only then. */
  int device;
  void* stream;                          /* optional: a cudaStream_t of that device */
  const struct strew_allocator* scratch; /* optional: for what a call gives back before it returns */
  const struct strew_allocator* handles; /* optional: for what a handle, such as a plan, holds until it is freed */
};

/* Strides count elements. A quantised table has the extents of its floats, and no strides: its rows follow one another
 * in torch's layout, with the scale and bias last. The _first formats have them first, as FBGEMM's tables on a CPU do.
 */
struct strew_array {
  void* data;
  int type; /* a strew_type */
  int rank;
  int64_t extents[strew_max_rank];
  int64_t strides[strew_max_rank];
};

/* The values, and for strew_argmin and strew_argmax then their positions, which are int64. */
struct strew_outputs {
  struct strew_array at[strew_max_outputs];
};

/* Weights and a verb's output have the type of the values, or float32 if those are quantised. */
struct strew_items {
  int form; /* a strew_form, which says what else is read */
  struct strew_array values;
  struct strew_array ids;
  struct strew_array weights;
  const int64_t* padding; /* optional: the id whose items are left out */
};

struct strew_plan;

struct strew_groups {
  int grouping;                  /* a strew_grouping */
  struct strew_array ids;        /* the index, offsets, starts or lengths, of the same type as the items' ids */
  int64_t size;                  /* for strew_by_size; for an index, optionally the number of groups */
  const struct strew_plan* plan; /* for strew_by_plan */
};

/* The message of this thread's last failure. */
STREW_C_API const char* strew_last_error(void);

/* Returns the STREW_C_VERSION of the library, for callers that load it without this header. */
STREW_C_API int strew_c_version(void);

/* Returns the version of strew, as 10000 * major + 100 * minor + patch. */
STREW_C_API int strew_version(void);

/* Returns 1 if the library has any kernel for strew_cuda, and else 0. It does not look for a device. */
STREW_C_API int strew_has_cuda(void);

/* Under strew_cuda, waits for the stream. Then fails if the device has kept a fault, such as a bad id, from a call
 * under strew_no_wait. Any later call on that device may report the fault first, and then does nothing else. */
STREW_C_API int strew_synchronize(const struct strew_how* how);

#ifdef __cplusplus
}
#endif

#endif
