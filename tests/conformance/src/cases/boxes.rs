//! Copies in two and three dimensions.

use super::{copies::KINDS, *};
use CUmemorytype as Type;

/// A copy between two pitched buffers of any kind.
pub fn rectangle(
    (to, to_pitch): (u64, usize),
    (from, from_pitch): (u64, usize),
    width: usize,
    height: usize,
) -> CUDA_MEMCPY2D {
    CUDA_MEMCPY2D {
        dstMemoryType: Type::UNIFIED,
        dstDevice: to,
        dstPitch: to_pitch,
        srcMemoryType: Type::UNIFIED,
        srcDevice: from,
        srcPitch: from_pitch,
        WidthInBytes: width,
        Height: height,
        // SAFETY: the structure is plain data.
        ..unsafe { std::mem::zeroed() }
    }
}

/// A copy of 2 slices of 3 rows of 4 bytes, from slices of 5 rows of 8 to slices of 4 rows of 6.
fn cuboid(to: u64, from: u64) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D {
        dstMemoryType: Type::UNIFIED,
        dstDevice: to,
        dstPitch: 6,
        dstHeight: 4,
        srcMemoryType: Type::UNIFIED,
        srcDevice: from,
        srcPitch: 8,
        srcHeight: 5,
        WidthInBytes: 4,
        Height: 3,
        Depth: 2,
        // SAFETY: the structure is plain data.
        ..unsafe { std::mem::zeroed() }
    }
}

fn patterned(make: fn(usize) -> u64, size: usize) -> u64 {
    let address = make(size);
    write(address, &pattern(size));
    address
}

/// Copies a rectangle between origins in two buffers, and checks all of the destination.
#[track_caller]
pub fn check_rectangle(
    kinds: [fn(usize) -> u64; 2],
    width: usize,
    height: usize,
    copy: impl Fn(&CUDA_MEMCPY2D) -> CUresult,
) {
    let (to_pitch, from_pitch) = (width + 5, width + 3);
    let (to_size, from_size) = (to_pitch * (height + 2), from_pitch * (height + 2));
    let (to, from) = (kinds[0](to_size), patterned(kinds[1], from_size));
    let rectangle = rectangle((to, to_pitch), (from, from_pitch), width, height);
    ok(copy(&CUDA_MEMCPY2D {
        dstXInBytes: 1,
        dstY: 2,
        srcXInBytes: 3,
        srcY: 1,
        ..rectangle
    }));
    let (source, mut expected) = (pattern(from_size), vec![0; to_size]);
    for row in 0..height {
        expected[(row + 2) * to_pitch + 1..][..width]
            .copy_from_slice(&source[(row + 1) * from_pitch + 3..][..width]);
    }
    holds(read::<u8>(to, to_size) == expected);
}

fn pairs() -> impl Iterator<Item = [fn(usize) -> u64; 2]> {
    KINDS
        .into_iter()
        .flat_map(|to| KINDS.map(|from| [to, from]))
}

cases!(
    fn rectangles_are_copied_between_all_kinds() {
        pairs().for_each(|kinds| check_rectangle(kinds, 7, 5, |copy| cuMemcpy2DUnaligned_v2(copy)));
    }

    fn rectangles_are_copied_asynchronously_between_all_kinds() {
        let stream = stream();
        pairs().for_each(|kinds| {
            check_rectangle(kinds, 7, 5, |copy| cuMemcpy2DAsync_v2(copy, stream))
        });
    }

    fn very_tall_and_very_wide_rectangles_are_copied() {
        for (width, height) in [(30, 70_000), ((1 << 20) + 9, 2)] {
            for kinds in [
                [device_of, pageable_of],
                [pageable_of, device_of],
                [device_of, device_of],
            ] {
                check_rectangle(kinds, width, height, |copy| cuMemcpy2D_v2(copy));
            }
        }
    }

    fn the_host_type_reads_the_host_field() {
        let (memory, host) = (device(), patterned(pageable_of, SIZE));
        let tight = rectangle((memory, 8), (0, 8), 8, 4);
        ok(cuMemcpy2D_v2(&CUDA_MEMCPY2D {
            dstMemoryType: Type::DEVICE,
            srcMemoryType: Type::HOST,
            srcHost: host as _,
            ..tight
        }));
        is(read::<u8>(memory, 33), [pattern(32), vec![0]].concat());
    }

    fn a_pitch_of_zero_means_tight_rows() {
        let (to, from) = (device(), patterned(pageable_of, SIZE));
        ok(cuMemcpy2D_v2(&rectangle((to, 0), (from, 0), 8, 3)));
        is(read::<u8>(to, 25), [pattern(24), vec![0]].concat());
    }

    fn a_pitch_must_hold_the_origin_and_the_width() {
        let (to, from) = (device(), device());
        is(
            cuMemcpy2D_v2(&rectangle((to, 16), (from, 8), 16, 2)),
            E::INVALID_VALUE,
        );
        is(
            cuMemcpy2D_v2(&rectangle((to, 8), (from, 16), 16, 1)),
            E::INVALID_VALUE,
        );
        is(
            cuMemcpy2D_v2(&CUDA_MEMCPY2D {
                srcXInBytes: 1,
                ..rectangle((to, 16), (from, 16), 16, 2)
            }),
            E::INVALID_VALUE,
        );
    }

    fn the_last_row_needs_no_padding_but_must_fit() {
        let (to, from) = (device(), device());
        ok(cuMemcpy2D_v2(&rectangle((to, 900), (from, 200), 100, 2)));
        is(
            cuMemcpy2D_v2(&rectangle((to, 900), (from, 200), 101, 2)),
            E::INVALID_VALUE,
        );
    }

    fn an_empty_rectangle_checks_nothing() {
        ok(cuMemcpy2D_v2(&rectangle((0, 0), (0, 0), 0, 5)));
        ok(cuMemcpy2D_v2(&CUDA_MEMCPY2D {
            srcMemoryType: Type(0),
            ..rectangle((0, 0), (0, 0), 5, 0)
        }));
    }

    fn bad_memory_types_are_refused() {
        let copy = rectangle((device(), 8), (pageable(), 8), 8, 2);
        for kind in [Type(0), Type(5), Type::ARRAY, Type::DEVICE] {
            is(
                cuMemcpy2D_v2(&CUDA_MEMCPY2D {
                    srcMemoryType: kind,
                    ..copy
                }),
                E::INVALID_VALUE,
            );
        }
        is(cuMemcpy2D_v2(NULL), E::INVALID_VALUE);
        is(cuMemcpy3D_v2(NULL), E::INVALID_VALUE);
    }

    fn cuboids_are_copied_between_all_kinds() {
        let (source, mut expected) = (pattern(SIZE), vec![0; SIZE]);
        for (z, y) in (0..2).flat_map(|z| (0..3).map(move |y| (z, y))) {
            expected[((z + 2) * 4 + y + 1) * 6 + 2..][..4]
                .copy_from_slice(&source[((z + 1) * 5 + y + 2) * 8 + 3..][..4]);
        }
        for [make_to, make_from] in pairs() {
            let to = make_to(SIZE);
            let copy = cuboid(to, patterned(make_from, SIZE));
            ok(cuMemcpy3D_v2(&CUDA_MEMCPY3D {
                dstXInBytes: 2,
                dstY: 1,
                dstZ: 2,
                srcXInBytes: 3,
                srcY: 2,
                srcZ: 1,
                ..copy
            }));
            is(read::<u8>(to, SIZE), expected.clone());
        }
    }

    fn a_slice_must_hold_the_rows() {
        let copy = cuboid(device(), device());
        is(
            cuMemcpy3D_v2(&CUDA_MEMCPY3D {
                srcHeight: 2,
                ..copy
            }),
            E::INVALID_VALUE,
        );
        is(
            cuMemcpy3D_v2(&CUDA_MEMCPY3D { dstY: 2, ..copy }),
            E::INVALID_VALUE,
        );
        ok(cuMemcpy3DAsync_v2(
            &CUDA_MEMCPY3D {
                srcHeight: 2,
                Depth: 0,
                ..copy
            },
            NULL,
        ));
    }

    fn a_height_of_zero_means_tight_slices() {
        let to = device();
        let copy = cuboid(to, patterned(device_of, SIZE));
        ok(cuMemcpy3D_v2(&CUDA_MEMCPY3D {
            dstPitch: 4,
            srcPitch: 4,
            dstHeight: 0,
            srcHeight: 0,
            ..copy
        }));
        is(read::<u8>(to, 25), [pattern(24), vec![0]].concat());
    }
);
