// The inline assembly that hand-tuned CUDA code commonly holds.
// builds: default cuda12
#include "table.h"

using T = unsigned;

#define ASM(text)                                     \
    [=] {                                             \
        T d;                                          \
        asm(text : "=r"(d) : "r"(a), "r"(b), "r"(c)); \
        return d;                                     \
    }()

__device__ uint4 multiply_add_96(T a, T b, T c) {
    uint4 r;
    asm("mad.lo.cc.u32 %0, %4, %5, %6;\n"
        "madc.hi.cc.u32 %1, %4, %5, %6;\n"
        "addc.u32 %2, 0, 0;\n"
        "sub.cc.u32 %3, %4, %5;\n"
        "subc.u32 %3, %3, %6;"
        : "=&r"(r.x), "=&r"(r.y), "=&r"(r.z), "=&r"(r.w)
        : "r"(a), "r"(b), "r"(c));
    return r;
}

__device__ T through_shared(T a) {
    __shared__ T slots[96];
    T address = __cvta_generic_to_shared(&slots[threadIdx.x]), result;
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(a) : "memory");
    asm volatile("ld.shared.s8 %0, [%1+2];" : "=r"(result) : "r"(address) : "memory");
    return result;
}

int main() {
    auto operands = integer_operands<T>();
    EXACT(T, ASM("lop3.b32 %0, %1, %2, %3, 0xe8;") + ASM("lop3.b32 %0, %1, %2, %3, 0x96;"));
    EXACT(T, ASM("prmt.b32 %0, %1, %2, %3;"));
    EXACT(T, ASM("bfe.u32 %0, %1, 5, 9;") + ASM("bfe.s32 %0, %2, 20, 15;"));
    EXACT(T, ASM("bfi.b32 %0, %1, %2, 7, 11;"));
    EXACT(T, ASM("bfind.u32 %0, %1;") + 64 * ASM("bfind.shiftamt.s32 %0, %2;"));
    EXACT(T, ASM("shl.b32 %0, %1, %2;") ^ ASM("shr.s32 %0, %1, %3;"));
    EXACT(T, ASM("mov.u32 %0, %%lanemask_lt;") + 3 * ASM("mov.u32 %0, %%lanemask_ge;"));
    EXACT(T, ASM("{ .reg .pred p; setp.lt.s32 p, %1, %2; mov.u32 %0, 7; @!p mov.u32 %0, 9; }"));
    EXACT(T, ASM("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, l}; }"));
    EXACT(T, ASM("{ .reg .pred p; .reg .u32 n; and.b32 n, %1, 7; again: sub.u32 n, n, 2; setp.gt.s32 p, n, 0; "
                 "@p bra again; mov.u32 %0, n; }"));
    EXACT(T, ASM("cvt.sat.u8.s32 %0, %1;") + ASM("slct.u32.s32 %0, %1, %2, %3;"));
    EXACT(uint4, multiply_add_96(a, b, c));
    EXACT(T, through_shared(a));
}
