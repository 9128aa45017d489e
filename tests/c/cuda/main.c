/* The C interface on CUDA, from C: streams, allocators, handles, devices, and a status for each kind of mistake. */
#define _GNU_SOURCE

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <strew_c.h>
#include <string.h>

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define EXPECT_FAILURE(call, status, words) EXPECT((call) == (status) && strstr(strew_last_error(), words) != NULL)

enum { items = 1000, groups = 37, width = 3 };

static int failures = 0;

static void expect(int holds, int line, const char* text) {
  if (!holds) fprintf(stderr, "line %d failed: %s; the last error was: %s\n", line, text, strew_last_error());
  failures += !holds;
}

/* These two come before the runtime's, so that a caller can seem to be on a device that the machine lacks. */
enum { pretended_device = 63 };
static int is_on_pretended_device = 0;

cudaError_t cudaGetDevice(int* device) {
  cudaError_t (*next)(int*);
  *(void**)&next = dlsym(RTLD_NEXT, "cudaGetDevice");
  *device = pretended_device;
  return is_on_pretended_device ? cudaSuccess : next(device);
}

cudaError_t cudaSetDevice(int device) {
  cudaError_t (*next)(int);
  *(void**)&next = dlsym(RTLD_NEXT, "cudaSetDevice");
  const cudaError_t code = device == pretended_device ? cudaSuccess : next(device);
  if (code == cudaSuccess) is_on_pretended_device = device == pretended_device;
  return code;
}

static cudaStream_t stream;

struct ledger {
  int is_exhausted;
  int blocks;
  size_t in_use;
};

static void* allocate(void* context, size_t bytes, int device, void* on) {
  struct ledger* books = context;
  void* block = NULL;
  EXPECT(device == 0 && on == stream && !is_on_pretended_device);
  if (books->is_exhausted) return NULL;
  EXPECT(cudaMallocAsync(&block, bytes, on) == cudaSuccess);
  ++books->blocks;
  books->in_use += bytes;
  return block;
}

static void deallocate(void* context, void* block, size_t bytes, int device, void* on) {
  EXPECT(device == 0 && on == stream);
  EXPECT(cudaFreeAsync(block, on) == cudaSuccess);
  ((struct ledger*)context)->in_use -= bytes;
}

/* The values are small integers, so that every order of adding gives the same bits. */
static float values[items * width];
static int64_t ids[items];
static float expected[groups * width];
static void *device_values, *device_ids, *device_sums;

static void copy(void* to, const void* from, size_t bytes) {
  EXPECT(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream) == cudaSuccess);
  EXPECT(cudaStreamSynchronize(stream) == cudaSuccess);
}

static void set_id(int position, int64_t id) { copy((int64_t*)device_ids + position, &id, sizeof id); }

/* Whether the device has the CPU's sums. It spoils them for the next time. */
static int has_sums(void) {
  float sums[groups * width];
  copy(sums, device_sums, sizeof sums);
  EXPECT(cudaMemsetAsync(device_sums, 0xFF, sizeof sums, stream) == cudaSuccess);
  return memcmp(sums, expected, sizeof sums) == 0;
}

static struct strew_reduce_call sum_of(void* src, void* index, void* out) {
  struct strew_reduce_call call = {.reducer = strew_sum};
  call.items.values = (struct strew_array){src, strew_float32, 2, {items, width}, {width, 1}};
  call.groups.ids = (struct strew_array){index, strew_int64, 1, {items}, {1}};
  call.out.at[0] = (struct strew_array){out, strew_float32, 2, {groups, width}, {width, 1}};
  return call;
}

static struct strew_reduce_call on_cpu(void) { return sum_of(values, ids, expected); }

static struct strew_reduce_call on_cuda(int options) {
  struct strew_reduce_call call = sum_of(device_values, device_ids, device_sums);
  call.how = (struct strew_how){.policy = strew_cuda, .options = options, .stream = stream};
  return call;
}

/* Makes a plan of the call's index, which then takes the index's place. */
static int use_plan(struct strew_reduce_call* call, struct strew_plan** plan) {
  const struct strew_make_plan_call make = {call->how, call->groups.ids, groups, plan};
  const int status = strew_make_plan(&make);
  if (status == strew_ok) call->groups = (struct strew_groups){.grouping = strew_by_plan, .plan = *plan};
  return status;
}

static void test_streams(void) {
  struct strew_reduce_call call = on_cuda(0);
  float sums[groups * width];
  EXPECT(strew_reduce(&call) == strew_ok);
  /* This copy does not wait for the stream, so the call must have. */
  EXPECT(cudaMemcpy(sums, device_sums, sizeof sums, cudaMemcpyDeviceToHost) == cudaSuccess);
  EXPECT(memcmp(sums, expected, sizeof sums) == 0 && has_sums());

  call = on_cuda(strew_no_wait);
  EXPECT(strew_reduce(&call) == strew_ok && strew_synchronize(&call.how) == strew_ok && has_sums());

  /* A capture has only the work on its stream, and fails if that waits. */
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  const struct strew_reduce_call waiting = on_cuda(0);
  EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  EXPECT(strew_reduce(&call) == strew_ok);
  EXPECT_FAILURE(strew_reduce(&waiting), strew_failed, "captured");
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaSuccess && !has_sums());
  EXPECT(cudaGraphInstantiateWithFlags(&runnable, graph, 0) == cudaSuccess);
  EXPECT(cudaGraphLaunch(runnable, stream) == cudaSuccess && has_sums());
  EXPECT(cudaGraphExecDestroy(runnable) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
}

static void test_allocators(void) {
  struct ledger scratch = {0}, handles = {0};
  const struct strew_allocator for_scratch = {&scratch, allocate, deallocate};
  struct strew_allocator for_handles = {&handles, allocate, deallocate};
  struct strew_reduce_call call = on_cuda(strew_no_wait);
  call.how.scratch = &for_scratch;
  call.how.handles = &for_handles;
  EXPECT(strew_reduce(&call) == strew_ok && has_sums());
  EXPECT(scratch.blocks == 1 && scratch.in_use == 0 && handles.blocks == 0);

  struct strew_plan* plan = NULL;
  scratch.is_exhausted = 1;
  EXPECT_FAILURE(strew_reduce(&call), strew_out_of_memory, "bytes of device memory");
  scratch.is_exhausted = 0;
  handles.is_exhausted = 1;
  EXPECT(use_plan(&call, &plan) == strew_out_of_memory && plan == NULL && scratch.in_use == 0);
  handles.is_exhausted = 0;

  EXPECT(use_plan(&call, &plan) == strew_ok && handles.in_use > 0);
  EXPECT(strew_reduce(&call) == strew_ok && has_sums());
  for_handles = (struct strew_allocator){0}; /* The plan has a copy. */
  strew_free_plan(plan);
  EXPECT(scratch.in_use == 0 && handles.in_use == 0);

  call = on_cuda(0);
  call.how.scratch = &for_handles;
  EXPECT_FAILURE(strew_reduce(&call), strew_failed, "allocate and deallocate");
}

static void test_bad_ids(void) {
  struct strew_reduce_call call = on_cuda(0);
  set_id(5, groups);
  EXPECT_FAILURE(strew_reduce(&call), strew_bad_index, "[5] = 37");

  call = on_cuda(strew_no_wait);
  EXPECT(strew_reduce(&call) == strew_ok);
  EXPECT_FAILURE(strew_synchronize(&call.how), strew_bad_index, "[5] = 37");
  EXPECT(strew_synchronize(&call.how) == strew_ok);

  EXPECT(strew_reduce(&call) == strew_ok);
  set_id(5, ids[5]);
  EXPECT_FAILURE(strew_reduce(&call), strew_bad_index, "an earlier call's");
  EXPECT(strew_reduce(&call) == strew_ok && has_sums());
}

static void test_bad_calls(void) {
  struct strew_reduce_call call = on_cuda(0);
  int reaches_host = 0;
  call.items.values.data = values;
  EXPECT(cudaDeviceGetAttribute(&reaches_host, cudaDevAttrPageableMemoryAccess, 0) == cudaSuccess);
  if (!reaches_host) EXPECT_FAILURE(strew_reduce(&call), strew_failed, "host memory");

  call = on_cuda(0);
  call.out.at[0].extents[1] = 1;
  EXPECT(strew_reduce(&call) == strew_bad_shape);

  call = on_cuda(0);
  call.reducer = strew_mean;
  EXPECT_FAILURE(strew_reduce(&call), strew_failed, "STREW_C_KERNELS");
}

static void test_devices(void) {
  struct strew_reduce_call call = on_cuda(0);
  call.how.device = 1000;
  EXPECT_FAILURE(strew_reduce(&call), strew_failed, "device 1000");

  struct ledger books = {0};
  const struct strew_allocator checks_device = {&books, allocate, deallocate};
  call = on_cuda(0);
  call.how.scratch = &checks_device;
  cudaSetDevice(pretended_device);
  EXPECT(strew_reduce(&call) == strew_ok && books.blocks == 1 && is_on_pretended_device);
  books.is_exhausted = 1;
  EXPECT(strew_reduce(&call) == strew_out_of_memory && is_on_pretended_device);
  cudaSetDevice(0);
  EXPECT(has_sums());
}

static void test_handles_of_both_back_ends(void) {
  struct strew_reduce_call host = on_cpu(), device = on_cuda(0);
  struct strew_plan *host_plan = NULL, *device_plan = NULL;
  EXPECT(use_plan(&host, &host_plan) == strew_ok && use_plan(&device, &device_plan) == strew_ok);
  EXPECT(strew_reduce(&host) == strew_ok && strew_reduce(&device) == strew_ok && has_sums());

  host.groups.plan = device_plan;
  device.groups.plan = host_plan;
  EXPECT_FAILURE(strew_reduce(&host), strew_failed, "plan was made for CUDA");
  EXPECT_FAILURE(strew_reduce(&device), strew_failed, "plan was made for the CPU");
  strew_free_plan(host_plan);
  strew_free_plan(device_plan);
}

int main(void) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;
  EXPECT(strew_has_cuda());

  for (int k = 0; k < items * width; ++k) values[k] = (float)(k % 19 - 7);
  for (int k = 0; k < items; ++k) ids[k] = k * k % groups;
  const struct strew_reduce_call reference = on_cpu();
  EXPECT(strew_reduce(&reference) == strew_ok);

  EXPECT(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  EXPECT(cudaMalloc(&device_values, sizeof values) == cudaSuccess);
  EXPECT(cudaMalloc(&device_ids, sizeof ids) == cudaSuccess);
  EXPECT(cudaMalloc(&device_sums, sizeof expected) == cudaSuccess);
  copy(device_values, values, sizeof values);
  copy(device_ids, ids, sizeof ids);

  test_streams();
  test_allocators();
  test_bad_ids();
  test_bad_calls();
  test_devices();
  test_handles_of_both_back_ends();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
  return failures != 0;
}
