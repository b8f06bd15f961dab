// Launches and copies. They are reported apart from the kernels, outside the geometric mean.
#include <cstring>

#include "../worker/workload.h"

static void count_launches(Workload &w) {
    auto &counter = w.upload(std::vector<unsigned>{0});
    auto launches = std::make_shared<unsigned>();
    w.launch("count", 1, 32, counter);
    w.steps.push_back([=] { ++*launches; });
    w.expect(counter, 0, everywhere, [=](int) { return *launches; });
}

WORKLOAD(launch, "launch") {
    count_launches(w);
}

WORKLOAD(launch_and_wait, "launch") {
    count_launches(w);
    w.steps.push_back(device::synchronize);
}

static Array<unsigned> &copy_source(Workload &w) {
    w.bytes = w.pick(1 << 20, 1 << 26, 1 << 26);
    return w.random<unsigned>(w.bytes / 4, 0, 0x1p32);
}

static std::shared_ptr<void> allocate_pageable(size_t bytes) {
    return {malloc(bytes), free};
}

static void copy_to_device(Workload &w, std::shared_ptr<void> allocate(size_t)) {
    auto &in = copy_source(w), &out = w.output<unsigned>(in.host.size());
    auto host = allocate(w.bytes);
    memcpy(host.get(), in.host.data(), w.bytes);
    w.steps.push_back([&, host] { device::write(out.buffer, host.get(), w.bytes); });
    w.expect(out, 0, everywhere, [&](int i) { return in[i]; });
}

static void copy_to_host(Workload &w, std::shared_ptr<void> allocate(size_t)) {
    auto &in = copy_source(w);
    auto host = allocate(w.bytes);
    memset(host.get(), 0, w.bytes);
    w.steps.push_back([&, host] { device::read(host.get(), in.buffer, w.bytes); });
    w.check = [&, host] {
        if (memcmp(host.get(), in.host.data(), w.bytes)) throw std::runtime_error("the copy differs");
    };
}

WORKLOAD(pageable_to_device, "copy") {
    copy_to_device(w, allocate_pageable);
}

WORKLOAD(device_to_pageable, "copy") {
    copy_to_host(w, allocate_pageable);
}

WORKLOAD(pinned_to_device, "copy") {
    copy_to_device(w, device::allocate_pinned);
}

WORKLOAD(device_to_pinned, "copy") {
    copy_to_host(w, device::allocate_pinned);
}

WORKLOAD(device_to_device, "copy") {
    auto &in = copy_source(w), &out = w.output<unsigned>(in.host.size());
    w.steps.push_back([&] { device::copy(out.buffer, in.buffer, w.bytes); });
    w.expect(out, 0, everywhere, [&](int i) { return in[i]; });
}
