//! Batches of copies, and what is kept of hints about managed memory.

use super::{graphs::zeros, pools::location, *};
use CUmem_advise as Advice;
use CUmem_range_attribute as A;
use CUmemLocationType as Place;
use CUmemcpySrcAccessOrder as Order;

const PAGE: usize = 64 << 10;

pub fn ordered(order: Order) -> CUmemcpyAttributes {
    CUmemcpyAttributes {
        srcAccessOrder: order,
        ..zeros()
    }
}

fn copy_words(
    stream: impl Argument<CUstream>,
    pairs: &[(u64, u64)],
    orders: &[(usize, Order)],
) -> CUresult {
    let (mut to, mut from): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let (mut starts, mut attributes): (Vec<_>, Vec<_>) = orders
        .iter()
        .map(|&(start, order)| (start, ordered(order)))
        .unzip();
    cuMemcpyBatchAsync_v2(
        to.as_mut_ptr(),
        from.as_mut_ptr(),
        vec![4; pairs.len()].as_mut_ptr(),
        pairs.len(),
        attributes.as_mut_ptr(),
        starts.as_mut_ptr(),
        orders.len(),
        stream,
    )
}

pub fn box_copy(to: u64, from: u64) -> CUDA_MEMCPY3D_BATCH_OP {
    let mut copy = CUDA_MEMCPY3D_BATCH_OP {
        extent: CUextent3D {
            width: 2,
            height: 2,
            depth: 2,
        },
        srcAccessOrder: Order::STREAM,
        ..zeros()
    };
    (copy.dst.type_, copy.src.type_) = (
        CUmemcpy3DOperandType::POINTER,
        CUmemcpy3DOperandType::POINTER,
    );
    (copy.dst.op.ptr.ptr, copy.src.op.ptr.ptr) = (to, from);
    (copy.src.op.ptr.rowLength, copy.src.op.ptr.layerHeight) = (4, 3);
    copy
}

#[track_caller]
fn range(attribute: A, address: u64, size: usize) -> i32 {
    get::<i32>(|value| cuMemRangeGetAttribute(value.cast(), 4, attribute, address, size))
}

cases!(
    fn a_batch_reads_each_source_when_it_is_told_to() {
        let (to, early, late, stream) = (device(), pageable(), pinned(), stream());
        poke(early, 1);
        in_stream(stream, move || poke(late, 2));
        ok(copy_words(
            stream,
            &[(to, early), (to + 4, late), (to + 8, late)],
            &[(0, Order::DURING_API_CALL), (1, Order::STREAM)],
        ));
        poke(early, 9);
        is(read::<u32>(to, 3), vec![1, 2, 2]);
    }

    fn bad_batches_are_refused() {
        let (pair, stream) = ((device(), device()), stream());
        is(
            copy_words(NULL, &[pair], &[(0, Order::STREAM)]),
            E::INVALID_VALUE,
        );
        is(
            copy_words(stream, &[pair], &[(0, Order::INVALID)]),
            E::INVALID_VALUE,
        );
        is(
            copy_words(stream, &[pair; 2], &[(1, Order::STREAM)]),
            E::INVALID_VALUE,
        );
        is(
            copy_words(stream, &[pair], &[(0, Order::STREAM), (1, Order::STREAM)]),
            E::INVALID_VALUE,
        );
        is(
            copy_words(stream, &[(0, pair.1)], &[(0, Order::STREAM)]),
            E::INVALID_VALUE,
        );
    }

    fn a_batch_copies_boxes() {
        let (to, from) = (device(), device());
        write(from, &Vec::from_iter(0..24u8));
        ok(cuMemcpy3DBatchAsync_v2(
            1,
            &mut box_copy(to, from),
            0,
            stream(),
        ));
        is(read::<u8>(to, 9), vec![0, 1, 4, 5, 12, 13, 16, 17, 0]);
    }

    // Newer than the driver that the other cases were checked on.
    #[ours]
    fn a_single_copy_may_have_attributes() {
        let (to, from, stream) = (device(), device(), stream());
        write(from, &Vec::from_iter(0..24u8));
        ok(cuMemcpy3DWithAttributesAsync(
            &mut box_copy(to, from),
            0,
            stream,
        ));
        ok(cuMemcpyWithAttributesAsync(
            to,
            from + 20,
            2,
            &mut ordered(Order::STREAM),
            stream,
        ));
        is(read::<u8>(to, 4), vec![20, 21, 4, 5]);
    }

    fn advice_holds_for_a_range_only_if_it_does_for_every_page() {
        let memory = managed_of(2 * PAGE);
        let answers = |size| {
            [A::READ_MOSTLY, A::PREFERRED_LOCATION, A::ACCESSED_BY]
                .map(|attribute| range(attribute, memory, size))
        };
        for advice in [
            Advice::SET_READ_MOSTLY,
            Advice::SET_PREFERRED_LOCATION,
            Advice::SET_ACCESSED_BY,
        ] {
            ok(cuMemAdvise(memory, PAGE, advice, 0));
        }
        is([answers(PAGE), answers(2 * PAGE)], [[1, 0, 0], [0, -2, -2]]);
        is(
            [A::PREFERRED_LOCATION_TYPE, A::PREFERRED_LOCATION_ID]
                .map(|it| range(it, memory, PAGE)),
            [1, 0],
        );
        for advice in [
            Advice::UNSET_READ_MOSTLY,
            Advice::UNSET_PREFERRED_LOCATION,
            Advice::UNSET_ACCESSED_BY,
        ] {
            ok(cuMemAdvise(memory, 2 * PAGE, advice, 0));
        }
        is(answers(PAGE), [0, -2, -2]);
        is(
            cuMemRangeGetAttribute(ANY, 8, A::READ_MOSTLY, memory, 4),
            E::INVALID_VALUE,
        );
        is(
            cuMemRangeGetAttribute(ANY, 4, A::READ_MOSTLY, device(), 4),
            E::INVALID_VALUE,
        );
    }

    fn the_last_prefetch_is_remembered() {
        let (memory, stream) = (managed_of(2 * PAGE), stream());
        is(range(A::LAST_PREFETCH_LOCATION, memory, PAGE), -2);
        let (mut addresses, mut sizes) = ([memory, memory + PAGE as u64], [PAGE; 2]);
        let mut places = [location(Place::HOST, 0), location(Place::DEVICE, 0)];
        ok(cuMemPrefetchBatchAsync(
            addresses.as_mut_ptr(),
            sizes.as_mut_ptr(),
            2,
            places.as_mut_ptr(),
            [0, 1].as_mut_ptr(),
            2,
            0,
            stream,
        ));
        ok(cuStreamSynchronize(stream));
        is(
            addresses.map(|address| range(A::LAST_PREFETCH_LOCATION, address, PAGE)),
            [-1, 0],
        );
        let mut answer = 0;
        let mut data = address_mut(&mut answer) as *mut c_void;
        ok(cuMemRangeGetAttributes(
            &mut data,
            &mut 4,
            &mut { A::LAST_PREFETCH_LOCATION },
            1,
            memory,
            2 * PAGE,
        ));
        is(answer, -2);
        ok(cuMemDiscardBatchAsync(
            addresses.as_mut_ptr(),
            sizes.as_mut_ptr(),
            2,
            0,
            stream,
        ));
        ok(cuStreamSynchronize(stream));
    }
);
