// The benchmark's kernels as a HIP programmer would build them, with AMD's own headers and device library.

// The headers are older than this clang, which no longer defines their name for the size of a wave.
#ifdef __GFX9__
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#define __HIPCC_RTC__
#include <hip_device.h>

#define GLOBAL
#define INDEX int
#define USES_WARPS
#define global_x() int(blockIdx.x * blockDim.x + threadIdx.x)
#define global_y() int(blockIdx.y * blockDim.y + threadIdx.y)

#define INFINITY __builtin_inff()
// HIP's plain shuffle is its cheapest.
#define __shfl_xor_sync(members, value, mask) __shfl_xor(value, mask)

extern "C" {
#include "../kernels/applications.cuh"
#include "../kernels/arithmetic.cuh"
#include "../kernels/cooperative.cuh"
#include "../kernels/dense.cuh"
#include "../kernels/irregular.cuh"
#include "../kernels/memory.cuh"
#include "../kernels/overhead.cuh"
}
