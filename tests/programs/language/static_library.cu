// Device code in a static library, linked by nvcc and again by the driver. With no machine code in
// the build, nvcc also hands the driver all of libcudadevrt.
// builds: rdc
// flags: -arch compute_80
// library: -DIN_LIBRARY
#include <cuda.h>

#include <string>

#include "common.h"

struct Operation {
    __device__ virtual int apply(int x) const = 0;
};

using Step = int (*)(int);

extern "C" __device__ int triple(int x);
extern __device__ Step steps[2];
extern __device__ int *const chosen_factor;
__device__ Operation *make_operation(int amount);
__device__ int call_twice(Step step, int x);
__device__ Step template_address();

template <int N>
__device__ __noinline__ int add(int x) {
    return x + N;
}

#ifdef IN_LIBRARY

__device__ int factors[3] = {2, 3, 5};
__device__ int *const chosen_factor = factors + 1;
__device__ Step steps[2] = {triple, add<1>};

struct Shift : Operation {
    int amount;
    __device__ Shift(int amount) : amount(amount) {}
    __device__ int apply(int x) const override { return x << amount; }
};

__device__ int triple(int x) {
    return x * *chosen_factor;
}

__device__ Operation *make_operation(int amount) {
    return new Shift(amount);
}

__device__ int call_twice(Step step, int x) {
    return step(step(x));
}

__device__ Step template_address() {
    return add<1>;
}

#else

asm(".pushsection .rodata; .balign 8; library: .incbin \"" LIBRARY_FILE "\"; library_end: .popsection");
extern "C" const char library[], library_end[];

static __device__ int negate_and_bump(int x) {
    return 1 - 2 * x;
}

__global__ void use(int *out) {
    int t = threadIdx.x;
    Operation *operation = make_operation(t % 4);
    out[t] = operation->apply(steps[t % 2](t)) + call_twice(negate_and_bump, t) + *chosen_factor;
    out[t] += 1000 * (template_address() == Step(add<1>));
    free(operation);
}

const std::string caller = R"(.version 7.0
.target sm_80
.address_size 64
.extern .func (.param .b32 result) triple(.param .b32 x);
.visible .entry caller(.param .u64 out) {
    .reg .b64 at;
    .reg .b32 value;
    .param .b32 x, result;
    st.param.b32 [x], 14;
    call (result), triple, (x);
    ld.param.b32 value, [result];
    ld.param.u64 at, [out];
    st.u32 [at], value;
})";

template <class Function>
Function *driver_function(const char *name) {
    void *function;
    CHECK(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
    return reinterpret_cast<Function *>(function);
}

#define DRIVER(name, ...) CHECK(cudaError_t(driver_function<decltype(name)>(#name)(__VA_ARGS__)))

void link_with(const char *label, CUjitInputType kind, std::string input) {
    CUlinkState linker;
    DRIVER(cuLinkCreate, 0, nullptr, nullptr, &linker);
    DRIVER(cuLinkAddData, linker, CU_JIT_INPUT_PTX, (void *)caller.data(), caller.size() + 1, "", 0, nullptr, nullptr);
    DRIVER(cuLinkAddData, linker, kind, input.data(), input.size(), label, 0, nullptr, nullptr);
    void *image;
    DRIVER(cuLinkComplete, linker, &image, nullptr);
    CUmodule module;
    DRIVER(cuModuleLoadData, &module, image);
    DRIVER(cuLinkDestroy, linker);
    CUfunction function;
    DRIVER(cuModuleGetFunction, &function, module, "caller");
    Array<int> out(1);
    void *address = out, *arguments[] = {&address};
    DRIVER(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
    print_exact(label, out);
}

int main() {
    Array<int> out(40);
    use<<<1, 40>>>(out);
    print_exact("use", out);

    std::string archive(library, library_end);
    link_with("library", CU_JIT_INPUT_LIBRARY, archive);
    link_with("object", CU_JIT_INPUT_OBJECT, archive.substr(archive.find("\177ELF")));
    link_with("fatbin", CU_JIT_INPUT_FATBINARY, archive.substr(archive.find("\x50\xed\x55\xba")));
}

#endif
