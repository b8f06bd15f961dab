// The device, through the CUDA runtime.
#include <dlfcn.h>

#include <stdexcept>

#include "../cuda_only/cuda.h"

// The five words in which the kernels differ from plain CUDA; see cuda_as_opencl.cl.
#define GLOBAL
#define INDEX int
#define USES_WARPS
#define global_x() int(blockIdx.x * blockDim.x + threadIdx.x)
#define global_y() int(blockIdx.y * blockDim.y + threadIdx.y)

extern "C" {
#include "../kernels/applications.cuh"
#include "../kernels/arithmetic.cuh"
#include "../kernels/cooperative.cuh"
#include "../kernels/dense.cuh"
#include "../kernels/irregular.cuh"
#include "../kernels/memory.cuh"
#include "../kernels/overhead.cuh"
}

namespace device {

std::string open() {
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, 0));
    return properties.name;
}

const int variants = 1;

Buffer allocate(size_t bytes) {
    void *pointer;
    check(cudaMalloc(&pointer, bytes));
    return {pointer, cudaFree};
}

std::shared_ptr<void> allocate_pinned(size_t bytes) {
    void *pointer;
    check(cudaMallocHost(&pointer, bytes));
    return {pointer, cudaFreeHost};
}

void write(const Buffer &to, const void *from, size_t bytes) {
    check(cudaMemcpy(to.get(), from, bytes, cudaMemcpyHostToDevice));
}

void read(void *to, const Buffer &from, size_t bytes) {
    check(cudaMemcpy(to, from.get(), bytes, cudaMemcpyDeviceToHost));
}

void copy(const Buffer &to, const Buffer &from, size_t bytes) {
    check(cudaMemcpy(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice));
}

std::function<void()> prepare(Launch launch) {
    // The worker exports its symbols, and a kernel's host-side stub stands for the kernel.
    void *kernel = dlsym(RTLD_DEFAULT, launch.kernel.c_str());
    if (!kernel) throw std::runtime_error("no kernel named " + launch.kernel);
    auto owner = std::make_shared<Launch>(std::move(launch));
    std::vector<void *> arguments;
    for (Argument &argument : owner->arguments) arguments.push_back(argument.data());
    return [=]() mutable {
        dim3 grid(owner->grid.x, owner->grid.y), block(owner->block.x, owner->block.y);
        check(cudaLaunchKernel(kernel, grid, block, arguments.data()));
    };
}

void synchronize() {
    check(cudaDeviceSynchronize());
}

}  // namespace device
