//! Texture and surface objects. How they sample is tested by programs.

use super::{arrays::*, *};
use CUarray_format as Format;

pub const PTX: &str = include_str!("textures.ptx");

fn zeroed<T>() -> T {
    // SAFETY: CUDA's structures are plain data.
    unsafe { std::mem::zeroed() }
}

pub fn over(array: CUarray) -> CUDA_RESOURCE_DESC {
    let mut resource: CUDA_RESOURCE_DESC = zeroed();
    resource.res.array.hArray = array;
    resource
}

fn over_linear(start: u64, format: Format, channels: u32, bytes: usize) -> CUDA_RESOURCE_DESC {
    let mut resource: CUDA_RESOURCE_DESC = zeroed();
    resource.resType = CUresourcetype::LINEAR;
    resource.res.linear.devPtr = start;
    resource.res.linear.format = format;
    resource.res.linear.numChannels = channels;
    resource.res.linear.sizeInBytes = bytes;
    resource
}

fn over_rows(start: u64, [width, height]: [usize; 2], pitch: usize) -> CUDA_RESOURCE_DESC {
    let mut resource = over_linear(start, Format::UNSIGNED_INT8, 1, width);
    resource.resType = CUresourcetype::PITCH2D;
    resource.res.pitch2D.height = height;
    resource.res.pitch2D.pitchInBytes = pitch;
    resource
}

fn view(
    format: CUresourceViewFormat,
    [width, height, depth]: [usize; 3],
) -> CUDA_RESOURCE_VIEW_DESC {
    CUDA_RESOURCE_VIEW_DESC {
        format,
        width,
        height,
        depth,
        ..zeroed()
    }
}

#[track_caller]
pub fn texture(resource: CUDA_RESOURCE_DESC) -> u64 {
    get(|texture| cuTexObjectCreate(texture, &resource, &zeroed::<CUDA_TEXTURE_DESC>(), NULL))
}

fn try_texture(resource: CUDA_RESOURCE_DESC) -> CUresult {
    cuTexObjectCreate(ANY, &resource, &zeroed::<CUDA_TEXTURE_DESC>(), NULL)
}

pub fn from_object() -> CUfunction {
    function(module_of(PTX), c"from_object")
}

/// The second texel of the first row.
pub fn fetch(kernel: CUfunction, texture: u64) -> u32 {
    let out = device();
    ok(launch(kernel).with(&[out, texture]));
    word(out)
}

cases!(
    fn objects_remember_their_descriptions() {
        let array = array([8, 8, 0], SURFACE);
        let settings = CUDA_TEXTURE_DESC {
            addressMode: [CUaddress_mode::MIRROR; 3],
            maxAnisotropy: 99,
            mipmapLevelBias: -33.0,
            ..zeroed()
        };
        let view = view(CUresourceViewFormat::SINT_2X16, [8, 8, 0]);
        let texture = get(|texture| cuTexObjectCreate(texture, &over(array), &settings, &view));
        let surface = get(|surface| cuSurfObjectCreate(surface, &over(array)));
        let found: CUDA_TEXTURE_DESC = get(|out| cuTexObjectGetTextureDesc(out, texture));
        is(format!("{found:?}"), format!("{settings:?}"));
        let found: CUDA_RESOURCE_VIEW_DESC =
            get(|out| cuTexObjectGetResourceViewDesc(out, texture));
        is(format!("{found:?}"), format!("{view:?}"));
        for found in [
            get(|out| cuTexObjectGetResourceDesc(out, texture)),
            get(|out| cuSurfObjectGetResourceDesc(out, surface)),
        ] {
            let found: CUDA_RESOURCE_DESC = found;
            // SAFETY: all members are plain data.
            is(unsafe { found.res.array.hArray }, array);
        }
        is(cuTexObjectGetResourceDesc(ANY, surface), E::INVALID_VALUE);
        is(cuSurfObjectGetResourceDesc(ANY, texture), E::INVALID_VALUE);
        is(cuTexObjectGetTextureDesc(NULL, texture), E::INVALID_VALUE);

        let (memory, rows) = (device(), self::texture(over_rows(device(), [9, 2], 64)));
        let linear = self::texture(over_linear(memory, Format::HALF, 2, 22));
        let [rows, linear] = [rows, linear]
            .map(|it| get::<CUDA_RESOURCE_DESC>(|out| cuTexObjectGetResourceDesc(out, it)).res);
        // SAFETY: all members are plain data.
        let (rows, linear) = unsafe { (rows.pitch2D, linear.linear) };
        is((rows.width, rows.height, rows.pitchInBytes), (9, 2, 64));
        is(
            (linear.devPtr, linear.format, linear.sizeInBytes),
            (memory, Format::HALF, 22),
        );
    }

    fn destroying_what_is_no_object_succeeds() {
        let texture = texture(over(array([4, 4, 0], 0)));
        for handle in [texture, texture, 0, 99_999] {
            ok(cuTexObjectDestroy(handle));
            ok(cuSurfObjectDestroy(handle));
            is(cuTexObjectGetResourceDesc(ANY, handle), E::INVALID_VALUE);
        }
    }

    fn settings_are_checked() {
        let resource = over(array([4, 4, 0], 0));
        let changes: [fn(&mut CUDA_TEXTURE_DESC); 6] = [
            |settings| settings.addressMode[1] = CUaddress_mode(4),
            |settings| settings.filterMode = CUfilter_mode(2),
            |settings| settings.mipmapFilterMode = CUfilter_mode(2),
            // Seamless, though it is no cube.
            |settings| settings.flags = 0x40,
            |settings| settings.flags = 0x80,
            |settings| settings.reserved[1] = 1,
        ];
        for change in changes {
            let mut settings = zeroed();
            change(&mut settings);
            is(
                cuTexObjectCreate(ANY, &resource, &settings, NULL),
                E::INVALID_VALUE,
            );
        }
        is(
            cuTexObjectCreate(ANY, &resource, NULL, NULL),
            E::INVALID_VALUE,
        );
        is(
            try_texture(CUDA_RESOURCE_DESC {
                flags: 1,
                ..resource
            }),
            E::INVALID_VALUE,
        );
    }

    fn plain_memory_must_be_aligned_and_within_the_limits() {
        let memory = device_of(4096);
        let floats = |start, bytes| over_linear(start, Format::FLOAT, 1, bytes);
        for resource in [
            floats(memory + 512, 64),
            floats(memory, 0),
            over_rows(memory, [8, 8], 32),
        ] {
            ok(try_texture(resource));
        }
        for resource in [
            floats(0, 64),
            floats(memory + 256, 64),
            floats(memory, 1 << 40),
            over_linear(memory, Format::FLOAT, 3, 96),
            over_linear(memory, Format::UNORM_INT8X1, 1, 96),
            over_rows(memory + 32, [8, 8], 32),
            over_rows(memory, [8, 8], 48),
            over_rows(memory, [8, 65_001], 32),
            over_rows(memory, [8, 1], 1 << 21),
        ] {
            is(try_texture(resource), E::INVALID_VALUE);
        }
        is(
            cuSurfObjectCreate(ANY, &floats(memory, 64)),
            E::INVALID_VALUE,
        );
        is(
            get::<usize>(|width| cuDeviceGetTexture1DLinearMaxWidth(width, Format::FLOAT, 4, 0)),
            1 << 28,
        );
    }

    fn a_view_keeps_the_sizes_and_may_change_the_format() {
        use CUresourceViewFormat as View;
        let (resource, settings) = (
            over(array_of(&[1, 0x1234_56f8], 0)),
            zeroed::<CUDA_TEXTURE_DESC>(),
        );
        let good = view(View::SINT_4X8, [2, 1, 0]);
        let as_integers = CUDA_TEXTURE_DESC {
            flags: 1,
            ..settings
        };
        let texture = get(|texture| cuTexObjectCreate(texture, &resource, &as_integers, &good));
        is(fetch(from_object(), texture) as i32, -8);
        for bad in [
            view(View::NONE, [2, 1, 0]),
            view(View::UINT_2X8, [2, 1, 0]),
            view(View::SINT_4X8, [1, 1, 0]),
            view(View::UNSIGNED_BC1, [8, 4, 0]),
            CUDA_RESOURCE_VIEW_DESC {
                lastLayer: 1,
                ..good
            },
            CUDA_RESOURCE_VIEW_DESC {
                lastMipmapLevel: 1,
                ..good
            },
        ] {
            is(
                cuTexObjectCreate(ANY, &resource, &settings, &bad),
                E::INVALID_VALUE,
            );
        }
    }

    fn kernels_gather_query_and_reduce() {
        let (canvas, out) = (array_of(&[10, 20], SURFACE), device());
        let surface = get(|surface| cuSurfObjectCreate(surface, &over(canvas)));
        let texture = texture(over(array_of(&[5, 6, 7], 0)));
        ok(launch(function(module_of(PTX), c"survey")).with(&[out, texture, surface]));
        is(read::<u32>(out, 8), vec![5, 6, 6, 5, 3, 1, 20, 0]);
        ok(cuMemcpyAtoD_v2(out, canvas, 0, 8));
        is(read::<u32>(out, 2), vec![13, 20]);
    }

    fn objects_belong_to_a_context() {
        let array = array([4, 4, 0], 0);
        let texture = texture(over(array));
        elsewhere(|| {
            is(try_texture(over(array)), E::INVALID_CONTEXT);
            is(cuTexObjectDestroy(texture), E::INVALID_CONTEXT);
        });
        let _other = Context::on(0);
        is(try_texture(over(array)), E::PEER_ACCESS_NOT_ENABLED);
        is(cuTexObjectGetResourceDesc(ANY, texture), E::INVALID_VALUE);
    }

    fn old_objects_outlast_hundreds_of_new_ones() {
        let (kernel, resource) = (from_object(), over(array_of(&[0, 6], 0)));
        let first = texture(over(array_of(&[0, 5], 0)));
        is(fetch(kernel, first), 5);
        let last = (0..300).fold(0, |_, _| texture(resource));
        is(
            [first, last, 0].map(|texture| fetch(kernel, texture)),
            [5, 6, 0],
        );
    }

    #[ours]
    fn queued_work_keeps_an_object_that_is_destroyed() {
        let (kernel, out, stream) = (from_object(), device(), non_blocking());
        let [old, new] = [5, 6].map(|value| over(array_of(&[0, value], 0)));
        let (first, gate) = (texture(old), Gate::on(stream));
        ok(launch(kernel).on(stream).with(&[out, first]));
        ok(cuTexObjectDestroy(first));
        (0..400).for_each(|_| ok(try_texture(new)));
        gate.holds_up(stream);
        is(word(out), 5);
    }

    #[alone]
    fn an_invented_handle_is_an_illegal_address() {
        ok(launch(from_object()).with(&[device(), 77_777]));
        is(cuCtxSynchronize(), E::ILLEGAL_ADDRESS);
    }
);
