//! The heap of `malloc` in kernels. `tests/programs/language/heap.cu` uses it in earnest.

use super::*;

const KERNELS: &str = "
.extern .func (.param .b64 pointer) malloc(.param .b64 size);
.extern .func (.param .b64 pointer) __cuda_syscall_aligned_malloc(.param .b64 size, .param .b64 alignment);
.extern .func free(.param .b64 pointer);
.visible .entry take(.param .u64 out, .param .u64 size, .param .u64 alignment) {
    .reg .b64 value, at;
    .reg .pred plain;
    .param .b64 a, b, result;
    ld.param.u64 value, [size];
    st.param.b64 [a], value;
    ld.param.u64 value, [alignment];
    st.param.b64 [b], value;
    setp.eq.u64 plain, value, 0;
    @plain bra unaligned;
    call (result), __cuda_syscall_aligned_malloc, (a, b);
    ld.param.b64 value, [result];
    bra done;
unaligned:
    { .param .b64 c, other; ld.param.u64 value, [size]; st.param.b64 [c], value;
      call (other), malloc, (c); ld.param.b64 value, [other]; }
done:
    ld.param.u64 at, [out];
    st.u64 [at], value;
}
.visible .entry give(.param .u64 pointer) {
    .reg .b64 value;
    .param .b64 a;
    ld.param.u64 value, [pointer];
    st.param.b64 [a], value;
    call free, (a);
}";

const MIB: u64 = 1 << 20;

/// Allocates and frees through two different modules.
struct Heap([CUfunction; 2], u64);

impl Heap {
    fn new() -> Self {
        let load = |name| function(module_of(&format!("{PTX_HEADER}{KERNELS}")), name);
        Self([c"take", c"give"].map(load), device())
    }

    fn take(&self, size: u64, alignment: u64) -> u64 {
        ok(launch(self.0[0]).with(&[self.1, size, alignment]));
        read(self.1, 1)[0]
    }

    fn give(&self, pointer: u64) {
        ok(launch(self.0[1]).with(&[pointer]));
    }
}

cases!(
    fn modules_share_a_heap_that_merges_what_is_freed() {
        let (_context, heap) = (Context::on(0), Heap::new());
        let pointers = (0..9).map(|_| heap.take(MIB, 0));
        let pointers: Vec<_> = pointers.take_while(|&pointer| pointer != 0).collect();
        holds((6..=8).contains(&pointers.len()));
        is(heap.take(6 * MIB, 0), 0);
        pointers.into_iter().for_each(|pointer| heap.give(pointer));
        heap.give(0);
        holds(heap.take(6 * MIB, 0) != 0);
    }

    fn impossible_requests_give_null_but_empty_ones_do_not() {
        let (_context, heap) = (Context::on(0), Heap::new());
        for size in [9 * MIB, 1 << 32, 1 << 63] {
            is((size, heap.take(size, 0)), (size, 0));
        }
        is(heap.take(8, 48), 0);
        holds(heap.take(0, 0) != 0);
    }

    fn pointers_are_aligned() {
        let (_context, heap) = (Context::on(0), Heap::new());
        for alignment in [0, 1, 8, 16, 64, 4096, 1 << 16] {
            let pointer = heap.take(5, alignment);
            is(
                (alignment, pointer != 0, pointer % alignment.max(16)),
                (alignment, true, 0),
            );
        }
    }

    fn the_limit_can_be_set_until_a_kernel_has_used_the_heap() {
        let (_context, heap) = (Context::on(0), Heap::new());
        ok(cuCtxSetLimit(CUlimit::MALLOC_HEAP_SIZE, 32 << 20));
        holds(heap.take(24 * MIB, 0) != 0);
        is(
            cuCtxSetLimit(CUlimit::MALLOC_HEAP_SIZE, 64 << 20),
            E::INVALID_VALUE,
        );
        is(
            cuCtxSetLimit(CUlimit::MALLOC_HEAP_SIZE, 32 << 20),
            E::INVALID_VALUE,
        );
        is(heap.take(24 * MIB, 0), 0);
    }

    #[alone]
    #[ours]
    fn freeing_twice_is_a_fault() {
        let heap = Heap::new();
        let pointer = heap.take(100, 0);
        heap.give(pointer);
        heap.give(pointer);
        is(cuCtxSynchronize(), E::LAUNCH_FAILED);
    }
);
