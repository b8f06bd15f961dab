// The little that a workload needs from CUDA or OpenCL. A worker links one implementation.
// Every failure throws std::runtime_error.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace device {

// A device pointer or a cl_mem; either is passed to a kernel as one pointer.
using Buffer = std::shared_ptr<void>;
using Argument = std::vector<std::byte>;

struct Extent {
    Extent(int x, int y = 1) : x(x), y(y) {}
    unsigned x, y;
};

struct Launch {
    std::string kernel;
    Extent grid, block;
    // The kernel works with any block size, so a runtime that can choose its own may try that too.
    bool any_block;
    std::vector<Argument> arguments;
};

// Starts the device and gives its name.
std::string open();

// How many ways the runtime has of running a launch; each is timed, and the best counts.
extern const int variants;
inline int variant = 0;

Buffer allocate(size_t bytes);
std::shared_ptr<void> allocate_pinned(size_t bytes);
void write(const Buffer &to, const void *from, size_t bytes);
void read(void *to, const Buffer &from, size_t bytes);
void copy(const Buffer &to, const Buffer &from, size_t bytes);

// Gives a function that queues the launch.
std::function<void()> prepare(Launch launch);
void synchronize();

}  // namespace device
