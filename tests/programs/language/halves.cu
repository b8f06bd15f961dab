// Half and bfloat16 arithmetic, alone and in pairs. Older targets emulate what sm_80 has natively.
// builds: sm80 cuda12
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "math_table.h"

using T = float;

template <class Pair>
__device__ double both(Pair pair) {
    return __dadd_rn(__low2float(pair), __dmul_rn(3, __high2float(pair)));
}

template <class H, class Pair>
void operators(const char *name) {
    printf("-- %s\n", name);
    auto operands = float_operands<T>();
    EXACT(T, H(a));
    EXACT(T, H(double(a) * b));
    EXACT(T, H(int(a)));
    EXACT(int, H(a));
    EXACT(T, H(a) + H(b));
    EXACT(T, H(a) - H(b));
    EXACT(T, H(a) * H(b));
    EXACT(T, __hneg(__habs(H(a))));
    EXACT(T, __hmax(H(a), H(b)));
    EXACT(T, __hmin_nan(H(a), H(b)));
    EXACT(T, __hadd_sat(H(a), H(b)));
    EXACT(int, (H(a) < H(b)) + 2 * (H(a) == H(b)) + 4 * __hgeu(H(a), H(b)) + 8 * __hisnan(H(a)) + 16 * __hisinf(H(a)));
    EXACT(double, both(Pair(H(a), H(b)) + Pair(H(b), H(c))));
    EXACT(double, both(__lowhigh2highlow(Pair(H(a), H(b)) * Pair(H(c), H(a)))));
    EXACT(double, both(__hgt2(Pair(H(a), H(b)), Pair(H(b), H(c)))));
    EXACT(double, both(__hmax2(Pair(H(a), H(b)), Pair(H(b), H(c)))));
#if __CUDA_ARCH_LIST__ >= 800
    constexpr double ulp = std::is_same_v<H, half> ? 0x1p13 : 0x1p16;
    EXACT(T, __hfma(H(a), H(b), H(c)));
    EXACT(T, __hfma_relu(H(a), H(b), H(c)));
    EXACT(double, both(__hfma2(Pair(H(a), H(b)), Pair(H(b), H(c)), Pair(H(c), H(a)))));
    EXACT(T, hfloor(H(a)) + hrint(H(b)));
    WITHIN(ulp / 8, 1e-3, -9, 9, H(a) / H(b));
    WITHIN(ulp / 8, 1e-3, 0, 99, hsqrt(H(a)) + hrsqrt(H(b)));
    WITHIN(ulp / 8, 1e-3, -5, 5, hexp(H(a)));
    WITHIN(ulp / 8, 1, 0, 99, hlog(H(a)));
    WITHIN(ulp / 8, 1, -3, 3, hsin(H(a)));
#endif
}

void conversions() {
    auto operands = float_operands<T>();
    EXACT(T, __float2half_rz(a));
    EXACT(T, __float2half_ru(a));
    EXACT(T, __float2half_rd(a));
    EXACT(T, __float2bfloat16_rz(a));
    EXACT(T, __float2bfloat16_ru(a));
    EXACT(double, both(__floats2half2_rn(a, b)));
    EXACT(double, both(__floats2bfloat162_rn(a, b)));
    EXACT(int, __half2int_rd(a) ^ __half2short_rn(b) ^ __half2uint_ru(c));
}

int main() {
    operators<half, half2>("half");
    operators<nv_bfloat16, nv_bfloat162>("bfloat16");
    conversions();
}
