// Relocatable device code: functions, variables and templates shared with a second unit.
// builds: rdc cuda12-rdc
// flags: include/linked_unit.cu
#include "linked_unit.h"

__device__ int offsets[4] = {100, 200, 300, 400};

// The other unit has a private function and variable with these names too.
static __device__ int secret = 1;
static __device__ __noinline__ int helper(int x) {
    return x + secret;
}

__device__ int call_back(int x) {
    return twice(helper(x));
}

__global__ void here(int *out) {
    int t = threadIdx.x;
    out[t] = transform(t) + scale * helper(t) + twice(t);
    if (t == 0) printf("first unit\n");
}

int main() {
    Array<int> out(40);
    here<<<1, 40>>>(out);
    print_exact("here", out);
    int larger = 1000;
    CHECK(cudaMemcpyToSymbol(scale, &larger, sizeof larger));
    there<<<1, 40>>>(out);
    print_exact("there", out);
}
