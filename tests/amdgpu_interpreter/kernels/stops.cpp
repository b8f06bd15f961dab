// Kernels that have no oracle: tests/clang_kernels/stops.rs says what each must do.
#include "case.h"

KERNEL load(volatile u32 *address) {
    *address;
}

KERNEL store(volatile u32 *address) {
    *address = 1;
}

KERNEL load_scratch(u64 index) {
    volatile u32 words[64];
    words[index];
}

KERNEL trap() {
    __builtin_trap();
}

KERNEL unknown_instruction() {
    asm volatile("v_cubeid_f32 v0, v0, v0, v0");
}

KERNEL unknown_modifier() {
    asm volatile("v_pk_add_u16 v0, v0, v0 neg_lo:[1,0]");
}

KERNEL unallocated_register() {
    // v_mov_b32 v200, 0, which the compiler does not see.
    asm volatile(".long 0x7e000280 | 200 << 17");
}

KERNEL read_unwritten(u32 *out) {
    volatile u32 word;
    out[0] = word;
    out[1] = *(volatile u32 *)shared_memory;
    asm volatile("v_mov_b32 %0, v7" : "=v"(out[2])::"v7");
}

// Answers each odd number that the host writes with the next one.
KERNEL answer_host(u32 *turn) {
    if (__builtin_amdgcn_workitem_id_x() || __builtin_amdgcn_workgroup_id_x()) return;
    for (u32 awaited = 1; awaited < 6; awaited += 2) {
        while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != awaited) __builtin_amdgcn_s_sleep(1);
        __atomic_store_n(turn, awaited + 1, __ATOMIC_RELEASE);
    }
}

KERNEL count(u32 *counters) {
    for (int i = 0; i < 100; i++)
        __atomic_fetch_add(&counters[__builtin_amdgcn_workitem_id_x() % 2], 1, __ATOMIC_RELAXED);
}

KERNEL wait_a_while() {
    for (u64 end = __builtin_readsteadycounter() + 1000; __builtin_readsteadycounter() < end;) continue;
    for (u64 start = __builtin_readcyclecounter(); __builtin_readcyclecounter() == start;) continue;
}

extern "C" __attribute__((global)) void indices(u32 (*out)[6][4][6]) {
    u32 x = __builtin_amdgcn_workgroup_id_x() * 3 + __builtin_amdgcn_workitem_id_x();
    u32 y = __builtin_amdgcn_workgroup_id_y() * 2 + __builtin_amdgcn_workitem_id_y();
    u32 z = __builtin_amdgcn_workgroup_id_z() * 4 + __builtin_amdgcn_workitem_id_z();
    (*out)[z][y][x] += 1;
}
