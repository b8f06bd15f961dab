// Two units, as CALLEE says. The kernel needs a function and a variable of the other.
#ifdef CALLEE
__device__ int bias = 100;

__device__ int triple(int value) {
    return 3 * value;
}
#else
extern __device__ int bias;
__device__ int triple(int value);

extern "C" __global__ void run(int *out) {
    out[threadIdx.x] = triple(threadIdx.x) + bias;
}
#endif
