// Prints the nanoseconds of this thread's processor time that a few kinds of call take, at best.
#include "check.h"

#include <algorithm>
#include <ctime>
#include <mutex>

static const char *ptx =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    ".entry nothing(.param .u64 a, .param .u64 b, .param .u32 n) { ret; }";

static double now() {
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

// The stream is held during a round. Otherwise a launch's cost depends on whether it finds the device asleep.
static std::mutex gate;
static void pass_gate(void *) {
    std::lock_guard<std::mutex> held(gate);
}

template <typename Call>
static void measure(const char *name, Call call) {
    constexpr int rounds = 100, calls = 256;
    double best = 1e18;
    for (int round = 0; round < rounds; round++) {
        gate.lock();
        check(cuLaunchHostFunc(nullptr, pass_gate, nullptr));
        double start = now();
        for (int index = 0; index < calls; index++) check(call());
        best = std::min(best, (now() - start) / calls);
        gate.unlock();
        check(cuCtxSynchronize());
    }
    printf("%s %.0f\n", name, best);
}

int main() {
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr memory, base;
    size_t size;
    int count = 1;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoadData(&module, ptx));
    check(cuModuleGetFunction(&kernel, module, "nothing"));
    check(cuMemAlloc(&memory, 256));
    void *arguments[] = {&memory, &memory, &count};
    CUlaunchConfig config = {1, 1, 1, 32, 1, 1};

    measure("cuCtxGetCurrent", [&] { return cuCtxGetCurrent(&context); });
    measure("cuMemGetAddressRange", [&] { return cuMemGetAddressRange(&base, &size, memory); });
    measure("cuLaunchKernel", [&] { return cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, arguments, 0); });
    measure("cuLaunchKernelEx", [&] { return cuLaunchKernelEx(&config, kernel, arguments, 0); });
}
