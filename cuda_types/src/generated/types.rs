// Written by tools/bindings/run. Do not edit.

use core::ffi::*;

pub type GLuint = c_uint;
pub type GLenum = c_uint;
pub type VdpDevice = c_uint;
pub type VdpVideoSurface = c_uint;
pub type VdpOutputSurface = c_uint;
pub type CUoutput_mode = c_uint;
pub type EGLint = c_int;
pub type VdpGetProcAddress = Option<
    unsafe extern "C" fn(device: VdpDevice, id: c_uint, function: *mut *mut c_void) -> c_int,
>;
pub type EGLImageKHR = *mut c_void;
pub type EGLStreamKHR = *mut c_void;
pub type EGLSyncKHR = *mut c_void;
pub type cuuint32_t = u32;
pub type cuuint64_t = u64;
pub type CUdeviceptr_v2 = c_ulonglong;
pub type CUdeviceptr = CUdeviceptr_v2;
pub type CUdevice_v1 = c_int;
pub type CUdevice = CUdevice_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUctx_st {
    _unused: [u8; 0],
}
pub type CUcontext = *mut CUctx_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmod_st {
    _unused: [u8; 0],
}
pub type CUmodule = *mut CUmod_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUfunc_st {
    _unused: [u8; 0],
}
pub type CUfunction = *mut CUfunc_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlib_st {
    _unused: [u8; 0],
}
pub type CUlibrary = *mut CUlib_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUkern_st {
    _unused: [u8; 0],
}
pub type CUkernel = *mut CUkern_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUarray_st {
    _unused: [u8; 0],
}
pub type CUarray = *mut CUarray_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmipmappedArray_st {
    _unused: [u8; 0],
}
pub type CUmipmappedArray = *mut CUmipmappedArray_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUtexref_st {
    _unused: [u8; 0],
}
pub type CUtexref = *mut CUtexref_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUsurfref_st {
    _unused: [u8; 0],
}
pub type CUsurfref = *mut CUsurfref_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUevent_st {
    _unused: [u8; 0],
}
pub type CUevent = *mut CUevent_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUstream_st {
    _unused: [u8; 0],
}
pub type CUstream = *mut CUstream_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraphicsResource_st {
    _unused: [u8; 0],
}
pub type CUgraphicsResource = *mut CUgraphicsResource_st;
pub type CUtexObject_v1 = c_ulonglong;
pub type CUtexObject = CUtexObject_v1;
pub type CUsurfObject_v1 = c_ulonglong;
pub type CUsurfObject = CUsurfObject_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUextMemory_st {
    _unused: [u8; 0],
}
pub type CUexternalMemory = *mut CUextMemory_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUextSemaphore_st {
    _unused: [u8; 0],
}
pub type CUexternalSemaphore = *mut CUextSemaphore_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraph_st {
    _unused: [u8; 0],
}
pub type CUgraph = *mut CUgraph_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraphNode_st {
    _unused: [u8; 0],
}
pub type CUgraphNode = *mut CUgraphNode_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraphExec_st {
    _unused: [u8; 0],
}
pub type CUgraphExec = *mut CUgraphExec_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemPoolHandle_st {
    _unused: [u8; 0],
}
pub type CUmemoryPool = *mut CUmemPoolHandle_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUuserObject_st {
    _unused: [u8; 0],
}
pub type CUuserObject = *mut CUuserObject_st;
pub type CUgraphConditionalHandle = cuuint64_t;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraphDeviceUpdatableNode_st {
    _unused: [u8; 0],
}
pub type CUgraphDeviceNode = *mut CUgraphDeviceUpdatableNode_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUasyncCallbackEntry_st {
    _unused: [u8; 0],
}
pub type CUasyncCallbackHandle = *mut CUasyncCallbackEntry_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgreenCtx_st {
    _unused: [u8; 0],
}
pub type CUgreenCtx = *mut CUgreenCtx_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUuuid_st {
    pub bytes: [c_char; 16usize],
}
pub type CUuuid = CUuuid_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemFabricHandle_st {
    pub data: [c_uchar; 64usize],
}
pub type CUmemFabricHandle_v1 = CUmemFabricHandle_st;
pub type CUmemFabricHandle = CUmemFabricHandle_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUipcEventHandle_st {
    pub reserved: [c_char; 64usize],
}
pub type CUipcEventHandle_v1 = CUipcEventHandle_st;
pub type CUipcEventHandle = CUipcEventHandle_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUipcMemHandle_st {
    pub reserved: [c_char; 64usize],
}
pub type CUipcMemHandle_v1 = CUipcMemHandle_st;
pub type CUipcMemHandle = CUipcMemHandle_v1;
impl CUipcMem_flags_enum {
    pub const ACCESS: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUipcMem_flags_enum(pub c_uint);
pub use self::CUipcMem_flags_enum as CUipcMem_flags;
impl CUmemAttach_flags_enum {
    pub const GLOBAL: Self = Self(1);
    pub const HOST: Self = Self(2);
    pub const SINGLE: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemAttach_flags_enum(pub c_uint);
pub use self::CUmemAttach_flags_enum as CUmemAttach_flags;
impl CUctx_flags_enum {
    pub const SCHED_AUTO: Self = Self(0);
    pub const SCHED_SPIN: Self = Self(1);
    pub const SCHED_YIELD: Self = Self(2);
    pub const SCHED_BLOCKING_SYNC: Self = Self(4);
    pub const BLOCKING_SYNC: Self = Self(4);
    pub const SCHED_MASK: Self = Self(7);
    pub const MAP_HOST: Self = Self(8);
    pub const LMEM_RESIZE_TO_MAX: Self = Self(16);
    pub const COREDUMP_ENABLE: Self = Self(32);
    pub const USER_COREDUMP_ENABLE: Self = Self(64);
    pub const SYNC_MEMOPS: Self = Self(128);
    pub const FLAGS_MASK: Self = Self(255);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUctx_flags_enum(pub c_uint);
pub use self::CUctx_flags_enum as CUctx_flags;
impl CUevent_sched_flags_enum {
    pub const AUTO: Self = Self(0);
    pub const SPIN: Self = Self(1);
    pub const YIELD: Self = Self(2);
    pub const BLOCKING_SYNC: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUevent_sched_flags_enum(pub c_uint);
pub use self::CUevent_sched_flags_enum as CUevent_sched_flags;
impl CUhostTaskSyncMode_enum {
    pub const BLOCKING: Self = Self(0);
    pub const SPINWAIT: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUhostTaskSyncMode_enum(pub c_uint);
pub use self::CUhostTaskSyncMode_enum as CUhostTaskSyncMode;
impl CUstream_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const NON_BLOCKING: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstream_flags_enum(pub c_uint);
pub use self::CUstream_flags_enum as CUstream_flags;
impl CUevent_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const BLOCKING_SYNC: Self = Self(1);
    pub const DISABLE_TIMING: Self = Self(2);
    pub const INTERPROCESS: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUevent_flags_enum(pub c_uint);
pub use self::CUevent_flags_enum as CUevent_flags;
impl CUevent_record_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const EXTERNAL: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUevent_record_flags_enum(pub c_uint);
pub use self::CUevent_record_flags_enum as CUevent_record_flags;
impl CUevent_wait_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const EXTERNAL: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUevent_wait_flags_enum(pub c_uint);
pub use self::CUevent_wait_flags_enum as CUevent_wait_flags;
impl CUatomicOperation_enum {
    pub const INTEGER_ADD: Self = Self(0);
    pub const INTEGER_MIN: Self = Self(1);
    pub const INTEGER_MAX: Self = Self(2);
    pub const INTEGER_INCREMENT: Self = Self(3);
    pub const INTEGER_DECREMENT: Self = Self(4);
    pub const AND: Self = Self(5);
    pub const OR: Self = Self(6);
    pub const XOR: Self = Self(7);
    pub const EXCHANGE: Self = Self(8);
    pub const CAS: Self = Self(9);
    pub const FLOAT_ADD: Self = Self(10);
    pub const FLOAT_MIN: Self = Self(11);
    pub const FLOAT_MAX: Self = Self(12);
    pub const MAX: Self = Self(13);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUatomicOperation_enum(pub c_uint);
pub use self::CUatomicOperation_enum as CUatomicOperation;
impl CUatomicOperationCapability_enum {
    pub const SIGNED: Self = Self(1);
    pub const UNSIGNED: Self = Self(2);
    pub const REDUCTION: Self = Self(4);
    pub const SCALAR_32: Self = Self(8);
    pub const SCALAR_64: Self = Self(16);
    pub const SCALAR_128: Self = Self(32);
    pub const VECTOR_32x4: Self = Self(64);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUatomicOperationCapability_enum(pub c_uint);
pub use self::CUatomicOperationCapability_enum as CUatomicOperationCapability;
impl CUstreamWaitValue_flags_enum {
    pub const GEQ: Self = Self(0);
    pub const EQ: Self = Self(1);
    pub const AND: Self = Self(2);
    pub const NOR: Self = Self(3);
    pub const FLUSH: Self = Self(1073741824);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamWaitValue_flags_enum(pub c_uint);
pub use self::CUstreamWaitValue_flags_enum as CUstreamWaitValue_flags;
impl CUstreamWriteValue_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const NO_MEMORY_BARRIER: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamWriteValue_flags_enum(pub c_uint);
pub use self::CUstreamWriteValue_flags_enum as CUstreamWriteValue_flags;
impl CUstreamBatchMemOpType_enum {
    pub const WAIT_VALUE_32: Self = Self(1);
    pub const WRITE_VALUE_32: Self = Self(2);
    pub const WAIT_VALUE_64: Self = Self(4);
    pub const WRITE_VALUE_64: Self = Self(5);
    pub const BARRIER: Self = Self(6);
    pub const ATOMIC_REDUCTION: Self = Self(8);
    pub const FLUSH_REMOTE_WRITES: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamBatchMemOpType_enum(pub c_uint);
pub use self::CUstreamBatchMemOpType_enum as CUstreamBatchMemOpType;
impl CUstreamMemoryBarrier_flags_enum {
    pub const SYS: Self = Self(0);
    pub const GPU: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamMemoryBarrier_flags_enum(pub c_uint);
pub use self::CUstreamMemoryBarrier_flags_enum as CUstreamMemoryBarrier_flags;
impl CUstreamAtomicReductionOpType_enum {
    pub const OR: Self = Self(6);
    pub const AND: Self = Self(5);
    pub const ADD: Self = Self(0);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamAtomicReductionOpType_enum(pub c_uint);
pub use self::CUstreamAtomicReductionOpType_enum as CUstreamAtomicReductionOpType;
impl CUstreamAtomicReductionDataType_enum {
    pub const UNSIGNED_32: Self = Self(14);
    pub const UNSIGNED_64: Self = Self(22);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamAtomicReductionDataType_enum(pub c_uint);
pub use self::CUstreamAtomicReductionDataType_enum as CUstreamAtomicReductionDataType;
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUstreamBatchMemOpParams_union {
    pub operation: CUstreamBatchMemOpType,
    pub waitValue: CUstreamBatchMemOpParams_union_CUstreamMemOpWaitValueParams_st,
    pub writeValue: CUstreamBatchMemOpParams_union_CUstreamMemOpWriteValueParams_st,
    pub flushRemoteWrites: CUstreamBatchMemOpParams_union_CUstreamMemOpFlushRemoteWritesParams_st,
    pub memoryBarrier: CUstreamBatchMemOpParams_union_CUstreamMemOpMemoryBarrierParams_st,
    pub atomicReduction: CUstreamBatchMemOpParams_union_CUstreamMemOpAtomicReductionParams_st,
    pub pad: [cuuint64_t; 6usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUstreamBatchMemOpParams_union_CUstreamMemOpWaitValueParams_st {
    pub operation: CUstreamBatchMemOpType,
    pub address: CUdeviceptr,
    pub __bindgen_anon_1:
        CUstreamBatchMemOpParams_union_CUstreamMemOpWaitValueParams_st__bindgen_ty_1,
    pub flags: c_uint,
    pub alias: CUdeviceptr,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUstreamBatchMemOpParams_union_CUstreamMemOpWaitValueParams_st__bindgen_ty_1 {
    pub value: cuuint32_t,
    pub value64: cuuint64_t,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUstreamBatchMemOpParams_union_CUstreamMemOpWriteValueParams_st {
    pub operation: CUstreamBatchMemOpType,
    pub address: CUdeviceptr,
    pub __bindgen_anon_1:
        CUstreamBatchMemOpParams_union_CUstreamMemOpWriteValueParams_st__bindgen_ty_1,
    pub flags: c_uint,
    pub alias: CUdeviceptr,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUstreamBatchMemOpParams_union_CUstreamMemOpWriteValueParams_st__bindgen_ty_1 {
    pub value: cuuint32_t,
    pub value64: cuuint64_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUstreamBatchMemOpParams_union_CUstreamMemOpFlushRemoteWritesParams_st {
    pub operation: CUstreamBatchMemOpType,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUstreamBatchMemOpParams_union_CUstreamMemOpMemoryBarrierParams_st {
    pub operation: CUstreamBatchMemOpType,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUstreamBatchMemOpParams_union_CUstreamMemOpAtomicReductionParams_st {
    pub operation: CUstreamBatchMemOpType,
    pub flags: c_uint,
    pub reductionOp: CUstreamAtomicReductionOpType,
    pub dataType: CUstreamAtomicReductionDataType,
    pub address: CUdeviceptr,
    pub value: cuuint64_t,
    pub alias: CUdeviceptr,
}
pub type CUstreamBatchMemOpParams_v1 = CUstreamBatchMemOpParams_union;
pub type CUstreamBatchMemOpParams = CUstreamBatchMemOpParams_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_BATCH_MEM_OP_NODE_PARAMS_v1_st {
    pub ctx: CUcontext,
    pub count: c_uint,
    pub paramArray: *mut CUstreamBatchMemOpParams,
    pub flags: c_uint,
}
pub type CUDA_BATCH_MEM_OP_NODE_PARAMS_v1 = CUDA_BATCH_MEM_OP_NODE_PARAMS_v1_st;
pub type CUDA_BATCH_MEM_OP_NODE_PARAMS = CUDA_BATCH_MEM_OP_NODE_PARAMS_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_BATCH_MEM_OP_NODE_PARAMS_v2_st {
    pub ctx: CUcontext,
    pub count: c_uint,
    pub paramArray: *mut CUstreamBatchMemOpParams,
    pub flags: c_uint,
}
pub type CUDA_BATCH_MEM_OP_NODE_PARAMS_v2 = CUDA_BATCH_MEM_OP_NODE_PARAMS_v2_st;
impl CUoccupancy_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const DISABLE_CACHING_OVERRIDE: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUoccupancy_flags_enum(pub c_uint);
pub use self::CUoccupancy_flags_enum as CUoccupancy_flags;
impl CUstreamUpdateCaptureDependencies_flags_enum {
    pub const ADD_CAPTURE_DEPENDENCIES: Self = Self(0);
    pub const SET_CAPTURE_DEPENDENCIES: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamUpdateCaptureDependencies_flags_enum(pub c_uint);
pub use self::CUstreamUpdateCaptureDependencies_flags_enum as CUstreamUpdateCaptureDependencies_flags;
impl CUasyncNotificationType_enum {
    pub const BUDGET: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUasyncNotificationType_enum(pub c_uint);
pub use self::CUasyncNotificationType_enum as CUasyncNotificationType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUasyncNotificationInfo_st {
    pub type_: CUasyncNotificationType,
    pub info: CUasyncNotificationInfo_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUasyncNotificationInfo_st__bindgen_ty_1 {
    pub overBudget: CUasyncNotificationInfo_st__bindgen_ty_1__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUasyncNotificationInfo_st__bindgen_ty_1__bindgen_ty_1 {
    pub bytesOverBudget: c_ulonglong,
}
pub type CUasyncNotificationInfo = CUasyncNotificationInfo_st;
pub type CUasyncCallback = Option<
    unsafe extern "C" fn(
        info: *mut CUasyncNotificationInfo,
        userData: *mut c_void,
        callback: CUasyncCallbackHandle,
    ),
>;
impl CUarray_format_enum {
    pub const UNSIGNED_INT8: Self = Self(1);
    pub const UNSIGNED_INT16: Self = Self(2);
    pub const UNSIGNED_INT32: Self = Self(3);
    pub const SIGNED_INT8: Self = Self(8);
    pub const SIGNED_INT16: Self = Self(9);
    pub const SIGNED_INT32: Self = Self(10);
    pub const HALF: Self = Self(16);
    pub const FLOAT: Self = Self(32);
    pub const NV12: Self = Self(176);
    pub const UNORM_INT8X1: Self = Self(192);
    pub const UNORM_INT8X2: Self = Self(193);
    pub const UNORM_INT8X4: Self = Self(194);
    pub const UNORM_INT16X1: Self = Self(195);
    pub const UNORM_INT16X2: Self = Self(196);
    pub const UNORM_INT16X4: Self = Self(197);
    pub const SNORM_INT8X1: Self = Self(198);
    pub const SNORM_INT8X2: Self = Self(199);
    pub const SNORM_INT8X4: Self = Self(200);
    pub const SNORM_INT16X1: Self = Self(201);
    pub const SNORM_INT16X2: Self = Self(202);
    pub const SNORM_INT16X4: Self = Self(203);
    pub const BC1_UNORM: Self = Self(145);
    pub const BC1_UNORM_SRGB: Self = Self(146);
    pub const BC2_UNORM: Self = Self(147);
    pub const BC2_UNORM_SRGB: Self = Self(148);
    pub const BC3_UNORM: Self = Self(149);
    pub const BC3_UNORM_SRGB: Self = Self(150);
    pub const BC4_UNORM: Self = Self(151);
    pub const BC4_SNORM: Self = Self(152);
    pub const BC5_UNORM: Self = Self(153);
    pub const BC5_SNORM: Self = Self(154);
    pub const BC6H_UF16: Self = Self(155);
    pub const BC6H_SF16: Self = Self(156);
    pub const BC7_UNORM: Self = Self(157);
    pub const BC7_UNORM_SRGB: Self = Self(158);
    pub const P010: Self = Self(159);
    pub const P016: Self = Self(161);
    pub const NV16: Self = Self(162);
    pub const P210: Self = Self(163);
    pub const P216: Self = Self(164);
    pub const YUY2: Self = Self(165);
    pub const Y210: Self = Self(166);
    pub const Y216: Self = Self(167);
    pub const AYUV: Self = Self(168);
    pub const Y410: Self = Self(169);
    pub const Y416: Self = Self(177);
    pub const Y444_PLANAR8: Self = Self(178);
    pub const Y444_PLANAR10: Self = Self(179);
    pub const YUV444_8bit_SemiPlanar: Self = Self(180);
    pub const YUV444_16bit_SemiPlanar: Self = Self(181);
    pub const UNORM_INT_101010_2: Self = Self(80);
    pub const UINT8_PACKED_422: Self = Self(81);
    pub const UINT8_PACKED_444: Self = Self(82);
    pub const UINT8_SEMIPLANAR_420: Self = Self(83);
    pub const UINT16_SEMIPLANAR_420: Self = Self(84);
    pub const UINT8_SEMIPLANAR_422: Self = Self(85);
    pub const UINT16_SEMIPLANAR_422: Self = Self(86);
    pub const UINT8_SEMIPLANAR_444: Self = Self(87);
    pub const UINT16_SEMIPLANAR_444: Self = Self(88);
    pub const UINT8_PLANAR_420: Self = Self(89);
    pub const UINT16_PLANAR_420: Self = Self(90);
    pub const UINT8_PLANAR_422: Self = Self(91);
    pub const UINT16_PLANAR_422: Self = Self(92);
    pub const UINT8_PLANAR_444: Self = Self(93);
    pub const UINT16_PLANAR_444: Self = Self(94);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUarray_format_enum(pub c_uint);
pub use self::CUarray_format_enum as CUarray_format;
impl CUaddress_mode_enum {
    pub const WRAP: Self = Self(0);
    pub const CLAMP: Self = Self(1);
    pub const MIRROR: Self = Self(2);
    pub const BORDER: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUaddress_mode_enum(pub c_uint);
pub use self::CUaddress_mode_enum as CUaddress_mode;
impl CUfilter_mode_enum {
    pub const POINT: Self = Self(0);
    pub const LINEAR: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUfilter_mode_enum(pub c_uint);
pub use self::CUfilter_mode_enum as CUfilter_mode;
impl CUdevice_attribute_enum {
    pub const MAX_THREADS_PER_BLOCK: Self = Self(1);
    pub const MAX_BLOCK_DIM_X: Self = Self(2);
    pub const MAX_BLOCK_DIM_Y: Self = Self(3);
    pub const MAX_BLOCK_DIM_Z: Self = Self(4);
    pub const MAX_GRID_DIM_X: Self = Self(5);
    pub const MAX_GRID_DIM_Y: Self = Self(6);
    pub const MAX_GRID_DIM_Z: Self = Self(7);
    pub const MAX_SHARED_MEMORY_PER_BLOCK: Self = Self(8);
    pub const SHARED_MEMORY_PER_BLOCK: Self = Self(8);
    pub const TOTAL_CONSTANT_MEMORY: Self = Self(9);
    pub const WARP_SIZE: Self = Self(10);
    pub const MAX_PITCH: Self = Self(11);
    pub const MAX_REGISTERS_PER_BLOCK: Self = Self(12);
    pub const REGISTERS_PER_BLOCK: Self = Self(12);
    pub const CLOCK_RATE: Self = Self(13);
    pub const TEXTURE_ALIGNMENT: Self = Self(14);
    pub const GPU_OVERLAP: Self = Self(15);
    pub const MULTIPROCESSOR_COUNT: Self = Self(16);
    pub const KERNEL_EXEC_TIMEOUT: Self = Self(17);
    pub const INTEGRATED: Self = Self(18);
    pub const CAN_MAP_HOST_MEMORY: Self = Self(19);
    pub const COMPUTE_MODE: Self = Self(20);
    pub const MAXIMUM_TEXTURE1D_WIDTH: Self = Self(21);
    pub const MAXIMUM_TEXTURE2D_WIDTH: Self = Self(22);
    pub const MAXIMUM_TEXTURE2D_HEIGHT: Self = Self(23);
    pub const MAXIMUM_TEXTURE3D_WIDTH: Self = Self(24);
    pub const MAXIMUM_TEXTURE3D_HEIGHT: Self = Self(25);
    pub const MAXIMUM_TEXTURE3D_DEPTH: Self = Self(26);
    pub const MAXIMUM_TEXTURE2D_LAYERED_WIDTH: Self = Self(27);
    pub const MAXIMUM_TEXTURE2D_LAYERED_HEIGHT: Self = Self(28);
    pub const MAXIMUM_TEXTURE2D_LAYERED_LAYERS: Self = Self(29);
    pub const MAXIMUM_TEXTURE2D_ARRAY_WIDTH: Self = Self(27);
    pub const MAXIMUM_TEXTURE2D_ARRAY_HEIGHT: Self = Self(28);
    pub const MAXIMUM_TEXTURE2D_ARRAY_NUMSLICES: Self = Self(29);
    pub const SURFACE_ALIGNMENT: Self = Self(30);
    pub const CONCURRENT_KERNELS: Self = Self(31);
    pub const ECC_ENABLED: Self = Self(32);
    pub const PCI_BUS_ID: Self = Self(33);
    pub const PCI_DEVICE_ID: Self = Self(34);
    pub const TCC_DRIVER: Self = Self(35);
    pub const MEMORY_CLOCK_RATE: Self = Self(36);
    pub const GLOBAL_MEMORY_BUS_WIDTH: Self = Self(37);
    pub const L2_CACHE_SIZE: Self = Self(38);
    pub const MAX_THREADS_PER_MULTIPROCESSOR: Self = Self(39);
    pub const ASYNC_ENGINE_COUNT: Self = Self(40);
    pub const UNIFIED_ADDRESSING: Self = Self(41);
    pub const MAXIMUM_TEXTURE1D_LAYERED_WIDTH: Self = Self(42);
    pub const MAXIMUM_TEXTURE1D_LAYERED_LAYERS: Self = Self(43);
    pub const CAN_TEX2D_GATHER: Self = Self(44);
    pub const MAXIMUM_TEXTURE2D_GATHER_WIDTH: Self = Self(45);
    pub const MAXIMUM_TEXTURE2D_GATHER_HEIGHT: Self = Self(46);
    pub const MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE: Self = Self(47);
    pub const MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE: Self = Self(48);
    pub const MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE: Self = Self(49);
    pub const PCI_DOMAIN_ID: Self = Self(50);
    pub const TEXTURE_PITCH_ALIGNMENT: Self = Self(51);
    pub const MAXIMUM_TEXTURECUBEMAP_WIDTH: Self = Self(52);
    pub const MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH: Self = Self(53);
    pub const MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS: Self = Self(54);
    pub const MAXIMUM_SURFACE1D_WIDTH: Self = Self(55);
    pub const MAXIMUM_SURFACE2D_WIDTH: Self = Self(56);
    pub const MAXIMUM_SURFACE2D_HEIGHT: Self = Self(57);
    pub const MAXIMUM_SURFACE3D_WIDTH: Self = Self(58);
    pub const MAXIMUM_SURFACE3D_HEIGHT: Self = Self(59);
    pub const MAXIMUM_SURFACE3D_DEPTH: Self = Self(60);
    pub const MAXIMUM_SURFACE1D_LAYERED_WIDTH: Self = Self(61);
    pub const MAXIMUM_SURFACE1D_LAYERED_LAYERS: Self = Self(62);
    pub const MAXIMUM_SURFACE2D_LAYERED_WIDTH: Self = Self(63);
    pub const MAXIMUM_SURFACE2D_LAYERED_HEIGHT: Self = Self(64);
    pub const MAXIMUM_SURFACE2D_LAYERED_LAYERS: Self = Self(65);
    pub const MAXIMUM_SURFACECUBEMAP_WIDTH: Self = Self(66);
    pub const MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH: Self = Self(67);
    pub const MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS: Self = Self(68);
    pub const MAXIMUM_TEXTURE1D_LINEAR_WIDTH: Self = Self(69);
    pub const MAXIMUM_TEXTURE2D_LINEAR_WIDTH: Self = Self(70);
    pub const MAXIMUM_TEXTURE2D_LINEAR_HEIGHT: Self = Self(71);
    pub const MAXIMUM_TEXTURE2D_LINEAR_PITCH: Self = Self(72);
    pub const MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH: Self = Self(73);
    pub const MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT: Self = Self(74);
    pub const COMPUTE_CAPABILITY_MAJOR: Self = Self(75);
    pub const COMPUTE_CAPABILITY_MINOR: Self = Self(76);
    pub const MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH: Self = Self(77);
    pub const STREAM_PRIORITIES_SUPPORTED: Self = Self(78);
    pub const GLOBAL_L1_CACHE_SUPPORTED: Self = Self(79);
    pub const LOCAL_L1_CACHE_SUPPORTED: Self = Self(80);
    pub const MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: Self = Self(81);
    pub const MAX_REGISTERS_PER_MULTIPROCESSOR: Self = Self(82);
    pub const MANAGED_MEMORY: Self = Self(83);
    pub const MULTI_GPU_BOARD: Self = Self(84);
    pub const MULTI_GPU_BOARD_GROUP_ID: Self = Self(85);
    pub const HOST_NATIVE_ATOMIC_SUPPORTED: Self = Self(86);
    pub const SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: Self = Self(87);
    pub const PAGEABLE_MEMORY_ACCESS: Self = Self(88);
    pub const CONCURRENT_MANAGED_ACCESS: Self = Self(89);
    pub const COMPUTE_PREEMPTION_SUPPORTED: Self = Self(90);
    pub const CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: Self = Self(91);
    pub const CAN_USE_STREAM_MEM_OPS_V1: Self = Self(92);
    pub const CAN_USE_64_BIT_STREAM_MEM_OPS_V1: Self = Self(93);
    pub const CAN_USE_STREAM_WAIT_VALUE_NOR_V1: Self = Self(94);
    pub const COOPERATIVE_LAUNCH: Self = Self(95);
    pub const COOPERATIVE_MULTI_DEVICE_LAUNCH: Self = Self(96);
    pub const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: Self = Self(97);
    pub const CAN_FLUSH_REMOTE_WRITES: Self = Self(98);
    pub const HOST_REGISTER_SUPPORTED: Self = Self(99);
    pub const PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES: Self = Self(100);
    pub const DIRECT_MANAGED_MEM_ACCESS_FROM_HOST: Self = Self(101);
    pub const VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED: Self = Self(102);
    pub const VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: Self = Self(102);
    pub const HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED: Self = Self(103);
    pub const HANDLE_TYPE_WIN32_HANDLE_SUPPORTED: Self = Self(104);
    pub const HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED: Self = Self(105);
    pub const MAX_BLOCKS_PER_MULTIPROCESSOR: Self = Self(106);
    pub const GENERIC_COMPRESSION_SUPPORTED: Self = Self(107);
    pub const MAX_PERSISTING_L2_CACHE_SIZE: Self = Self(108);
    pub const MAX_ACCESS_POLICY_WINDOW_SIZE: Self = Self(109);
    pub const GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED: Self = Self(110);
    pub const RESERVED_SHARED_MEMORY_PER_BLOCK: Self = Self(111);
    pub const SPARSE_CUDA_ARRAY_SUPPORTED: Self = Self(112);
    pub const READ_ONLY_HOST_REGISTER_SUPPORTED: Self = Self(113);
    pub const TIMELINE_SEMAPHORE_INTEROP_SUPPORTED: Self = Self(114);
    pub const MEMORY_POOLS_SUPPORTED: Self = Self(115);
    pub const GPU_DIRECT_RDMA_SUPPORTED: Self = Self(116);
    pub const GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS: Self = Self(117);
    pub const GPU_DIRECT_RDMA_WRITES_ORDERING: Self = Self(118);
    pub const MEMPOOL_SUPPORTED_HANDLE_TYPES: Self = Self(119);
    pub const CLUSTER_LAUNCH: Self = Self(120);
    pub const DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED: Self = Self(121);
    pub const CAN_USE_64_BIT_STREAM_MEM_OPS: Self = Self(122);
    pub const CAN_USE_STREAM_WAIT_VALUE_NOR: Self = Self(123);
    pub const DMA_BUF_SUPPORTED: Self = Self(124);
    pub const IPC_EVENT_SUPPORTED: Self = Self(125);
    pub const MEM_SYNC_DOMAIN_COUNT: Self = Self(126);
    pub const TENSOR_MAP_ACCESS_SUPPORTED: Self = Self(127);
    pub const HANDLE_TYPE_FABRIC_SUPPORTED: Self = Self(128);
    pub const UNIFIED_FUNCTION_POINTERS: Self = Self(129);
    pub const NUMA_CONFIG: Self = Self(130);
    pub const NUMA_ID: Self = Self(131);
    pub const MULTICAST_SUPPORTED: Self = Self(132);
    pub const MPS_ENABLED: Self = Self(133);
    pub const HOST_NUMA_ID: Self = Self(134);
    pub const D3D12_CIG_SUPPORTED: Self = Self(135);
    pub const MEM_DECOMPRESS_ALGORITHM_MASK: Self = Self(136);
    pub const MEM_DECOMPRESS_MAXIMUM_LENGTH: Self = Self(137);
    pub const VULKAN_CIG_SUPPORTED: Self = Self(138);
    pub const GPU_PCI_DEVICE_ID: Self = Self(139);
    pub const GPU_PCI_SUBSYSTEM_ID: Self = Self(140);
    pub const HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: Self = Self(141);
    pub const HOST_NUMA_MEMORY_POOLS_SUPPORTED: Self = Self(142);
    pub const HOST_NUMA_MULTINODE_IPC_SUPPORTED: Self = Self(143);
    pub const HOST_MEMORY_POOLS_SUPPORTED: Self = Self(144);
    pub const HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: Self = Self(145);
    pub const HOST_ALLOC_DMA_BUF_SUPPORTED: Self = Self(146);
    pub const ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED: Self = Self(147);
    pub const ATOMIC_REDUCTION_SUPPORTED: Self = Self(148);
    pub const LOCALITY_DOMAIN_COUNT: Self = Self(149);
    pub const MAX_OVERSIZED_SHARED_MEMORY_PER_BLOCK: Self = Self(150);
    pub const D3D12_CIG_STREAMS_SUPPORTED: Self = Self(151);
    pub const DMA_BUF_MMAP_SUPPORTED: Self = Self(152);
    pub const LOGICAL_ENDPOINT_UNICAST_SUPPORTED: Self = Self(153);
    pub const LOGICAL_ENDPOINT_MULTICAST_SUPPORTED: Self = Self(154);
    pub const LOGICAL_ENDPOINT_COUNTED_OPS_SUPPORTED: Self = Self(155);
    pub const LOGICAL_ENDPOINT_UNICAST_ACCESS_ON_OWNER_DEVICE_SUPPORTED: Self = Self(156);
    pub const LOCALITY_DOMAIN_MULTIPROCESSOR_COUNT: Self = Self(157);
    pub const LOGICAL_ENDPOINT_SUPPORTED_HANDLE_TYPES: Self = Self(158);
    pub const VULKAN_CIG_STREAMS_SUPPORTED: Self = Self(159);
    pub const TENSOR_MAP_LARGE_TENSOR_MIN_SIZE: Self = Self(160);
    pub const GPU_DIRECT_RDMA_WITH_LOCALIZED_MEMORY_SUPPORTED: Self = Self(161);
    pub const MAX: Self = Self(162);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdevice_attribute_enum(pub c_uint);
pub use self::CUdevice_attribute_enum as CUdevice_attribute;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUdevprop_st {
    pub maxThreadsPerBlock: c_int,
    pub maxThreadsDim: [c_int; 3usize],
    pub maxGridSize: [c_int; 3usize],
    pub sharedMemPerBlock: c_int,
    pub totalConstantMemory: c_int,
    pub SIMDWidth: c_int,
    pub memPitch: c_int,
    pub regsPerBlock: c_int,
    pub clockRate: c_int,
    pub textureAlign: c_int,
}
pub type CUdevprop_v1 = CUdevprop_st;
pub type CUdevprop = CUdevprop_v1;
impl CUpointer_attribute_enum {
    pub const CONTEXT: Self = Self(1);
    pub const MEMORY_TYPE: Self = Self(2);
    pub const DEVICE_POINTER: Self = Self(3);
    pub const HOST_POINTER: Self = Self(4);
    pub const P2P_TOKENS: Self = Self(5);
    pub const SYNC_MEMOPS: Self = Self(6);
    pub const BUFFER_ID: Self = Self(7);
    pub const IS_MANAGED: Self = Self(8);
    pub const DEVICE_ORDINAL: Self = Self(9);
    pub const IS_LEGACY_CUDA_IPC_CAPABLE: Self = Self(10);
    pub const RANGE_START_ADDR: Self = Self(11);
    pub const RANGE_SIZE: Self = Self(12);
    pub const MAPPED: Self = Self(13);
    pub const ALLOWED_HANDLE_TYPES: Self = Self(14);
    pub const IS_GPU_DIRECT_RDMA_CAPABLE: Self = Self(15);
    pub const ACCESS_FLAGS: Self = Self(16);
    pub const MEMPOOL_HANDLE: Self = Self(17);
    pub const MAPPING_SIZE: Self = Self(18);
    pub const MAPPING_BASE_ADDR: Self = Self(19);
    pub const MEMORY_BLOCK_ID: Self = Self(20);
    pub const IS_HW_DECOMPRESS_CAPABLE: Self = Self(21);
    pub const LOCALITY_DOMAIN_ORDINAL: Self = Self(22);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUpointer_attribute_enum(pub c_uint);
pub use self::CUpointer_attribute_enum as CUpointer_attribute;
impl CUfunction_attribute_enum {
    pub const MAX_THREADS_PER_BLOCK: Self = Self(0);
    pub const SHARED_SIZE_BYTES: Self = Self(1);
    pub const CONST_SIZE_BYTES: Self = Self(2);
    pub const LOCAL_SIZE_BYTES: Self = Self(3);
    pub const NUM_REGS: Self = Self(4);
    pub const PTX_VERSION: Self = Self(5);
    pub const BINARY_VERSION: Self = Self(6);
    pub const CACHE_MODE_CA: Self = Self(7);
    pub const MAX_DYNAMIC_SHARED_SIZE_BYTES: Self = Self(8);
    pub const PREFERRED_SHARED_MEMORY_CARVEOUT: Self = Self(9);
    pub const CLUSTER_SIZE_MUST_BE_SET: Self = Self(10);
    pub const REQUIRED_CLUSTER_WIDTH: Self = Self(11);
    pub const REQUIRED_CLUSTER_HEIGHT: Self = Self(12);
    pub const REQUIRED_CLUSTER_DEPTH: Self = Self(13);
    pub const NON_PORTABLE_CLUSTER_SIZE_ALLOWED: Self = Self(14);
    pub const CLUSTER_SCHEDULING_POLICY_PREFERENCE: Self = Self(15);
    pub const DEVICE_NODE_UPDATE_SUPPORTED: Self = Self(16);
    pub const SHARED_MEMORY_MODE: Self = Self(17);
    pub const MAX: Self = Self(18);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUfunction_attribute_enum(pub c_uint);
pub use self::CUfunction_attribute_enum as CUfunction_attribute;
impl CUfunc_cache_enum {
    pub const NONE: Self = Self(0);
    pub const SHARED: Self = Self(1);
    pub const L1: Self = Self(2);
    pub const EQUAL: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUfunc_cache_enum(pub c_uint);
pub use self::CUfunc_cache_enum as CUfunc_cache;
impl CUsharedconfig_enum {
    pub const DEFAULT_BANK_SIZE: Self = Self(0);
    pub const FOUR_BYTE_BANK_SIZE: Self = Self(1);
    pub const EIGHT_BYTE_BANK_SIZE: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUsharedconfig_enum(pub c_uint);
pub use self::CUsharedconfig_enum as CUsharedconfig;
impl CUshared_carveout_enum {
    pub const DEFAULT: Self = Self(-1);
    pub const MAX_SHARED: Self = Self(100);
    pub const MAX_L1: Self = Self(0);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUshared_carveout_enum(pub c_int);
pub use self::CUshared_carveout_enum as CUshared_carveout;
impl CUmemorytype_enum {
    pub const HOST: Self = Self(1);
    pub const DEVICE: Self = Self(2);
    pub const ARRAY: Self = Self(3);
    pub const UNIFIED: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemorytype_enum(pub c_uint);
pub use self::CUmemorytype_enum as CUmemorytype;
impl CUcomputemode_enum {
    pub const DEFAULT: Self = Self(0);
    pub const PROHIBITED: Self = Self(2);
    pub const EXCLUSIVE_PROCESS: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUcomputemode_enum(pub c_uint);
pub use self::CUcomputemode_enum as CUcomputemode;
impl CUmem_advise_enum {
    pub const SET_READ_MOSTLY: Self = Self(1);
    pub const UNSET_READ_MOSTLY: Self = Self(2);
    pub const SET_PREFERRED_LOCATION: Self = Self(3);
    pub const UNSET_PREFERRED_LOCATION: Self = Self(4);
    pub const SET_ACCESSED_BY: Self = Self(5);
    pub const UNSET_ACCESSED_BY: Self = Self(6);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmem_advise_enum(pub c_uint);
pub use self::CUmem_advise_enum as CUmem_advise;
impl CUmem_range_attribute_enum {
    pub const READ_MOSTLY: Self = Self(1);
    pub const PREFERRED_LOCATION: Self = Self(2);
    pub const ACCESSED_BY: Self = Self(3);
    pub const LAST_PREFETCH_LOCATION: Self = Self(4);
    pub const PREFERRED_LOCATION_TYPE: Self = Self(5);
    pub const PREFERRED_LOCATION_ID: Self = Self(6);
    pub const LAST_PREFETCH_LOCATION_TYPE: Self = Self(7);
    pub const LAST_PREFETCH_LOCATION_ID: Self = Self(8);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmem_range_attribute_enum(pub c_uint);
pub use self::CUmem_range_attribute_enum as CUmem_range_attribute;
impl CUjit_option_enum {
    pub const MAX_REGISTERS: Self = Self(0);
    pub const THREADS_PER_BLOCK: Self = Self(1);
    pub const WALL_TIME: Self = Self(2);
    pub const INFO_LOG_BUFFER: Self = Self(3);
    pub const INFO_LOG_BUFFER_SIZE_BYTES: Self = Self(4);
    pub const ERROR_LOG_BUFFER: Self = Self(5);
    pub const ERROR_LOG_BUFFER_SIZE_BYTES: Self = Self(6);
    pub const OPTIMIZATION_LEVEL: Self = Self(7);
    pub const TARGET_FROM_CUCONTEXT: Self = Self(8);
    pub const TARGET: Self = Self(9);
    pub const FALLBACK_STRATEGY: Self = Self(10);
    pub const GENERATE_DEBUG_INFO: Self = Self(11);
    pub const LOG_VERBOSE: Self = Self(12);
    pub const GENERATE_LINE_INFO: Self = Self(13);
    pub const CACHE_MODE: Self = Self(14);
    pub const NEW_SM3X_OPT: Self = Self(15);
    pub const FAST_COMPILE: Self = Self(16);
    pub const GLOBAL_SYMBOL_NAMES: Self = Self(17);
    pub const GLOBAL_SYMBOL_ADDRESSES: Self = Self(18);
    pub const GLOBAL_SYMBOL_COUNT: Self = Self(19);
    pub const LTO: Self = Self(20);
    pub const FTZ: Self = Self(21);
    pub const PREC_DIV: Self = Self(22);
    pub const PREC_SQRT: Self = Self(23);
    pub const FMA: Self = Self(24);
    pub const REFERENCED_KERNEL_NAMES: Self = Self(25);
    pub const REFERENCED_KERNEL_COUNT: Self = Self(26);
    pub const REFERENCED_VARIABLE_NAMES: Self = Self(27);
    pub const REFERENCED_VARIABLE_COUNT: Self = Self(28);
    pub const OPTIMIZE_UNUSED_DEVICE_VARIABLES: Self = Self(29);
    pub const POSITION_INDEPENDENT_CODE: Self = Self(30);
    pub const MIN_CTA_PER_SM: Self = Self(31);
    pub const MAX_THREADS_PER_BLOCK: Self = Self(32);
    pub const OVERRIDE_DIRECTIVE_VALUES: Self = Self(33);
    pub const SPLIT_COMPILE: Self = Self(34);
    pub const BINARY_LOADER_THREAD_COUNT: Self = Self(35);
    pub const NUM_OPTIONS: Self = Self(36);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUjit_option_enum(pub c_uint);
pub use self::CUjit_option_enum as CUjit_option;
impl CUjit_target_enum {
    pub const COMPUTE_30: Self = Self(30);
    pub const COMPUTE_32: Self = Self(32);
    pub const COMPUTE_35: Self = Self(35);
    pub const COMPUTE_37: Self = Self(37);
    pub const COMPUTE_50: Self = Self(50);
    pub const COMPUTE_52: Self = Self(52);
    pub const COMPUTE_53: Self = Self(53);
    pub const COMPUTE_60: Self = Self(60);
    pub const COMPUTE_61: Self = Self(61);
    pub const COMPUTE_62: Self = Self(62);
    pub const COMPUTE_70: Self = Self(70);
    pub const COMPUTE_72: Self = Self(72);
    pub const COMPUTE_75: Self = Self(75);
    pub const COMPUTE_80: Self = Self(80);
    pub const COMPUTE_86: Self = Self(86);
    pub const COMPUTE_87: Self = Self(87);
    pub const COMPUTE_89: Self = Self(89);
    pub const COMPUTE_90: Self = Self(90);
    pub const COMPUTE_100: Self = Self(100);
    pub const COMPUTE_110: Self = Self(110);
    pub const COMPUTE_103: Self = Self(103);
    pub const COMPUTE_107: Self = Self(107);
    pub const COMPUTE_120: Self = Self(120);
    pub const COMPUTE_121: Self = Self(121);
    pub const COMPUTE_90A: Self = Self(65626);
    pub const COMPUTE_100A: Self = Self(65636);
    pub const COMPUTE_110A: Self = Self(65646);
    pub const COMPUTE_103A: Self = Self(65639);
    pub const COMPUTE_107A: Self = Self(65643);
    pub const COMPUTE_120A: Self = Self(65656);
    pub const COMPUTE_121A: Self = Self(65657);
    pub const COMPUTE_100F: Self = Self(131172);
    pub const COMPUTE_110F: Self = Self(131182);
    pub const COMPUTE_103F: Self = Self(131175);
    pub const COMPUTE_107F: Self = Self(131179);
    pub const COMPUTE_120F: Self = Self(131192);
    pub const COMPUTE_121F: Self = Self(131193);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUjit_target_enum(pub c_uint);
pub use self::CUjit_target_enum as CUjit_target;
impl CUjit_fallback_enum {
    pub const PTX: Self = Self(0);
    pub const BINARY: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUjit_fallback_enum(pub c_uint);
pub use self::CUjit_fallback_enum as CUjit_fallback;
impl CUjit_cacheMode_enum {
    pub const NONE: Self = Self(0);
    pub const CG: Self = Self(1);
    pub const CA: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUjit_cacheMode_enum(pub c_uint);
pub use self::CUjit_cacheMode_enum as CUjit_cacheMode;
impl CUjitInputType_enum {
    pub const INPUT_CUBIN: Self = Self(0);
    pub const INPUT_PTX: Self = Self(1);
    pub const INPUT_FATBINARY: Self = Self(2);
    pub const INPUT_OBJECT: Self = Self(3);
    pub const INPUT_LIBRARY: Self = Self(4);
    pub const INPUT_NVVM: Self = Self(5);
    pub const NUM_INPUT_TYPES: Self = Self(6);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUjitInputType_enum(pub c_uint);
pub use self::CUjitInputType_enum as CUjitInputType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlinkState_st {
    _unused: [u8; 0],
}
pub type CUlinkState = *mut CUlinkState_st;
impl CUgraphicsRegisterFlags_enum {
    pub const NONE: Self = Self(0);
    pub const READ_ONLY: Self = Self(1);
    pub const WRITE_DISCARD: Self = Self(2);
    pub const SURFACE_LDST: Self = Self(4);
    pub const TEXTURE_GATHER: Self = Self(8);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphicsRegisterFlags_enum(pub c_uint);
pub use self::CUgraphicsRegisterFlags_enum as CUgraphicsRegisterFlags;
impl CUgraphicsMapResourceFlags_enum {
    pub const NONE: Self = Self(0);
    pub const READ_ONLY: Self = Self(1);
    pub const WRITE_DISCARD: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphicsMapResourceFlags_enum(pub c_uint);
pub use self::CUgraphicsMapResourceFlags_enum as CUgraphicsMapResourceFlags;
impl CUarray_cubemap_face_enum {
    pub const POSITIVE_X: Self = Self(0);
    pub const NEGATIVE_X: Self = Self(1);
    pub const POSITIVE_Y: Self = Self(2);
    pub const NEGATIVE_Y: Self = Self(3);
    pub const POSITIVE_Z: Self = Self(4);
    pub const NEGATIVE_Z: Self = Self(5);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUarray_cubemap_face_enum(pub c_uint);
pub use self::CUarray_cubemap_face_enum as CUarray_cubemap_face;
impl CUlimit_enum {
    pub const STACK_SIZE: Self = Self(0);
    pub const PRINTF_FIFO_SIZE: Self = Self(1);
    pub const MALLOC_HEAP_SIZE: Self = Self(2);
    pub const DEV_RUNTIME_SYNC_DEPTH: Self = Self(3);
    pub const DEV_RUNTIME_PENDING_LAUNCH_COUNT: Self = Self(4);
    pub const MAX_L2_FETCH_GRANULARITY: Self = Self(5);
    pub const PERSISTING_L2_CACHE_SIZE: Self = Self(6);
    pub const SHMEM_SIZE: Self = Self(7);
    pub const CIG_ENABLED: Self = Self(8);
    pub const CIG_SHMEM_FALLBACK_ENABLED: Self = Self(9);
    pub const PER_BLOCK_MEMORY_SIZE: Self = Self(10);
    pub const MAX: Self = Self(11);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlimit_enum(pub c_uint);
pub use self::CUlimit_enum as CUlimit;
impl CUresourcetype_enum {
    pub const ARRAY: Self = Self(0);
    pub const MIPMAPPED_ARRAY: Self = Self(1);
    pub const LINEAR: Self = Self(2);
    pub const PITCH2D: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUresourcetype_enum(pub c_uint);
pub use self::CUresourcetype_enum as CUresourcetype;
pub type CUhostFn = Option<unsafe extern "C" fn(userData: *mut c_void)>;
impl CUaccessProperty_enum {
    pub const NORMAL: Self = Self(0);
    pub const STREAMING: Self = Self(1);
    pub const PERSISTING: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUaccessProperty_enum(pub c_uint);
pub use self::CUaccessProperty_enum as CUaccessProperty;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUaccessPolicyWindow_st {
    pub base_ptr: *mut c_void,
    pub num_bytes: usize,
    pub hitRatio: f32,
    pub hitProp: CUaccessProperty,
    pub missProp: CUaccessProperty,
}
pub type CUaccessPolicyWindow_v1 = CUaccessPolicyWindow_st;
pub type CUaccessPolicyWindow = CUaccessPolicyWindow_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_KERNEL_NODE_PARAMS_st {
    pub func: CUfunction,
    pub gridDimX: c_uint,
    pub gridDimY: c_uint,
    pub gridDimZ: c_uint,
    pub blockDimX: c_uint,
    pub blockDimY: c_uint,
    pub blockDimZ: c_uint,
    pub sharedMemBytes: c_uint,
    pub kernelParams: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}
pub type CUDA_KERNEL_NODE_PARAMS_v1 = CUDA_KERNEL_NODE_PARAMS_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_KERNEL_NODE_PARAMS_v2_st {
    pub func: CUfunction,
    pub gridDimX: c_uint,
    pub gridDimY: c_uint,
    pub gridDimZ: c_uint,
    pub blockDimX: c_uint,
    pub blockDimY: c_uint,
    pub blockDimZ: c_uint,
    pub sharedMemBytes: c_uint,
    pub kernelParams: *mut *mut c_void,
    pub extra: *mut *mut c_void,
    pub kern: CUkernel,
    pub ctx: CUcontext,
}
pub type CUDA_KERNEL_NODE_PARAMS_v2 = CUDA_KERNEL_NODE_PARAMS_v2_st;
pub type CUDA_KERNEL_NODE_PARAMS = CUDA_KERNEL_NODE_PARAMS_v2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_KERNEL_NODE_PARAMS_v3_st {
    pub func: CUfunction,
    pub gridDimX: c_uint,
    pub gridDimY: c_uint,
    pub gridDimZ: c_uint,
    pub blockDimX: c_uint,
    pub blockDimY: c_uint,
    pub blockDimZ: c_uint,
    pub sharedMemBytes: c_uint,
    pub kernelParams: *mut *mut c_void,
    pub extra: *mut *mut c_void,
    pub kern: CUkernel,
    pub ctx: CUcontext,
}
pub type CUDA_KERNEL_NODE_PARAMS_v3 = CUDA_KERNEL_NODE_PARAMS_v3_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMSET_NODE_PARAMS_st {
    pub dst: CUdeviceptr,
    pub pitch: usize,
    pub value: c_uint,
    pub elementSize: c_uint,
    pub width: usize,
    pub height: usize,
}
pub type CUDA_MEMSET_NODE_PARAMS_v1 = CUDA_MEMSET_NODE_PARAMS_st;
pub type CUDA_MEMSET_NODE_PARAMS = CUDA_MEMSET_NODE_PARAMS_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMSET_NODE_PARAMS_v2_st {
    pub dst: CUdeviceptr,
    pub pitch: usize,
    pub value: c_uint,
    pub elementSize: c_uint,
    pub width: usize,
    pub height: usize,
    pub ctx: CUcontext,
}
pub type CUDA_MEMSET_NODE_PARAMS_v2 = CUDA_MEMSET_NODE_PARAMS_v2_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_HOST_NODE_PARAMS_st {
    pub fn_: CUhostFn,
    pub userData: *mut c_void,
}
pub type CUDA_HOST_NODE_PARAMS_v1 = CUDA_HOST_NODE_PARAMS_st;
pub type CUDA_HOST_NODE_PARAMS = CUDA_HOST_NODE_PARAMS_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_HOST_NODE_PARAMS_v2_st {
    pub fn_: CUhostFn,
    pub userData: *mut c_void,
    pub syncMode: c_uint,
    pub __bindgen_anon_1: CUDA_HOST_NODE_PARAMS_v2_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_HOST_NODE_PARAMS_v2_st__bindgen_ty_1 {
    pub ctx: CUcontext,
    pub gCtx: CUgreenCtx,
}
pub type CUDA_HOST_NODE_PARAMS_v2 = CUDA_HOST_NODE_PARAMS_v2_st;
impl CUgraphConditionalNodeType_enum {
    pub const IF: Self = Self(0);
    pub const WHILE: Self = Self(1);
    pub const SWITCH: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphConditionalNodeType_enum(pub c_uint);
pub use self::CUgraphConditionalNodeType_enum as CUgraphConditionalNodeType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_CONDITIONAL_NODE_PARAMS {
    pub handle: CUgraphConditionalHandle,
    pub type_: CUgraphConditionalNodeType,
    pub size: c_uint,
    pub phGraph_out: *mut CUgraph,
    pub ctx: CUcontext,
}
impl CUgraphNodeType_enum {
    pub const KERNEL: Self = Self(0);
    pub const MEMCPY: Self = Self(1);
    pub const MEMSET: Self = Self(2);
    pub const HOST: Self = Self(3);
    pub const GRAPH: Self = Self(4);
    pub const EMPTY: Self = Self(5);
    pub const WAIT_EVENT: Self = Self(6);
    pub const EVENT_RECORD: Self = Self(7);
    pub const EXT_SEMAS_SIGNAL: Self = Self(8);
    pub const EXT_SEMAS_WAIT: Self = Self(9);
    pub const MEM_ALLOC: Self = Self(10);
    pub const MEM_FREE: Self = Self(11);
    pub const BATCH_MEM_OP: Self = Self(12);
    pub const CONDITIONAL: Self = Self(13);
    pub const MEMCPY_BATCH: Self = Self(14);
    pub const RESERVED_16: Self = Self(16);
    pub const EXTERNAL_ENGINE: Self = Self(17);
    pub const FABRIC_CPY_BATCH: Self = Self(18);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphNodeType_enum(pub c_uint);
pub use self::CUgraphNodeType_enum as CUgraphNodeType;
impl CUgraphDependencyType_enum {
    pub const DEFAULT: Self = Self(0);
    pub const PROGRAMMATIC: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphDependencyType_enum(pub c_uint);
pub use self::CUgraphDependencyType_enum as CUgraphDependencyType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraphEdgeData_st {
    pub from_port: c_uchar,
    pub to_port: c_uchar,
    pub type_: c_uchar,
    pub reserved: [c_uchar; 5usize],
}
pub type CUgraphEdgeData = CUgraphEdgeData_st;
impl CUgraphInstantiateResult_enum {
    pub const SUCCESS: Self = Self(0);
    pub const ERROR: Self = Self(1);
    pub const INVALID_STRUCTURE: Self = Self(2);
    pub const NODE_OPERATION_NOT_SUPPORTED: Self = Self(3);
    pub const MULTIPLE_CTXS_NOT_SUPPORTED: Self = Self(4);
    pub const CONDITIONAL_HANDLE_UNUSED: Self = Self(5);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphInstantiateResult_enum(pub c_uint);
pub use self::CUgraphInstantiateResult_enum as CUgraphInstantiateResult;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_GRAPH_INSTANTIATE_PARAMS_st {
    pub flags: cuuint64_t,
    pub hUploadStream: CUstream,
    pub hErrNode_out: CUgraphNode,
    pub result_out: CUgraphInstantiateResult,
}
pub type CUDA_GRAPH_INSTANTIATE_PARAMS = CUDA_GRAPH_INSTANTIATE_PARAMS_st;
impl CUsynchronizationPolicy_enum {
    pub const AUTO: Self = Self(1);
    pub const SPIN: Self = Self(2);
    pub const YIELD: Self = Self(3);
    pub const BLOCKING_SYNC: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUsynchronizationPolicy_enum(pub c_uint);
pub use self::CUsynchronizationPolicy_enum as CUsynchronizationPolicy;
impl CUclusterSchedulingPolicy_enum {
    pub const DEFAULT: Self = Self(0);
    pub const SPREAD: Self = Self(1);
    pub const LOAD_BALANCING: Self = Self(2);
    pub const RUBIN_DSMEM_LOCALITY: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUclusterSchedulingPolicy_enum(pub c_uint);
pub use self::CUclusterSchedulingPolicy_enum as CUclusterSchedulingPolicy;
impl CUlaunchMemSyncDomain_enum {
    pub const DEFAULT: Self = Self(0);
    pub const REMOTE: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlaunchMemSyncDomain_enum(pub c_uint);
pub use self::CUlaunchMemSyncDomain_enum as CUlaunchMemSyncDomain;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchMemSyncDomainMap_st {
    pub default_: c_uchar,
    pub remote: c_uchar,
}
pub type CUlaunchMemSyncDomainMap = CUlaunchMemSyncDomainMap_st;
impl CUlaunchAttributePortableClusterMode_enum {
    pub const DEFAULT: Self = Self(0);
    pub const REQUIRE_PORTABLE: Self = Self(1);
    pub const ALLOW_NON_PORTABLE: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlaunchAttributePortableClusterMode_enum(pub c_uint);
pub use self::CUlaunchAttributePortableClusterMode_enum as CUlaunchAttributePortableClusterMode;
impl CUsharedMemoryMode_enum {
    pub const DEFAULT: Self = Self(0);
    pub const REQUIRE_PORTABLE: Self = Self(1);
    pub const ALLOW_NON_PORTABLE: Self = Self(2);
    pub const ALLOW_OVERSIZED_SHARED_MEMORY: Self = Self(3);
    pub const PREFER_OVERSIZED_SHARED_MEMORY: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUsharedMemoryMode_enum(pub c_uint);
pub use self::CUsharedMemoryMode_enum as CUsharedMemoryMode;
impl CUlaunchAttributeID_enum {
    pub const IGNORE: Self = Self(0);
    pub const ACCESS_POLICY_WINDOW: Self = Self(1);
    pub const COOPERATIVE: Self = Self(2);
    pub const SYNCHRONIZATION_POLICY: Self = Self(3);
    pub const CLUSTER_DIMENSION: Self = Self(4);
    pub const CLUSTER_SCHEDULING_POLICY_PREFERENCE: Self = Self(5);
    pub const PROGRAMMATIC_STREAM_SERIALIZATION: Self = Self(6);
    pub const PROGRAMMATIC_EVENT: Self = Self(7);
    pub const PRIORITY: Self = Self(8);
    pub const MEM_SYNC_DOMAIN_MAP: Self = Self(9);
    pub const MEM_SYNC_DOMAIN: Self = Self(10);
    pub const PREFERRED_CLUSTER_DIMENSION: Self = Self(11);
    pub const LAUNCH_COMPLETION_EVENT: Self = Self(12);
    pub const DEVICE_UPDATABLE_KERNEL_NODE: Self = Self(13);
    pub const PREFERRED_SHARED_MEMORY_CARVEOUT: Self = Self(14);
    pub const NVLINK_UTIL_CENTRIC_SCHEDULING: Self = Self(16);
    pub const PORTABLE_CLUSTER_SIZE_MODE: Self = Self(17);
    pub const SHARED_MEMORY_MODE: Self = Self(18);
    pub const MAX: Self = Self(19);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlaunchAttributeID_enum(pub c_uint);
pub use self::CUlaunchAttributeID_enum as CUlaunchAttributeID;
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUlaunchAttributeValue_union {
    pub pad: [c_char; 64usize],
    pub accessPolicyWindow: CUaccessPolicyWindow,
    pub cooperative: c_int,
    pub syncPolicy: CUsynchronizationPolicy,
    pub clusterDim: CUlaunchAttributeValue_union__bindgen_ty_1,
    pub clusterSchedulingPolicyPreference: CUclusterSchedulingPolicy,
    pub programmaticStreamSerializationAllowed: c_int,
    pub programmaticEvent: CUlaunchAttributeValue_union__bindgen_ty_2,
    pub launchCompletionEvent: CUlaunchAttributeValue_union__bindgen_ty_3,
    pub priority: c_int,
    pub memSyncDomainMap: CUlaunchMemSyncDomainMap,
    pub memSyncDomain: CUlaunchMemSyncDomain,
    pub preferredClusterDim: CUlaunchAttributeValue_union__bindgen_ty_4,
    pub deviceUpdatableKernelNode: CUlaunchAttributeValue_union__bindgen_ty_5,
    pub sharedMemCarveout: c_uint,
    pub nvlinkUtilCentricScheduling: c_uint,
    pub portableClusterSizeMode: CUlaunchAttributePortableClusterMode,
    pub sharedMemoryMode: CUsharedMemoryMode,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchAttributeValue_union__bindgen_ty_1 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchAttributeValue_union__bindgen_ty_2 {
    pub event: CUevent,
    pub flags: c_int,
    pub triggerAtBlockStart: c_int,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchAttributeValue_union__bindgen_ty_3 {
    pub event: CUevent,
    pub flags: c_int,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchAttributeValue_union__bindgen_ty_4 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchAttributeValue_union__bindgen_ty_5 {
    pub deviceUpdatable: c_int,
    pub devNode: CUgraphDeviceNode,
}
pub type CUlaunchAttributeValue = CUlaunchAttributeValue_union;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUlaunchAttribute_st {
    pub id: CUlaunchAttributeID,
    pub pad: [c_char; 4usize],
    pub value: CUlaunchAttributeValue,
}
pub type CUlaunchAttribute = CUlaunchAttribute_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlaunchConfig_st {
    pub gridDimX: c_uint,
    pub gridDimY: c_uint,
    pub gridDimZ: c_uint,
    pub blockDimX: c_uint,
    pub blockDimY: c_uint,
    pub blockDimZ: c_uint,
    pub sharedMemBytes: c_uint,
    pub hStream: CUstream,
    pub attrs: *mut CUlaunchAttribute,
    pub numAttrs: c_uint,
}
pub type CUlaunchConfig = CUlaunchConfig_st;
pub use self::CUlaunchAttributeID as CUkernelNodeAttrID;
pub type CUkernelNodeAttrValue_v1 = CUlaunchAttributeValue;
pub type CUkernelNodeAttrValue = CUkernelNodeAttrValue_v1;
impl CUstreamCaptureStatus_enum {
    pub const NONE: Self = Self(0);
    pub const ACTIVE: Self = Self(1);
    pub const INVALIDATED: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamCaptureStatus_enum(pub c_uint);
pub use self::CUstreamCaptureStatus_enum as CUstreamCaptureStatus;
impl CUstreamCaptureMode_enum {
    pub const GLOBAL: Self = Self(0);
    pub const THREAD_LOCAL: Self = Self(1);
    pub const RELAXED: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamCaptureMode_enum(pub c_uint);
pub use self::CUlaunchAttributeID as CUstreamAttrID;
pub use self::CUstreamCaptureMode_enum as CUstreamCaptureMode;
pub type CUstreamAttrValue_v1 = CUlaunchAttributeValue;
pub type CUstreamAttrValue = CUstreamAttrValue_v1;
impl CUdriverProcAddress_flags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const LEGACY_STREAM: Self = Self(1);
    pub const PER_THREAD_DEFAULT_STREAM: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdriverProcAddress_flags_enum(pub c_uint);
pub use self::CUdriverProcAddress_flags_enum as CUdriverProcAddress_flags;
impl CUdriverProcAddressQueryResult_enum {
    pub const SUCCESS: Self = Self(0);
    pub const SYMBOL_NOT_FOUND: Self = Self(1);
    pub const VERSION_NOT_SUFFICIENT: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdriverProcAddressQueryResult_enum(pub c_uint);
pub use self::CUdriverProcAddressQueryResult_enum as CUdriverProcAddressQueryResult;
impl CUexecAffinityType_enum {
    pub const SM_COUNT: Self = Self(0);
    pub const MAX: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUexecAffinityType_enum(pub c_uint);
pub use self::CUexecAffinityType_enum as CUexecAffinityType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUexecAffinitySmCount_st {
    pub val: c_uint,
}
pub type CUexecAffinitySmCount_v1 = CUexecAffinitySmCount_st;
pub type CUexecAffinitySmCount = CUexecAffinitySmCount_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUexecAffinityParam_st {
    pub type_: CUexecAffinityType,
    pub param: CUexecAffinityParam_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUexecAffinityParam_st__bindgen_ty_1 {
    pub smCount: CUexecAffinitySmCount,
}
pub type CUexecAffinityParam_v1 = CUexecAffinityParam_st;
pub type CUexecAffinityParam = CUexecAffinityParam_v1;
impl CUcigDataType_enum {
    pub const D3D12_COMMAND_QUEUE: Self = Self(1);
    pub const NV_BLOB: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUcigDataType_enum(pub c_uint);
pub use self::CUcigDataType_enum as CUcigDataType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUctxCigParam_st {
    pub sharedDataType: CUcigDataType,
    pub sharedData: *mut c_void,
}
pub type CUctxCigParam = CUctxCigParam_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUctxCreateParams_st {
    pub execAffinityParams: *mut CUexecAffinityParam,
    pub numExecAffinityParams: c_int,
    pub cigParams: *mut CUctxCigParam,
}
pub type CUctxCreateParams = CUctxCreateParams_st;
impl CUstreamCigDataType_enum {
    pub const D3D12_COMMAND_LIST: Self = Self(1);
    pub const VULKAN_COMMAND_BUFFER_HANDLE_NV: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUstreamCigDataType_enum(pub c_uint);
pub use self::CUstreamCigDataType_enum as CUstreamCigDataType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUstreamCigParam_st {
    pub streamSharedDataType: CUstreamCigDataType,
    pub streamSharedData: *mut c_void,
}
pub type CUstreamCigParam = CUstreamCigParam_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUstreamCigCaptureParams_st {
    pub streamCigParams: *mut CUstreamCigParam,
}
pub type CUstreamCigCaptureParams = CUstreamCigCaptureParams_st;
impl CUlibraryOption_enum {
    pub const HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE: Self = Self(0);
    pub const BINARY_IS_PRESERVED: Self = Self(1);
    pub const NUM_OPTIONS: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlibraryOption_enum(pub c_uint);
pub use self::CUlibraryOption_enum as CUlibraryOption;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlibraryHostUniversalFunctionAndDataTable_st {
    pub functionTable: *mut c_void,
    pub functionWindowSize: usize,
    pub dataTable: *mut c_void,
    pub dataWindowSize: usize,
}
pub type CUlibraryHostUniversalFunctionAndDataTable = CUlibraryHostUniversalFunctionAndDataTable_st;
impl cudaError_enum {
    pub const SUCCESS: Self = Self(0);
    pub const INVALID_VALUE: Self = Self(1);
    pub const OUT_OF_MEMORY: Self = Self(2);
    pub const NOT_INITIALIZED: Self = Self(3);
    pub const DEINITIALIZED: Self = Self(4);
    pub const PROFILER_DISABLED: Self = Self(5);
    pub const PROFILER_NOT_INITIALIZED: Self = Self(6);
    pub const PROFILER_ALREADY_STARTED: Self = Self(7);
    pub const PROFILER_ALREADY_STOPPED: Self = Self(8);
    pub const STUB_LIBRARY: Self = Self(34);
    pub const CALL_REQUIRES_NEWER_DRIVER: Self = Self(36);
    pub const DEVICE_UNAVAILABLE: Self = Self(46);
    pub const MULTICAST_RESOURCE_FULL: Self = Self(47);
    pub const NO_DEVICE: Self = Self(100);
    pub const INVALID_DEVICE: Self = Self(101);
    pub const DEVICE_NOT_LICENSED: Self = Self(102);
    pub const INVALID_IMAGE: Self = Self(200);
    pub const INVALID_CONTEXT: Self = Self(201);
    pub const CONTEXT_ALREADY_CURRENT: Self = Self(202);
    pub const MAP_FAILED: Self = Self(205);
    pub const UNMAP_FAILED: Self = Self(206);
    pub const ARRAY_IS_MAPPED: Self = Self(207);
    pub const ALREADY_MAPPED: Self = Self(208);
    pub const NO_BINARY_FOR_GPU: Self = Self(209);
    pub const ALREADY_ACQUIRED: Self = Self(210);
    pub const NOT_MAPPED: Self = Self(211);
    pub const NOT_MAPPED_AS_ARRAY: Self = Self(212);
    pub const NOT_MAPPED_AS_POINTER: Self = Self(213);
    pub const ECC_UNCORRECTABLE: Self = Self(214);
    pub const UNSUPPORTED_LIMIT: Self = Self(215);
    pub const CONTEXT_ALREADY_IN_USE: Self = Self(216);
    pub const PEER_ACCESS_UNSUPPORTED: Self = Self(217);
    pub const INVALID_PTX: Self = Self(218);
    pub const INVALID_GRAPHICS_CONTEXT: Self = Self(219);
    pub const NVLINK_UNCORRECTABLE: Self = Self(220);
    pub const JIT_COMPILER_NOT_FOUND: Self = Self(221);
    pub const UNSUPPORTED_PTX_VERSION: Self = Self(222);
    pub const JIT_COMPILATION_DISABLED: Self = Self(223);
    pub const UNSUPPORTED_EXEC_AFFINITY: Self = Self(224);
    pub const UNSUPPORTED_DEVSIDE_SYNC: Self = Self(225);
    pub const CONTAINED: Self = Self(226);
    pub const INSUFFICIENT_LOADER_VERSION: Self = Self(227);
    pub const INVALID_SOURCE: Self = Self(300);
    pub const FILE_NOT_FOUND: Self = Self(301);
    pub const SHARED_OBJECT_SYMBOL_NOT_FOUND: Self = Self(302);
    pub const SHARED_OBJECT_INIT_FAILED: Self = Self(303);
    pub const OPERATING_SYSTEM: Self = Self(304);
    pub const INVALID_HANDLE: Self = Self(400);
    pub const ILLEGAL_STATE: Self = Self(401);
    pub const LOSSY_QUERY: Self = Self(402);
    pub const NOT_FOUND: Self = Self(500);
    pub const NOT_READY: Self = Self(600);
    pub const ILLEGAL_ADDRESS: Self = Self(700);
    pub const LAUNCH_OUT_OF_RESOURCES: Self = Self(701);
    pub const LAUNCH_TIMEOUT: Self = Self(702);
    pub const LAUNCH_INCOMPATIBLE_TEXTURING: Self = Self(703);
    pub const PEER_ACCESS_ALREADY_ENABLED: Self = Self(704);
    pub const PEER_ACCESS_NOT_ENABLED: Self = Self(705);
    pub const PRIMARY_CONTEXT_ACTIVE: Self = Self(708);
    pub const CONTEXT_IS_DESTROYED: Self = Self(709);
    pub const ASSERT: Self = Self(710);
    pub const TOO_MANY_PEERS: Self = Self(711);
    pub const HOST_MEMORY_ALREADY_REGISTERED: Self = Self(712);
    pub const HOST_MEMORY_NOT_REGISTERED: Self = Self(713);
    pub const HARDWARE_STACK_ERROR: Self = Self(714);
    pub const ILLEGAL_INSTRUCTION: Self = Self(715);
    pub const MISALIGNED_ADDRESS: Self = Self(716);
    pub const INVALID_ADDRESS_SPACE: Self = Self(717);
    pub const INVALID_PC: Self = Self(718);
    pub const LAUNCH_FAILED: Self = Self(719);
    pub const COOPERATIVE_LAUNCH_TOO_LARGE: Self = Self(720);
    pub const TENSOR_MEMORY_LEAK: Self = Self(721);
    pub const NOT_PERMITTED: Self = Self(800);
    pub const NOT_SUPPORTED: Self = Self(801);
    pub const SYSTEM_NOT_READY: Self = Self(802);
    pub const SYSTEM_DRIVER_MISMATCH: Self = Self(803);
    pub const COMPAT_NOT_SUPPORTED_ON_DEVICE: Self = Self(804);
    pub const MPS_CONNECTION_FAILED: Self = Self(805);
    pub const MPS_RPC_FAILURE: Self = Self(806);
    pub const MPS_SERVER_NOT_READY: Self = Self(807);
    pub const MPS_MAX_CLIENTS_REACHED: Self = Self(808);
    pub const MPS_MAX_CONNECTIONS_REACHED: Self = Self(809);
    pub const MPS_CLIENT_TERMINATED: Self = Self(810);
    pub const CDP_NOT_SUPPORTED: Self = Self(811);
    pub const CDP_VERSION_MISMATCH: Self = Self(812);
    pub const STREAM_CAPTURE_UNSUPPORTED: Self = Self(900);
    pub const STREAM_CAPTURE_INVALIDATED: Self = Self(901);
    pub const STREAM_CAPTURE_MERGE: Self = Self(902);
    pub const STREAM_CAPTURE_UNMATCHED: Self = Self(903);
    pub const STREAM_CAPTURE_UNJOINED: Self = Self(904);
    pub const STREAM_CAPTURE_ISOLATION: Self = Self(905);
    pub const STREAM_CAPTURE_IMPLICIT: Self = Self(906);
    pub const CAPTURED_EVENT: Self = Self(907);
    pub const STREAM_CAPTURE_WRONG_THREAD: Self = Self(908);
    pub const TIMEOUT: Self = Self(909);
    pub const GRAPH_EXEC_UPDATE_FAILURE: Self = Self(910);
    pub const EXTERNAL_DEVICE: Self = Self(911);
    pub const INVALID_CLUSTER_SIZE: Self = Self(912);
    pub const FUNCTION_NOT_LOADED: Self = Self(913);
    pub const INVALID_RESOURCE_TYPE: Self = Self(914);
    pub const INVALID_RESOURCE_CONFIGURATION: Self = Self(915);
    pub const KEY_ROTATION: Self = Self(916);
    pub const STREAM_DETACHED: Self = Self(917);
    pub const GRAPH_RECAPTURE_FAILURE: Self = Self(918);
    pub const FABRIC_NOT_READY: Self = Self(919);
    pub const UNKNOWN: Self = Self(999);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct cudaError_enum(pub c_uint);
pub use self::cudaError_enum as CUresult;
impl CUdevice_P2PAttribute_enum {
    pub const PERFORMANCE_RANK: Self = Self(1);
    pub const ACCESS_SUPPORTED: Self = Self(2);
    pub const NATIVE_ATOMIC_SUPPORTED: Self = Self(3);
    pub const ACCESS_ACCESS_SUPPORTED: Self = Self(4);
    pub const CUDA_ARRAY_ACCESS_SUPPORTED: Self = Self(4);
    pub const ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED: Self = Self(5);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdevice_P2PAttribute_enum(pub c_uint);
pub use self::CUdevice_P2PAttribute_enum as CUdevice_P2PAttribute;
pub type CUstreamCallback =
    Option<unsafe extern "C" fn(hStream: CUstream, status: CUresult, userData: *mut c_void)>;
pub type CUoccupancyB2DSize = Option<unsafe extern "C" fn(blockSize: c_int) -> usize>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMCPY2D_st {
    pub srcXInBytes: usize,
    pub srcY: usize,
    pub srcMemoryType: CUmemorytype,
    pub srcHost: *const c_void,
    pub srcDevice: CUdeviceptr,
    pub srcArray: CUarray,
    pub srcPitch: usize,
    pub dstXInBytes: usize,
    pub dstY: usize,
    pub dstMemoryType: CUmemorytype,
    pub dstHost: *mut c_void,
    pub dstDevice: CUdeviceptr,
    pub dstArray: CUarray,
    pub dstPitch: usize,
    pub WidthInBytes: usize,
    pub Height: usize,
}
pub type CUDA_MEMCPY2D_v2 = CUDA_MEMCPY2D_st;
pub type CUDA_MEMCPY2D = CUDA_MEMCPY2D_v2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMCPY3D_st {
    pub srcXInBytes: usize,
    pub srcY: usize,
    pub srcZ: usize,
    pub srcLOD: usize,
    pub srcMemoryType: CUmemorytype,
    pub srcHost: *const c_void,
    pub srcDevice: CUdeviceptr,
    pub srcArray: CUarray,
    pub reserved0: *mut c_void,
    pub srcPitch: usize,
    pub srcHeight: usize,
    pub dstXInBytes: usize,
    pub dstY: usize,
    pub dstZ: usize,
    pub dstLOD: usize,
    pub dstMemoryType: CUmemorytype,
    pub dstHost: *mut c_void,
    pub dstDevice: CUdeviceptr,
    pub dstArray: CUarray,
    pub reserved1: *mut c_void,
    pub dstPitch: usize,
    pub dstHeight: usize,
    pub WidthInBytes: usize,
    pub Height: usize,
    pub Depth: usize,
}
pub type CUDA_MEMCPY3D_v2 = CUDA_MEMCPY3D_st;
pub type CUDA_MEMCPY3D = CUDA_MEMCPY3D_v2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMCPY3D_PEER_st {
    pub srcXInBytes: usize,
    pub srcY: usize,
    pub srcZ: usize,
    pub srcLOD: usize,
    pub srcMemoryType: CUmemorytype,
    pub srcHost: *const c_void,
    pub srcDevice: CUdeviceptr,
    pub srcArray: CUarray,
    pub srcContext: CUcontext,
    pub srcPitch: usize,
    pub srcHeight: usize,
    pub dstXInBytes: usize,
    pub dstY: usize,
    pub dstZ: usize,
    pub dstLOD: usize,
    pub dstMemoryType: CUmemorytype,
    pub dstHost: *mut c_void,
    pub dstDevice: CUdeviceptr,
    pub dstArray: CUarray,
    pub dstContext: CUcontext,
    pub dstPitch: usize,
    pub dstHeight: usize,
    pub WidthInBytes: usize,
    pub Height: usize,
    pub Depth: usize,
}
pub type CUDA_MEMCPY3D_PEER_v1 = CUDA_MEMCPY3D_PEER_st;
pub type CUDA_MEMCPY3D_PEER = CUDA_MEMCPY3D_PEER_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMCPY_NODE_PARAMS_st {
    pub flags: c_int,
    pub reserved: c_int,
    pub copyCtx: CUcontext,
    pub copyParams: CUDA_MEMCPY3D,
}
pub type CUDA_MEMCPY_NODE_PARAMS = CUDA_MEMCPY_NODE_PARAMS_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY_DESCRIPTOR_st {
    pub Width: usize,
    pub Height: usize,
    pub Format: CUarray_format,
    pub NumChannels: c_uint,
}
pub type CUDA_ARRAY_DESCRIPTOR_v2 = CUDA_ARRAY_DESCRIPTOR_st;
pub type CUDA_ARRAY_DESCRIPTOR = CUDA_ARRAY_DESCRIPTOR_v2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY3D_DESCRIPTOR_st {
    pub Width: usize,
    pub Height: usize,
    pub Depth: usize,
    pub Format: CUarray_format,
    pub NumChannels: c_uint,
    pub Flags: c_uint,
}
pub type CUDA_ARRAY3D_DESCRIPTOR_v2 = CUDA_ARRAY3D_DESCRIPTOR_st;
pub type CUDA_ARRAY3D_DESCRIPTOR = CUDA_ARRAY3D_DESCRIPTOR_v2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY_SPARSE_PROPERTIES_st {
    pub tileExtent: CUDA_ARRAY_SPARSE_PROPERTIES_st__bindgen_ty_1,
    pub miptailFirstLevel: c_uint,
    pub miptailSize: c_ulonglong,
    pub flags: c_uint,
    pub reserved: [c_uint; 4usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY_SPARSE_PROPERTIES_st__bindgen_ty_1 {
    pub width: c_uint,
    pub height: c_uint,
    pub depth: c_uint,
}
pub type CUDA_ARRAY_SPARSE_PROPERTIES_v1 = CUDA_ARRAY_SPARSE_PROPERTIES_st;
pub type CUDA_ARRAY_SPARSE_PROPERTIES = CUDA_ARRAY_SPARSE_PROPERTIES_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY_MEMORY_REQUIREMENTS_st {
    pub size: usize,
    pub alignment: usize,
    pub reserved: [c_uint; 4usize],
}
pub type CUDA_ARRAY_MEMORY_REQUIREMENTS_v1 = CUDA_ARRAY_MEMORY_REQUIREMENTS_st;
pub type CUDA_ARRAY_MEMORY_REQUIREMENTS = CUDA_ARRAY_MEMORY_REQUIREMENTS_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_RESOURCE_DESC_st {
    pub resType: CUresourcetype,
    pub res: CUDA_RESOURCE_DESC_st__bindgen_ty_1,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_RESOURCE_DESC_st__bindgen_ty_1 {
    pub array: CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_1,
    pub mipmap: CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_2,
    pub linear: CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_3,
    pub pitch2D: CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4,
    pub reserved: CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_5,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_1 {
    pub hArray: CUarray,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_2 {
    pub hMipmappedArray: CUmipmappedArray,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_3 {
    pub devPtr: CUdeviceptr,
    pub format: CUarray_format,
    pub numChannels: c_uint,
    pub sizeInBytes: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4 {
    pub devPtr: CUdeviceptr,
    pub format: CUarray_format,
    pub numChannels: c_uint,
    pub width: usize,
    pub height: usize,
    pub pitchInBytes: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_5 {
    pub reserved: [c_int; 32usize],
}
pub type CUDA_RESOURCE_DESC_v1 = CUDA_RESOURCE_DESC_st;
pub type CUDA_RESOURCE_DESC = CUDA_RESOURCE_DESC_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_TEXTURE_DESC_st {
    pub addressMode: [CUaddress_mode; 3usize],
    pub filterMode: CUfilter_mode,
    pub flags: c_uint,
    pub maxAnisotropy: c_uint,
    pub mipmapFilterMode: CUfilter_mode,
    pub mipmapLevelBias: f32,
    pub minMipmapLevelClamp: f32,
    pub maxMipmapLevelClamp: f32,
    pub borderColor: [f32; 4usize],
    pub reserved: [c_int; 12usize],
}
pub type CUDA_TEXTURE_DESC_v1 = CUDA_TEXTURE_DESC_st;
pub type CUDA_TEXTURE_DESC = CUDA_TEXTURE_DESC_v1;
impl CUresourceViewFormat_enum {
    pub const NONE: Self = Self(0);
    pub const UINT_1X8: Self = Self(1);
    pub const UINT_2X8: Self = Self(2);
    pub const UINT_4X8: Self = Self(3);
    pub const SINT_1X8: Self = Self(4);
    pub const SINT_2X8: Self = Self(5);
    pub const SINT_4X8: Self = Self(6);
    pub const UINT_1X16: Self = Self(7);
    pub const UINT_2X16: Self = Self(8);
    pub const UINT_4X16: Self = Self(9);
    pub const SINT_1X16: Self = Self(10);
    pub const SINT_2X16: Self = Self(11);
    pub const SINT_4X16: Self = Self(12);
    pub const UINT_1X32: Self = Self(13);
    pub const UINT_2X32: Self = Self(14);
    pub const UINT_4X32: Self = Self(15);
    pub const SINT_1X32: Self = Self(16);
    pub const SINT_2X32: Self = Self(17);
    pub const SINT_4X32: Self = Self(18);
    pub const FLOAT_1X16: Self = Self(19);
    pub const FLOAT_2X16: Self = Self(20);
    pub const FLOAT_4X16: Self = Self(21);
    pub const FLOAT_1X32: Self = Self(22);
    pub const FLOAT_2X32: Self = Self(23);
    pub const FLOAT_4X32: Self = Self(24);
    pub const UNSIGNED_BC1: Self = Self(25);
    pub const UNSIGNED_BC2: Self = Self(26);
    pub const UNSIGNED_BC3: Self = Self(27);
    pub const UNSIGNED_BC4: Self = Self(28);
    pub const SIGNED_BC4: Self = Self(29);
    pub const UNSIGNED_BC5: Self = Self(30);
    pub const SIGNED_BC5: Self = Self(31);
    pub const UNSIGNED_BC6H: Self = Self(32);
    pub const SIGNED_BC6H: Self = Self(33);
    pub const UNSIGNED_BC7: Self = Self(34);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUresourceViewFormat_enum(pub c_uint);
pub use self::CUresourceViewFormat_enum as CUresourceViewFormat;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_RESOURCE_VIEW_DESC_st {
    pub format: CUresourceViewFormat,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub firstMipmapLevel: c_uint,
    pub lastMipmapLevel: c_uint,
    pub firstLayer: c_uint,
    pub lastLayer: c_uint,
    pub reserved: [c_uint; 16usize],
}
pub type CUDA_RESOURCE_VIEW_DESC_v1 = CUDA_RESOURCE_VIEW_DESC_st;
pub type CUDA_RESOURCE_VIEW_DESC = CUDA_RESOURCE_VIEW_DESC_v1;
#[repr(C)]
#[repr(align(128))]
#[derive(Debug, Copy, Clone)]
pub struct CUtensorMap_st {
    pub opaque: [cuuint64_t; 16usize],
}
pub type CUtensorMap = CUtensorMap_st;
impl CUtensorMapDataType_enum {
    pub const TYPE_UINT8: Self = Self(0);
    pub const TYPE_UINT16: Self = Self(1);
    pub const TYPE_UINT32: Self = Self(2);
    pub const TYPE_INT32: Self = Self(3);
    pub const TYPE_UINT64: Self = Self(4);
    pub const TYPE_INT64: Self = Self(5);
    pub const TYPE_FLOAT16: Self = Self(6);
    pub const TYPE_FLOAT32: Self = Self(7);
    pub const TYPE_FLOAT64: Self = Self(8);
    pub const TYPE_BFLOAT16: Self = Self(9);
    pub const TYPE_FLOAT32_FTZ: Self = Self(10);
    pub const TYPE_TFLOAT32: Self = Self(11);
    pub const TYPE_TFLOAT32_FTZ: Self = Self(12);
    pub const TYPE_16U4_ALIGN8B: Self = Self(13);
    pub const TYPE_16U4_ALIGN16B: Self = Self(14);
    pub const TYPE_16U6_ALIGN16B: Self = Self(15);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapDataType_enum(pub c_uint);
pub use self::CUtensorMapDataType_enum as CUtensorMapDataType;
impl CUtensorMapInterleave_enum {
    pub const INTERLEAVE_NONE: Self = Self(0);
    pub const INTERLEAVE_16B: Self = Self(1);
    pub const INTERLEAVE_32B: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapInterleave_enum(pub c_uint);
pub use self::CUtensorMapInterleave_enum as CUtensorMapInterleave;
impl CUtensorMapSwizzle_enum {
    pub const SWIZZLE_NONE: Self = Self(0);
    pub const SWIZZLE_32B: Self = Self(1);
    pub const SWIZZLE_64B: Self = Self(2);
    pub const SWIZZLE_128B: Self = Self(3);
    pub const SWIZZLE_128B_ATOM_32B: Self = Self(4);
    pub const SWIZZLE_128B_ATOM_32B_FLIP_8B: Self = Self(5);
    pub const SWIZZLE_128B_ATOM_64B: Self = Self(6);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapSwizzle_enum(pub c_uint);
pub use self::CUtensorMapSwizzle_enum as CUtensorMapSwizzle;
impl CUtensorMapL2promotion_enum {
    pub const NONE: Self = Self(0);
    pub const L2_64B: Self = Self(1);
    pub const L2_128B: Self = Self(2);
    pub const L2_256B: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapL2promotion_enum(pub c_uint);
pub use self::CUtensorMapL2promotion_enum as CUtensorMapL2promotion;
impl CUtensorMapFloatOOBfill_enum {
    pub const NONE: Self = Self(0);
    pub const NAN_REQUEST_ZERO_FMA: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapFloatOOBfill_enum(pub c_uint);
pub use self::CUtensorMapFloatOOBfill_enum as CUtensorMapFloatOOBfill;
impl CUtensorMapIm2ColWideMode_enum {
    pub const W: Self = Self(0);
    pub const W128: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapIm2ColWideMode_enum(pub c_uint);
pub use self::CUtensorMapIm2ColWideMode_enum as CUtensorMapIm2ColWideMode;
impl CUtensorMapAllocClass_enum {
    pub const AUTO: Self = Self(0);
    pub const SMALL: Self = Self(1);
    pub const LARGE: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUtensorMapAllocClass_enum(pub c_uint);
pub use self::CUtensorMapAllocClass_enum as CUtensorMapAllocClass;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_POINTER_ATTRIBUTE_P2P_TOKENS_st {
    pub p2pToken: c_ulonglong,
    pub vaSpaceToken: c_uint,
}
pub type CUDA_POINTER_ATTRIBUTE_P2P_TOKENS_v1 = CUDA_POINTER_ATTRIBUTE_P2P_TOKENS_st;
pub type CUDA_POINTER_ATTRIBUTE_P2P_TOKENS = CUDA_POINTER_ATTRIBUTE_P2P_TOKENS_v1;
impl CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS_enum {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(1);
    pub const READWRITE: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS_enum(pub c_uint);
pub use self::CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS_enum as CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_LAUNCH_PARAMS_st {
    pub function: CUfunction,
    pub gridDimX: c_uint,
    pub gridDimY: c_uint,
    pub gridDimZ: c_uint,
    pub blockDimX: c_uint,
    pub blockDimY: c_uint,
    pub blockDimZ: c_uint,
    pub sharedMemBytes: c_uint,
    pub hStream: CUstream,
    pub kernelParams: *mut *mut c_void,
}
pub type CUDA_LAUNCH_PARAMS_v1 = CUDA_LAUNCH_PARAMS_st;
pub type CUDA_LAUNCH_PARAMS = CUDA_LAUNCH_PARAMS_v1;
impl CUexternalMemoryHandleType_enum {
    pub const OPAQUE_FD: Self = Self(1);
    pub const OPAQUE_WIN32: Self = Self(2);
    pub const OPAQUE_WIN32_KMT: Self = Self(3);
    pub const D3D12_HEAP: Self = Self(4);
    pub const D3D12_RESOURCE: Self = Self(5);
    pub const D3D11_RESOURCE: Self = Self(6);
    pub const D3D11_RESOURCE_KMT: Self = Self(7);
    pub const NVSCIBUF: Self = Self(8);
    pub const DMABUF_FD: Self = Self(9);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUexternalMemoryHandleType_enum(pub c_uint);
pub use self::CUexternalMemoryHandleType_enum as CUexternalMemoryHandleType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st {
    pub type_: CUexternalMemoryHandleType,
    pub handle: CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st__bindgen_ty_1,
    pub size: c_ulonglong,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st__bindgen_ty_1 {
    pub fd: c_int,
    pub win32: CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciBufObject: *const c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st__bindgen_ty_1__bindgen_ty_1 {
    pub handle: *mut c_void,
    pub name: *const c_void,
}
pub type CUDA_EXTERNAL_MEMORY_HANDLE_DESC_v1 = CUDA_EXTERNAL_MEMORY_HANDLE_DESC_st;
pub type CUDA_EXTERNAL_MEMORY_HANDLE_DESC = CUDA_EXTERNAL_MEMORY_HANDLE_DESC_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_MEMORY_BUFFER_DESC_st {
    pub offset: c_ulonglong,
    pub size: c_ulonglong,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
pub type CUDA_EXTERNAL_MEMORY_BUFFER_DESC_v1 = CUDA_EXTERNAL_MEMORY_BUFFER_DESC_st;
pub type CUDA_EXTERNAL_MEMORY_BUFFER_DESC = CUDA_EXTERNAL_MEMORY_BUFFER_DESC_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_st {
    pub offset: c_ulonglong,
    pub arrayDesc: CUDA_ARRAY3D_DESCRIPTOR,
    pub numLevels: c_uint,
    pub reserved: [c_uint; 16usize],
}
pub type CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_v1 =
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_st;
pub type CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC = CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_v1;
impl CUexternalSemaphoreHandleType_enum {
    pub const OPAQUE_FD: Self = Self(1);
    pub const OPAQUE_WIN32: Self = Self(2);
    pub const OPAQUE_WIN32_KMT: Self = Self(3);
    pub const D3D12_FENCE: Self = Self(4);
    pub const D3D11_FENCE: Self = Self(5);
    pub const NVSCISYNC: Self = Self(6);
    pub const D3D11_KEYED_MUTEX: Self = Self(7);
    pub const D3D11_KEYED_MUTEX_KMT: Self = Self(8);
    pub const TIMELINE_SEMAPHORE_FD: Self = Self(9);
    pub const TIMELINE_SEMAPHORE_WIN32: Self = Self(10);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUexternalSemaphoreHandleType_enum(pub c_uint);
pub use self::CUexternalSemaphoreHandleType_enum as CUexternalSemaphoreHandleType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st {
    pub type_: CUexternalSemaphoreHandleType,
    pub handle: CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st__bindgen_ty_1,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st__bindgen_ty_1 {
    pub fd: c_int,
    pub win32: CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSyncObj: *const c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st__bindgen_ty_1__bindgen_ty_1 {
    pub handle: *mut c_void,
    pub name: *const c_void,
}
pub type CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_v1 = CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_st;
pub type CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC = CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st {
    pub params: CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1 {
    pub fence: CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1__bindgen_ty_3,
    pub reserved: [c_uint; 12usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1__bindgen_ty_1 {
    pub value: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut c_void,
    pub reserved: c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st__bindgen_ty_1__bindgen_ty_3 {
    pub key: c_ulonglong,
}
pub type CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_v1 = CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_st;
pub type CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS = CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st {
    pub params: CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1 {
    pub fence: CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1__bindgen_ty_3,
    pub reserved: [c_uint; 10usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1__bindgen_ty_1 {
    pub value: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut c_void,
    pub reserved: c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st__bindgen_ty_1__bindgen_ty_3 {
    pub key: c_ulonglong,
    pub timeoutMs: c_uint,
}
pub type CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_v1 = CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st;
pub type CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS = CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_st {
    pub extSemArray: *mut CUexternalSemaphore,
    pub paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
    pub numExtSems: c_uint,
}
pub type CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v1 = CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_st;
pub type CUDA_EXT_SEM_SIGNAL_NODE_PARAMS = CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2_st {
    pub extSemArray: *mut CUexternalSemaphore,
    pub paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
    pub numExtSems: c_uint,
    pub __bindgen_anon_1: CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2_st__bindgen_ty_1 {
    pub ctx: CUcontext,
    pub gCtx: CUgreenCtx,
}
pub type CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2 = CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EXT_SEM_WAIT_NODE_PARAMS_st {
    pub extSemArray: *mut CUexternalSemaphore,
    pub paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS,
    pub numExtSems: c_uint,
}
pub type CUDA_EXT_SEM_WAIT_NODE_PARAMS_v1 = CUDA_EXT_SEM_WAIT_NODE_PARAMS_st;
pub type CUDA_EXT_SEM_WAIT_NODE_PARAMS = CUDA_EXT_SEM_WAIT_NODE_PARAMS_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2_st {
    pub extSemArray: *mut CUexternalSemaphore,
    pub paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS,
    pub numExtSems: c_uint,
    pub __bindgen_anon_1: CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2_st__bindgen_ty_1 {
    pub ctx: CUcontext,
    pub gCtx: CUgreenCtx,
}
pub type CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2 = CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2_st;
pub type CUmemGenericAllocationHandle_v1 = c_ulonglong;
pub type CUmemGenericAllocationHandle = CUmemGenericAllocationHandle_v1;
impl CUmemAllocationHandleType_enum {
    pub const NONE: Self = Self(0);
    pub const POSIX_FILE_DESCRIPTOR: Self = Self(1);
    pub const WIN32: Self = Self(2);
    pub const WIN32_KMT: Self = Self(4);
    pub const FABRIC: Self = Self(8);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemAllocationHandleType_enum(pub c_uint);
pub use self::CUmemAllocationHandleType_enum as CUmemAllocationHandleType;
impl CUmemAccess_flags_enum {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(1);
    pub const READWRITE: Self = Self(3);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemAccess_flags_enum(pub c_uint);
pub use self::CUmemAccess_flags_enum as CUmemAccess_flags;
impl CUmemLocationType_enum {
    pub const INVALID: Self = Self(0);
    pub const NONE: Self = Self(0);
    pub const DEVICE: Self = Self(1);
    pub const HOST: Self = Self(2);
    pub const HOST_NUMA: Self = Self(3);
    pub const HOST_NUMA_CURRENT: Self = Self(4);
    pub const INVISIBLE: Self = Self(5);
    pub const DEVICE_LOCALITY_DOMAIN: Self = Self(6);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemLocationType_enum(pub c_uint);
pub use self::CUmemLocationType_enum as CUmemLocationType;
impl CUmemAllocationType_enum {
    pub const INVALID: Self = Self(0);
    pub const PINNED: Self = Self(1);
    pub const MANAGED: Self = Self(2);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemAllocationType_enum(pub c_uint);
pub use self::CUmemAllocationType_enum as CUmemAllocationType;
impl CUmemAllocationGranularity_flags_enum {
    pub const MINIMUM: Self = Self(0);
    pub const RECOMMENDED: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemAllocationGranularity_flags_enum(pub c_uint);
pub use self::CUmemAllocationGranularity_flags_enum as CUmemAllocationGranularity_flags;
impl CUmemRangeHandleType_enum {
    pub const DMA_BUF_FD: Self = Self(1);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemRangeHandleType_enum(pub c_uint);
pub use self::CUmemRangeHandleType_enum as CUmemRangeHandleType;
impl CUmemRangeFlags_enum {
    pub const PCIE: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemRangeFlags_enum(pub c_uint);
pub use self::CUmemRangeFlags_enum as CUmemRangeFlags;
impl CUarraySparseSubresourceType_enum {
    pub const SPARSE_LEVEL: Self = Self(0);
    pub const MIPTAIL: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUarraySparseSubresourceType_enum(pub c_uint);
pub use self::CUarraySparseSubresourceType_enum as CUarraySparseSubresourceType;
impl CUmemOperationType_enum {
    pub const MAP: Self = Self(1);
    pub const UNMAP: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemOperationType_enum(pub c_uint);
pub use self::CUmemOperationType_enum as CUmemOperationType;
impl CUmemHandleType_enum {
    pub const GENERIC: Self = Self(0);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemHandleType_enum(pub c_uint);
pub use self::CUmemHandleType_enum as CUmemHandleType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUarrayMapInfo_st {
    pub resourceType: CUresourcetype,
    pub resource: CUarrayMapInfo_st__bindgen_ty_1,
    pub subresourceType: CUarraySparseSubresourceType,
    pub subresource: CUarrayMapInfo_st__bindgen_ty_2,
    pub memOperationType: CUmemOperationType,
    pub memHandleType: CUmemHandleType,
    pub memHandle: CUarrayMapInfo_st__bindgen_ty_3,
    pub offset: c_ulonglong,
    pub deviceBitMask: c_uint,
    pub flags: c_uint,
    pub reserved: [c_uint; 2usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUarrayMapInfo_st__bindgen_ty_1 {
    pub mipmap: CUmipmappedArray,
    pub array: CUarray,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUarrayMapInfo_st__bindgen_ty_2 {
    pub sparseLevel: CUarrayMapInfo_st__bindgen_ty_2__bindgen_ty_1,
    pub miptail: CUarrayMapInfo_st__bindgen_ty_2__bindgen_ty_2,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUarrayMapInfo_st__bindgen_ty_2__bindgen_ty_1 {
    pub level: c_uint,
    pub layer: c_uint,
    pub offsetX: c_uint,
    pub offsetY: c_uint,
    pub offsetZ: c_uint,
    pub extentWidth: c_uint,
    pub extentHeight: c_uint,
    pub extentDepth: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUarrayMapInfo_st__bindgen_ty_2__bindgen_ty_2 {
    pub layer: c_uint,
    pub offset: c_ulonglong,
    pub size: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUarrayMapInfo_st__bindgen_ty_3 {
    pub memHandle: CUmemGenericAllocationHandle,
}
pub type CUarrayMapInfo_v1 = CUarrayMapInfo_st;
pub type CUarrayMapInfo = CUarrayMapInfo_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemLocation_st {
    pub type_: CUmemLocationType,
    pub __bindgen_anon_1: CUmemLocation_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUmemLocation_st__bindgen_ty_1 {
    pub id: c_int,
    pub localized: CUmemLocation_st__bindgen_ty_1__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemLocation_st__bindgen_ty_1__bindgen_ty_1 {
    pub deviceId: c_uchar,
    pub localityDomainId: c_uchar,
}
pub type CUmemLocation_v1 = CUmemLocation_st;
pub type CUmemLocation = CUmemLocation_v1;
impl CUmemAllocationCompType_enum {
    pub const NONE: Self = Self(0);
    pub const GENERIC: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemAllocationCompType_enum(pub c_uint);
pub use self::CUmemAllocationCompType_enum as CUmemAllocationCompType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemAllocationProp_st {
    pub type_: CUmemAllocationType,
    pub requestedHandleTypes: CUmemAllocationHandleType,
    pub location: CUmemLocation,
    pub win32HandleMetaData: *mut c_void,
    pub allocFlags: CUmemAllocationProp_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemAllocationProp_st__bindgen_ty_1 {
    pub compressionType: c_uchar,
    pub gpuDirectRDMACapable: c_uchar,
    pub usage: c_ushort,
    pub reserved: [c_uchar; 4usize],
}
pub type CUmemAllocationProp_v1 = CUmemAllocationProp_st;
pub type CUmemAllocationProp = CUmemAllocationProp_v1;
impl CUmulticastGranularity_flags_enum {
    pub const MINIMUM: Self = Self(0);
    pub const RECOMMENDED: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmulticastGranularity_flags_enum(pub c_uint);
pub use self::CUmulticastGranularity_flags_enum as CUmulticastGranularity_flags;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmulticastObjectProp_st {
    pub numDevices: c_uint,
    pub size: usize,
    pub handleTypes: c_ulonglong,
    pub flags: c_ulonglong,
}
pub type CUmulticastObjectProp_v1 = CUmulticastObjectProp_st;
pub type CUmulticastObjectProp = CUmulticastObjectProp_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemAccessDesc_st {
    pub location: CUmemLocation,
    pub flags: CUmemAccess_flags,
}
pub type CUmemAccessDesc_v1 = CUmemAccessDesc_st;
pub type CUmemAccessDesc = CUmemAccessDesc_v1;
impl CUgraphExecUpdateResult_enum {
    pub const SUCCESS: Self = Self(0);
    pub const ERROR: Self = Self(1);
    pub const ERROR_TOPOLOGY_CHANGED: Self = Self(2);
    pub const ERROR_NODE_TYPE_CHANGED: Self = Self(3);
    pub const ERROR_FUNCTION_CHANGED: Self = Self(4);
    pub const ERROR_PARAMETERS_CHANGED: Self = Self(5);
    pub const ERROR_NOT_SUPPORTED: Self = Self(6);
    pub const ERROR_UNSUPPORTED_FUNCTION_CHANGE: Self = Self(7);
    pub const ERROR_ATTRIBUTES_CHANGED: Self = Self(8);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphExecUpdateResult_enum(pub c_uint);
pub use self::CUgraphExecUpdateResult_enum as CUgraphExecUpdateResult;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUgraphExecUpdateResultInfo_st {
    pub result: CUgraphExecUpdateResult,
    pub errorNode: CUgraphNode,
    pub errorFromNode: CUgraphNode,
}
pub type CUgraphExecUpdateResultInfo_v1 = CUgraphExecUpdateResultInfo_st;
pub type CUgraphExecUpdateResultInfo = CUgraphExecUpdateResultInfo_v1;
impl CUmemPool_attribute_enum {
    pub const REUSE_FOLLOW_EVENT_DEPENDENCIES: Self = Self(1);
    pub const REUSE_ALLOW_OPPORTUNISTIC: Self = Self(2);
    pub const REUSE_ALLOW_INTERNAL_DEPENDENCIES: Self = Self(3);
    pub const RELEASE_THRESHOLD: Self = Self(4);
    pub const RESERVED_MEM_CURRENT: Self = Self(5);
    pub const RESERVED_MEM_HIGH: Self = Self(6);
    pub const USED_MEM_CURRENT: Self = Self(7);
    pub const USED_MEM_HIGH: Self = Self(8);
    pub const ALLOCATION_TYPE: Self = Self(9);
    pub const EXPORT_HANDLE_TYPES: Self = Self(10);
    pub const LOCATION_ID: Self = Self(11);
    pub const LOCATION_TYPE: Self = Self(12);
    pub const MAX_POOL_SIZE: Self = Self(13);
    pub const HW_DECOMPRESS_ENABLED: Self = Self(14);
    pub const LOCALITY_DOMAIN_ID: Self = Self(15);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemPool_attribute_enum(pub c_uint);
pub use self::CUmemPool_attribute_enum as CUmemPool_attribute;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemPoolProps_st {
    pub allocType: CUmemAllocationType,
    pub handleTypes: CUmemAllocationHandleType,
    pub location: CUmemLocation,
    pub win32SecurityAttributes: *mut c_void,
    pub maxSize: usize,
    pub usage: c_ushort,
    pub gpuDirectRDMACapable: c_uchar,
    pub reserved: [c_uchar; 53usize],
}
pub type CUmemPoolProps_v1 = CUmemPoolProps_st;
pub type CUmemPoolProps = CUmemPoolProps_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemPoolPtrExportData_st {
    pub reserved: [c_uchar; 64usize],
}
pub type CUmemPoolPtrExportData_v1 = CUmemPoolPtrExportData_st;
pub type CUmemPoolPtrExportData = CUmemPoolPtrExportData_v1;
impl CUmemcpyFlags_enum {
    pub const DEFAULT: Self = Self(0);
    pub const PREFER_OVERLAP_WITH_COMPUTE: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemcpyFlags_enum(pub c_uint);
pub use self::CUmemcpyFlags_enum as CUmemcpyFlags;
impl CUmemcpySrcAccessOrder_enum {
    pub const INVALID: Self = Self(0);
    pub const STREAM: Self = Self(1);
    pub const DURING_API_CALL: Self = Self(2);
    pub const ANY: Self = Self(3);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemcpySrcAccessOrder_enum(pub c_uint);
pub use self::CUmemcpySrcAccessOrder_enum as CUmemcpySrcAccessOrder;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemcpyAttributes_st {
    pub srcAccessOrder: CUmemcpySrcAccessOrder,
    pub srcLocHint: CUmemLocation,
    pub dstLocHint: CUmemLocation,
    pub flags: c_uint,
}
pub type CUmemcpyAttributes_v1 = CUmemcpyAttributes_st;
pub type CUmemcpyAttributes = CUmemcpyAttributes_v1;
impl CUmemcpy3DOperandType_enum {
    pub const POINTER: Self = Self(1);
    pub const ARRAY: Self = Self(2);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemcpy3DOperandType_enum(pub c_uint);
pub use self::CUmemcpy3DOperandType_enum as CUmemcpy3DOperandType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUoffset3D_st {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}
pub type CUoffset3D_v1 = CUoffset3D_st;
pub type CUoffset3D = CUoffset3D_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUextent3D_st {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}
pub type CUextent3D_v1 = CUextent3D_st;
pub type CUextent3D = CUextent3D_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemcpy3DOperand_st {
    pub type_: CUmemcpy3DOperandType,
    pub op: CUmemcpy3DOperand_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUmemcpy3DOperand_st__bindgen_ty_1 {
    pub ptr: CUmemcpy3DOperand_st__bindgen_ty_1__bindgen_ty_1,
    pub array: CUmemcpy3DOperand_st__bindgen_ty_1__bindgen_ty_2,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUmemcpy3DOperand_st__bindgen_ty_1__bindgen_ty_1 {
    pub ptr: CUdeviceptr,
    pub rowLength: usize,
    pub layerHeight: usize,
    pub locHint: CUmemLocation,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemcpy3DOperand_st__bindgen_ty_1__bindgen_ty_2 {
    pub array: CUarray,
    pub offset: CUoffset3D,
}
pub type CUmemcpy3DOperand_v1 = CUmemcpy3DOperand_st;
pub type CUmemcpy3DOperand = CUmemcpy3DOperand_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_MEMCPY3D_BATCH_OP_st {
    pub src: CUmemcpy3DOperand,
    pub dst: CUmemcpy3DOperand,
    pub extent: CUextent3D,
    pub srcAccessOrder: CUmemcpySrcAccessOrder,
    pub flags: c_uint,
}
pub type CUDA_MEMCPY3D_BATCH_OP_v1 = CUDA_MEMCPY3D_BATCH_OP_st;
pub type CUDA_MEMCPY3D_BATCH_OP = CUDA_MEMCPY3D_BATCH_OP_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_MEM_ALLOC_NODE_PARAMS_v1_st {
    pub poolProps: CUmemPoolProps,
    pub accessDescs: *const CUmemAccessDesc,
    pub accessDescCount: usize,
    pub bytesize: usize,
    pub dptr: CUdeviceptr,
}
pub type CUDA_MEM_ALLOC_NODE_PARAMS_v1 = CUDA_MEM_ALLOC_NODE_PARAMS_v1_st;
pub type CUDA_MEM_ALLOC_NODE_PARAMS = CUDA_MEM_ALLOC_NODE_PARAMS_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_MEM_ALLOC_NODE_PARAMS_v2_st {
    pub poolProps: CUmemPoolProps,
    pub accessDescs: *const CUmemAccessDesc,
    pub accessDescCount: usize,
    pub bytesize: usize,
    pub dptr: CUdeviceptr,
}
pub type CUDA_MEM_ALLOC_NODE_PARAMS_v2 = CUDA_MEM_ALLOC_NODE_PARAMS_v2_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEM_FREE_NODE_PARAMS_st {
    pub dptr: CUdeviceptr,
}
pub type CUDA_MEM_FREE_NODE_PARAMS = CUDA_MEM_FREE_NODE_PARAMS_st;
impl CUgraphMem_attribute_enum {
    pub const USED_MEM_CURRENT: Self = Self(0);
    pub const USED_MEM_HIGH: Self = Self(1);
    pub const RESERVED_MEM_CURRENT: Self = Self(2);
    pub const RESERVED_MEM_HIGH: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphMem_attribute_enum(pub c_uint);
pub use self::CUgraphMem_attribute_enum as CUgraphMem_attribute;
impl CUgraphChildGraphNodeOwnership_enum {
    pub const CLONE: Self = Self(0);
    pub const MOVE: Self = Self(1);
    pub const INVALID: Self = Self(-1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphChildGraphNodeOwnership_enum(pub c_int);
pub use self::CUgraphChildGraphNodeOwnership_enum as CUgraphChildGraphNodeOwnership;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_CHILD_GRAPH_NODE_PARAMS_st {
    pub graph: CUgraph,
    pub ownership: CUgraphChildGraphNodeOwnership,
}
pub type CUDA_CHILD_GRAPH_NODE_PARAMS = CUDA_CHILD_GRAPH_NODE_PARAMS_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_EVENT_RECORD_NODE_PARAMS_st {
    pub event: CUevent,
    pub __bindgen_anon_1: CUDA_EVENT_RECORD_NODE_PARAMS_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_EVENT_RECORD_NODE_PARAMS_st__bindgen_ty_1 {
    pub ctx: CUcontext,
    pub gCtx: CUgreenCtx,
}
pub type CUDA_EVENT_RECORD_NODE_PARAMS = CUDA_EVENT_RECORD_NODE_PARAMS_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_EVENT_WAIT_NODE_PARAMS_st {
    pub event: CUevent,
}
pub type CUDA_EVENT_WAIT_NODE_PARAMS = CUDA_EVENT_WAIT_NODE_PARAMS_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_MEMCPY_BATCH_NODE_PARAMS_V1_st {
    pub count: usize,
    pub dsts: *mut CUdeviceptr,
    pub srcs: *mut CUdeviceptr,
    pub sizes: *mut usize,
    pub attrs: *mut CUmemcpyAttributes,
    pub attrsIdxs: *mut usize,
    pub numAttrs: usize,
    pub __bindgen_anon_1: CUDA_MEMCPY_BATCH_NODE_PARAMS_V1_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_MEMCPY_BATCH_NODE_PARAMS_V1_st__bindgen_ty_1 {
    pub ctx: CUcontext,
    pub gCtx: CUgreenCtx,
}
pub type CUDA_MEMCPY_BATCH_NODE_PARAMS_V1 = CUDA_MEMCPY_BATCH_NODE_PARAMS_V1_st;
pub type CUDA_MEMCPY_BATCH_NODE_PARAMS = CUDA_MEMCPY_BATCH_NODE_PARAMS_V1;
pub type CUDA_FABRIC_COPY_BATCH_OP_v1 = CUDA_FABRIC_COPY_BATCH_OP_st;
pub type CUDA_FABRIC_COPY_BATCH_OP = CUDA_FABRIC_COPY_BATCH_OP_v1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1_st {
    pub numOps: usize,
    pub opList: *mut CUDA_FABRIC_COPY_BATCH_OP,
    pub flags: c_ulonglong,
    pub __bindgen_anon_1: CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1_st__bindgen_ty_1 {
    pub ctx: CUcontext,
    pub gCtx: CUgreenCtx,
}
pub type CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1 = CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1_st;
pub type CUDA_FABRIC_CPY_BATCH_NODE_PARAMS = CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUgraphNodeParams_st {
    pub type_: CUgraphNodeType,
    pub reserved0: [c_int; 3usize],
    pub __bindgen_anon_1: CUgraphNodeParams_st__bindgen_ty_1,
    pub reserved2: c_longlong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUgraphNodeParams_st__bindgen_ty_1 {
    pub reserved1: [c_longlong; 29usize],
    pub kernel: CUDA_KERNEL_NODE_PARAMS_v3,
    pub memcpy: CUDA_MEMCPY_NODE_PARAMS,
    pub memset: CUDA_MEMSET_NODE_PARAMS_v2,
    pub host: CUDA_HOST_NODE_PARAMS_v2,
    pub graph: CUDA_CHILD_GRAPH_NODE_PARAMS,
    pub eventWait: CUDA_EVENT_WAIT_NODE_PARAMS,
    pub eventRecord: CUDA_EVENT_RECORD_NODE_PARAMS,
    pub extSemSignal: CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2,
    pub extSemWait: CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2,
    pub alloc: CUDA_MEM_ALLOC_NODE_PARAMS_v2,
    pub free: CUDA_MEM_FREE_NODE_PARAMS,
    pub memOp: CUDA_BATCH_MEM_OP_NODE_PARAMS_v2,
    pub conditional: CUDA_CONDITIONAL_NODE_PARAMS,
    pub memcpyBatch: CUDA_MEMCPY_BATCH_NODE_PARAMS_V1,
    pub fabricCpyBatch: CUDA_FABRIC_CPY_BATCH_NODE_PARAMS_V1,
    pub asBytes: [c_char; 232usize],
}
pub type CUgraphNodeParams = CUgraphNodeParams_st;
impl CUflushGPUDirectRDMAWritesOptions_enum {
    pub const HOST: Self = Self(1);
    pub const MEMOPS: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUflushGPUDirectRDMAWritesOptions_enum(pub c_uint);
pub use self::CUflushGPUDirectRDMAWritesOptions_enum as CUflushGPUDirectRDMAWritesOptions;
impl CUGPUDirectRDMAWritesOrdering_enum {
    pub const NONE: Self = Self(0);
    pub const OWNER: Self = Self(100);
    pub const ALL_DEVICES: Self = Self(200);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUGPUDirectRDMAWritesOrdering_enum(pub c_uint);
pub use self::CUGPUDirectRDMAWritesOrdering_enum as CUGPUDirectRDMAWritesOrdering;
impl CUflushGPUDirectRDMAWritesScope_enum {
    pub const OWNER: Self = Self(100);
    pub const ALL_DEVICES: Self = Self(200);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUflushGPUDirectRDMAWritesScope_enum(pub c_uint);
pub use self::CUflushGPUDirectRDMAWritesScope_enum as CUflushGPUDirectRDMAWritesScope;
impl CUflushGPUDirectRDMAWritesTarget_enum {
    pub const CTX: Self = Self(0);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUflushGPUDirectRDMAWritesTarget_enum(pub c_uint);
pub use self::CUflushGPUDirectRDMAWritesTarget_enum as CUflushGPUDirectRDMAWritesTarget;
impl CUgraphDebugDot_flags_enum {
    pub const VERBOSE: Self = Self(1);
    pub const RUNTIME_TYPES: Self = Self(2);
    pub const KERNEL_NODE_PARAMS: Self = Self(4);
    pub const MEMCPY_NODE_PARAMS: Self = Self(8);
    pub const MEMSET_NODE_PARAMS: Self = Self(16);
    pub const HOST_NODE_PARAMS: Self = Self(32);
    pub const EVENT_NODE_PARAMS: Self = Self(64);
    pub const EXT_SEMAS_SIGNAL_NODE_PARAMS: Self = Self(128);
    pub const EXT_SEMAS_WAIT_NODE_PARAMS: Self = Self(256);
    pub const KERNEL_NODE_ATTRIBUTES: Self = Self(512);
    pub const HANDLES: Self = Self(1024);
    pub const MEM_ALLOC_NODE_PARAMS: Self = Self(2048);
    pub const MEM_FREE_NODE_PARAMS: Self = Self(4096);
    pub const BATCH_MEM_OP_NODE_PARAMS: Self = Self(8192);
    pub const EXTRA_TOPO_INFO: Self = Self(16384);
    pub const CONDITIONAL_NODE_PARAMS: Self = Self(32768);
    pub const MEMCPY_BATCH_NODE_PARAMS: Self = Self(65536);
    pub const FABRIC_CPY_BATCH_NODE_PARAMS: Self = Self(131072);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphDebugDot_flags_enum(pub c_uint);
pub use self::CUgraphDebugDot_flags_enum as CUgraphDebugDot_flags;
impl CUuserObject_flags_enum {
    pub const SYNC: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUuserObject_flags_enum(pub c_uint);
pub use self::CUuserObject_flags_enum as CUuserObject_flags;
impl CUuserObjectRetain_flags_enum {
    pub const MOVE: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUuserObjectRetain_flags_enum(pub c_uint);
pub use self::CUuserObjectRetain_flags_enum as CUuserObjectRetain_flags;
impl CUgraphInstantiate_flags_enum {
    pub const AUTO_FREE_ON_LAUNCH: Self = Self(1);
    pub const UPLOAD: Self = Self(2);
    pub const DEVICE_LAUNCH: Self = Self(4);
    pub const USE_NODE_PRIORITY: Self = Self(8);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphInstantiate_flags_enum(pub c_uint);
pub use self::CUgraphInstantiate_flags_enum as CUgraphInstantiate_flags;
impl CUdeviceNumaConfig_enum {
    pub const NONE: Self = Self(0);
    pub const NUMA_NODE: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdeviceNumaConfig_enum(pub c_uint);
pub use self::CUdeviceNumaConfig_enum as CUdeviceNumaConfig;
impl CUprocessState_enum {
    pub const RUNNING: Self = Self(0);
    pub const LOCKED: Self = Self(1);
    pub const CHECKPOINTED: Self = Self(2);
    pub const FAILED: Self = Self(3);
    pub const CHECKPOINTING: Self = Self(4);
    pub const RESTORING: Self = Self(5);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUprocessState_enum(pub c_uint);
pub use self::CUprocessState_enum as CUprocessState;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointCustomStoragePerDeviceData_st {
    pub devPtr: CUdeviceptr,
    pub size: usize,
    pub stream: CUstream,
}
pub type CUcheckpointCustomStoragePerDeviceData = CUcheckpointCustomStoragePerDeviceData_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUIcheckpointOperation_st {
    _unused: [u8; 0],
}
pub type CUcheckpointOperationHandle = *mut CUIcheckpointOperation_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointCustomStorageInfo_st {
    pub handle: CUcheckpointOperationHandle,
    pub perDeviceData: *mut CUcheckpointCustomStoragePerDeviceData,
    pub deviceCount: c_uint,
}
pub type CUcheckpointCustomStorageInfo = CUcheckpointCustomStorageInfo_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointLockArgs_st {
    pub timeoutMs: c_uint,
    pub reserved0: c_uint,
    pub reserved1: [cuuint64_t; 7usize],
}
pub type CUcheckpointLockArgs = CUcheckpointLockArgs_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointCheckpointArgs_st {
    pub customStorageInfo_out: *mut *mut CUcheckpointCustomStorageInfo,
    pub reserved: [c_char; 56usize],
}
pub type CUcheckpointCheckpointArgs = CUcheckpointCheckpointArgs_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointGpuPair_st {
    pub oldUuid: CUuuid,
    pub newUuid: CUuuid,
}
pub type CUcheckpointGpuPair = CUcheckpointGpuPair_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointRestoreArgs_st {
    pub gpuPairs: *mut CUcheckpointGpuPair,
    pub gpuPairsCount: c_uint,
    pub padding0: c_uint,
    pub customStorageInfo_out: *mut *mut CUcheckpointCustomStorageInfo,
    pub reserved: [c_char; 40usize],
}
pub type CUcheckpointRestoreArgs = CUcheckpointRestoreArgs_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcheckpointUnlockArgs_st {
    pub reserved: [cuuint64_t; 8usize],
}
pub type CUcheckpointUnlockArgs = CUcheckpointUnlockArgs_st;
impl CUmoduleLoadingMode_enum {
    pub const EAGER_LOADING: Self = Self(1);
    pub const LAZY_LOADING: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmoduleLoadingMode_enum(pub c_uint);
pub use self::CUmoduleLoadingMode_enum as CUmoduleLoadingMode;
impl CUmemDecompressAlgorithm_enum {
    pub const UNSUPPORTED: Self = Self(0);
    pub const ALGORITHM_DEFLATE: Self = Self(1);
    pub const ALGORITHM_SNAPPY: Self = Self(2);
    pub const ALGORITHM_LZ4: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUmemDecompressAlgorithm_enum(pub c_uint);
pub use self::CUmemDecompressAlgorithm_enum as CUmemDecompressAlgorithm;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUmemDecompressParams_st {
    pub srcNumBytes: usize,
    pub dstNumBytes: usize,
    pub dstActBytes: *mut cuuint32_t,
    pub src: *const c_void,
    pub dst: *mut c_void,
    pub algo: CUmemDecompressAlgorithm,
    pub padding: [c_uchar; 20usize],
}
pub type CUmemDecompressParams = CUmemDecompressParams_st;
impl CUcliqueType_enum {
    pub const UNICAST_POINTER: Self = Self(0);
    pub const MULTICAST_POINTER: Self = Self(1);
    pub const UNICAST_LOGICAL_ENDPOINT: Self = Self(2);
    pub const MULTICAST_LOGICAL_ENDPOINT: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUcliqueType_enum(pub c_uint);
pub use self::CUcliqueType_enum as CUcliqueType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcliqueInfo_st {
    pub type_: CUcliqueType,
    pub id: c_uint,
}
pub type CUcliqueInfo = CUcliqueInfo_st;
pub type CUlogicalEndpointId = cuuint32_t;
impl CUlogicalEndpointIpcHandleType_enum {
    pub const NONE: Self = Self(0);
    pub const FABRIC: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlogicalEndpointIpcHandleType_enum(pub c_uint);
pub use self::CUlogicalEndpointIpcHandleType_enum as CUlogicalEndpointIpcHandleType;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlogicalEndpointFabricHandle_st {
    pub data: [c_uchar; 64usize],
}
pub type CUlogicalEndpointFabricHandle = CUlogicalEndpointFabricHandle_st;
impl CUlogicalEndpointType_enum {
    pub const INVALID: Self = Self(0);
    pub const UNICAST: Self = Self(1);
    pub const MULTICAST: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlogicalEndpointType_enum(pub c_uint);
pub use self::CUlogicalEndpointType_enum as CUlogicalEndpointType;
impl CUlogicalEndpointFlag_enum {
    pub const NONE: Self = Self(0);
    pub const COUNTED_OPS: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlogicalEndpointFlag_enum(pub c_uint);
pub use self::CUlogicalEndpointFlag_enum as CUlogicalEndpointFlag;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUlogicalEndpointProp_struct {
    pub type_: CUlogicalEndpointType,
    pub __bindgen_anon_1: CUlogicalEndpointProp_struct__bindgen_ty_1,
    pub size: c_ulonglong,
    pub ipcHandleTypes: c_uint,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUlogicalEndpointProp_struct__bindgen_ty_1 {
    pub unicast: CUlogicalEndpointProp_struct__bindgen_ty_1__bindgen_ty_1,
    pub multicast: CUlogicalEndpointProp_struct__bindgen_ty_1__bindgen_ty_2,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlogicalEndpointProp_struct__bindgen_ty_1__bindgen_ty_1 {
    pub device: CUdevice,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlogicalEndpointProp_struct__bindgen_ty_1__bindgen_ty_2 {
    pub numDevices: c_uint,
}
pub type CUlogicalEndpointProp = CUlogicalEndpointProp_struct;
impl CUfabricCpyOperandType_enum {
    pub const POINTER: Self = Self(1);
    pub const LOGICAL_ENDPOINT: Self = Self(2);
    pub const MAX: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUfabricCpyOperandType_enum(pub c_uint);
pub use self::CUfabricCpyOperandType_enum as CUfabricCpyOperandType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUfabricCpyOperand_st {
    pub type_: CUfabricCpyOperandType,
    pub op: CUfabricCpyOperand_st__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUfabricCpyOperand_st__bindgen_ty_1 {
    pub ptr: CUfabricCpyOperand_st__bindgen_ty_1__bindgen_ty_1,
    pub le: CUfabricCpyOperand_st__bindgen_ty_1__bindgen_ty_2,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUfabricCpyOperand_st__bindgen_ty_1__bindgen_ty_1 {
    pub ptr: CUdeviceptr,
    pub locHint: CUmemLocation,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUfabricCpyOperand_st__bindgen_ty_1__bindgen_ty_2 {
    pub id: CUlogicalEndpointId,
    pub offset: cuuint64_t,
}
pub type CUfabricCpyOperand = CUfabricCpyOperand_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUDA_FABRIC_COPY_BATCH_OP_st {
    pub src: CUfabricCpyOperand,
    pub dst: CUfabricCpyOperand,
    pub size: usize,
    pub flags: c_uint,
}
impl CUgraphRecaptureStatus_enum {
    pub const ELIGIBLE_FOR_UPDATE: Self = Self(0);
    pub const INELIGIBLE_FOR_UPDATE: Self = Self(1);
    pub const ERROR: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgraphRecaptureStatus_enum(pub c_uint);
pub use self::CUgraphRecaptureStatus_enum as CUgraphRecaptureStatus;
pub type CUgraphRecaptureCallback = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        node: CUgraphNode,
        originalParams: *const CUgraphNodeParams,
        recaptureParams: *const CUgraphNodeParams,
        status: CUgraphRecaptureStatus,
    ) -> CUresult,
>;
impl CUfunctionLoadingState_enum {
    pub const UNLOADED: Self = Self(0);
    pub const LOADED: Self = Self(1);
    pub const MAX: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUfunctionLoadingState_enum(pub c_uint);
pub use self::CUfunctionLoadingState_enum as CUfunctionLoadingState;
impl CUcoredumpSettings_enum {
    pub const ENABLE_ON_EXCEPTION: Self = Self(1);
    pub const TRIGGER_HOST: Self = Self(2);
    pub const LIGHTWEIGHT: Self = Self(3);
    pub const ENABLE_USER_TRIGGER: Self = Self(4);
    pub const FILE: Self = Self(5);
    pub const PIPE: Self = Self(6);
    pub const GENERATION_FLAGS: Self = Self(7);
    pub const MAX: Self = Self(8);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUcoredumpSettings_enum(pub c_uint);
pub use self::CUcoredumpSettings_enum as CUcoredumpSettings;
impl CUCoredumpGenerationFlags {
    pub const DEFAULT_FLAGS: Self = Self(0);
    pub const SKIP_NONRELOCATED_ELF_IMAGES: Self = Self(1);
    pub const SKIP_GLOBAL_MEMORY: Self = Self(2);
    pub const SKIP_SHARED_MEMORY: Self = Self(4);
    pub const SKIP_LOCAL_MEMORY: Self = Self(8);
    pub const SKIP_ABORT: Self = Self(16);
    pub const SKIP_CONSTBANK_MEMORY: Self = Self(32);
    pub const GZIP_COMPRESS: Self = Self(64);
    pub const FAULTED_CONTEXTS_ONLY: Self = Self(128);
    pub const SKIP_TENSOR_MEMORY: Self = Self(256);
    pub const NO_ERRBAR_AT_EXIT: Self = Self(1073741824);
    pub const LOG_ONLY: Self = Self(-2147483648);
    pub const LIGHTWEIGHT_FLAGS: Self = Self(303);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUCoredumpGenerationFlags(pub c_int);
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUcoredumpCallbackEntry_st {
    _unused: [u8; 0],
}
pub type CUcoredumpCallbackHandle = *mut CUcoredumpCallbackEntry_st;
pub type CUcoredumpStatusCallback =
    Option<unsafe extern "C" fn(userData: *mut c_void, pid: c_int, dev: CUdevice)>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUdevResourceDesc_st {
    _unused: [u8; 0],
}
pub type CUdevResourceDesc = *mut CUdevResourceDesc_st;
impl CUgreenCtxCreate_flags {
    pub const NONE: Self = Self(0);
    pub const DEFAULT_STREAM: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUgreenCtxCreate_flags(pub c_uint);
impl CUdevSmResourceGroup_flags {
    pub const DEFAULT: Self = Self(0);
    pub const BACKFILL: Self = Self(1);
    pub const LOCALITY_DOMAIN_ID: Self = Self(2);
    pub const LOCALITY_DOMAIN_SUPPLEMENTAL_SMS: Self = Self(4);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdevSmResourceGroup_flags(pub c_uint);
impl CUdevSmResourceSplitByCount_flags {
    pub const IGNORE_SM_COSCHEDULING: Self = Self(1);
    pub const MAX_POTENTIAL_CLUSTER_SIZE: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdevSmResourceSplitByCount_flags(pub c_uint);
impl CUdevResourceType {
    pub const INVALID: Self = Self(0);
    pub const SM: Self = Self(1);
    pub const WORKQUEUE_CONFIG: Self = Self(1000);
    pub const WORKQUEUE: Self = Self(10000);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdevResourceType(pub c_uint);
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUdevSmResource_st {
    pub smCount: c_uint,
    pub minSmPartitionSize: c_uint,
    pub smCoscheduledAlignment: c_uint,
    pub flags: c_uint,
    pub localityDomainId: c_uint,
}
pub type CUdevSmResource = CUdevSmResource_st;
impl CUdevWorkqueueConfigScope {
    pub const DEVICE_CTX: Self = Self(0);
    pub const GREEN_CTX_BALANCED: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUdevWorkqueueConfigScope(pub c_uint);
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUdevWorkqueueConfigResource_st {
    pub device: CUdevice,
    pub wqConcurrencyLimit: c_uint,
    pub sharingScope: CUdevWorkqueueConfigScope,
}
pub type CUdevWorkqueueConfigResource = CUdevWorkqueueConfigResource_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUdevWorkqueueResource_st {
    pub reserved: [c_uchar; 40usize],
}
pub type CUdevWorkqueueResource = CUdevWorkqueueResource_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CU_DEV_SM_RESOURCE_GROUP_PARAMS_st {
    pub smCount: c_uint,
    pub coscheduledSmCount: c_uint,
    pub preferredCoscheduledSmCount: c_uint,
    pub flags: c_uint,
    pub localityDomainId: c_uint,
    pub reserved: [c_uint; 11usize],
}
pub type CU_DEV_SM_RESOURCE_GROUP_PARAMS = CU_DEV_SM_RESOURCE_GROUP_PARAMS_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUdevResource_st {
    pub type_: CUdevResourceType,
    pub _internal_padding: [c_uchar; 92usize],
    pub __bindgen_anon_1: CUdevResource_st__bindgen_ty_1,
    pub nextResource: *mut CUdevResource_st,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUdevResource_st__bindgen_ty_1 {
    pub sm: CUdevSmResource,
    pub wqConfig: CUdevWorkqueueConfigResource,
    pub wq: CUdevWorkqueueResource,
    pub _oversize: [c_uchar; 40usize],
}
pub type CUdevResource_v1 = CUdevResource_st;
pub type CUdevResource = CUdevResource_v1;
impl CUlogLevel_enum {
    pub const ERROR: Self = Self(0);
    pub const WARNING: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUlogLevel_enum(pub c_uint);
pub use self::CUlogLevel_enum as CUlogLevel;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUlogsCallbackEntry_st {
    _unused: [u8; 0],
}
pub type CUlogsCallbackHandle = *mut CUlogsCallbackEntry_st;
pub type CUlogsCallback = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        logLevel: CUlogLevel,
        message: *mut c_char,
        length: usize,
    ),
>;
pub type CUlogIterator = c_uint;
pub type CUdeviceptr_v1 = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMCPY2D_v1_st {
    pub srcXInBytes: c_uint,
    pub srcY: c_uint,
    pub srcMemoryType: CUmemorytype,
    pub srcHost: *const c_void,
    pub srcDevice: CUdeviceptr_v1,
    pub srcArray: CUarray,
    pub srcPitch: c_uint,
    pub dstXInBytes: c_uint,
    pub dstY: c_uint,
    pub dstMemoryType: CUmemorytype,
    pub dstHost: *mut c_void,
    pub dstDevice: CUdeviceptr_v1,
    pub dstArray: CUarray,
    pub dstPitch: c_uint,
    pub WidthInBytes: c_uint,
    pub Height: c_uint,
}
pub type CUDA_MEMCPY2D_v1 = CUDA_MEMCPY2D_v1_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_MEMCPY3D_v1_st {
    pub srcXInBytes: c_uint,
    pub srcY: c_uint,
    pub srcZ: c_uint,
    pub srcLOD: c_uint,
    pub srcMemoryType: CUmemorytype,
    pub srcHost: *const c_void,
    pub srcDevice: CUdeviceptr_v1,
    pub srcArray: CUarray,
    pub reserved0: *mut c_void,
    pub srcPitch: c_uint,
    pub srcHeight: c_uint,
    pub dstXInBytes: c_uint,
    pub dstY: c_uint,
    pub dstZ: c_uint,
    pub dstLOD: c_uint,
    pub dstMemoryType: CUmemorytype,
    pub dstHost: *mut c_void,
    pub dstDevice: CUdeviceptr_v1,
    pub dstArray: CUarray,
    pub reserved1: *mut c_void,
    pub dstPitch: c_uint,
    pub dstHeight: c_uint,
    pub WidthInBytes: c_uint,
    pub Height: c_uint,
    pub Depth: c_uint,
}
pub type CUDA_MEMCPY3D_v1 = CUDA_MEMCPY3D_v1_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY_DESCRIPTOR_v1_st {
    pub Width: c_uint,
    pub Height: c_uint,
    pub Format: CUarray_format,
    pub NumChannels: c_uint,
}
pub type CUDA_ARRAY_DESCRIPTOR_v1 = CUDA_ARRAY_DESCRIPTOR_v1_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUDA_ARRAY3D_DESCRIPTOR_v1_st {
    pub Width: c_uint,
    pub Height: c_uint,
    pub Depth: c_uint,
    pub Format: CUarray_format,
    pub NumChannels: c_uint,
    pub Flags: c_uint,
}
pub type CUDA_ARRAY3D_DESCRIPTOR_v1 = CUDA_ARRAY3D_DESCRIPTOR_v1_st;
impl CUeglFrameType_enum {
    pub const ARRAY: Self = Self(0);
    pub const PITCH: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUeglFrameType_enum(pub c_uint);
pub use self::CUeglFrameType_enum as CUeglFrameType;
impl CUeglResourceLocationFlags_enum {
    pub const SYSMEM: Self = Self(0);
    pub const VIDMEM: Self = Self(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUeglResourceLocationFlags_enum(pub c_uint);
pub use self::CUeglResourceLocationFlags_enum as CUeglResourceLocationFlags;
impl CUeglColorFormat_enum {
    pub const YUV420_PLANAR: Self = Self(0);
    pub const YUV420_SEMIPLANAR: Self = Self(1);
    pub const YUV422_PLANAR: Self = Self(2);
    pub const YUV422_SEMIPLANAR: Self = Self(3);
    pub const RGB: Self = Self(4);
    pub const BGR: Self = Self(5);
    pub const ARGB: Self = Self(6);
    pub const RGBA: Self = Self(7);
    pub const L: Self = Self(8);
    pub const R: Self = Self(9);
    pub const YUV444_PLANAR: Self = Self(10);
    pub const YUV444_SEMIPLANAR: Self = Self(11);
    pub const YUYV_422: Self = Self(12);
    pub const UYVY_422: Self = Self(13);
    pub const ABGR: Self = Self(14);
    pub const BGRA: Self = Self(15);
    pub const A: Self = Self(16);
    pub const RG: Self = Self(17);
    pub const AYUV: Self = Self(18);
    pub const YVU444_SEMIPLANAR: Self = Self(19);
    pub const YVU422_SEMIPLANAR: Self = Self(20);
    pub const YVU420_SEMIPLANAR: Self = Self(21);
    pub const Y10V10U10_444_SEMIPLANAR: Self = Self(22);
    pub const Y10V10U10_420_SEMIPLANAR: Self = Self(23);
    pub const Y12V12U12_444_SEMIPLANAR: Self = Self(24);
    pub const Y12V12U12_420_SEMIPLANAR: Self = Self(25);
    pub const VYUY_ER: Self = Self(26);
    pub const UYVY_ER: Self = Self(27);
    pub const YUYV_ER: Self = Self(28);
    pub const YVYU_ER: Self = Self(29);
    pub const YUV_ER: Self = Self(30);
    pub const YUVA_ER: Self = Self(31);
    pub const AYUV_ER: Self = Self(32);
    pub const YUV444_PLANAR_ER: Self = Self(33);
    pub const YUV422_PLANAR_ER: Self = Self(34);
    pub const YUV420_PLANAR_ER: Self = Self(35);
    pub const YUV444_SEMIPLANAR_ER: Self = Self(36);
    pub const YUV422_SEMIPLANAR_ER: Self = Self(37);
    pub const YUV420_SEMIPLANAR_ER: Self = Self(38);
    pub const YVU444_PLANAR_ER: Self = Self(39);
    pub const YVU422_PLANAR_ER: Self = Self(40);
    pub const YVU420_PLANAR_ER: Self = Self(41);
    pub const YVU444_SEMIPLANAR_ER: Self = Self(42);
    pub const YVU422_SEMIPLANAR_ER: Self = Self(43);
    pub const YVU420_SEMIPLANAR_ER: Self = Self(44);
    pub const BAYER_RGGB: Self = Self(45);
    pub const BAYER_BGGR: Self = Self(46);
    pub const BAYER_GRBG: Self = Self(47);
    pub const BAYER_GBRG: Self = Self(48);
    pub const BAYER10_RGGB: Self = Self(49);
    pub const BAYER10_BGGR: Self = Self(50);
    pub const BAYER10_GRBG: Self = Self(51);
    pub const BAYER10_GBRG: Self = Self(52);
    pub const BAYER12_RGGB: Self = Self(53);
    pub const BAYER12_BGGR: Self = Self(54);
    pub const BAYER12_GRBG: Self = Self(55);
    pub const BAYER12_GBRG: Self = Self(56);
    pub const BAYER14_RGGB: Self = Self(57);
    pub const BAYER14_BGGR: Self = Self(58);
    pub const BAYER14_GRBG: Self = Self(59);
    pub const BAYER14_GBRG: Self = Self(60);
    pub const BAYER20_RGGB: Self = Self(61);
    pub const BAYER20_BGGR: Self = Self(62);
    pub const BAYER20_GRBG: Self = Self(63);
    pub const BAYER20_GBRG: Self = Self(64);
    pub const YVU444_PLANAR: Self = Self(65);
    pub const YVU422_PLANAR: Self = Self(66);
    pub const YVU420_PLANAR: Self = Self(67);
    pub const BAYER_ISP_RGGB: Self = Self(68);
    pub const BAYER_ISP_BGGR: Self = Self(69);
    pub const BAYER_ISP_GRBG: Self = Self(70);
    pub const BAYER_ISP_GBRG: Self = Self(71);
    pub const BAYER_BCCR: Self = Self(72);
    pub const BAYER_RCCB: Self = Self(73);
    pub const BAYER_CRBC: Self = Self(74);
    pub const BAYER_CBRC: Self = Self(75);
    pub const BAYER10_CCCC: Self = Self(76);
    pub const BAYER12_BCCR: Self = Self(77);
    pub const BAYER12_RCCB: Self = Self(78);
    pub const BAYER12_CRBC: Self = Self(79);
    pub const BAYER12_CBRC: Self = Self(80);
    pub const BAYER12_CCCC: Self = Self(81);
    pub const Y: Self = Self(82);
    pub const YUV420_SEMIPLANAR_2020: Self = Self(83);
    pub const YVU420_SEMIPLANAR_2020: Self = Self(84);
    pub const YUV420_PLANAR_2020: Self = Self(85);
    pub const YVU420_PLANAR_2020: Self = Self(86);
    pub const YUV420_SEMIPLANAR_709: Self = Self(87);
    pub const YVU420_SEMIPLANAR_709: Self = Self(88);
    pub const YUV420_PLANAR_709: Self = Self(89);
    pub const YVU420_PLANAR_709: Self = Self(90);
    pub const Y10V10U10_420_SEMIPLANAR_709: Self = Self(91);
    pub const Y10V10U10_420_SEMIPLANAR_2020: Self = Self(92);
    pub const Y10V10U10_422_SEMIPLANAR_2020: Self = Self(93);
    pub const Y10V10U10_422_SEMIPLANAR: Self = Self(94);
    pub const Y10V10U10_422_SEMIPLANAR_709: Self = Self(95);
    pub const Y_ER: Self = Self(96);
    pub const Y_709_ER: Self = Self(97);
    pub const Y10_ER: Self = Self(98);
    pub const Y10_709_ER: Self = Self(99);
    pub const Y12_ER: Self = Self(100);
    pub const Y12_709_ER: Self = Self(101);
    pub const YUVA: Self = Self(102);
    pub const YUV: Self = Self(103);
    pub const YVYU: Self = Self(104);
    pub const VYUY: Self = Self(105);
    pub const Y10V10U10_420_SEMIPLANAR_ER: Self = Self(106);
    pub const Y10V10U10_420_SEMIPLANAR_709_ER: Self = Self(107);
    pub const Y10V10U10_444_SEMIPLANAR_ER: Self = Self(108);
    pub const Y10V10U10_444_SEMIPLANAR_709_ER: Self = Self(109);
    pub const Y12V12U12_420_SEMIPLANAR_ER: Self = Self(110);
    pub const Y12V12U12_420_SEMIPLANAR_709_ER: Self = Self(111);
    pub const Y12V12U12_444_SEMIPLANAR_ER: Self = Self(112);
    pub const Y12V12U12_444_SEMIPLANAR_709_ER: Self = Self(113);
    pub const UYVY_709: Self = Self(114);
    pub const UYVY_709_ER: Self = Self(115);
    pub const UYVY_2020: Self = Self(116);
    pub const MAX: Self = Self(117);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUeglColorFormat_enum(pub c_uint);
pub use self::CUeglColorFormat_enum as CUeglColorFormat;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUeglFrame_st {
    pub frame: CUeglFrame_st__bindgen_ty_1,
    pub width: c_uint,
    pub height: c_uint,
    pub depth: c_uint,
    pub pitch: c_uint,
    pub planeCount: c_uint,
    pub numChannels: c_uint,
    pub frameType: CUeglFrameType,
    pub eglColorFormat: CUeglColorFormat,
    pub cuFormat: CUarray_format,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUeglFrame_st__bindgen_ty_1 {
    pub pArray: [CUarray; 3usize],
    pub pPitch: [*mut c_void; 3usize],
}
pub type CUeglFrame_v1 = CUeglFrame_st;
pub type CUeglFrame = CUeglFrame_v1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUeglStreamConnection_st {
    _unused: [u8; 0],
}
pub type CUeglStreamConnection = *mut CUeglStreamConnection_st;
impl CUGLDeviceList_enum {
    pub const ALL: Self = Self(1);
    pub const CURRENT_FRAME: Self = Self(2);
    pub const NEXT_FRAME: Self = Self(3);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUGLDeviceList_enum(pub c_uint);
pub use self::CUGLDeviceList_enum as CUGLDeviceList;
impl CUGLmap_flags_enum {
    pub const NONE: Self = Self(0);
    pub const READ_ONLY: Self = Self(1);
    pub const WRITE_DISCARD: Self = Self(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct CUGLmap_flags_enum(pub c_uint);
pub use self::CUGLmap_flags_enum as CUGLmap_flags;
