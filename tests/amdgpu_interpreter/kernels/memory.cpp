// Loads, stores and atomics in each kind of memory, and threads that wait for each other.
#include "case.h"

// Every width, at addresses that the compiler cannot follow from a store to its load.
INLINE void widths(Thread &t, u8 *memory) {
    u32 zero = opaque(0), a = t.in<u32>(0), b = t.in<u32>(1), c = t.in<u32>(2);
    u8 *same = memory + 16 * zero;
#define AT(T, pointer, offset) (*(T *)((pointer) + (offset)))
#define NEXT() ({ asm volatile("" ::: "memory"); })
    using Two = Vector<u32, 2>;
    using Four = Vector<u32, 4>;
    using Shorts = Vector<i16, 2>;
    struct Three {
        u32 x, y, z;
    };
    AT(Four, memory, 0) = Four{a, b, c, ~a}, NEXT();
    AT(Two, memory, 16) = Two{~b, ~c}, NEXT();
    AT(u32, memory, 24) = a + b, NEXT();
    AT(u16, memory, 28) = c, NEXT();
    AT(u16, memory, 30) = c >> 16, NEXT();
    AT(u8, memory, 1) = b, NEXT();
    AT(u8, memory, 6) = c >> 16, NEXT();
    AT(Three, memory, 32) = {c, a, b}, NEXT();
    AT(u32, memory, 44) = c * 3, AT(u32, memory, 52) = c * 5, NEXT();
    AT(u32, memory, 48) = c * 7, NEXT();
    AT(u64, memory, 56) = t.in<u64>(2), AT(u64, memory, 72) = t.in<u64>(1), NEXT();

    Four four = AT(Four, same, 16);
    CHECK(four.x), CHECK(four.y), CHECK(four.z), CHECK(four.w), NEXT();
    Three three = AT(Three, same, 0);
    CHECK(three.x), CHECK(three.y), CHECK(three.z), NEXT();
    CHECK(AT(u64, same, 32)), NEXT();
    CHECK(AT(u32, same, 40)), NEXT();
    CHECK(AT(u32, same, 44) - AT(u32, same, 52)), NEXT();
    CHECK(AT(u64, same, 56) - AT(u64, same, 72)), NEXT();
    CHECK(i32(AT(u8, same, 9))), CHECK(i32(AT(i8, same, 21))), NEXT();
    CHECK(i32(AT(u16, same, 10))), CHECK(i32(AT(i16, same, 22))), NEXT();
    CHECK(Shorts{AT(i16, same, 8), AT(i16, same, 20)} + as<Shorts>(c)), NEXT();
    CHECK(Shorts{AT(u8, same, 8), AT(i8, same, 20)} + as<Shorts>(c)), NEXT();
    CHECK(Shorts{AT(i8, same, 8), AT(u8, same, 20)} + as<Shorts>(c)), NEXT();
    u64 unaligned;
    __builtin_memcpy(&unaligned, same + c % 40, sizeof unaligned);
    CHECK(unaligned);
}

constexpr u32 bytes_each = 80;

INLINE u8 *in_global(Thread &t) {
    return (u8 *)t.common + t.index * bytes_each;
}

INLINE u8 *in_shared(Thread &t) {
    return t.shared<u8>() + t.item() * bytes_each;
}

CASE(global) {
    widths(t, in_global(t));
}

CASE(lds) {
    widths(t, in_shared(t));
}

CASE(scratch) {
    alignas(16) u8 memory[bytes_each + 16];
    widths(t, memory + opaque(0) * 16);
}

CASE(flat) {
    alignas(16) u8 memory[bytes_each];
    u32 choice = t.in<u32>(2) % 3;
    widths(t, opaque(choice == 0 ? memory : choice == 1 ? in_shared(t) : in_global(t)));
}

template <class T>
INLINE void strided(Thread &t) {
    T *mine = t.shared<T>() + t.item(), *other = t.shared<T>() + (t.item() + 77) % group_size;
    mine[0] = t.in<T>(2), mine[1024] = t.in<T>(0);
    t.barrier();
    CHECK(other[0] - other[1024]);
    t.barrier();
}

CASE(lds_strides) {
    strided<u32>(t), strided<u64>(t);
}

CASE(barriers_after_exits) {
    if (t.item() >= 64) return;
    u32 sum = t.in<u32>(2);
    for (u32 distance = 1; distance < 64; distance *= 2) sum += t.from(t.item() ^ distance, sum) * distance;
    CHECK(sum);
}

#define ATOMIC(operation, ...) __scoped_atomic_##operation(__VA_ARGS__, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

template <class T>
INLINE void integer_atomics(Thread &t, T *at) {
    T a = t.in<T>(0), b = t.in<T>(1), c = t.in<T>(2);
    // Once for its result and once without, which are different instructions.
#define TWICE(operation) *at = a, CHECK(ATOMIC(operation, at, b)), ATOMIC(operation, at, c), CHECK(*(volatile T *)at)
    TWICE(fetch_add), TWICE(fetch_sub), TWICE(fetch_and), TWICE(fetch_or), TWICE(fetch_xor);
    TWICE(fetch_min), TWICE(fetch_max), TWICE(exchange_n);
    *at = a;
    CHECK(__atomic_compare_exchange_n(at, &b, c, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    CHECK(b), CHECK(__atomic_load_n(at, __ATOMIC_ACQUIRE));
    T expected = t.index % 2 ? c : a;
    __atomic_compare_exchange_n(at, &expected, T(~b), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    CHECK(*(volatile T *)at);
}

template <class T>
INLINE void float_atomics(Thread &t, T *at) {
    T a = t.in<T>(0), b = t.in<T>(1), c = t.in<T>(2);
    TWICE(fetch_add);
    if (a == a && b == b && c == c && b != 0 && c != 0) TWICE(fetch_min), TWICE(fetch_max);
}

INLINE u32 increment(u32 *at, u32 limit) {
    u32 old = *at;
    return *at = old >= limit ? 0 : old + 1, old;
}

INLINE u32 decrement(u32 *at, u32 limit) {
    u32 old = *at;
    return *at = old == 0 || old > limit ? limit : old - 1, old;
}

INLINE void atomics(Thread &t, u8 *memory) {
    integer_atomics(t, (u32 *)memory), integer_atomics(t, (i32 *)memory);
    integer_atomics(t, (u64 *)memory), integer_atomics(t, (i64 *)memory);
    float_atomics(t, (f32 *)memory), float_atomics(t, (f64 *)memory);
    u32 *word = (u32 *)memory, limit = t.in<u32>(1);
#define COUNT(name, plain) \
    GPU(__builtin_amdgcn_atomic_##name(word, limit, __ATOMIC_RELAXED, "agent"), plain(word, limit))
    *word = t.in<u32>(0), CHECK(COUNT(inc32, increment)), COUNT(inc32, increment), CHECK(*(volatile u32 *)word);
    *word = t.in<u32>(0), CHECK(COUNT(dec32, decrement)), COUNT(dec32, decrement), CHECK(*(volatile u32 *)word);
    *(volatile u64 *)memory = 0;
}

CASE(global_atomics) {
    atomics(t, in_global(t));
}

CASE(lds_atomics) {
    atomics(t, in_shared(t));
}

CASE(flat_atomics) {
    atomics(t, opaque(t.in<u32>(2) % 2 ? in_shared(t) : in_global(t)));
}

// The compiler sums these across a wave first, so they also test lane operations by its reading of them.
CASE(contended_atomics) {
    u32 value = t.in<u32>(2), *words = (u32 *)t.common, *counter = t.shared<u32>();
    *counter = 0;
    t.barrier();
    if (value % 3) {
        ATOMIC(fetch_add, &words[0], value), ATOMIC(fetch_xor, &words[1], value);
        ATOMIC(fetch_max, &words[2], value), ATOMIC(fetch_add, &t.common[2], t.in<u64>(2));
        ATOMIC(fetch_add, (f32 *)&words[3], f32(value % 16));
        ATOMIC(fetch_add, (u16 *)&words[8] + value % 5, u16(value));
        // Each thread reserves a range, and the ranges must tile the whole.
        u32 length = value % 4, start = ATOMIC(fetch_add, counter, length);
        for (u32 i = 0; i < length; i++) ATOMIC(fetch_add, &words[16 + start + i], 1u);
    }
}

INLINE void wait_until(Thread &t, u64 *at, u64 value) {
    while (__atomic_load_n(at, __ATOMIC_ACQUIRE) < value) t.spin();
}

CASE(waiting_for_a_later_wave) {
    if (t.item() == group_size - 1) __atomic_store_n(&t.common[t.group()], 1, __ATOMIC_RELEASE);
    if (t.item() < 64) wait_until(t, &t.common[t.group()], 1);
    CHECK(t.index);
}

CASE(waiting_for_every_group) {
    for (u64 round = 1; round <= 3; round++) {
        t.common[1 + t.index] = t.in<u64>(round - 1);
        for (u64 phase = 2 * round - 1; phase <= 2 * round; phase++) {
            t.barrier();
            if (t.item() == 0) {
                __atomic_fetch_add(t.common, 1, __ATOMIC_RELEASE);
                wait_until(t, t.common, phase * (threads / group_size));
            }
            t.barrier();
            if (phase % 2) CHECK(t.common[threads - t.index]);
        }
    }
}
