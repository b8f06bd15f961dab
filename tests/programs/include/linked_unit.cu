// The second unit of language/linked.cu.
#include "linked_unit.h"

__constant__ int scale = 3;

static __device__ int secret = 50;
static __device__ __noinline__ int helper(int x) {
    return x * secret;
}

__device__ int transform(int x) {
    return helper(x) + offsets[x % 4] + call_back(x);
}

__global__ void there(int *out) {
    out[threadIdx.x] += twice(scale) + transform(threadIdx.x);
    if (threadIdx.x == 0) printf("second unit\n");
}
