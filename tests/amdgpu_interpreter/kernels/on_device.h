// The GPU's side of case.h.
#pragma once

#define INLINE __attribute__((device, always_inline)) inline
#define CALLED __attribute__((device, noinline))
#define CONSTANT __attribute__((constant)) const
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(group_size, group_size))) void

#include "report.h"

extern __attribute__((shared, aligned(16))) u8 shared_memory[];

struct Place {
    u32 index;
    u64 *next_report;

    INLINE void report(Report report) {
        *next_report = report.bits;
        next_report += threads;
    }

    template <class T>
    INLINE T *shared() {
        return (T *)shared_memory;
    }

    INLINE void barrier() {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        __builtin_amdgcn_s_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    }

    // For loops that wait. The interpreter must cope without being told.
    INLINE void spin() {}
};

#define ENTRY(entry, body)                                                                             \
    KERNEL entry(Inputs *__restrict__ inputs, u64 *__restrict__ common, u64 *__restrict__ reports) {   \
        u32 index = __builtin_amdgcn_workgroup_id_x() * group_size + __builtin_amdgcn_workitem_id_x(); \
        Thread t{{index, reports + index}, inputs, common};                                            \
        body(t);                                                                                       \
    }
