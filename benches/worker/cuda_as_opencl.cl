// Lets an OpenCL C compiler read the CUDA kernels, so that each algorithm is written once.
// INDEX, the type of thread indices, comes from the build options.

#define GLOBAL __global
#define USES_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#define global_x() ((INDEX)get_global_id(0))
#define global_y() ((INDEX)get_global_id(1))

#define __global__ __kernel
#define __device__ static inline
#define __shared__ __local
#define __restrict__ restrict
#define threadIdx ((long2)(get_local_id(0), get_local_id(1)))
#define blockIdx ((long2)(get_group_id(0), get_group_id(1)))
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define __shfl_xor_sync(members, value, mask) sub_group_shuffle_xor(value, mask)
#define atomicAdd atomic_add
#define make_float2 (float2)
#define make_float4 (float4)

#define expf exp
#define fabsf fabs
#define fmaf fma
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sinf sin
#define sqrtf sqrt
