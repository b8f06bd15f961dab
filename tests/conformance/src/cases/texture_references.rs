//! Texture and surface references.

use super::{arrays::*, textures::PTX, *};
use CUarray_format as Format;

const OVERRIDE_FORMAT: u32 = 1;
const AS_INTEGERS: u32 = 1;
const NORMALIZED: u32 = 2;

fn image(module: CUmodule) -> CUtexref {
    get(|image| cuModuleGetTexRef(image, module, c"image"))
}

fn painter(array: CUarray) -> Launch {
    let module = module_of(PTX);
    let canvas = get(|canvas| cuModuleGetSurfRef(canvas, module, c"canvas"));
    is(cuSurfRefGetArray(ANY, canvas), E::INVALID_VALUE);
    is(
        cuSurfRefSetArray(canvas, array_of(&[0], 0), 0),
        E::INVALID_VALUE,
    );
    is(cuSurfRefSetArray(canvas, array, 1), E::INVALID_VALUE);
    ok(cuSurfRefSetArray(canvas, array, 0));
    is(get(|bound| cuSurfRefGetArray(bound, canvas)), array);
    launch(function(module, c"paint"))
}

cases!(
    fn references_are_found_by_name_and_kind() {
        let module = module_of(PTX);
        is(image(module), image(module));
        for name in [c"canvas", c"number", c"nothing"] {
            is(cuModuleGetTexRef(ANY, module, name), E::NOT_FOUND);
        }
        is(cuModuleGetSurfRef(ANY, module, c"image"), E::NOT_FOUND);
        is(cuModuleGetTexRef(ANY, module, NULL), E::INVALID_VALUE);
        is(
            cuModuleGetGlobal_v2(ANY, ANY, module, c"image"),
            E::INVALID_VALUE,
        );
    }

    fn a_reference_remembers_its_settings() {
        let it = get(cuTexRefCreate);
        is(
            get2(|code, count| cuTexRefGetFormat(code, count, it)),
            (Format::FLOAT, 1),
        );
        is(
            get(|mode| cuTexRefGetAddressMode(mode, it, 2)),
            CUaddress_mode::CLAMP,
        );
        is(cuTexRefGetArray(ANY, it), E::INVALID_VALUE);

        let (mipmap, colour) = (mipmap([4, 4, 0], 0, 2), [1.0f32, 2.0, 3.0, 4.0]);
        ok(cuTexRefSetMipmappedArray(it, mipmap, OVERRIDE_FORMAT));
        ok(cuTexRefSetFilterMode(it, CUfilter_mode::LINEAR));
        ok(cuTexRefSetMipmapFilterMode(it, CUfilter_mode::LINEAR));
        ok(cuTexRefSetMipmapLevelBias(it, 0.25));
        ok(cuTexRefSetMipmapLevelClamp(it, 1.0, 3.0));
        ok(cuTexRefSetMaxAnisotropy(it, 99));
        ok(cuTexRefSetFlags(it, NORMALIZED));
        ok(cuTexRefSetBorderColor(it, address(&colour)));
        is(cuTexRefSetFlags(it, 0x80), E::INVALID_VALUE);
        is(cuTexRefSetFormat(it, Format::HALF, 3), E::INVALID_VALUE);
        is(
            cuTexRefSetAddressMode(it, 3, CUaddress_mode::WRAP),
            E::INVALID_VALUE,
        );
        is(cuTexRefSetArray(it, NULL, 0), E::INVALID_HANDLE);

        is(get(|bound| cuTexRefGetMipmappedArray(bound, it)), mipmap);
        is(
            get2(|code, count| cuTexRefGetFormat(code, count, it)),
            (Format::UNSIGNED_INT32, 1),
        );
        is(
            get(|mode| cuTexRefGetFilterMode(mode, it)),
            CUfilter_mode::LINEAR,
        );
        is(
            get(|mode| cuTexRefGetMipmapFilterMode(mode, it)),
            CUfilter_mode::LINEAR,
        );
        is(get(|bias| cuTexRefGetMipmapLevelBias(bias, it)), 0.25);
        is(
            get2(|low, high| cuTexRefGetMipmapLevelClamp(low, high, it)),
            (1.0, 3.0),
        );
        is(get(|ratio| cuTexRefGetMaxAnisotropy(ratio, it)), 99);
        is(get(|flags| cuTexRefGetFlags(flags, it)), NORMALIZED);
        is(
            get(|out: *mut [f32; 4]| cuTexRefGetBorderColor(out.cast::<f32>(), it)),
            colour,
        );
        ok(cuTexRefDestroy(it));
        is(cuTexRefGetFlags(ANY, NULL), E::INVALID_HANDLE);
    }

    fn each_launch_captures_the_settings() {
        let (module, out, stream) = (module_of(PTX), device(), stream());
        let (image, kernel) = (image(module), function(module, c"from_reference"));
        let arrays = [array_of(&[1, 0x3_0002], 0), array_of(&[5, 6], 0)];
        let mut outputs = (out..).step_by(4);
        let mut fetch = || ok(launch(kernel).on(stream).with(&[outputs.next().unwrap()]));
        fetch();
        ok(cuTexRefSetArray(image, arrays[1], OVERRIDE_FORMAT));
        fetch();
        ok(cuTexRefSetFlags(image, NORMALIZED | AS_INTEGERS));
        ok(cuTexRefSetAddressMode(image, 0, CUaddress_mode::WRAP));
        fetch();
        ok(cuTexRefSetArray(image, arrays[0], OVERRIDE_FORMAT));
        fetch();
        ok(cuTexRefSetFormat(image, Format::UNSIGNED_INT16, 2));
        fetch();
        is(read::<u32>(out, 5), vec![0, 5, 6, 0x3_0002, 2]);
    }

    fn plain_memory_is_bound_from_an_aligned_address() {
        let (module, out, memory) = (module_of(PTX), device(), device_of(512));
        let image = image(module);
        write(memory, &(0..128).collect::<Vec<u32>>());
        ok(cuTexRefSetFormat(image, Format::UNSIGNED_INT32, 1));
        is(
            cuTexRefSetAddress_v2(NULL, image, memory + 20, 64),
            E::INVALID_VALUE,
        );
        is(
            get(|offset| cuTexRefSetAddress_v2(offset, image, memory + 20, 64)),
            20,
        );
        is(get(|start| cuTexRefGetAddress_v2(start, image)), memory);
        for (index, expected) in [(5, 5), (20, 20), (21, 0)] {
            ok(launch(function(module, c"from_buffer")).with(&[out, index]));
            is(word(out), expected);
        }

        let rows = CUDA_ARRAY_DESCRIPTOR {
            Width: 4,
            Height: 2,
            Format: Format::UNSIGNED_INT32,
            NumChannels: 1,
        };
        is(
            cuTexRefSetAddress2D_v3(image, &rows, memory, 48),
            E::INVALID_VALUE,
        );
        ok(cuTexRefSetAddress2D_v3(image, &rows, memory, 32));
        ok(cuTexRefSetFlags(image, NORMALIZED));
        ok(launch(function(module, c"from_reference")).with(&[out]));
        is(word(out), 8);
    }

    fn a_surface_reference_is_written() {
        let (array, result) = (array_of(&[9, 9], SURFACE), pageable());
        ok(painter(array).with(&[4]));
        ok(cuMemcpyAtoH_v2(result, array, 0, 8));
        is(read::<u32>(result, 2), vec![9, 4]);
    }

    #[alone]
    fn a_misaligned_surface_access_faults() {
        ok(painter(array_of(&[9, 9], SURFACE)).with(&[2]));
        is(cuCtxSynchronize(), E::MISALIGNED_ADDRESS);
    }

    #[ours]
    fn a_reference_goes_with_its_module() {
        let module = module_of(PTX);
        let image = image(module);
        ok(cuModuleUnload(module));
        is(cuTexRefSetFlags(image, 0), E::INVALID_HANDLE);
    }
);
