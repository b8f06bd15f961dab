// The same as cuda.cu, in OpenCL.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cstdio>

static const char *source = R"(
    kernel void line(global float *out, float slope, int count) {
        int i = get_global_id(0);
        if (i < count) out[i] = slope * i + 1;
    })";

int main() {
    const int count = 4096;
    const size_t threads = count, block = 256;
    float slope = 2, last = 0;
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "line", nullptr);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(float), nullptr, nullptr);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clSetKernelArg(kernel, 1, sizeof slope, &slope);
    clSetKernelArg(kernel, 2, sizeof count, &count);
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, &block, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, out, CL_TRUE, (count - 1) * sizeof last, sizeof last, &last, 0, nullptr, nullptr);
    printf("%g\n", last);
    fflush(stdout);
    getchar();
}
