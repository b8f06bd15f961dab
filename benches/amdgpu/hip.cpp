// The device, through AMD's HIP runtime, with the kernels in the code object that HIP_KERNELS names.
#include <cstdlib>
#include <stdexcept>

#include "../worker/device.h"

// The runtime's package has no headers for the host.
extern "C" {
const char *hipGetErrorName(int error);
int hipDeviceGetName(char *name, int length, int device);
int hipDeviceSynchronize();
int hipMalloc(void **pointer, size_t bytes);
int hipFree(void *pointer);
int hipHostMalloc(void **pointer, size_t bytes, unsigned flags);
int hipHostFree(void *pointer);
int hipMemcpyHtoD(void *to, const void *from, size_t bytes);
int hipMemcpyDtoH(void *to, const void *from, size_t bytes);
int hipMemcpyDtoD(void *to, const void *from, size_t bytes);
int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **arguments,
                          void **extra);
}

namespace device {

static void *module;

static void check(int error) {
    if (error) throw std::runtime_error(hipGetErrorName(error));
}

std::string open() {
    const char *kernels = getenv("HIP_KERNELS");
    if (!kernels) throw std::runtime_error("HIP_KERNELS is not set");
    check(hipModuleLoad(&module, kernels));
    char name[256];
    check(hipDeviceGetName(name, sizeof name, 0));
    return name;
}

const int variants = 1;

Buffer allocate(size_t bytes) {
    void *pointer;
    check(hipMalloc(&pointer, bytes));
    return {pointer, hipFree};
}

std::shared_ptr<void> allocate_pinned(size_t bytes) {
    void *pointer;
    check(hipHostMalloc(&pointer, bytes, 0));
    return {pointer, hipHostFree};
}

void write(const Buffer &to, const void *from, size_t bytes) {
    check(hipMemcpyHtoD(to.get(), from, bytes));
}

void read(void *to, const Buffer &from, size_t bytes) {
    check(hipMemcpyDtoH(to, from.get(), bytes));
}

void copy(const Buffer &to, const Buffer &from, size_t bytes) {
    check(hipMemcpyDtoD(to.get(), from.get(), bytes));
}

std::function<void()> prepare(Launch launch) {
    void *kernel;
    check(hipModuleGetFunction(&kernel, module, launch.kernel.c_str()));
    return [kernel, launch]() mutable {
        std::vector<void *> arguments;
        for (Argument &argument : launch.arguments) arguments.push_back(argument.data());
        Extent grid = launch.grid, block = launch.block;
        check(hipModuleLaunchKernel(kernel, grid.x, grid.y, 1, block.x, block.y, 1, 0, nullptr, arguments.data(),
                                    nullptr));
    };
}

void synchronize() {
    check(hipDeviceSynchronize());
}

}  // namespace device
