//! What the driver says about a pointer.

use super::*;
use CUpointer_attribute as A;

/// Bytes that the driver does not write stay zero.
#[track_caller]
fn one(address: u64, attribute: A) -> u64 {
    get(|value: *mut u64| cuPointerGetAttribute(value as u64, attribute, address))
}

/// Bytes that the driver does not write stay `0xff`.
#[track_caller]
fn many<const N: usize>(address: u64, mut attributes: [A; N]) -> [u64; N] {
    let mut values = [u64::MAX; N];
    let places = values.each_mut().map(address_mut);
    ok(cuPointerGetAttributes(
        N as u32,
        attributes.as_mut_ptr(),
        super::address(&places),
        address,
    ));
    values
}

const UNWRITTEN_HALF: u64 = 0xffff_ffff << 32;

cases!(
    fn each_kind_has_its_memory_type() {
        let kinds = [device(), pinned(), managed(), registered_of(SIZE)];
        is(
            kinds.map(|address| one(address + 8, A::MEMORY_TYPE)),
            [2, 1, 2, 1],
        );
        is(
            kinds.map(|address| one(address + 8, A::IS_MANAGED)),
            [0, 0, 1, 0],
        );
        is(
            kinds.map(|address| one(address + 8, A::SYNC_MEMOPS)),
            [0, 0, 1, 0],
        );
    }

    fn any_byte_leads_to_its_allocation() {
        for start in [device(), pinned(), managed()] {
            let last = start + SIZE as u64 - 1;
            is(
                [A::RANGE_START_ADDR, A::RANGE_SIZE, A::DEVICE_POINTER]
                    .map(|which| one(last, which)),
                [start, SIZE as u64, last],
            );
            is(
                [A::DEVICE_ORDINAL, A::MAPPED, A::ACCESS_FLAGS].map(|which| one(last, which)),
                [0, 1, 3],
            );
            is(
                get2(|base, size| cuMemGetAddressRange_v2(base, size, last)),
                (start, SIZE),
            );
        }
    }

    fn a_pointer_knows_its_context() {
        let (other, foreign) = Context::with(0, device);
        is(
            [foreign, device()].map(|address| one(address, A::CONTEXT) as CUcontext),
            [other.0, current()],
        );
    }

    fn only_device_memory_has_no_host_pointer() {
        for address in [pinned() + 4, managed() + 4] {
            is(one(address, A::HOST_POINTER), address);
        }
        is(
            cuPointerGetAttribute(ANY, A::HOST_POINTER, device()),
            E::INVALID_VALUE,
        );
        is(many(device(), [A::HOST_POINTER]), [0]);
    }

    fn buffer_ids_are_never_reused() {
        let first = device();
        let id = one(first, A::BUFFER_ID);
        is(one(first + 4, A::BUFFER_ID), id);
        ok(cuMemFree_v2(first));
        holds(one(device(), A::BUFFER_ID) != id);
    }

    fn a_mapping_contains_its_allocation() {
        let address = device();
        let base = one(address, A::MAPPING_BASE_ADDR);
        holds(base <= address && address + SIZE as u64 <= base + one(address, A::MAPPING_SIZE));
    }

    fn unknown_pointers_are_invalid() {
        let (past_the_end, freed) = (device() + SIZE as u64, device());
        ok(cuMemFree_v2(freed));
        for address in [0, pageable(), past_the_end, freed, u64::MAX] {
            is(
                cuPointerGetAttribute(ANY, A::MEMORY_TYPE, address),
                E::INVALID_VALUE,
            );
            is(cuMemGetAddressRange_v2(ANY, ANY, address), E::NOT_FOUND);
        }
    }

    fn the_plural_query_has_defaults_for_unknown_pointers() {
        let address = pageable();
        is(
            many(
                address,
                [A::CONTEXT, A::DEVICE_POINTER, A::HOST_POINTER, A::BUFFER_ID],
            ),
            [0, 0, address, 0],
        );
        is(
            many(address, [A::MEMORY_TYPE, A::IS_MANAGED]),
            [UNWRITTEN_HALF; 2],
        );
        is(
            many(address, [A::DEVICE_ORDINAL])[0] as i32,
            CU_DEVICE_INVALID,
        );
        is(
            many(address, [A::RANGE_START_ADDR, A::RANGE_SIZE]),
            [u64::MAX; 2],
        );
    }

    fn the_plural_query_accepts_a_null_pointer() {
        is(
            many(0, [A::MEMORY_TYPE, A::HOST_POINTER]),
            [UNWRITTEN_HALF, 0],
        );
    }

    fn narrow_attributes_write_four_bytes() {
        is(
            many(
                managed(),
                [A::MEMORY_TYPE, A::IS_MANAGED, A::DEVICE_ORDINAL],
            ),
            [2, 1, 0].map(|low| UNWRITTEN_HALF | low),
        );
    }

    fn bad_attributes_and_results_are_invalid() {
        let address = device();
        is(cuPointerGetAttribute(ANY, A(0), address), E::INVALID_VALUE);
        is(cuPointerGetAttribute(ANY, A(99), address), E::INVALID_VALUE);
        is(
            cuPointerGetAttribute(NULL, A::MEMORY_TYPE, address),
            E::INVALID_VALUE,
        );
        is(
            cuPointerGetAttributes(0, ANY, ANY, address),
            E::INVALID_VALUE,
        );
        is(
            cuPointerGetAttributes(1, NULL, NULL, address),
            E::INVALID_VALUE,
        );
    }

    fn only_the_device_pointer_and_range_need_a_context() {
        let address = device();
        elsewhere(|| {
            is(one(address, A::MEMORY_TYPE), 2);
            is(
                cuPointerGetAttribute(ANY, A::DEVICE_POINTER, address),
                E::INVALID_CONTEXT,
            );
            is(
                cuMemGetAddressRange_v2(ANY, ANY, address),
                E::INVALID_CONTEXT,
            );
        });
    }

    fn only_sync_memops_can_be_set() {
        let (memory, yes) = (pinned(), 1u32);
        ok(cuPointerSetAttribute(address(&yes), A::SYNC_MEMOPS, memory));
        is(one(memory, A::SYNC_MEMOPS), 1);
        is(
            cuPointerSetAttribute(address(&yes), A::MEMORY_TYPE, memory),
            E::INVALID_VALUE,
        );
        is(
            cuPointerSetAttribute(address(&yes), A::SYNC_MEMOPS, pageable()),
            E::INVALID_VALUE,
        );
    }

    fn a_variable_is_its_own_range() {
        let (address, size) = global(module(), c"table");
        is(
            get2(|base, size| cuMemGetAddressRange_v2(base, size, address + 4)),
            (address, size),
        );
        is(
            [A::RANGE_START_ADDR, A::MEMORY_TYPE].map(|which| one(address + 4, which)),
            [address, 2],
        );
    }
);
