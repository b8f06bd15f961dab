//! The functions from before CUDA 3.2.

use super::*;

cases!(
    fn a_later_context_refuses_them_all() {
        let (array, module, memory) = (arrays::array([8, 8, 0], 0), module(), pageable());
        let reference: CUtexref =
            get(|reference| cuModuleGetTexRef(reference, module_of(textures::PTX), c"image"));
        let results = [
            cuArray3DCreate(ANY, memory),
            cuArray3DGetDescriptor(ANY, array),
            cuArrayCreate(ANY, memory),
            cuArrayGetDescriptor(ANY, array),
            cuMemAlloc(ANY, 4),
            cuMemAllocHost(ANY, 4),
            cuMemAllocPitch(ANY, ANY, 4, 4, 4),
            cuMemFree(4),
            cuMemGetAddressRange(ANY, ANY, 4),
            cuMemGetInfo(ANY, ANY),
            cuMemHostGetDevicePointer(ANY, ANY, 4),
            cuMemcpy2D(memory),
            cuMemcpy2DAsync(memory, NULL),
            cuMemcpy2DUnaligned(memory),
            cuMemcpy3D(memory),
            cuMemcpy3DAsync(memory, NULL),
            cuMemcpyAtoA(array, 4, array, 4, 4),
            cuMemcpyAtoD(4, array, 4, 4),
            cuMemcpyAtoH(ANY, array, 4, 4),
            cuMemcpyAtoHAsync(ANY, array, 4, 4, NULL),
            cuMemcpyDtoA(array, 4, 4, 4),
            cuMemcpyDtoD(4, 4, 4),
            cuMemcpyDtoDAsync(4, 4, 4, NULL),
            cuMemcpyDtoH(ANY, 4, 4),
            cuMemcpyDtoHAsync(ANY, 4, 4, NULL),
            cuMemcpyHtoA(array, 4, memory, 4),
            cuMemcpyHtoAAsync(array, 4, memory, 4, NULL),
            cuMemcpyHtoD(4, memory, 4),
            cuMemcpyHtoDAsync(4, memory, 4, NULL),
            cuMemsetD16(4, 4, 4),
            cuMemsetD2D16(4, 4, 4, 4, 4),
            cuMemsetD2D32(4, 4, 4, 4, 4),
            cuMemsetD2D8(4, 4, 4, 4, 4),
            cuMemsetD32(4, 4, 4),
            cuMemsetD8(4, 4, 4),
            cuModuleGetGlobal(ANY, ANY, module, c"counter"),
            cuTexRefGetAddress(ANY, reference),
            cuTexRefSetAddress(ANY, reference, 4, 4),
            cuTexRefSetAddress2D(reference, memory, 4, 4),
        ];
        for answer in results.into_iter().enumerate() {
            is(answer, (answer.0, E::INVALID_CONTEXT));
        }
    }
);
