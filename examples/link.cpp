// A driver API program that is linked against our library, and so needs no preloading:
//
//     nvcc link.cpp -o link -cudart none -L target/release -lcuda -Xlinker -rpath=$PWD/target/release
//     ./link
#include "check.h"

static const char *ptx = R"(
.version 7.0
.target sm_80
.address_size 64

.visible .entry squares(.param .u64 out)
{
    .reg .u32 %index, %square;
    .reg .u64 %address;
    ld.param.u64 %address, [out];
    mov.u32 %index, %tid.x;
    mul.lo.u32 %square, %index, %index;
    mad.wide.u32 %address, %index, 4, %address;
    st.u32 [%address], %square;
    ret;
}
)";

int main() {
    CUdevice device;
    CUcontext context;
    char name[256];
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDeviceGetName(name, sizeof name, device));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    printf("Running on %s\n", name);

    CUmodule module;
    CUfunction kernel;
    check(cuModuleLoadData(&module, ptx));
    check(cuModuleGetFunction(&kernel, module, "squares"));

    unsigned squares[8];
    CUdeviceptr out;
    void *arguments[] = {&out};
    check(cuMemAlloc(&out, sizeof squares));
    check(cuLaunchKernel(kernel, 1, 1, 1, 8, 1, 1, 0, nullptr, arguments, nullptr));
    check(cuMemcpyDtoH(squares, out, sizeof squares));
    check(cuDevicePrimaryCtxRelease(device));

    printf("squares:");
    for (unsigned square : squares) printf(" %u", square);
    printf("\n");
    return squares[7] == 49 ? 0 : 1;
}
