// The device, through OpenCL. The kernels' source lies beside the executable, in kernels.cl.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "device.h"

namespace device {

static cl_context context;
static cl_command_queue queue;
// With 32-bit and with 64-bit thread indices. The narrow ones can cost this runtime gathers and scatters.
static cl_program programs[2];

static void check(cl_int error) {
    if (error) throw std::runtime_error("OpenCL error " + std::to_string(error));
}

// Calls one of the functions that return an object and report errors through their last argument.
template <class Function, class... Arguments>
static auto create(Function function, Arguments... arguments) {
    cl_int error;
    auto object = function(arguments..., &error);
    check(error);
    return object;
}

static cl_mem memory(const Buffer &buffer) {
    return static_cast<cl_mem>(buffer.get());
}

static cl_program build_program(cl_device_id id, const std::string &index_type) {
    std::ifstream file(std::filesystem::read_symlink("/proc/self/exe").replace_filename("kernels.cl"));
    std::string source(std::istreambuf_iterator<char>(file), {});
    const char *text = source.c_str();
    cl_program program = create(clCreateProgramWithSource, context, 1, &text, nullptr);
    // nvcc fuses multiplications and additions by default, so the peer may too.
    std::string options = "-cl-std=CL3.0 -cl-mad-enable -cl-uniform-work-group-size -DINDEX=" + index_type;
    if (clBuildProgram(program, 1, &id, options.c_str(), nullptr, nullptr)) {
        std::vector<char> log(1 << 20);
        clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
        throw std::runtime_error(log.data());
    }
    return program;
}

std::string open() {
    cl_platform_id platform;
    cl_device_id id;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &id, nullptr));
    context = create(clCreateContext, nullptr, 1, &id, nullptr, nullptr);
    queue = create(clCreateCommandQueueWithProperties, context, id, nullptr);
    programs[0] = build_program(id, "int");
    programs[1] = build_program(id, "long");
    char name[256], version[256];
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr));
    check(clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof version, version, nullptr));
    return std::string(name) + " " + version;
}

// Each program with the block size that CUDA gets, then each with the runtime's own choice.
const int variants = 4;

Buffer allocate(size_t bytes) {
    return {create(clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, nullptr), clReleaseMemObject};
}

std::shared_ptr<void> allocate_pinned(size_t bytes) {
    void *pointer = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    if (!pointer) check(CL_OUT_OF_HOST_MEMORY);
    return {pointer, [](void *pointer) { clSVMFree(context, pointer); }};
}

void write(const Buffer &to, const void *from, size_t bytes) {
    check(clEnqueueWriteBuffer(queue, memory(to), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr));
}

void read(void *to, const Buffer &from, size_t bytes) {
    check(clEnqueueReadBuffer(queue, memory(from), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr));
}

void copy(const Buffer &to, const Buffer &from, size_t bytes) {
    check(clEnqueueCopyBuffer(queue, memory(from), memory(to), 0, 0, bytes, 0, nullptr, nullptr));
}

std::function<void()> prepare(Launch launch) {
    std::vector<std::shared_ptr<_cl_kernel>> kernels;
    for (cl_program program : programs) {
        kernels.emplace_back(create(clCreateKernel, program, launch.kernel.c_str()), clReleaseKernel);
        for (size_t i = 0; i < launch.arguments.size(); i++)
            check(clSetKernelArg(kernels.back().get(), i, launch.arguments[i].size(), launch.arguments[i].data()));
    }
    return [=] {
        size_t local[] = {launch.block.x, launch.block.y};
        size_t global[] = {launch.grid.x * local[0], launch.grid.y * local[1]};
        bool runtime_chooses = launch.any_block && variant >= 2;
        check(clEnqueueNDRangeKernel(queue, kernels[variant % 2].get(), global[1] > 1 ? 2 : 1, nullptr, global,
                                     runtime_chooses ? nullptr : local, 0, nullptr, nullptr));
    };
}

void synchronize() {
    check(clFinish(queue));
}

}  // namespace device
