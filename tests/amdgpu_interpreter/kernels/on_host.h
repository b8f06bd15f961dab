// The host's side of case.h. Threads are fibers, which take turns at barriers and in loops that wait.
#pragma once

#include <stdlib.h>
#include <ucontext.h>

#define INLINE inline
#define CALLED
#define CONSTANT const

#include "report.h"

struct Group {
    alignas(16) u8 memory[shared_bytes];
    u32 arrived, ended, phase;
};

struct Launch {
    void (*run_thread)(u32 index);
    Inputs *inputs;
    u64 *common;
    void (*record)(void *records, u32 thread, const Report *);
    void *records;

    struct Fiber {
        ucontext_t context;
        bool ended;
        u8 stack[1 << 16];
    } fibers[threads];
    Group groups[threads / group_size];
    ucontext_t scheduler;
};
static thread_local Launch *launch;

struct Place {
    u32 index;

    void report(Report report) { launch->record(launch->records, index, &report); }

    template <class T>
    T *shared() {
        return (T *)launch->groups[index / group_size].memory;
    }

    void spin() { swapcontext(&launch->fibers[index].context, &launch->scheduler); }

    void barrier() {
        Group &group = launch->groups[index / group_size];
        group.arrived++;
        for (u32 phase = group.phase; phase == group.phase; spin())
            if (group.arrived + group.ended == group_size) group.arrived = 0, group.phase++;
    }
};

inline void run_fiber(u32 index) {
    launch->run_thread(index);
    launch->fibers[index].ended = true;
    launch->groups[index / group_size].ended++;
}

inline void run_fibers() {
    for (u32 index = 0; index < threads; index++) {
        ucontext_t &context = launch->fibers[index].context;
        getcontext(&context);
        context.uc_stack = {launch->fibers[index].stack, 0, sizeof launch->fibers[index].stack};
        context.uc_link = &launch->scheduler;
        makecontext(&context, (void (*)())run_fiber, 1, index);
    }
    for (bool any = true; any;) {
        any = false;
        for (auto &fiber : launch->fibers)
            if (!fiber.ended) swapcontext(&launch->scheduler, &fiber.context), any = true;
    }
}

#define ENTRY(entry, body)                                                                               \
    extern "C" void entry(Inputs *inputs, u64 *common, decltype(Launch::record) record, void *records) { \
        launch = (Launch *)calloc(1, sizeof(Launch));                                                    \
        launch->run_thread = [](u32 index) {                                                             \
            Thread t{{index}, launch->inputs, launch->common};                                           \
            body(t);                                                                                     \
        };                                                                                               \
        launch->inputs = inputs, launch->common = common;                                                \
        launch->record = record, launch->records = records;                                              \
        run_fibers();                                                                                    \
        free(launch);                                                                                    \
    }
