//! Arrays, mipmapped arrays, and copies that involve them.

use super::{boxes::rectangle, *};
use CUarray_format as Format;
use CUmemorytype as Type;

pub const LAYERED: u32 = 1;
pub const SURFACE: u32 = 2;
pub const CUBE: u32 = 4;
const GATHER: u32 = 8;

pub fn shape([width, height, depth]: [usize; 3], flags: u32) -> CUDA_ARRAY3D_DESCRIPTOR {
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: height,
        Depth: depth,
        Format: Format::UNSIGNED_INT32,
        NumChannels: 1,
        Flags: flags,
    }
}

/// Of 32-bit integers.
#[track_caller]
pub fn array(size: [usize; 3], flags: u32) -> CUarray {
    get(|array| cuArray3DCreate_v2(array, &shape(size, flags)))
}

/// A 2D array with one row.
pub fn array_of(values: &[u32], flags: u32) -> CUarray {
    let array = array([values.len(), 1, 0], flags);
    ok(cuMemcpyHtoA_v2(
        array,
        0,
        address(values),
        size_of_val(values),
    ));
    ok(cuStreamSynchronize(NULL));
    array
}

#[track_caller]
pub fn mipmap(size: [usize; 3], flags: u32, levels: u32) -> CUmipmappedArray {
    get(|mipmap| cuMipmappedArrayCreate(mipmap, &shape(size, flags), levels))
}

fn try_array(shape: CUDA_ARRAY3D_DESCRIPTOR) -> CUresult {
    let mut array = std::ptr::null_mut();
    let result = cuArray3DCreate_v2(&mut array, &shape);
    if result == E::SUCCESS {
        ok(cuArrayDestroy(array));
    }
    result
}

fn verdict(is_valid: bool) -> CUresult {
    if is_valid {
        E::SUCCESS
    } else {
        E::INVALID_VALUE
    }
}

fn size_of_array(array: CUarray) -> [usize; 3] {
    let shape: CUDA_ARRAY3D_DESCRIPTOR = get(|shape| cuArray3DGetDescriptor_v2(shape, array));
    [shape.Width, shape.Height, shape.Depth]
}

/// A copy between boxes that start at the origin. An end is an array, or packed rows.
fn cuboid(to: Result<CUarray, u64>, from: Result<CUarray, u64>, size: [usize; 3]) -> CUDA_MEMCPY3D {
    let kind = |end: Result<_, _>| end.map_or(Type::UNIFIED, |_| Type::ARRAY);
    CUDA_MEMCPY3D {
        dstMemoryType: kind(to),
        dstArray: to.unwrap_or_default(),
        dstDevice: to.err().unwrap_or(0),
        dstPitch: size[0],
        dstHeight: size[1],
        srcMemoryType: kind(from),
        srcArray: from.unwrap_or_default(),
        srcDevice: from.err().unwrap_or(0),
        srcPitch: size[0],
        srcHeight: size[1],
        WidthInBytes: size[0],
        Height: size[1],
        Depth: size[2],
        // SAFETY: the structure is plain data.
        ..unsafe { std::mem::zeroed() }
    }
}

cases!(
    fn an_array_remembers_its_shape() {
        let shapes = [
            ([5, 0, 0], 0),
            ([5, 3, 0], SURFACE | GATHER),
            ([5, 0, 2], LAYERED),
        ];
        for (size, flags) in shapes {
            let array = array(size, flags);
            let whole: CUDA_ARRAY3D_DESCRIPTOR = get(|out| cuArray3DGetDescriptor_v2(out, array));
            let flat: CUDA_ARRAY_DESCRIPTOR = get(|out| cuArrayGetDescriptor_v2(out, array));
            is((size_of_array(array), whole.Flags), (size, flags));
            is(
                (flat.Width, flat.Height, flat.Format),
                (5, size[1], Format::UNSIGNED_INT32),
            );
            is(
                size_of_array(get(|copy| cuArrayCreate_v2(copy, &flat))),
                [5, size[1], 0],
            );
            is(cuArray3DGetDescriptor_v2(NULL, array), E::INVALID_VALUE);
            is(cuArrayGetPlane(ANY, array, 0), E::INVALID_VALUE);
            is(cuArrayGetSparseProperties(ANY, array), E::INVALID_VALUE);
            is(
                cuArrayGetMemoryRequirements(ANY, array, 0),
                E::INVALID_VALUE,
            );
            ok(cuArrayDestroy(array));
        }
    }

    fn flags_must_suit_the_sizes() {
        let valid: [([usize; 3], &[u32]); 9] = [
            ([0, 4, 0], &[]),
            ([4, 0, 0], &[0]),
            ([4, 4, 0], &[0, GATHER]),
            ([4, 0, 6], &[LAYERED]),
            ([4, 4, 1], &[0, LAYERED]),
            ([4, 4, 6], &[0, LAYERED, CUBE, CUBE | LAYERED]),
            ([4, 5, 6], &[0, LAYERED]),
            ([4, 4, 7], &[0, LAYERED]),
            ([4, 4, 12], &[0, LAYERED, CUBE | LAYERED]),
        ];
        for (size, allowed) in valid {
            for flags in [
                0,
                LAYERED,
                CUBE,
                CUBE | LAYERED,
                GATHER,
                GATHER | LAYERED,
                16,
                32,
                512,
            ] {
                let expected = verdict(allowed.contains(&flags));
                is(
                    (size, flags, try_array(shape(size, flags))),
                    (size, flags, expected),
                );
            }
        }
    }

    fn channels_must_suit_the_format() {
        let valid: [(Format, &[u32]); 7] = [
            (Format(0), &[]),
            (Format::SIGNED_INT8, &[1, 2, 4]),
            (Format::HALF, &[1, 2, 4]),
            (Format::UNORM_INT16X2, &[2]),
            (Format::UNORM_INT_101010_2, &[4]),
            (Format::BC5_SNORM, &[2]),
            (Format::BC6H_UF16, &[3]),
        ];
        for (format, allowed) in valid {
            for channels in 0..6 {
                let mut shape = shape([8, 8, 0], 0);
                (shape.Format, shape.NumChannels) = (format, channels);
                is(try_array(shape), verdict(allowed.contains(&channels)));
            }
        }
    }

    fn the_devices_limits_are_the_greatest_sizes() {
        use CUdevice_attribute as A;
        for (limit, mut size, axis, flags) in [
            (A::MAXIMUM_TEXTURE1D_WIDTH, [1, 0, 0], 0, 0),
            (A::MAXIMUM_SURFACE1D_WIDTH, [1, 0, 0], 0, SURFACE),
            (A::MAXIMUM_TEXTURE2D_HEIGHT, [1, 1, 0], 1, 0),
            (A::MAXIMUM_TEXTURE2D_GATHER_WIDTH, [1, 1, 0], 0, GATHER),
            (A::MAXIMUM_TEXTURE3D_WIDTH, [1, 1, 1], 0, 0),
            (A::MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE, [1, 1, 1], 2, 0),
            (A::MAXIMUM_SURFACE3D_DEPTH, [1, 1, 1], 2, SURFACE),
            (A::MAXIMUM_TEXTURE2D_LAYERED_LAYERS, [1, 1, 1], 2, LAYERED),
            (
                A::MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS,
                [1, 1, 6],
                2,
                CUBE | LAYERED,
            ),
        ] {
            let step = std::mem::replace(&mut size[axis], attribute(limit) as usize);
            ok(try_array(shape(size, flags)));
            size[axis] += step;
            is(try_array(shape(size, flags)), E::INVALID_VALUE);
        }
        is(try_array(shape([16384; 3], 0)), E::OUT_OF_MEMORY);
    }

    fn null_is_no_array() {
        is(
            cuArray3DCreate_v2(NULL, &shape([4, 4, 0], 0)),
            E::INVALID_VALUE,
        );
        is(cuArray3DCreate_v2(ANY, NULL), E::INVALID_VALUE);
        is(cuArrayDestroy(NULL), E::INVALID_HANDLE);
        is(cuArray3DGetDescriptor_v2(ANY, NULL), E::INVALID_HANDLE);
        is(cuMipmappedArrayGetLevel(ANY, NULL, 0), E::INVALID_HANDLE);
        is(cuMipmappedArrayDestroy(NULL), E::INVALID_HANDLE);
        is(cuMemcpyHtoA_v2(NULL, 0, pageable(), 4), E::INVALID_VALUE);
        ok(cuMemcpyHtoA_v2(NULL, 0, pageable(), 0));
    }

    fn only_creation_needs_a_context() {
        let array = array([4, 4, 0], 0);
        elsewhere(|| {
            is(try_array(shape([4, 4, 0], 0)), E::INVALID_CONTEXT);
            is(size_of_array(array), [4, 4, 0]);
            ok(cuArrayDestroy(array));
        });
    }

    #[ours]
    fn a_destroyed_array_is_an_error() {
        let (array, mipmap) = (array([4, 4, 0], 0), mipmap([4, 4, 0], 0, 2));
        let level = get(|level| cuMipmappedArrayGetLevel(level, mipmap, 1));
        let (context, orphan) = Context::with(0, || self::array([4, 4, 0], 0));
        drop(context);
        ok(cuArrayDestroy(array));
        ok(cuMipmappedArrayDestroy(mipmap));
        is(cuMipmappedArrayDestroy(mipmap), E::CONTEXT_IS_DESTROYED);
        for stale in [array, level, orphan] {
            is(cuArrayDestroy(stale), E::CONTEXT_IS_DESTROYED);
            is(
                cuMemcpyAtoH_v2(pageable(), stale, 0, 4),
                E::CONTEXT_IS_DESTROYED,
            );
        }
        is(cuArrayDestroy(device()), E::INVALID_HANDLE);
    }

    fn levels_halve_all_but_layers() {
        let chains: [(_, _, _, &[[usize; 3]]); 4] = [
            ([5, 0, 0], 0, 0, &[[5, 0, 0]]),
            (
                [9, 3, 0],
                0,
                99,
                &[[9, 3, 0], [4, 1, 0], [2, 1, 0], [1, 1, 0]],
            ),
            ([2, 2, 5], 0, 99, &[[2, 2, 5], [1, 1, 2], [1, 1, 1]]),
            ([2, 2, 5], LAYERED, 99, &[[2, 2, 5], [1, 1, 5]]),
        ];
        for (size, flags, asked, levels) in chains {
            let mipmap = mipmap(size, flags, asked);
            for (index, &size) in (0..).zip(levels) {
                let level = get(|level| cuMipmappedArrayGetLevel(level, mipmap, index));
                // A level lives as long as its mipmap.
                ok(cuArrayDestroy(level));
                is(size_of_array(level), size);
            }
            is(
                cuMipmappedArrayGetLevel(ANY, mipmap, levels.len() as u32),
                E::INVALID_VALUE,
            );
            ok(cuMipmappedArrayDestroy(mipmap));
        }
        is(
            cuMipmappedArrayCreate(ANY, &shape([32769, 0, 0], 0), 1),
            E::INVALID_VALUE,
        );
    }

    fn flat_copies_go_through_the_first_row() {
        let (first, second, memory) = (array([8, 4, 0], 0), array([8, 0, 0], 0), device());
        let (pinned, stream) = (pinned(), stream());
        write(pinned, &pattern(32));
        ok(cuMemcpyHtoAAsync_v2(first, 2, pinned, 30, stream));
        ok(cuMemcpyAtoA_v2(second, 4, first, 3, 20));
        ok(cuMemcpyAtoD_v2(memory, second, 5, 19));
        ok(cuMemcpyDtoA_v2(first, 0, memory, 19));
        ok(cuMemcpyAtoHAsync_v2(pinned, first, 1, 18, stream));
        is(&read::<u8>(pinned, 18)[..], &pattern(32)[3..21]);
        for (offset, size) in [(0, 36), (32, 4), (36, 8)] {
            is(
                cuMemcpyAtoH_v2(pinned, first, offset, size),
                E::INVALID_VALUE,
            );
        }
    }

    fn boxes_move_between_arrays_and_memory() {
        let (volume, layers) = (array([5, 4, 3], 0), array([3, 2, 2], LAYERED));
        let (source, result) = (pattern(240), pageable_of(240));
        ok(cuMemcpy3D_v2(&cuboid(
            Ok(volume),
            Err(address(&source[..])),
            [20, 4, 3],
        )));
        let mut inner = cuboid(Ok(layers), Ok(volume), [12, 2, 2]);
        (inner.srcXInBytes, inner.srcY, inner.srcZ) = (8, 1, 1);
        ok(cuMemcpy3DAsync_v2(&inner, stream()));
        ok(cuMemcpy3D_v2(&cuboid(Err(result), Ok(layers), [12, 2, 2])));
        let rows = [108, 128, 188, 208].map(|start| &source[start..start + 12]);
        is(read::<u8>(result, 48), rows.concat());

        let mut flat = rectangle((result, 7), (0, 0), 7, 2);
        (
            flat.srcMemoryType,
            flat.srcArray,
            flat.srcXInBytes,
            flat.srcY,
        ) = (Type::ARRAY, volume, 1, 2);
        ok(cuMemcpy2D_v2(&flat));
        is(
            read::<u8>(result, 14),
            [&source[41..48], &source[61..68]].concat(),
        );
    }

    fn a_box_must_lie_within_its_array() {
        let whole = cuboid(Ok(array([5, 4, 3], 0)), Err(pageable_of(240)), [20, 4, 3]);
        let changes: [fn(&mut CUDA_MEMCPY3D); 5] = [
            |copy| copy.dstXInBytes = 4,
            |copy| copy.dstY = 1,
            |copy| copy.dstZ = 1,
            |copy| copy.dstLOD = 1,
            |copy| copy.dstArray = std::ptr::null_mut(),
        ];
        for change in changes {
            let mut copy = whole;
            change(&mut copy);
            is(cuMemcpy3D_v2(&copy), E::INVALID_VALUE);
        }
    }

    fn a_peer_copy_takes_arrays_of_other_contexts() {
        let (other, from) = Context::with(0, || array_of(&[7, 8, 9], 0));
        let (to, result) = (array([3, 1, 0], 0), pageable());
        // SAFETY: the structures differ only in that reserved fields hold contexts.
        let mut copy: CUDA_MEMCPY3D_PEER =
            unsafe { std::mem::transmute(cuboid(Ok(to), Ok(from), [12, 1, 1])) };
        (copy.dstContext, copy.srcContext) = (current(), other.0);
        ok(cuMemcpy3DPeer(&copy));
        ok(cuMemcpyAtoH_v2(result, to, 0, 12));
        is(read::<u32>(result, 3), vec![7, 8, 9]);
    }
);
