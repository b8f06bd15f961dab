//! The functions from before CUDA 3.2, whose sizes and device addresses have 32 bits.
//!
//! They serve only contexts of that time. NVIDIA's driver refuses them in any other, and every
//! context here is another.

use cuda_types::*;
use zluda_core::{Error, Result, report};

macro_rules! refused {
    ($($symbol:ident($($type:ty),*);)*) => {$(
        pub fn $symbol($(_: $type),*) -> Result {
            report(concat!(
                "the symbol ", stringify!($symbol), " is from before CUDA 3.2; call ",
                stringify!($symbol), "_v2",
            ));
            Err(Error::INVALID_CONTEXT)
        }
    )*};
}

refused! {
    cuArray3DCreate(*mut CUarray, *const CUDA_ARRAY3D_DESCRIPTOR_v1);
    cuArray3DGetDescriptor(*mut CUDA_ARRAY3D_DESCRIPTOR_v1, CUarray);
    cuArrayCreate(*mut CUarray, *const CUDA_ARRAY_DESCRIPTOR_v1);
    cuArrayGetDescriptor(*mut CUDA_ARRAY_DESCRIPTOR_v1, CUarray);
    cuMemAlloc(*mut CUdeviceptr_v1, c_uint);
    cuMemAllocHost(*mut *mut c_void, c_uint);
    cuMemAllocPitch(*mut CUdeviceptr_v1, *mut c_uint, c_uint, c_uint, c_uint);
    cuMemFree(CUdeviceptr_v1);
    cuMemGetAddressRange(*mut CUdeviceptr_v1, *mut c_uint, CUdeviceptr_v1);
    cuMemGetInfo(*mut c_uint, *mut c_uint);
    cuMemHostGetDevicePointer(*mut CUdeviceptr_v1, *mut c_void, c_uint);
    cuMemcpy2D(*const CUDA_MEMCPY2D_v1);
    cuMemcpy2DAsync(*const CUDA_MEMCPY2D_v1, CUstream);
    cuMemcpy2DUnaligned(*const CUDA_MEMCPY2D_v1);
    cuMemcpy3D(*const CUDA_MEMCPY3D_v1);
    cuMemcpy3DAsync(*const CUDA_MEMCPY3D_v1, CUstream);
    cuMemcpyAtoA(CUarray, c_uint, CUarray, c_uint, c_uint);
    cuMemcpyAtoD(CUdeviceptr_v1, CUarray, c_uint, c_uint);
    cuMemcpyAtoH(*mut c_void, CUarray, c_uint, c_uint);
    cuMemcpyAtoHAsync(*mut c_void, CUarray, c_uint, c_uint, CUstream);
    cuMemcpyDtoA(CUarray, c_uint, CUdeviceptr_v1, c_uint);
    cuMemcpyDtoD(CUdeviceptr_v1, CUdeviceptr_v1, c_uint);
    cuMemcpyDtoDAsync(CUdeviceptr_v1, CUdeviceptr_v1, c_uint, CUstream);
    cuMemcpyDtoH(*mut c_void, CUdeviceptr_v1, c_uint);
    cuMemcpyDtoHAsync(*mut c_void, CUdeviceptr_v1, c_uint, CUstream);
    cuMemcpyHtoA(CUarray, c_uint, *const c_void, c_uint);
    cuMemcpyHtoAAsync(CUarray, c_uint, *const c_void, c_uint, CUstream);
    cuMemcpyHtoD(CUdeviceptr_v1, *const c_void, c_uint);
    cuMemcpyHtoDAsync(CUdeviceptr_v1, *const c_void, c_uint, CUstream);
    cuMemsetD16(CUdeviceptr_v1, c_ushort, c_uint);
    cuMemsetD2D16(CUdeviceptr_v1, c_uint, c_ushort, c_uint, c_uint);
    cuMemsetD2D32(CUdeviceptr_v1, c_uint, c_uint, c_uint, c_uint);
    cuMemsetD2D8(CUdeviceptr_v1, c_uint, c_uchar, c_uint, c_uint);
    cuMemsetD32(CUdeviceptr_v1, c_uint, c_uint);
    cuMemsetD8(CUdeviceptr_v1, c_uchar, c_uint);
    cuModuleGetGlobal(*mut CUdeviceptr_v1, *mut c_uint, CUmodule, *const c_char);
    cuTexRefGetAddress(*mut CUdeviceptr_v1, CUtexref);
    cuTexRefSetAddress(*mut c_uint, CUtexref, CUdeviceptr_v1, c_uint);
    cuTexRefSetAddress2D(CUtexref, *const CUDA_ARRAY_DESCRIPTOR_v1, CUdeviceptr_v1, c_uint);
}
