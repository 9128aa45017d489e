// The one source file of strew::cuda_compiled.
#include <strew/src.cuh>
