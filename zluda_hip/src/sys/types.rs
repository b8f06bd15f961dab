// Written by tools/bindings/run. Do not edit.

use core::ffi::*;

pub const hipStreamNonBlocking: u32 = 1;
pub const hipEventDisableTiming: u32 = 2;
pub const hipEventReleaseToSystem: u32 = 2147483648;
pub const hipHostMallocPortable: u32 = 1;
pub const hipHostMallocMapped: u32 = 2;
pub const hipHostMallocCoherent: u32 = 1073741824;
pub const hipHostRegisterPortable: u32 = 1;
pub const hipHostRegisterMapped: u32 = 2;
#[repr(C)]
#[repr(align(4))]
#[derive(Default, Copy, Clone)]
pub struct hipDeviceArch_t {
    pub _bindgen_opaque_blob: u32,
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipUUID_t {
    pub bytes: [c_char; 16usize],
}
pub type hipUUID = hipUUID_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipDeviceProp_tR0600 {
    pub name: [c_char; 256usize],
    pub uuid: hipUUID,
    pub luid: [c_char; 8usize],
    pub luidDeviceNodeMask: c_uint,
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    pub regsPerBlock: c_int,
    pub warpSize: c_int,
    pub memPitch: usize,
    pub maxThreadsPerBlock: c_int,
    pub maxThreadsDim: [c_int; 3usize],
    pub maxGridSize: [c_int; 3usize],
    pub clockRate: c_int,
    pub totalConstMem: usize,
    pub major: c_int,
    pub minor: c_int,
    pub textureAlignment: usize,
    pub texturePitchAlignment: usize,
    pub deviceOverlap: c_int,
    pub multiProcessorCount: c_int,
    pub kernelExecTimeoutEnabled: c_int,
    pub integrated: c_int,
    pub canMapHostMemory: c_int,
    pub computeMode: c_int,
    pub maxTexture1D: c_int,
    pub maxTexture1DMipmap: c_int,
    pub maxTexture1DLinear: c_int,
    pub maxTexture2D: [c_int; 2usize],
    pub maxTexture2DMipmap: [c_int; 2usize],
    pub maxTexture2DLinear: [c_int; 3usize],
    pub maxTexture2DGather: [c_int; 2usize],
    pub maxTexture3D: [c_int; 3usize],
    pub maxTexture3DAlt: [c_int; 3usize],
    pub maxTextureCubemap: c_int,
    pub maxTexture1DLayered: [c_int; 2usize],
    pub maxTexture2DLayered: [c_int; 3usize],
    pub maxTextureCubemapLayered: [c_int; 2usize],
    pub maxSurface1D: c_int,
    pub maxSurface2D: [c_int; 2usize],
    pub maxSurface3D: [c_int; 3usize],
    pub maxSurface1DLayered: [c_int; 2usize],
    pub maxSurface2DLayered: [c_int; 3usize],
    pub maxSurfaceCubemap: c_int,
    pub maxSurfaceCubemapLayered: [c_int; 2usize],
    pub surfaceAlignment: usize,
    pub concurrentKernels: c_int,
    pub ECCEnabled: c_int,
    pub pciBusID: c_int,
    pub pciDeviceID: c_int,
    pub pciDomainID: c_int,
    pub tccDriver: c_int,
    pub asyncEngineCount: c_int,
    pub unifiedAddressing: c_int,
    pub memoryClockRate: c_int,
    pub memoryBusWidth: c_int,
    pub l2CacheSize: c_int,
    pub persistingL2CacheMaxSize: c_int,
    pub maxThreadsPerMultiProcessor: c_int,
    pub streamPrioritiesSupported: c_int,
    pub globalL1CacheSupported: c_int,
    pub localL1CacheSupported: c_int,
    pub sharedMemPerMultiprocessor: usize,
    pub regsPerMultiprocessor: c_int,
    pub managedMemory: c_int,
    pub isMultiGpuBoard: c_int,
    pub multiGpuBoardGroupID: c_int,
    pub hostNativeAtomicSupported: c_int,
    pub singleToDoublePrecisionPerfRatio: c_int,
    pub pageableMemoryAccess: c_int,
    pub concurrentManagedAccess: c_int,
    pub computePreemptionSupported: c_int,
    pub canUseHostPointerForRegisteredMem: c_int,
    pub cooperativeLaunch: c_int,
    pub cooperativeMultiDeviceLaunch: c_int,
    pub sharedMemPerBlockOptin: usize,
    pub pageableMemoryAccessUsesHostPageTables: c_int,
    pub directManagedMemAccessFromHost: c_int,
    pub maxBlocksPerMultiProcessor: c_int,
    pub accessPolicyMaxWindowSize: c_int,
    pub reservedSharedMemPerBlock: usize,
    pub hostRegisterSupported: c_int,
    pub sparseHipArraySupported: c_int,
    pub hostRegisterReadOnlySupported: c_int,
    pub timelineSemaphoreInteropSupported: c_int,
    pub memoryPoolsSupported: c_int,
    pub gpuDirectRDMASupported: c_int,
    pub gpuDirectRDMAFlushWritesOptions: c_uint,
    pub gpuDirectRDMAWritesOrdering: c_int,
    pub memoryPoolSupportedHandleTypes: c_uint,
    pub deferredMappingHipArraySupported: c_int,
    pub ipcEventSupported: c_int,
    pub clusterLaunch: c_int,
    pub unifiedFunctionPointers: c_int,
    pub reserved: [c_int; 63usize],
    pub hipReserved: [c_int; 32usize],
    pub gcnArchName: [c_char; 256usize],
    pub maxSharedMemoryPerMultiProcessor: usize,
    pub clockInstructionRate: c_int,
    pub arch: hipDeviceArch_t,
    pub hdpMemFlushCntl: *mut c_uint,
    pub hdpRegFlushCntl: *mut c_uint,
    pub cooperativeMultiDeviceUnmatchedFunc: c_int,
    pub cooperativeMultiDeviceUnmatchedGridDim: c_int,
    pub cooperativeMultiDeviceUnmatchedBlockDim: c_int,
    pub cooperativeMultiDeviceUnmatchedSharedMem: c_int,
    pub isLargeBar: c_int,
    pub asicRevision: c_int,
}
impl Default for hipDeviceProp_tR0600 {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl hipError_t {
    pub const hipSuccess: Self = Self(0);
    pub const hipErrorInvalidValue: Self = Self(1);
    pub const hipErrorOutOfMemory: Self = Self(2);
    pub const hipErrorMemoryAllocation: Self = Self(2);
    pub const hipErrorNotInitialized: Self = Self(3);
    pub const hipErrorInitializationError: Self = Self(3);
    pub const hipErrorDeinitialized: Self = Self(4);
    pub const hipErrorProfilerDisabled: Self = Self(5);
    pub const hipErrorProfilerNotInitialized: Self = Self(6);
    pub const hipErrorProfilerAlreadyStarted: Self = Self(7);
    pub const hipErrorProfilerAlreadyStopped: Self = Self(8);
    pub const hipErrorInvalidConfiguration: Self = Self(9);
    pub const hipErrorInvalidPitchValue: Self = Self(12);
    pub const hipErrorInvalidSymbol: Self = Self(13);
    pub const hipErrorInvalidDevicePointer: Self = Self(17);
    pub const hipErrorInvalidMemcpyDirection: Self = Self(21);
    pub const hipErrorInsufficientDriver: Self = Self(35);
    pub const hipErrorMissingConfiguration: Self = Self(52);
    pub const hipErrorPriorLaunchFailure: Self = Self(53);
    pub const hipErrorInvalidDeviceFunction: Self = Self(98);
    pub const hipErrorNoDevice: Self = Self(100);
    pub const hipErrorInvalidDevice: Self = Self(101);
    pub const hipErrorInvalidImage: Self = Self(200);
    pub const hipErrorInvalidContext: Self = Self(201);
    pub const hipErrorContextAlreadyCurrent: Self = Self(202);
    pub const hipErrorMapFailed: Self = Self(205);
    pub const hipErrorMapBufferObjectFailed: Self = Self(205);
    pub const hipErrorUnmapFailed: Self = Self(206);
    pub const hipErrorArrayIsMapped: Self = Self(207);
    pub const hipErrorAlreadyMapped: Self = Self(208);
    pub const hipErrorNoBinaryForGpu: Self = Self(209);
    pub const hipErrorAlreadyAcquired: Self = Self(210);
    pub const hipErrorNotMapped: Self = Self(211);
    pub const hipErrorNotMappedAsArray: Self = Self(212);
    pub const hipErrorNotMappedAsPointer: Self = Self(213);
    pub const hipErrorECCNotCorrectable: Self = Self(214);
    pub const hipErrorUnsupportedLimit: Self = Self(215);
    pub const hipErrorContextAlreadyInUse: Self = Self(216);
    pub const hipErrorPeerAccessUnsupported: Self = Self(217);
    pub const hipErrorInvalidKernelFile: Self = Self(218);
    pub const hipErrorInvalidGraphicsContext: Self = Self(219);
    pub const hipErrorInvalidSource: Self = Self(300);
    pub const hipErrorFileNotFound: Self = Self(301);
    pub const hipErrorSharedObjectSymbolNotFound: Self = Self(302);
    pub const hipErrorSharedObjectInitFailed: Self = Self(303);
    pub const hipErrorOperatingSystem: Self = Self(304);
    pub const hipErrorInvalidHandle: Self = Self(400);
    pub const hipErrorInvalidResourceHandle: Self = Self(400);
    pub const hipErrorIllegalState: Self = Self(401);
    pub const hipErrorNotFound: Self = Self(500);
    pub const hipErrorNotReady: Self = Self(600);
    pub const hipErrorIllegalAddress: Self = Self(700);
    pub const hipErrorLaunchOutOfResources: Self = Self(701);
    pub const hipErrorLaunchTimeOut: Self = Self(702);
    pub const hipErrorPeerAccessAlreadyEnabled: Self = Self(704);
    pub const hipErrorPeerAccessNotEnabled: Self = Self(705);
    pub const hipErrorSetOnActiveProcess: Self = Self(708);
    pub const hipErrorContextIsDestroyed: Self = Self(709);
    pub const hipErrorAssert: Self = Self(710);
    pub const hipErrorHostMemoryAlreadyRegistered: Self = Self(712);
    pub const hipErrorHostMemoryNotRegistered: Self = Self(713);
    pub const hipErrorLaunchFailure: Self = Self(719);
    pub const hipErrorCooperativeLaunchTooLarge: Self = Self(720);
    pub const hipErrorNotSupported: Self = Self(801);
    pub const hipErrorStreamCaptureUnsupported: Self = Self(900);
    pub const hipErrorStreamCaptureInvalidated: Self = Self(901);
    pub const hipErrorStreamCaptureMerge: Self = Self(902);
    pub const hipErrorStreamCaptureUnmatched: Self = Self(903);
    pub const hipErrorStreamCaptureUnjoined: Self = Self(904);
    pub const hipErrorStreamCaptureIsolation: Self = Self(905);
    pub const hipErrorStreamCaptureImplicit: Self = Self(906);
    pub const hipErrorCapturedEvent: Self = Self(907);
    pub const hipErrorStreamCaptureWrongThread: Self = Self(908);
    pub const hipErrorGraphExecUpdateFailure: Self = Self(910);
    pub const hipErrorInvalidChannelDescriptor: Self = Self(911);
    pub const hipErrorInvalidTexture: Self = Self(912);
    pub const hipErrorUnknown: Self = Self(999);
    pub const hipErrorRuntimeMemory: Self = Self(1052);
    pub const hipErrorRuntimeOther: Self = Self(1053);
    pub const hipErrorTbd: Self = Self(1054);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipError_t(pub c_uint);
impl hipDeviceAttribute_t {
    pub const hipDeviceAttributeCudaCompatibleBegin: Self = Self(0);
    pub const hipDeviceAttributeEccEnabled: Self = Self(0);
    pub const hipDeviceAttributeAccessPolicyMaxWindowSize: Self = Self(1);
    pub const hipDeviceAttributeAsyncEngineCount: Self = Self(2);
    pub const hipDeviceAttributeCanMapHostMemory: Self = Self(3);
    pub const hipDeviceAttributeCanUseHostPointerForRegisteredMem: Self = Self(4);
    pub const hipDeviceAttributeClockRate: Self = Self(5);
    pub const hipDeviceAttributeComputeMode: Self = Self(6);
    pub const hipDeviceAttributeComputePreemptionSupported: Self = Self(7);
    pub const hipDeviceAttributeConcurrentKernels: Self = Self(8);
    pub const hipDeviceAttributeConcurrentManagedAccess: Self = Self(9);
    pub const hipDeviceAttributeCooperativeLaunch: Self = Self(10);
    pub const hipDeviceAttributeCooperativeMultiDeviceLaunch: Self = Self(11);
    pub const hipDeviceAttributeDeviceOverlap: Self = Self(12);
    pub const hipDeviceAttributeDirectManagedMemAccessFromHost: Self = Self(13);
    pub const hipDeviceAttributeGlobalL1CacheSupported: Self = Self(14);
    pub const hipDeviceAttributeHostNativeAtomicSupported: Self = Self(15);
    pub const hipDeviceAttributeIntegrated: Self = Self(16);
    pub const hipDeviceAttributeIsMultiGpuBoard: Self = Self(17);
    pub const hipDeviceAttributeKernelExecTimeout: Self = Self(18);
    pub const hipDeviceAttributeL2CacheSize: Self = Self(19);
    pub const hipDeviceAttributeLocalL1CacheSupported: Self = Self(20);
    pub const hipDeviceAttributeLuid: Self = Self(21);
    pub const hipDeviceAttributeLuidDeviceNodeMask: Self = Self(22);
    pub const hipDeviceAttributeComputeCapabilityMajor: Self = Self(23);
    pub const hipDeviceAttributeManagedMemory: Self = Self(24);
    pub const hipDeviceAttributeMaxBlocksPerMultiProcessor: Self = Self(25);
    pub const hipDeviceAttributeMaxBlockDimX: Self = Self(26);
    pub const hipDeviceAttributeMaxBlockDimY: Self = Self(27);
    pub const hipDeviceAttributeMaxBlockDimZ: Self = Self(28);
    pub const hipDeviceAttributeMaxGridDimX: Self = Self(29);
    pub const hipDeviceAttributeMaxGridDimY: Self = Self(30);
    pub const hipDeviceAttributeMaxGridDimZ: Self = Self(31);
    pub const hipDeviceAttributeMaxSurface1D: Self = Self(32);
    pub const hipDeviceAttributeMaxSurface1DLayered: Self = Self(33);
    pub const hipDeviceAttributeMaxSurface2D: Self = Self(34);
    pub const hipDeviceAttributeMaxSurface2DLayered: Self = Self(35);
    pub const hipDeviceAttributeMaxSurface3D: Self = Self(36);
    pub const hipDeviceAttributeMaxSurfaceCubemap: Self = Self(37);
    pub const hipDeviceAttributeMaxSurfaceCubemapLayered: Self = Self(38);
    pub const hipDeviceAttributeMaxTexture1DWidth: Self = Self(39);
    pub const hipDeviceAttributeMaxTexture1DLayered: Self = Self(40);
    pub const hipDeviceAttributeMaxTexture1DLinear: Self = Self(41);
    pub const hipDeviceAttributeMaxTexture1DMipmap: Self = Self(42);
    pub const hipDeviceAttributeMaxTexture2DWidth: Self = Self(43);
    pub const hipDeviceAttributeMaxTexture2DHeight: Self = Self(44);
    pub const hipDeviceAttributeMaxTexture2DGather: Self = Self(45);
    pub const hipDeviceAttributeMaxTexture2DLayered: Self = Self(46);
    pub const hipDeviceAttributeMaxTexture2DLinear: Self = Self(47);
    pub const hipDeviceAttributeMaxTexture2DMipmap: Self = Self(48);
    pub const hipDeviceAttributeMaxTexture3DWidth: Self = Self(49);
    pub const hipDeviceAttributeMaxTexture3DHeight: Self = Self(50);
    pub const hipDeviceAttributeMaxTexture3DDepth: Self = Self(51);
    pub const hipDeviceAttributeMaxTexture3DAlt: Self = Self(52);
    pub const hipDeviceAttributeMaxTextureCubemap: Self = Self(53);
    pub const hipDeviceAttributeMaxTextureCubemapLayered: Self = Self(54);
    pub const hipDeviceAttributeMaxThreadsDim: Self = Self(55);
    pub const hipDeviceAttributeMaxThreadsPerBlock: Self = Self(56);
    pub const hipDeviceAttributeMaxThreadsPerMultiProcessor: Self = Self(57);
    pub const hipDeviceAttributeMaxPitch: Self = Self(58);
    pub const hipDeviceAttributeMemoryBusWidth: Self = Self(59);
    pub const hipDeviceAttributeMemoryClockRate: Self = Self(60);
    pub const hipDeviceAttributeComputeCapabilityMinor: Self = Self(61);
    pub const hipDeviceAttributeMultiGpuBoardGroupID: Self = Self(62);
    pub const hipDeviceAttributeMultiprocessorCount: Self = Self(63);
    pub const hipDeviceAttributeUnused1: Self = Self(64);
    pub const hipDeviceAttributePageableMemoryAccess: Self = Self(65);
    pub const hipDeviceAttributePageableMemoryAccessUsesHostPageTables: Self = Self(66);
    pub const hipDeviceAttributePciBusId: Self = Self(67);
    pub const hipDeviceAttributePciDeviceId: Self = Self(68);
    pub const hipDeviceAttributePciDomainID: Self = Self(69);
    pub const hipDeviceAttributePersistingL2CacheMaxSize: Self = Self(70);
    pub const hipDeviceAttributeMaxRegistersPerBlock: Self = Self(71);
    pub const hipDeviceAttributeMaxRegistersPerMultiprocessor: Self = Self(72);
    pub const hipDeviceAttributeReservedSharedMemPerBlock: Self = Self(73);
    pub const hipDeviceAttributeMaxSharedMemoryPerBlock: Self = Self(74);
    pub const hipDeviceAttributeSharedMemPerBlockOptin: Self = Self(75);
    pub const hipDeviceAttributeSharedMemPerMultiprocessor: Self = Self(76);
    pub const hipDeviceAttributeSingleToDoublePrecisionPerfRatio: Self = Self(77);
    pub const hipDeviceAttributeStreamPrioritiesSupported: Self = Self(78);
    pub const hipDeviceAttributeSurfaceAlignment: Self = Self(79);
    pub const hipDeviceAttributeTccDriver: Self = Self(80);
    pub const hipDeviceAttributeTextureAlignment: Self = Self(81);
    pub const hipDeviceAttributeTexturePitchAlignment: Self = Self(82);
    pub const hipDeviceAttributeTotalConstantMemory: Self = Self(83);
    pub const hipDeviceAttributeTotalGlobalMem: Self = Self(84);
    pub const hipDeviceAttributeUnifiedAddressing: Self = Self(85);
    pub const hipDeviceAttributeUnused2: Self = Self(86);
    pub const hipDeviceAttributeWarpSize: Self = Self(87);
    pub const hipDeviceAttributeMemoryPoolsSupported: Self = Self(88);
    pub const hipDeviceAttributeVirtualMemoryManagementSupported: Self = Self(89);
    pub const hipDeviceAttributeHostRegisterSupported: Self = Self(90);
    pub const hipDeviceAttributeMemoryPoolSupportedHandleTypes: Self = Self(91);
    pub const hipDeviceAttributeCudaCompatibleEnd: Self = Self(9999);
    pub const hipDeviceAttributeAmdSpecificBegin: Self = Self(10000);
    pub const hipDeviceAttributeClockInstructionRate: Self = Self(10000);
    pub const hipDeviceAttributeUnused3: Self = Self(10001);
    pub const hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: Self = Self(10002);
    pub const hipDeviceAttributeUnused4: Self = Self(10003);
    pub const hipDeviceAttributeUnused5: Self = Self(10004);
    pub const hipDeviceAttributeHdpMemFlushCntl: Self = Self(10005);
    pub const hipDeviceAttributeHdpRegFlushCntl: Self = Self(10006);
    pub const hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc: Self = Self(10007);
    pub const hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim: Self = Self(10008);
    pub const hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim: Self = Self(10009);
    pub const hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem: Self = Self(10010);
    pub const hipDeviceAttributeIsLargeBar: Self = Self(10011);
    pub const hipDeviceAttributeAsicRevision: Self = Self(10012);
    pub const hipDeviceAttributeCanUseStreamWaitValue: Self = Self(10013);
    pub const hipDeviceAttributeImageSupport: Self = Self(10014);
    pub const hipDeviceAttributePhysicalMultiProcessorCount: Self = Self(10015);
    pub const hipDeviceAttributeFineGrainSupport: Self = Self(10016);
    pub const hipDeviceAttributeWallClockRate: Self = Self(10017);
    pub const hipDeviceAttributeAmdSpecificEnd: Self = Self(19999);
    pub const hipDeviceAttributeVendorSpecificBegin: Self = Self(20000);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipDeviceAttribute_t(pub c_uint);
pub type hipDeviceptr_t = *mut c_void;
impl hipMemcpyKind {
    pub const hipMemcpyHostToHost: Self = Self(0);
    pub const hipMemcpyHostToDevice: Self = Self(1);
    pub const hipMemcpyDeviceToHost: Self = Self(2);
    pub const hipMemcpyDeviceToDevice: Self = Self(3);
    pub const hipMemcpyDefault: Self = Self(4);
    pub const hipMemcpyDeviceToDeviceNoCU: Self = Self(1024);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipMemcpyKind(pub c_uint);
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ihipStream_t {
    _unused: [u8; 0],
}
pub type hipStream_t = *mut ihipStream_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ihipModule_t {
    _unused: [u8; 0],
}
pub type hipModule_t = *mut ihipModule_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ihipModuleSymbol_t {
    _unused: [u8; 0],
}
pub type hipFunction_t = *mut ihipModuleSymbol_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ihipEvent_t {
    _unused: [u8; 0],
}
pub type hipEvent_t = *mut ihipEvent_t;
impl hsa_status_t {
    pub const SUCCESS: Self = Self(0);
    pub const INFO_BREAK: Self = Self(1);
    pub const ERROR: Self = Self(4096);
    pub const ERROR_INVALID_ARGUMENT: Self = Self(4097);
    pub const ERROR_INVALID_QUEUE_CREATION: Self = Self(4098);
    pub const ERROR_INVALID_ALLOCATION: Self = Self(4099);
    pub const ERROR_INVALID_AGENT: Self = Self(4100);
    pub const ERROR_INVALID_REGION: Self = Self(4101);
    pub const ERROR_INVALID_SIGNAL: Self = Self(4102);
    pub const ERROR_INVALID_QUEUE: Self = Self(4103);
    pub const ERROR_OUT_OF_RESOURCES: Self = Self(4104);
    pub const ERROR_INVALID_PACKET_FORMAT: Self = Self(4105);
    pub const ERROR_RESOURCE_FREE: Self = Self(4106);
    pub const ERROR_NOT_INITIALIZED: Self = Self(4107);
    pub const ERROR_REFCOUNT_OVERFLOW: Self = Self(4108);
    pub const ERROR_INCOMPATIBLE_ARGUMENTS: Self = Self(4109);
    pub const ERROR_INVALID_INDEX: Self = Self(4110);
    pub const ERROR_INVALID_ISA: Self = Self(4111);
    pub const ERROR_INVALID_ISA_NAME: Self = Self(4119);
    pub const ERROR_INVALID_CODE_OBJECT: Self = Self(4112);
    pub const ERROR_INVALID_EXECUTABLE: Self = Self(4113);
    pub const ERROR_FROZEN_EXECUTABLE: Self = Self(4114);
    pub const ERROR_INVALID_SYMBOL_NAME: Self = Self(4115);
    pub const ERROR_VARIABLE_ALREADY_DEFINED: Self = Self(4116);
    pub const ERROR_VARIABLE_UNDEFINED: Self = Self(4117);
    pub const ERROR_EXCEPTION: Self = Self(4118);
    pub const ERROR_INVALID_CODE_SYMBOL: Self = Self(4120);
    pub const ERROR_INVALID_EXECUTABLE_SYMBOL: Self = Self(4121);
    pub const ERROR_INVALID_FILE: Self = Self(4128);
    pub const ERROR_INVALID_CODE_OBJECT_READER: Self = Self(4129);
    pub const ERROR_INVALID_CACHE: Self = Self(4130);
    pub const ERROR_INVALID_WAVEFRONT: Self = Self(4131);
    pub const ERROR_INVALID_SIGNAL_GROUP: Self = Self(4132);
    pub const ERROR_INVALID_RUNTIME_STATE: Self = Self(4133);
    pub const ERROR_FATAL: Self = Self(4134);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_status_t(pub c_uint);
impl hsa_access_permission_t {
    pub const NONE: Self = Self(0);
    pub const RO: Self = Self(1);
    pub const WO: Self = Self(2);
    pub const RW: Self = Self(3);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_access_permission_t(pub c_uint);
impl hsa_system_info_t {
    pub const SYSTEM_INFO_VERSION_MAJOR: Self = Self(0);
    pub const SYSTEM_INFO_VERSION_MINOR: Self = Self(1);
    pub const SYSTEM_INFO_TIMESTAMP: Self = Self(2);
    pub const SYSTEM_INFO_TIMESTAMP_FREQUENCY: Self = Self(3);
    pub const SYSTEM_INFO_SIGNAL_MAX_WAIT: Self = Self(4);
    pub const SYSTEM_INFO_ENDIANNESS: Self = Self(5);
    pub const SYSTEM_INFO_MACHINE_MODEL: Self = Self(6);
    pub const SYSTEM_INFO_EXTENSIONS: Self = Self(7);
    pub const AMD_SYSTEM_INFO_BUILD_VERSION: Self = Self(512);
    pub const AMD_SYSTEM_INFO_SVM_SUPPORTED: Self = Self(513);
    pub const AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT: Self = Self(514);
    pub const AMD_SYSTEM_INFO_MWAITX_ENABLED: Self = Self(515);
    pub const AMD_SYSTEM_INFO_DMABUF_SUPPORTED: Self = Self(516);
    pub const AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED: Self = Self(517);
    pub const AMD_SYSTEM_INFO_XNACK_ENABLED: Self = Self(518);
    pub const AMD_SYSTEM_INFO_EXT_VERSION_MAJOR: Self = Self(519);
    pub const AMD_SYSTEM_INFO_EXT_VERSION_MINOR: Self = Self(520);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_system_info_t(pub c_uint);
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hsa_agent_s {
    pub handle: u64,
}
pub type hsa_agent_t = hsa_agent_s;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hsa_amd_memory_pool_s {
    pub handle: u64,
}
pub type hsa_amd_memory_pool_t = hsa_amd_memory_pool_s;
impl hsa_amd_memory_pool_global_flag_s {
    pub const KERNARG_INIT: Self = Self(1);
    pub const FINE_GRAINED: Self = Self(2);
    pub const COARSE_GRAINED: Self = Self(4);
    pub const EXTENDED_SCOPE_FINE_GRAINED: Self = Self(8);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_memory_pool_global_flag_s(pub c_uint);
pub use self::hsa_amd_memory_pool_global_flag_s as hsa_amd_memory_pool_global_flag_t;
impl hsa_amd_memory_pool_info_t {
    pub const SEGMENT: Self = Self(0);
    pub const GLOBAL_FLAGS: Self = Self(1);
    pub const SIZE: Self = Self(2);
    pub const RUNTIME_ALLOC_ALLOWED: Self = Self(5);
    pub const RUNTIME_ALLOC_GRANULE: Self = Self(6);
    pub const RUNTIME_ALLOC_ALIGNMENT: Self = Self(7);
    pub const ACCESSIBLE_BY_ALL: Self = Self(15);
    pub const ALLOC_MAX_SIZE: Self = Self(16);
    pub const LOCATION: Self = Self(17);
    pub const RUNTIME_ALLOC_REC_GRANULE: Self = Self(18);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_memory_pool_info_t(pub c_uint);
impl hsa_amd_pointer_type_t {
    pub const UNKNOWN: Self = Self(0);
    pub const HSA: Self = Self(1);
    pub const LOCKED: Self = Self(2);
    pub const GRAPHICS: Self = Self(3);
    pub const IPC: Self = Self(4);
    pub const RESERVED_ADDR: Self = Self(5);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_pointer_type_t(pub c_uint);
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hsa_amd_pointer_info_s {
    pub size: u32,
    pub type_: hsa_amd_pointer_type_t,
    pub agentBaseAddress: *mut c_void,
    pub hostBaseAddress: *mut c_void,
    pub sizeInBytes: usize,
    pub userData: *mut c_void,
    pub agentOwner: hsa_agent_t,
    pub global_flags: u32,
}
impl Default for hsa_amd_pointer_info_s {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hsa_amd_pointer_info_t = hsa_amd_pointer_info_s;
impl hsa_amd_event_type_s {
    pub const MEMORY_FAULT_EVENT: Self = Self(0);
    pub const HW_EXCEPTION_EVENT: Self = Self(1);
    pub const MEMORY_ERROR_EVENT: Self = Self(2);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_event_type_s(pub c_uint);
pub use self::hsa_amd_event_type_s as hsa_amd_event_type_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hsa_amd_gpu_memory_fault_info_s {
    pub agent: hsa_agent_t,
    pub virtual_address: u64,
    pub fault_reason_mask: u32,
}
pub type hsa_amd_gpu_memory_fault_info_t = hsa_amd_gpu_memory_fault_info_s;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hsa_amd_gpu_memory_error_info_s {
    pub agent: hsa_agent_t,
    pub virtual_address: u64,
    pub error_reason_mask: u32,
}
pub type hsa_amd_gpu_memory_error_info_t = hsa_amd_gpu_memory_error_info_s;
impl hsa_amd_hw_exception_reset_type_t {
    pub const OTHER: Self = Self(1);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_hw_exception_reset_type_t(pub c_uint);
impl hsa_amd_hw_exception_reset_cause_t {
    pub const GPU_HANG: Self = Self(1);
    pub const ECC: Self = Self(2);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_hw_exception_reset_cause_t(pub c_uint);
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hsa_amd_gpu_hw_exception_info_s {
    pub agent: hsa_agent_t,
    pub reset_type: hsa_amd_hw_exception_reset_type_t,
    pub reset_cause: hsa_amd_hw_exception_reset_cause_t,
}
impl Default for hsa_amd_gpu_hw_exception_info_s {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hsa_amd_gpu_hw_exception_info_t = hsa_amd_gpu_hw_exception_info_s;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hsa_amd_event_s {
    pub event_type: hsa_amd_event_type_t,
    pub __bindgen_anon_1: hsa_amd_event_s__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union hsa_amd_event_s__bindgen_ty_1 {
    pub memory_fault: hsa_amd_gpu_memory_fault_info_t,
    pub hw_exception: hsa_amd_gpu_hw_exception_info_t,
    pub memory_error: hsa_amd_gpu_memory_error_info_t,
}
impl Default for hsa_amd_event_s__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hsa_amd_event_s {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hsa_amd_event_t = hsa_amd_event_s;
pub type hsa_amd_system_event_callback_t =
    Option<unsafe extern "C" fn(event: *const hsa_amd_event_t, data: *mut c_void) -> hsa_status_t>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hsa_amd_vmem_alloc_handle_s {
    pub handle: u64,
}
pub type hsa_amd_vmem_alloc_handle_t = hsa_amd_vmem_alloc_handle_s;
impl hsa_amd_memory_type_t {
    pub const NONE: Self = Self(0);
    pub const PINNED: Self = Self(1);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct hsa_amd_memory_type_t(pub c_uint);
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hsa_amd_memory_access_desc_s {
    pub permissions: hsa_access_permission_t,
    pub agent_handle: hsa_agent_t,
}
impl Default for hsa_amd_memory_access_desc_s {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hsa_amd_memory_access_desc_t = hsa_amd_memory_access_desc_s;
