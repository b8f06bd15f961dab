// Written by tools/bindings/run. Do not edit.

use core::ffi::*;

pub type ze_bool_t = u8;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_driver_handle_t {
    _unused: [u8; 0],
}
pub type ze_driver_handle_t = *mut _ze_driver_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_handle_t {
    _unused: [u8; 0],
}
pub type ze_device_handle_t = *mut _ze_device_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_context_handle_t {
    _unused: [u8; 0],
}
pub type ze_context_handle_t = *mut _ze_context_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_command_list_handle_t {
    _unused: [u8; 0],
}
pub type ze_command_list_handle_t = *mut _ze_command_list_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_event_pool_handle_t {
    _unused: [u8; 0],
}
pub type ze_event_pool_handle_t = *mut _ze_event_pool_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_event_handle_t {
    _unused: [u8; 0],
}
pub type ze_event_handle_t = *mut _ze_event_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_module_handle_t {
    _unused: [u8; 0],
}
pub type ze_module_handle_t = *mut _ze_module_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_module_build_log_handle_t {
    _unused: [u8; 0],
}
pub type ze_module_build_log_handle_t = *mut _ze_module_build_log_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_kernel_handle_t {
    _unused: [u8; 0],
}
pub type ze_kernel_handle_t = *mut _ze_kernel_handle_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_physical_mem_handle_t {
    _unused: [u8; 0],
}
pub type ze_physical_mem_handle_t = *mut _ze_physical_mem_handle_t;
impl _ze_result_t {
    pub const SUCCESS: Self = Self(0);
    pub const NOT_READY: Self = Self(1);
    pub const ERROR_DEVICE_LOST: Self = Self(1879048193);
    pub const ERROR_OUT_OF_HOST_MEMORY: Self = Self(1879048194);
    pub const ERROR_OUT_OF_DEVICE_MEMORY: Self = Self(1879048195);
    pub const ERROR_MODULE_BUILD_FAILURE: Self = Self(1879048196);
    pub const ERROR_MODULE_LINK_FAILURE: Self = Self(1879048197);
    pub const ERROR_DEVICE_REQUIRES_RESET: Self = Self(1879048198);
    pub const ERROR_DEVICE_IN_LOW_POWER_STATE: Self = Self(1879048199);
    pub const EXP_ERROR_DEVICE_IS_NOT_VERTEX: Self = Self(2146435073);
    pub const EXP_ERROR_VERTEX_IS_NOT_DEVICE: Self = Self(2146435074);
    pub const EXP_ERROR_REMOTE_DEVICE: Self = Self(2146435075);
    pub const EXP_ERROR_OPERANDS_INCOMPATIBLE: Self = Self(2146435076);
    pub const EXP_RTAS_BUILD_RETRY: Self = Self(2146435077);
    pub const EXP_RTAS_BUILD_DEFERRED: Self = Self(2146435078);
    pub const ERROR_INSUFFICIENT_PERMISSIONS: Self = Self(1879113728);
    pub const ERROR_NOT_AVAILABLE: Self = Self(1879113729);
    pub const ERROR_DEPENDENCY_UNAVAILABLE: Self = Self(1879179264);
    pub const WARNING_DROPPED_DATA: Self = Self(1879179265);
    pub const ERROR_UNINITIALIZED: Self = Self(2013265921);
    pub const ERROR_UNSUPPORTED_VERSION: Self = Self(2013265922);
    pub const ERROR_UNSUPPORTED_FEATURE: Self = Self(2013265923);
    pub const ERROR_INVALID_ARGUMENT: Self = Self(2013265924);
    pub const ERROR_INVALID_NULL_HANDLE: Self = Self(2013265925);
    pub const ERROR_HANDLE_OBJECT_IN_USE: Self = Self(2013265926);
    pub const ERROR_INVALID_NULL_POINTER: Self = Self(2013265927);
    pub const ERROR_INVALID_SIZE: Self = Self(2013265928);
    pub const ERROR_UNSUPPORTED_SIZE: Self = Self(2013265929);
    pub const ERROR_UNSUPPORTED_ALIGNMENT: Self = Self(2013265930);
    pub const ERROR_INVALID_SYNCHRONIZATION_OBJECT: Self = Self(2013265931);
    pub const ERROR_INVALID_ENUMERATION: Self = Self(2013265932);
    pub const ERROR_UNSUPPORTED_ENUMERATION: Self = Self(2013265933);
    pub const ERROR_UNSUPPORTED_IMAGE_FORMAT: Self = Self(2013265934);
    pub const ERROR_INVALID_NATIVE_BINARY: Self = Self(2013265935);
    pub const ERROR_INVALID_GLOBAL_NAME: Self = Self(2013265936);
    pub const ERROR_INVALID_KERNEL_NAME: Self = Self(2013265937);
    pub const ERROR_INVALID_FUNCTION_NAME: Self = Self(2013265938);
    pub const ERROR_INVALID_GROUP_SIZE_DIMENSION: Self = Self(2013265939);
    pub const ERROR_INVALID_GLOBAL_WIDTH_DIMENSION: Self = Self(2013265940);
    pub const ERROR_INVALID_KERNEL_ARGUMENT_INDEX: Self = Self(2013265941);
    pub const ERROR_INVALID_KERNEL_ARGUMENT_SIZE: Self = Self(2013265942);
    pub const ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE: Self = Self(2013265943);
    pub const ERROR_INVALID_MODULE_UNLINKED: Self = Self(2013265944);
    pub const ERROR_INVALID_COMMAND_LIST_TYPE: Self = Self(2013265945);
    pub const ERROR_OVERLAPPING_REGIONS: Self = Self(2013265946);
    pub const WARNING_ACTION_REQUIRED: Self = Self(2013265947);
    pub const ERROR_INVALID_KERNEL_HANDLE: Self = Self(2013265948);
    pub const EXT_RTAS_BUILD_RETRY: Self = Self(2013265949);
    pub const EXT_RTAS_BUILD_DEFERRED: Self = Self(2013265950);
    pub const EXT_ERROR_OPERANDS_INCOMPATIBLE: Self = Self(2013265951);
    pub const ERROR_SURVIVABILITY_MODE_DETECTED: Self = Self(2013265952);
    pub const ERROR_ADDRESS_NOT_FOUND: Self = Self(2013265953);
    pub const QUERY_TRUE: Self = Self(2013265954);
    pub const QUERY_FALSE: Self = Self(2013265955);
    pub const ERROR_INVALID_GRAPH: Self = Self(2013265956);
    pub const ERROR_GRAPH_CAPTURE_UNSUPPORTED: Self = Self(2013265957);
    pub const ERROR_GRAPH_CAPTURE_INVALIDATED: Self = Self(2013265958);
    pub const ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT: Self = Self(2013265959);
    pub const ERROR_COMMAND_LIST_NOT_CAPTURING: Self = Self(2013265960);
    pub const ERROR_GRAPH_UNJOINED_FORKS: Self = Self(2013265961);
    pub const ERROR_GRAPH_INTERNAL_EVENT: Self = Self(2013265962);
    pub const ERROR_UNKNOWN: Self = Self(2147483646);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_result_t(pub c_uint);
pub use self::_ze_result_t as ze_result_t;
impl _ze_structure_type_t {
    pub const DRIVER_PROPERTIES: Self = Self(1);
    pub const DRIVER_IPC_PROPERTIES: Self = Self(2);
    pub const DEVICE_PROPERTIES: Self = Self(3);
    pub const DEVICE_COMPUTE_PROPERTIES: Self = Self(4);
    pub const DEVICE_MODULE_PROPERTIES: Self = Self(5);
    pub const COMMAND_QUEUE_GROUP_PROPERTIES: Self = Self(6);
    pub const DEVICE_MEMORY_PROPERTIES: Self = Self(7);
    pub const DEVICE_MEMORY_ACCESS_PROPERTIES: Self = Self(8);
    pub const DEVICE_CACHE_PROPERTIES: Self = Self(9);
    pub const DEVICE_IMAGE_PROPERTIES: Self = Self(10);
    pub const DEVICE_P2P_PROPERTIES: Self = Self(11);
    pub const DEVICE_EXTERNAL_MEMORY_PROPERTIES: Self = Self(12);
    pub const CONTEXT_DESC: Self = Self(13);
    pub const COMMAND_QUEUE_DESC: Self = Self(14);
    pub const COMMAND_LIST_DESC: Self = Self(15);
    pub const EVENT_POOL_DESC: Self = Self(16);
    pub const EVENT_DESC: Self = Self(17);
    pub const FENCE_DESC: Self = Self(18);
    pub const IMAGE_DESC: Self = Self(19);
    pub const IMAGE_PROPERTIES: Self = Self(20);
    pub const DEVICE_MEM_ALLOC_DESC: Self = Self(21);
    pub const HOST_MEM_ALLOC_DESC: Self = Self(22);
    pub const MEMORY_ALLOCATION_PROPERTIES: Self = Self(23);
    pub const EXTERNAL_MEMORY_EXPORT_DESC: Self = Self(24);
    pub const EXTERNAL_MEMORY_IMPORT_FD: Self = Self(25);
    pub const EXTERNAL_MEMORY_EXPORT_FD: Self = Self(26);
    pub const MODULE_DESC: Self = Self(27);
    pub const MODULE_PROPERTIES: Self = Self(28);
    pub const KERNEL_DESC: Self = Self(29);
    pub const KERNEL_PROPERTIES: Self = Self(30);
    pub const SAMPLER_DESC: Self = Self(31);
    pub const PHYSICAL_MEM_DESC: Self = Self(32);
    pub const KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES: Self = Self(33);
    pub const EXTERNAL_MEMORY_IMPORT_WIN32: Self = Self(34);
    pub const EXTERNAL_MEMORY_EXPORT_WIN32: Self = Self(35);
    pub const DEVICE_RAYTRACING_EXT_PROPERTIES: Self = Self(65537);
    pub const RAYTRACING_MEM_ALLOC_EXT_DESC: Self = Self(65538);
    pub const FLOAT_ATOMIC_EXT_PROPERTIES: Self = Self(65539);
    pub const CACHE_RESERVATION_EXT_DESC: Self = Self(65540);
    pub const EU_COUNT_EXT: Self = Self(65541);
    pub const SRGB_EXT_DESC: Self = Self(65542);
    pub const LINKAGE_INSPECTION_EXT_DESC: Self = Self(65543);
    pub const PCI_EXT_PROPERTIES: Self = Self(65544);
    pub const DRIVER_MEMORY_FREE_EXT_PROPERTIES: Self = Self(65545);
    pub const MEMORY_FREE_EXT_DESC: Self = Self(65546);
    pub const MEMORY_COMPRESSION_HINTS_EXT_DESC: Self = Self(65547);
    pub const IMAGE_ALLOCATION_EXT_PROPERTIES: Self = Self(65548);
    pub const DEVICE_LUID_EXT_PROPERTIES: Self = Self(65549);
    pub const DEVICE_MEMORY_EXT_PROPERTIES: Self = Self(65550);
    pub const DEVICE_IP_VERSION_EXT: Self = Self(65551);
    pub const IMAGE_VIEW_PLANAR_EXT_DESC: Self = Self(65552);
    pub const EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_PROPERTIES: Self = Self(65553);
    pub const EVENT_QUERY_KERNEL_TIMESTAMPS_RESULTS_EXT_PROPERTIES: Self = Self(65554);
    pub const KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES: Self = Self(65555);
    pub const IMAGE_FORMAT_SUPPORT_EXT_PROPERTIES: Self = Self(65556);
    pub const DEVICE_READONLY_MEMORY_EXT_PROPERTIES: Self = Self(65557);
    pub const RELAXED_ALLOCATION_LIMITS_EXT_DESC: Self = Self(65558);
    pub const RELAXED_ALLOCATION_LIMITS_EXP_DESC: Self = Self(131073);
    pub const MODULE_PROGRAM_EXP_DESC: Self = Self(131074);
    pub const SCHEDULING_HINT_EXP_PROPERTIES: Self = Self(131075);
    pub const SCHEDULING_HINT_EXP_DESC: Self = Self(131076);
    pub const IMAGE_VIEW_PLANAR_EXP_DESC: Self = Self(131077);
    pub const DEVICE_PROPERTIES_1_2: Self = Self(131078);
    pub const IMAGE_MEMORY_EXP_PROPERTIES: Self = Self(131079);
    pub const POWER_SAVING_HINT_EXP_DESC: Self = Self(131080);
    pub const COPY_BANDWIDTH_EXP_PROPERTIES: Self = Self(131081);
    pub const DEVICE_P2P_BANDWIDTH_EXP_PROPERTIES: Self = Self(131082);
    pub const FABRIC_VERTEX_EXP_PROPERTIES: Self = Self(131083);
    pub const FABRIC_EDGE_EXP_PROPERTIES: Self = Self(131084);
    pub const MEMORY_SUB_ALLOCATIONS_EXP_PROPERTIES: Self = Self(131085);
    pub const RTAS_BUILDER_EXP_DESC: Self = Self(131086);
    pub const RTAS_BUILDER_BUILD_OP_EXP_DESC: Self = Self(131087);
    pub const RTAS_BUILDER_EXP_PROPERTIES: Self = Self(131088);
    pub const RTAS_PARALLEL_OPERATION_EXP_PROPERTIES: Self = Self(131089);
    pub const RTAS_DEVICE_EXP_PROPERTIES: Self = Self(131090);
    pub const RTAS_GEOMETRY_AABBS_EXP_CB_PARAMS: Self = Self(131091);
    pub const COUNTER_BASED_EVENT_POOL_EXP_DESC: Self = Self(131092);
    pub const MUTABLE_COMMAND_LIST_EXP_PROPERTIES: Self = Self(131093);
    pub const MUTABLE_COMMAND_LIST_EXP_DESC: Self = Self(131094);
    pub const MUTABLE_COMMAND_ID_EXP_DESC: Self = Self(131095);
    pub const MUTABLE_COMMANDS_EXP_DESC: Self = Self(131096);
    pub const MUTABLE_KERNEL_ARGUMENT_EXP_DESC: Self = Self(131097);
    pub const MUTABLE_GROUP_COUNT_EXP_DESC: Self = Self(131098);
    pub const MUTABLE_GROUP_SIZE_EXP_DESC: Self = Self(131099);
    pub const MUTABLE_GLOBAL_OFFSET_EXP_DESC: Self = Self(131100);
    pub const PITCHED_ALLOC_DEVICE_EXP_PROPERTIES: Self = Self(131101);
    pub const BINDLESS_IMAGE_EXP_DESC: Self = Self(131102);
    pub const PITCHED_IMAGE_EXP_DESC: Self = Self(131103);
    pub const MUTABLE_GRAPH_ARGUMENT_EXP_DESC: Self = Self(131104);
    pub const INIT_DRIVER_TYPE_DESC: Self = Self(131105);
    pub const EXTERNAL_SEMAPHORE_EXT_DESC: Self = Self(131106);
    pub const EXTERNAL_SEMAPHORE_WIN32_EXT_DESC: Self = Self(131107);
    pub const EXTERNAL_SEMAPHORE_FD_EXT_DESC: Self = Self(131108);
    pub const EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_EXT: Self = Self(131109);
    pub const EXTERNAL_SEMAPHORE_WAIT_PARAMS_EXT: Self = Self(131110);
    pub const DRIVER_DDI_HANDLES_EXT_PROPERTIES: Self = Self(131111);
    pub const DEVICE_CACHELINE_SIZE_EXT: Self = Self(131112);
    pub const DEVICE_VECTOR_WIDTH_PROPERTIES_EXT: Self = Self(131113);
    pub const RTAS_BUILDER_EXT_DESC: Self = Self(131120);
    pub const RTAS_BUILDER_BUILD_OP_EXT_DESC: Self = Self(131121);
    pub const RTAS_BUILDER_EXT_PROPERTIES: Self = Self(131122);
    pub const RTAS_PARALLEL_OPERATION_EXT_PROPERTIES: Self = Self(131123);
    pub const RTAS_DEVICE_EXT_PROPERTIES: Self = Self(131124);
    pub const RTAS_GEOMETRY_AABBS_EXT_CB_PARAMS: Self = Self(131125);
    pub const COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC: Self = Self(131126);
    pub const EXTERNAL_MEMMAP_SYSMEM_EXT_DESC: Self = Self(131127);
    pub const PITCHED_ALLOC_2DIMAGE_LINEAR_PITCH_EXP_INFO: Self = Self(131128);
    pub const KERNEL_ALLOCATION_PROPERTIES: Self = Self(131129);
    pub const EVENT_COUNTER_BASED_DESC: Self = Self(131130);
    pub const EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC: Self = Self(131131);
    pub const EVENT_SYNC_MODE_DESC: Self = Self(131132);
    pub const IPC_MEM_HANDLE_TYPE_EXT_DESC: Self = Self(131133);
    pub const DEVICE_EVENT_PROPERTIES: Self = Self(131134);
    pub const EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC: Self = Self(131135);
    pub const PHYSICAL_MEM_PROPERTIES: Self = Self(131136);
    pub const DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES: Self = Self(131137);
    pub const CUSTOM_PITCH_EXP_DESC: Self = Self(131138);
    pub const DEVICE_COMPUTE_DOTPRODUCT_EXT_PROPERTIES: Self = Self(131139);
    pub const RUNTIME_REQUIREMENTS_MODULE_DESC: Self = Self(131140);
    pub const RUNTIME_REQUIREMENTS_GRAPH_DESC: Self = Self(131141);
    pub const RUNTIME_REQUIREMENTS_OUTPUT: Self = Self(131142);
    pub const RECORD_REPLAY_GRAPH_EXT_PROPERTIES: Self = Self(131143);
    pub const RECORD_REPLAY_GRAPH_EXT_DUMP_DESC: Self = Self(131144);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_structure_type_t(pub c_uint);
pub use self::_ze_structure_type_t as ze_structure_type_t;
pub type ze_external_memory_type_flags_t = u32;
impl _ze_external_memory_type_flag_t {
    pub const OPAQUE_FD: Self = Self(1);
    pub const DMA_BUF: Self = Self(2);
    pub const OPAQUE_WIN32: Self = Self(4);
    pub const OPAQUE_WIN32_KMT: Self = Self(8);
    pub const D3D11_TEXTURE: Self = Self(16);
    pub const D3D11_TEXTURE_KMT: Self = Self(32);
    pub const D3D12_HEAP: Self = Self(64);
    pub const D3D12_RESOURCE: Self = Self(128);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_external_memory_type_flag_t(pub c_uint);
pub use self::_ze_external_memory_type_flag_t as ze_external_memory_type_flag_t;
pub type ze_init_driver_type_desc_t = _ze_init_driver_type_desc_t;
pub type ze_driver_uuid_t = _ze_driver_uuid_t;
pub type ze_driver_properties_t = _ze_driver_properties_t;
pub type ze_driver_extension_properties_t = _ze_driver_extension_properties_t;
pub type ze_device_uuid_t = _ze_device_uuid_t;
pub type ze_device_properties_t = _ze_device_properties_t;
pub type ze_device_compute_properties_t = _ze_device_compute_properties_t;
pub type ze_native_kernel_uuid_t = _ze_native_kernel_uuid_t;
pub type ze_device_module_properties_t = _ze_device_module_properties_t;
pub type ze_command_queue_group_properties_t = _ze_command_queue_group_properties_t;
pub type ze_device_memory_properties_t = _ze_device_memory_properties_t;
pub type ze_device_memory_access_properties_t = _ze_device_memory_access_properties_t;
pub type ze_device_cache_properties_t = _ze_device_cache_properties_t;
pub type ze_device_external_memory_properties_t = _ze_device_external_memory_properties_t;
pub type ze_context_desc_t = _ze_context_desc_t;
pub type ze_command_queue_desc_t = _ze_command_queue_desc_t;
pub type ze_copy_region_t = _ze_copy_region_t;
pub type ze_event_pool_desc_t = _ze_event_pool_desc_t;
pub type ze_event_desc_t = _ze_event_desc_t;
pub type ze_device_mem_alloc_desc_t = _ze_device_mem_alloc_desc_t;
pub type ze_host_mem_alloc_desc_t = _ze_host_mem_alloc_desc_t;
pub type ze_memory_allocation_properties_t = _ze_memory_allocation_properties_t;
pub type ze_external_memory_export_desc_t = _ze_external_memory_export_desc_t;
pub type ze_external_memory_import_fd_t = _ze_external_memory_import_fd_t;
pub type ze_external_memory_export_fd_t = _ze_external_memory_export_fd_t;
pub type ze_module_constants_t = _ze_module_constants_t;
pub type ze_module_desc_t = _ze_module_desc_t;
pub type ze_kernel_desc_t = _ze_kernel_desc_t;
pub type ze_kernel_uuid_t = _ze_kernel_uuid_t;
pub type ze_kernel_properties_t = _ze_kernel_properties_t;
pub type ze_group_count_t = _ze_group_count_t;
pub type ze_physical_mem_desc_t = _ze_physical_mem_desc_t;
pub type ze_float_atomic_ext_properties_t = _ze_float_atomic_ext_properties_t;
pub type ze_relaxed_allocation_limits_exp_desc_t = _ze_relaxed_allocation_limits_exp_desc_t;
pub type ze_eu_count_ext_t = _ze_eu_count_ext_t;
pub type ze_pci_address_ext_t = _ze_pci_address_ext_t;
pub type ze_pci_speed_ext_t = _ze_pci_speed_ext_t;
pub type ze_pci_ext_properties_t = _ze_pci_ext_properties_t;
pub type ze_device_ip_version_ext_t = _ze_device_ip_version_ext_t;
pub type ze_kernel_max_group_size_properties_ext_t = _ze_kernel_max_group_size_properties_ext_t;
pub type ze_external_memmap_sysmem_ext_desc_t = _ze_external_memmap_sysmem_ext_desc_t;
pub type ze_init_flags_t = u32;
impl _ze_init_flag_t {
    pub const GPU_ONLY: Self = Self(1);
    pub const VPU_ONLY: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_init_flag_t(pub c_uint);
pub use self::_ze_init_flag_t as ze_init_flag_t;
pub type ze_init_driver_type_flags_t = u32;
impl _ze_init_driver_type_flag_t {
    pub const GPU: Self = Self(1);
    pub const NPU: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_init_driver_type_flag_t(pub c_uint);
pub use self::_ze_init_driver_type_flag_t as ze_init_driver_type_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_init_driver_type_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_init_driver_type_flags_t,
}
impl Default for _ze_init_driver_type_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl _ze_api_version_t {
    pub const VERSION_1_0: Self = Self(65536);
    pub const VERSION_1_1: Self = Self(65537);
    pub const VERSION_1_2: Self = Self(65538);
    pub const VERSION_1_3: Self = Self(65539);
    pub const VERSION_1_4: Self = Self(65540);
    pub const VERSION_1_5: Self = Self(65541);
    pub const VERSION_1_6: Self = Self(65542);
    pub const VERSION_1_7: Self = Self(65543);
    pub const VERSION_1_8: Self = Self(65544);
    pub const VERSION_1_9: Self = Self(65545);
    pub const VERSION_1_10: Self = Self(65546);
    pub const VERSION_1_11: Self = Self(65547);
    pub const VERSION_1_12: Self = Self(65548);
    pub const VERSION_1_13: Self = Self(65549);
    pub const VERSION_1_14: Self = Self(65550);
    pub const VERSION_1_15: Self = Self(65551);
    pub const VERSION_1_16: Self = Self(65552);
    pub const VERSION_1_17: Self = Self(65553);
    pub const VERSION_CURRENT: Self = Self(65553);
    pub const VERSION_FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_api_version_t(pub c_uint);
pub use self::_ze_api_version_t as ze_api_version_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_driver_uuid_t {
    pub id: [u8; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_driver_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub uuid: ze_driver_uuid_t,
    pub driverVersion: u32,
}
impl Default for _ze_driver_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_driver_extension_properties_t {
    pub name: [c_char; 256usize],
    pub version: u32,
}
impl Default for _ze_driver_extension_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl _ze_device_type_t {
    pub const GPU: Self = Self(1);
    pub const CPU: Self = Self(2);
    pub const FPGA: Self = Self(3);
    pub const MCA: Self = Self(4);
    pub const VPU: Self = Self(5);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_type_t(pub c_uint);
pub use self::_ze_device_type_t as ze_device_type_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_device_uuid_t {
    pub id: [u8; 16usize],
}
pub type ze_device_property_flags_t = u32;
impl _ze_device_property_flag_t {
    pub const INTEGRATED: Self = Self(1);
    pub const SUBDEVICE: Self = Self(2);
    pub const ECC: Self = Self(4);
    pub const ONDEMANDPAGING: Self = Self(8);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_property_flag_t(pub c_uint);
pub use self::_ze_device_property_flag_t as ze_device_property_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub type_: ze_device_type_t,
    pub vendorId: u32,
    pub deviceId: u32,
    pub flags: ze_device_property_flags_t,
    pub subdeviceId: u32,
    pub coreClockRate: u32,
    pub maxMemAllocSize: u64,
    pub maxHardwareContexts: u32,
    pub maxCommandQueuePriority: u32,
    pub numThreadsPerEU: u32,
    pub physicalEUSimdWidth: u32,
    pub numEUsPerSubslice: u32,
    pub numSubslicesPerSlice: u32,
    pub numSlices: u32,
    pub timerResolution: u64,
    pub timestampValidBits: u32,
    pub kernelTimestampValidBits: u32,
    pub uuid: ze_device_uuid_t,
    pub name: [c_char; 256usize],
}
impl Default for _ze_device_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_compute_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub maxTotalGroupSize: u32,
    pub maxGroupSizeX: u32,
    pub maxGroupSizeY: u32,
    pub maxGroupSizeZ: u32,
    pub maxGroupCountX: u32,
    pub maxGroupCountY: u32,
    pub maxGroupCountZ: u32,
    pub maxSharedLocalMemory: u32,
    pub numSubGroupSizes: u32,
    pub subGroupSizes: [u32; 8usize],
}
impl Default for _ze_device_compute_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_native_kernel_uuid_t {
    pub id: [u8; 16usize],
}
pub type ze_device_module_flags_t = u32;
impl _ze_device_module_flag_t {
    pub const FP16: Self = Self(1);
    pub const FP64: Self = Self(2);
    pub const INT64_ATOMICS: Self = Self(4);
    pub const DP4A: Self = Self(8);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_module_flag_t(pub c_uint);
pub use self::_ze_device_module_flag_t as ze_device_module_flag_t;
pub type ze_device_fp_flags_t = u32;
impl _ze_device_fp_flag_t {
    pub const DENORM: Self = Self(1);
    pub const INF_NAN: Self = Self(2);
    pub const ROUND_TO_NEAREST: Self = Self(4);
    pub const ROUND_TO_ZERO: Self = Self(8);
    pub const ROUND_TO_INF: Self = Self(16);
    pub const FMA: Self = Self(32);
    pub const ROUNDED_DIVIDE_SQRT: Self = Self(64);
    pub const SOFT_FLOAT: Self = Self(128);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_fp_flag_t(pub c_uint);
pub use self::_ze_device_fp_flag_t as ze_device_fp_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_module_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub spirvVersionSupported: u32,
    pub flags: ze_device_module_flags_t,
    pub fp16flags: ze_device_fp_flags_t,
    pub fp32flags: ze_device_fp_flags_t,
    pub fp64flags: ze_device_fp_flags_t,
    pub maxArgumentsSize: u32,
    pub printfBufferSize: u32,
    pub nativeKernelSupported: ze_native_kernel_uuid_t,
}
impl Default for _ze_device_module_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_command_queue_group_property_flags_t = u32;
impl _ze_command_queue_group_property_flag_t {
    pub const COMPUTE: Self = Self(1);
    pub const COPY: Self = Self(2);
    pub const COOPERATIVE_KERNELS: Self = Self(4);
    pub const METRICS: Self = Self(8);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_command_queue_group_property_flag_t(pub c_uint);
pub use self::_ze_command_queue_group_property_flag_t as ze_command_queue_group_property_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_command_queue_group_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub flags: ze_command_queue_group_property_flags_t,
    pub maxMemoryFillPatternSize: usize,
    pub numQueues: u32,
}
impl Default for _ze_command_queue_group_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_device_memory_property_flags_t = u32;
impl _ze_device_memory_property_flag_t {
    pub const TBD: Self = Self(1);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_memory_property_flag_t(pub c_uint);
pub use self::_ze_device_memory_property_flag_t as ze_device_memory_property_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_memory_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub flags: ze_device_memory_property_flags_t,
    pub maxClockRate: u32,
    pub maxBusWidth: u32,
    pub totalSize: u64,
    pub name: [c_char; 256usize],
}
impl Default for _ze_device_memory_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_memory_access_cap_flags_t = u32;
impl _ze_memory_access_cap_flag_t {
    pub const RW: Self = Self(1);
    pub const ATOMIC: Self = Self(2);
    pub const CONCURRENT: Self = Self(4);
    pub const CONCURRENT_ATOMIC: Self = Self(8);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_memory_access_cap_flag_t(pub c_uint);
pub use self::_ze_memory_access_cap_flag_t as ze_memory_access_cap_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_memory_access_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub hostAllocCapabilities: ze_memory_access_cap_flags_t,
    pub deviceAllocCapabilities: ze_memory_access_cap_flags_t,
    pub sharedSingleDeviceAllocCapabilities: ze_memory_access_cap_flags_t,
    pub sharedCrossDeviceAllocCapabilities: ze_memory_access_cap_flags_t,
    pub sharedSystemAllocCapabilities: ze_memory_access_cap_flags_t,
}
impl Default for _ze_device_memory_access_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_device_cache_property_flags_t = u32;
impl _ze_device_cache_property_flag_t {
    pub const USER_CONTROL: Self = Self(1);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_cache_property_flag_t(pub c_uint);
pub use self::_ze_device_cache_property_flag_t as ze_device_cache_property_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_cache_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub flags: ze_device_cache_property_flags_t,
    pub cacheSize: usize,
}
impl Default for _ze_device_cache_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_external_memory_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub memoryAllocationImportTypes: ze_external_memory_type_flags_t,
    pub memoryAllocationExportTypes: ze_external_memory_type_flags_t,
    pub imageImportTypes: ze_external_memory_type_flags_t,
    pub imageExportTypes: ze_external_memory_type_flags_t,
}
impl Default for _ze_device_external_memory_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_context_flags_t = u32;
impl _ze_context_flag_t {
    pub const TBD: Self = Self(1);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_context_flag_t(pub c_uint);
pub use self::_ze_context_flag_t as ze_context_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_context_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_context_flags_t,
}
impl Default for _ze_context_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_command_queue_flags_t = u32;
impl _ze_command_queue_flag_t {
    pub const EXPLICIT_ONLY: Self = Self(1);
    pub const IN_ORDER: Self = Self(2);
    pub const COPY_OFFLOAD_HINT: Self = Self(4);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_command_queue_flag_t(pub c_uint);
pub use self::_ze_command_queue_flag_t as ze_command_queue_flag_t;
impl _ze_command_queue_mode_t {
    pub const DEFAULT: Self = Self(0);
    pub const SYNCHRONOUS: Self = Self(1);
    pub const ASYNCHRONOUS: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_command_queue_mode_t(pub c_uint);
pub use self::_ze_command_queue_mode_t as ze_command_queue_mode_t;
impl _ze_command_queue_priority_t {
    pub const NORMAL: Self = Self(0);
    pub const PRIORITY_LOW: Self = Self(1);
    pub const PRIORITY_HIGH: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_command_queue_priority_t(pub c_uint);
pub use self::_ze_command_queue_priority_t as ze_command_queue_priority_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_command_queue_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub ordinal: u32,
    pub index: u32,
    pub flags: ze_command_queue_flags_t,
    pub mode: ze_command_queue_mode_t,
    pub priority: ze_command_queue_priority_t,
}
impl Default for _ze_command_queue_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_copy_region_t {
    pub originX: u32,
    pub originY: u32,
    pub originZ: u32,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
}
pub type ze_event_pool_flags_t = u32;
impl _ze_event_pool_flag_t {
    pub const HOST_VISIBLE: Self = Self(1);
    pub const IPC: Self = Self(2);
    pub const KERNEL_TIMESTAMP: Self = Self(4);
    pub const KERNEL_MAPPED_TIMESTAMP: Self = Self(8);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_event_pool_flag_t(pub c_uint);
pub use self::_ze_event_pool_flag_t as ze_event_pool_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_event_pool_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_event_pool_flags_t,
    pub count: u32,
}
impl Default for _ze_event_pool_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_event_scope_flags_t = u32;
impl _ze_event_scope_flag_t {
    pub const SUBDEVICE: Self = Self(1);
    pub const DEVICE: Self = Self(2);
    pub const HOST: Self = Self(4);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_event_scope_flag_t(pub c_uint);
pub use self::_ze_event_scope_flag_t as ze_event_scope_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_event_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub index: u32,
    pub signal: ze_event_scope_flags_t,
    pub wait: ze_event_scope_flags_t,
}
impl Default for _ze_event_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_device_mem_alloc_flags_t = u32;
impl _ze_device_mem_alloc_flag_t {
    pub const BIAS_CACHED: Self = Self(1);
    pub const BIAS_UNCACHED: Self = Self(2);
    pub const BIAS_INITIAL_PLACEMENT: Self = Self(4);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_mem_alloc_flag_t(pub c_uint);
pub use self::_ze_device_mem_alloc_flag_t as ze_device_mem_alloc_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_mem_alloc_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_device_mem_alloc_flags_t,
    pub ordinal: u32,
}
impl Default for _ze_device_mem_alloc_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_host_mem_alloc_flags_t = u32;
impl _ze_host_mem_alloc_flag_t {
    pub const BIAS_CACHED: Self = Self(1);
    pub const BIAS_UNCACHED: Self = Self(2);
    pub const BIAS_WRITE_COMBINED: Self = Self(4);
    pub const BIAS_INITIAL_PLACEMENT: Self = Self(8);
    pub const MEM_READ_ONLY: Self = Self(16);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_host_mem_alloc_flag_t(pub c_uint);
pub use self::_ze_host_mem_alloc_flag_t as ze_host_mem_alloc_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_host_mem_alloc_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_host_mem_alloc_flags_t,
}
impl Default for _ze_host_mem_alloc_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl _ze_memory_type_t {
    pub const UNKNOWN: Self = Self(0);
    pub const HOST: Self = Self(1);
    pub const DEVICE: Self = Self(2);
    pub const SHARED: Self = Self(3);
    pub const HOST_IMPORTED: Self = Self(4);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_memory_type_t(pub c_uint);
pub use self::_ze_memory_type_t as ze_memory_type_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_memory_allocation_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub type_: ze_memory_type_t,
    pub id: u64,
    pub pageSize: u64,
}
impl Default for _ze_memory_allocation_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_external_memory_export_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_external_memory_type_flags_t,
}
impl Default for _ze_external_memory_export_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_external_memory_import_fd_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_external_memory_type_flags_t,
    pub fd: c_int,
}
impl Default for _ze_external_memory_import_fd_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_external_memory_export_fd_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_external_memory_type_flags_t,
    pub fd: c_int,
}
impl Default for _ze_external_memory_export_fd_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl _ze_module_format_t {
    pub const IL_SPIRV: Self = Self(0);
    pub const NATIVE: Self = Self(1);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_module_format_t(pub c_uint);
pub use self::_ze_module_format_t as ze_module_format_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_module_constants_t {
    pub numConstants: u32,
    pub pConstantIds: *const u32,
    pub pConstantValues: *mut *const c_void,
}
impl Default for _ze_module_constants_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_module_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub format: ze_module_format_t,
    pub inputSize: usize,
    pub pInputModule: *const u8,
    pub pBuildFlags: *const c_char,
    pub pConstants: *const ze_module_constants_t,
}
impl Default for _ze_module_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_kernel_flags_t = u32;
impl _ze_kernel_flag_t {
    pub const FORCE_RESIDENCY: Self = Self(1);
    pub const EXPLICIT_RESIDENCY: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_kernel_flag_t(pub c_uint);
pub use self::_ze_kernel_flag_t as ze_kernel_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_kernel_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_kernel_flags_t,
    pub pKernelName: *const c_char,
}
impl Default for _ze_kernel_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_kernel_indirect_access_flags_t = u32;
impl _ze_kernel_indirect_access_flag_t {
    pub const HOST: Self = Self(1);
    pub const DEVICE: Self = Self(2);
    pub const SHARED: Self = Self(4);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_kernel_indirect_access_flag_t(pub c_uint);
pub use self::_ze_kernel_indirect_access_flag_t as ze_kernel_indirect_access_flag_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_kernel_uuid_t {
    pub kid: [u8; 16usize],
    pub mid: [u8; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_kernel_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub numKernelArgs: u32,
    pub requiredGroupSizeX: u32,
    pub requiredGroupSizeY: u32,
    pub requiredGroupSizeZ: u32,
    pub requiredNumSubGroups: u32,
    pub requiredSubgroupSize: u32,
    pub maxSubgroupSize: u32,
    pub maxNumSubgroups: u32,
    pub localMemSize: u32,
    pub privateMemSize: u32,
    pub spillMemSize: u32,
    pub uuid: ze_kernel_uuid_t,
}
impl Default for _ze_kernel_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_group_count_t {
    pub groupCountX: u32,
    pub groupCountY: u32,
    pub groupCountZ: u32,
}
impl _ze_memory_access_attribute_t {
    pub const NONE: Self = Self(0);
    pub const READWRITE: Self = Self(1);
    pub const READONLY: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_memory_access_attribute_t(pub c_uint);
pub use self::_ze_memory_access_attribute_t as ze_memory_access_attribute_t;
pub type ze_physical_mem_flags_t = u32;
impl _ze_physical_mem_flag_t {
    pub const ALLOCATE_ON_DEVICE: Self = Self(1);
    pub const ALLOCATE_ON_HOST: Self = Self(2);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_physical_mem_flag_t(pub c_uint);
pub use self::_ze_physical_mem_flag_t as ze_physical_mem_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_physical_mem_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_physical_mem_flags_t,
    pub size: usize,
}
impl Default for _ze_physical_mem_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_device_fp_atomic_ext_flags_t = u32;
impl _ze_device_fp_atomic_ext_flag_t {
    pub const GLOBAL_LOAD_STORE: Self = Self(1);
    pub const GLOBAL_ADD: Self = Self(2);
    pub const GLOBAL_MIN_MAX: Self = Self(4);
    pub const LOCAL_LOAD_STORE: Self = Self(65536);
    pub const LOCAL_ADD: Self = Self(131072);
    pub const LOCAL_MIN_MAX: Self = Self(262144);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_device_fp_atomic_ext_flag_t(pub c_uint);
pub use self::_ze_device_fp_atomic_ext_flag_t as ze_device_fp_atomic_ext_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_float_atomic_ext_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub fp16Flags: ze_device_fp_atomic_ext_flags_t,
    pub fp32Flags: ze_device_fp_atomic_ext_flags_t,
    pub fp64Flags: ze_device_fp_atomic_ext_flags_t,
}
impl Default for _ze_float_atomic_ext_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_relaxed_allocation_limits_exp_flags_t = u32;
impl _ze_relaxed_allocation_limits_exp_flag_t {
    pub const MAX_SIZE: Self = Self(1);
    pub const FORCE_UINT32: Self = Self(2147483647);
}
#[repr(transparent)]
#[derive(Copy, Clone, Hash, PartialEq, Eq)]
pub struct _ze_relaxed_allocation_limits_exp_flag_t(pub c_uint);
pub use self::_ze_relaxed_allocation_limits_exp_flag_t as ze_relaxed_allocation_limits_exp_flag_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_relaxed_allocation_limits_exp_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub flags: ze_relaxed_allocation_limits_exp_flags_t,
}
impl Default for _ze_relaxed_allocation_limits_exp_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_eu_count_ext_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub numTotalEUs: u32,
}
impl Default for _ze_eu_count_ext_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_pci_address_ext_t {
    pub domain: u32,
    pub bus: u32,
    pub device: u32,
    pub function: u32,
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_pci_speed_ext_t {
    pub genVersion: i32,
    pub width: i32,
    pub maxBandwidth: i64,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_pci_ext_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub address: ze_pci_address_ext_t,
    pub maxSpeed: ze_pci_speed_ext_t,
}
impl Default for _ze_pci_ext_properties_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_device_ip_version_ext_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub ipVersion: u32,
}
impl Default for _ze_device_ip_version_ext_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_kernel_max_group_size_properties_ext_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub maxGroupSize: u32,
}
impl Default for _ze_kernel_max_group_size_properties_ext_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _ze_external_memmap_sysmem_ext_desc_t {
    pub stype: ze_structure_type_t,
    pub pNext: *const c_void,
    pub pSystemMemory: *mut c_void,
    pub size: u64,
}
impl Default for _ze_external_memmap_sysmem_ext_desc_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ze_pfnInit_t = Option<unsafe extern "C" fn(arg1: ze_init_flags_t) -> ze_result_t>;
pub type ze_pfnInitDrivers_t = Option<
    unsafe extern "C" fn(
        arg1: *mut u32,
        arg2: *mut ze_driver_handle_t,
        arg3: *mut ze_init_driver_type_desc_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_global_dditable_t {
    pub pfnInit: ze_pfnInit_t,
    pub pfnInitDrivers: ze_pfnInitDrivers_t,
}
pub type ze_global_dditable_t = _ze_global_dditable_t;
pub type ze_pfnDriverGet_t =
    Option<unsafe extern "C" fn(arg1: *mut u32, arg2: *mut ze_driver_handle_t) -> ze_result_t>;
pub type ze_pfnDriverGetApiVersion_t = Option<
    unsafe extern "C" fn(arg1: ze_driver_handle_t, arg2: *mut ze_api_version_t) -> ze_result_t,
>;
pub type ze_pfnDriverGetProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut ze_driver_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGetExtensionProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_driver_extension_properties_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_driver_dditable_t {
    pub pfnGet: ze_pfnDriverGet_t,
    pub pfnGetApiVersion: ze_pfnDriverGetApiVersion_t,
    pub pfnGetProperties: ze_pfnDriverGetProperties_t,
    pub pfnGetIpcProperties: Option<unsafe extern "C" fn()>,
    pub pfnGetExtensionProperties: ze_pfnDriverGetExtensionProperties_t,
    pub pfnGetExtensionFunctionAddress: Option<unsafe extern "C" fn()>,
    pub pfnGetLastErrorDescription: Option<unsafe extern "C" fn()>,
    pub pfnRTASFormatCompatibilityCheckExt: Option<unsafe extern "C" fn()>,
    pub pfnGetDefaultContext: Option<unsafe extern "C" fn()>,
}
pub type ze_driver_dditable_t = _ze_driver_dditable_t;
pub type ze_pfnDeviceGet_t = Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetComputeProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_compute_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetModuleProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_module_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetCommandQueueGroupProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_command_queue_group_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetMemoryProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_memory_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetMemoryAccessProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_memory_access_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetCacheProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_cache_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetExternalMemoryProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_external_memory_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceCanAccessPeer_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ze_bool_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetStatus_t =
    Option<unsafe extern "C" fn(arg1: ze_device_handle_t) -> ze_result_t>;
pub type ze_pfnDeviceGetGlobalTimestamps_t = Option<
    unsafe extern "C" fn(arg1: ze_device_handle_t, arg2: *mut u64, arg3: *mut u64) -> ze_result_t,
>;
pub type ze_pfnDevicePciGetPropertiesExt_t = Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_pci_ext_properties_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_device_dditable_t {
    pub pfnGet: ze_pfnDeviceGet_t,
    pub pfnGetSubDevices: Option<unsafe extern "C" fn()>,
    pub pfnGetProperties: ze_pfnDeviceGetProperties_t,
    pub pfnGetComputeProperties: ze_pfnDeviceGetComputeProperties_t,
    pub pfnGetModuleProperties: ze_pfnDeviceGetModuleProperties_t,
    pub pfnGetCommandQueueGroupProperties: ze_pfnDeviceGetCommandQueueGroupProperties_t,
    pub pfnGetMemoryProperties: ze_pfnDeviceGetMemoryProperties_t,
    pub pfnGetMemoryAccessProperties: ze_pfnDeviceGetMemoryAccessProperties_t,
    pub pfnGetCacheProperties: ze_pfnDeviceGetCacheProperties_t,
    pub pfnGetImageProperties: Option<unsafe extern "C" fn()>,
    pub pfnGetExternalMemoryProperties: ze_pfnDeviceGetExternalMemoryProperties_t,
    pub pfnGetP2PProperties: Option<unsafe extern "C" fn()>,
    pub pfnCanAccessPeer: ze_pfnDeviceCanAccessPeer_t,
    pub pfnGetStatus: ze_pfnDeviceGetStatus_t,
    pub pfnGetGlobalTimestamps: ze_pfnDeviceGetGlobalTimestamps_t,
    pub pfnReserveCacheExt: Option<unsafe extern "C" fn()>,
    pub pfnSetCacheAdviceExt: Option<unsafe extern "C" fn()>,
    pub pfnPciGetPropertiesExt: ze_pfnDevicePciGetPropertiesExt_t,
    pub pfnGetRootDevice: Option<unsafe extern "C" fn()>,
    pub pfnImportExternalSemaphoreExt: Option<unsafe extern "C" fn()>,
    pub pfnReleaseExternalSemaphoreExt: Option<unsafe extern "C" fn()>,
    pub pfnGetVectorWidthPropertiesExt: Option<unsafe extern "C" fn()>,
    pub pfnSynchronize: Option<unsafe extern "C" fn()>,
    pub pfnGetAggregatedCopyOffloadIncrementValue: Option<unsafe extern "C" fn()>,
    pub pfnGetRuntimeRequirements: Option<unsafe extern "C" fn()>,
    pub pfnGetRuntimeRequirementsKey: Option<unsafe extern "C" fn()>,
    pub pfnValidateRuntimeRequirements: Option<unsafe extern "C" fn()>,
    pub pfnGetCounterBasedEventMaxValue: Option<unsafe extern "C" fn()>,
}
pub type ze_device_dditable_t = _ze_device_dditable_t;
pub type ze_pfnContextCreate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *const ze_context_desc_t,
        arg3: *mut ze_context_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnContextDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_context_handle_t) -> ze_result_t>;
pub type ze_pfnContextMakeMemoryResident_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut c_void,
        arg4: usize,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_context_dditable_t {
    pub pfnCreate: ze_pfnContextCreate_t,
    pub pfnDestroy: ze_pfnContextDestroy_t,
    pub pfnGetStatus: Option<unsafe extern "C" fn()>,
    pub pfnSystemBarrier: Option<unsafe extern "C" fn()>,
    pub pfnMakeMemoryResident: ze_pfnContextMakeMemoryResident_t,
    pub pfnEvictMemory: Option<unsafe extern "C" fn()>,
    pub pfnMakeImageResident: Option<unsafe extern "C" fn()>,
    pub pfnEvictImage: Option<unsafe extern "C" fn()>,
    pub pfnCreateEx: Option<unsafe extern "C" fn()>,
}
pub type ze_context_dditable_t = _ze_context_dditable_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_command_queue_dditable_t {
    pub pfnCreate: Option<unsafe extern "C" fn()>,
    pub pfnDestroy: Option<unsafe extern "C" fn()>,
    pub pfnExecuteCommandLists: Option<unsafe extern "C" fn()>,
    pub pfnSynchronize: Option<unsafe extern "C" fn()>,
    pub pfnGetOrdinal: Option<unsafe extern "C" fn()>,
    pub pfnGetIndex: Option<unsafe extern "C" fn()>,
    pub pfnGetFlags: Option<unsafe extern "C" fn()>,
    pub pfnGetMode: Option<unsafe extern "C" fn()>,
    pub pfnGetPriority: Option<unsafe extern "C" fn()>,
}
pub type ze_command_queue_dditable_t = _ze_command_queue_dditable_t;
pub type ze_pfnCommandListCreateImmediate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_command_queue_desc_t,
        arg4: *mut ze_command_list_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_command_list_handle_t) -> ze_result_t>;
pub type ze_pfnCommandListAppendWriteGlobalTimestamp_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut u64,
        arg3: ze_event_handle_t,
        arg4: u32,
        arg5: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendBarrier_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_event_handle_t,
        arg3: u32,
        arg4: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryCopy_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut c_void,
        arg3: *const c_void,
        arg4: usize,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryFill_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut c_void,
        arg3: *const c_void,
        arg4: usize,
        arg5: usize,
        arg6: ze_event_handle_t,
        arg7: u32,
        arg8: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryCopyRegion_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut c_void,
        arg3: *const ze_copy_region_t,
        arg4: u32,
        arg5: u32,
        arg6: *const c_void,
        arg7: *const ze_copy_region_t,
        arg8: u32,
        arg9: u32,
        arg10: ze_event_handle_t,
        arg11: u32,
        arg12: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendSignalEvent_t = Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t, arg2: ze_event_handle_t) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendWaitOnEvents_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendLaunchKernel_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_kernel_handle_t,
        arg3: *const ze_group_count_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendLaunchCooperativeKernel_t = Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_kernel_handle_t,
        arg3: *const ze_group_count_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListHostSynchronize_t =
    Option<unsafe extern "C" fn(arg1: ze_command_list_handle_t, arg2: u64) -> ze_result_t>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_command_list_dditable_t {
    pub pfnCreate: Option<unsafe extern "C" fn()>,
    pub pfnCreateImmediate: ze_pfnCommandListCreateImmediate_t,
    pub pfnDestroy: ze_pfnCommandListDestroy_t,
    pub pfnClose: Option<unsafe extern "C" fn()>,
    pub pfnReset: Option<unsafe extern "C" fn()>,
    pub pfnAppendWriteGlobalTimestamp: ze_pfnCommandListAppendWriteGlobalTimestamp_t,
    pub pfnAppendBarrier: ze_pfnCommandListAppendBarrier_t,
    pub pfnAppendMemoryRangesBarrier: Option<unsafe extern "C" fn()>,
    pub pfnAppendMemoryCopy: ze_pfnCommandListAppendMemoryCopy_t,
    pub pfnAppendMemoryFill: ze_pfnCommandListAppendMemoryFill_t,
    pub pfnAppendMemoryCopyRegion: ze_pfnCommandListAppendMemoryCopyRegion_t,
    pub pfnAppendMemoryCopyFromContext: Option<unsafe extern "C" fn()>,
    pub pfnAppendImageCopy: Option<unsafe extern "C" fn()>,
    pub pfnAppendImageCopyRegion: Option<unsafe extern "C" fn()>,
    pub pfnAppendImageCopyToMemory: Option<unsafe extern "C" fn()>,
    pub pfnAppendImageCopyFromMemory: Option<unsafe extern "C" fn()>,
    pub pfnAppendMemoryPrefetch: Option<unsafe extern "C" fn()>,
    pub pfnAppendMemAdvise: Option<unsafe extern "C" fn()>,
    pub pfnAppendSignalEvent: ze_pfnCommandListAppendSignalEvent_t,
    pub pfnAppendWaitOnEvents: ze_pfnCommandListAppendWaitOnEvents_t,
    pub pfnAppendEventReset: Option<unsafe extern "C" fn()>,
    pub pfnAppendQueryKernelTimestamps: Option<unsafe extern "C" fn()>,
    pub pfnAppendLaunchKernel: ze_pfnCommandListAppendLaunchKernel_t,
    pub pfnAppendLaunchCooperativeKernel: ze_pfnCommandListAppendLaunchCooperativeKernel_t,
    pub pfnAppendLaunchKernelIndirect: Option<unsafe extern "C" fn()>,
    pub pfnAppendLaunchMultipleKernelsIndirect: Option<unsafe extern "C" fn()>,
    pub pfnAppendImageCopyToMemoryExt: Option<unsafe extern "C" fn()>,
    pub pfnAppendImageCopyFromMemoryExt: Option<unsafe extern "C" fn()>,
    pub pfnHostSynchronize: ze_pfnCommandListHostSynchronize_t,
    pub pfnGetDeviceHandle: Option<unsafe extern "C" fn()>,
    pub pfnGetContextHandle: Option<unsafe extern "C" fn()>,
    pub pfnGetOrdinal: Option<unsafe extern "C" fn()>,
    pub pfnImmediateGetIndex: Option<unsafe extern "C" fn()>,
    pub pfnIsImmediate: Option<unsafe extern "C" fn()>,
    pub pfnAppendSignalExternalSemaphoreExt: Option<unsafe extern "C" fn()>,
    pub pfnAppendWaitExternalSemaphoreExt: Option<unsafe extern "C" fn()>,
    pub pfnAppendLaunchKernelWithParameters: Option<unsafe extern "C" fn()>,
    pub pfnAppendLaunchKernelWithArguments: Option<unsafe extern "C" fn()>,
    pub pfnAppendMemoryCopyWithParameters: Option<unsafe extern "C" fn()>,
    pub pfnAppendMemoryFillWithParameters: Option<unsafe extern "C" fn()>,
    pub pfnImmediateAppendCommandListsWithParameters: Option<unsafe extern "C" fn()>,
    pub pfnGetFlags: Option<unsafe extern "C" fn()>,
    pub pfnImmediateGetFlags: Option<unsafe extern "C" fn()>,
    pub pfnImmediateGetMode: Option<unsafe extern "C" fn()>,
    pub pfnImmediateGetPriority: Option<unsafe extern "C" fn()>,
    pub pfnBeginGraphCaptureExt: Option<unsafe extern "C" fn()>,
    pub pfnBeginCaptureIntoGraphExt: Option<unsafe extern "C" fn()>,
    pub pfnIsGraphCaptureEnabledExt: Option<unsafe extern "C" fn()>,
    pub pfnEndGraphCaptureExt: Option<unsafe extern "C" fn()>,
    pub pfnGetGraphExt: Option<unsafe extern "C" fn()>,
    pub pfnAppendGraphExt: Option<unsafe extern "C" fn()>,
    pub pfnAppendHostFunction: Option<unsafe extern "C" fn()>,
}
pub type ze_command_list_dditable_t = _ze_command_list_dditable_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_image_dditable_t {
    pub pfnGetProperties: Option<unsafe extern "C" fn()>,
    pub pfnCreate: Option<unsafe extern "C" fn()>,
    pub pfnDestroy: Option<unsafe extern "C" fn()>,
    pub pfnGetAllocPropertiesExt: Option<unsafe extern "C" fn()>,
    pub pfnViewCreateExt: Option<unsafe extern "C" fn()>,
}
pub type ze_image_dditable_t = _ze_image_dditable_t;
pub type ze_pfnMemAllocShared_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_device_mem_alloc_desc_t,
        arg3: *const ze_host_mem_alloc_desc_t,
        arg4: usize,
        arg5: usize,
        arg6: ze_device_handle_t,
        arg7: *mut *mut c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemAllocDevice_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_device_mem_alloc_desc_t,
        arg3: usize,
        arg4: usize,
        arg5: ze_device_handle_t,
        arg6: *mut *mut c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemAllocHost_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_host_mem_alloc_desc_t,
        arg3: usize,
        arg4: usize,
        arg5: *mut *mut c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemFree_t =
    Option<unsafe extern "C" fn(arg1: ze_context_handle_t, arg2: *mut c_void) -> ze_result_t>;
pub type ze_pfnMemGetAllocProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const c_void,
        arg3: *mut ze_memory_allocation_properties_t,
        arg4: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_mem_dditable_t {
    pub pfnAllocShared: ze_pfnMemAllocShared_t,
    pub pfnAllocDevice: ze_pfnMemAllocDevice_t,
    pub pfnAllocHost: ze_pfnMemAllocHost_t,
    pub pfnFree: ze_pfnMemFree_t,
    pub pfnGetAllocProperties: ze_pfnMemGetAllocProperties_t,
    pub pfnGetAddressRange: Option<unsafe extern "C" fn()>,
    pub pfnGetIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnOpenIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnCloseIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnFreeExt: Option<unsafe extern "C" fn()>,
    pub pfnPutIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnGetPitchFor2dImage: Option<unsafe extern "C" fn()>,
    pub pfnGetIpcHandleWithProperties: Option<unsafe extern "C" fn()>,
}
pub type ze_mem_dditable_t = _ze_mem_dditable_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_fence_dditable_t {
    pub pfnCreate: Option<unsafe extern "C" fn()>,
    pub pfnDestroy: Option<unsafe extern "C" fn()>,
    pub pfnHostSynchronize: Option<unsafe extern "C" fn()>,
    pub pfnQueryStatus: Option<unsafe extern "C" fn()>,
    pub pfnReset: Option<unsafe extern "C" fn()>,
}
pub type ze_fence_dditable_t = _ze_fence_dditable_t;
pub type ze_pfnEventPoolCreate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_event_pool_desc_t,
        arg3: u32,
        arg4: *mut ze_device_handle_t,
        arg5: *mut ze_event_pool_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_event_pool_handle_t) -> ze_result_t>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_event_pool_dditable_t {
    pub pfnCreate: ze_pfnEventPoolCreate_t,
    pub pfnDestroy: ze_pfnEventPoolDestroy_t,
    pub pfnGetIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnOpenIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnCloseIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnPutIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnGetContextHandle: Option<unsafe extern "C" fn()>,
    pub pfnGetFlags: Option<unsafe extern "C" fn()>,
}
pub type ze_event_pool_dditable_t = _ze_event_pool_dditable_t;
pub type ze_pfnEventCreate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_event_pool_handle_t,
        arg2: *const ze_event_desc_t,
        arg3: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t>;
pub type ze_pfnEventHostSynchronize_t =
    Option<unsafe extern "C" fn(arg1: ze_event_handle_t, arg2: u64) -> ze_result_t>;
pub type ze_pfnEventQueryStatus_t =
    Option<unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t>;
pub type ze_pfnEventHostReset_t =
    Option<unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_event_dditable_t {
    pub pfnCreate: ze_pfnEventCreate_t,
    pub pfnDestroy: ze_pfnEventDestroy_t,
    pub pfnHostSignal: Option<unsafe extern "C" fn()>,
    pub pfnHostSynchronize: ze_pfnEventHostSynchronize_t,
    pub pfnQueryStatus: ze_pfnEventQueryStatus_t,
    pub pfnHostReset: ze_pfnEventHostReset_t,
    pub pfnQueryKernelTimestamp: Option<unsafe extern "C" fn()>,
    pub pfnQueryKernelTimestampsExt: Option<unsafe extern "C" fn()>,
    pub pfnGetEventPool: Option<unsafe extern "C" fn()>,
    pub pfnGetSignalScope: Option<unsafe extern "C" fn()>,
    pub pfnGetWaitScope: Option<unsafe extern "C" fn()>,
    pub pfnCounterBasedCreate: Option<unsafe extern "C" fn()>,
    pub pfnCounterBasedGetIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnCounterBasedOpenIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnCounterBasedCloseIpcHandle: Option<unsafe extern "C" fn()>,
    pub pfnCounterBasedGetDeviceAddress: Option<unsafe extern "C" fn()>,
    pub pfnGetCounterBasedFlags: Option<unsafe extern "C" fn()>,
}
pub type ze_event_dditable_t = _ze_event_dditable_t;
pub type ze_pfnModuleCreate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_module_desc_t,
        arg4: *mut ze_module_handle_t,
        arg5: *mut ze_module_build_log_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_module_handle_t) -> ze_result_t>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_module_dditable_t {
    pub pfnCreate: ze_pfnModuleCreate_t,
    pub pfnDestroy: ze_pfnModuleDestroy_t,
    pub pfnDynamicLink: Option<unsafe extern "C" fn()>,
    pub pfnGetNativeBinary: Option<unsafe extern "C" fn()>,
    pub pfnGetGlobalPointer: Option<unsafe extern "C" fn()>,
    pub pfnGetKernelNames: Option<unsafe extern "C" fn()>,
    pub pfnGetProperties: Option<unsafe extern "C" fn()>,
    pub pfnGetFunctionPointer: Option<unsafe extern "C" fn()>,
    pub pfnInspectLinkageExt: Option<unsafe extern "C" fn()>,
}
pub type ze_module_dditable_t = _ze_module_dditable_t;
pub type ze_pfnModuleBuildLogDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_module_build_log_handle_t) -> ze_result_t>;
pub type ze_pfnModuleBuildLogGetString_t = Option<
    unsafe extern "C" fn(
        arg1: ze_module_build_log_handle_t,
        arg2: *mut usize,
        arg3: *mut c_char,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_module_build_log_dditable_t {
    pub pfnDestroy: ze_pfnModuleBuildLogDestroy_t,
    pub pfnGetString: ze_pfnModuleBuildLogGetString_t,
}
pub type ze_module_build_log_dditable_t = _ze_module_build_log_dditable_t;
pub type ze_pfnKernelCreate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *const ze_kernel_desc_t,
        arg3: *mut ze_kernel_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelDestroy_t =
    Option<unsafe extern "C" fn(arg1: ze_kernel_handle_t) -> ze_result_t>;
pub type ze_pfnKernelSetGroupSize_t = Option<
    unsafe extern "C" fn(arg1: ze_kernel_handle_t, arg2: u32, arg3: u32, arg4: u32) -> ze_result_t,
>;
pub type ze_pfnKernelSuggestMaxCooperativeGroupCount_t =
    Option<unsafe extern "C" fn(arg1: ze_kernel_handle_t, arg2: *mut u32) -> ze_result_t>;
pub type ze_pfnKernelSetArgumentValue_t = Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: u32,
        arg3: usize,
        arg4: *const c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSetIndirectAccess_t = Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: ze_kernel_indirect_access_flags_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelGetProperties_t = Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut ze_kernel_properties_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_kernel_dditable_t {
    pub pfnCreate: ze_pfnKernelCreate_t,
    pub pfnDestroy: ze_pfnKernelDestroy_t,
    pub pfnSetCacheConfig: Option<unsafe extern "C" fn()>,
    pub pfnSetGroupSize: ze_pfnKernelSetGroupSize_t,
    pub pfnSuggestGroupSize: Option<unsafe extern "C" fn()>,
    pub pfnSuggestMaxCooperativeGroupCount: ze_pfnKernelSuggestMaxCooperativeGroupCount_t,
    pub pfnSetArgumentValue: ze_pfnKernelSetArgumentValue_t,
    pub pfnSetIndirectAccess: ze_pfnKernelSetIndirectAccess_t,
    pub pfnGetIndirectAccess: Option<unsafe extern "C" fn()>,
    pub pfnGetSourceAttributes: Option<unsafe extern "C" fn()>,
    pub pfnGetProperties: ze_pfnKernelGetProperties_t,
    pub pfnGetName: Option<unsafe extern "C" fn()>,
}
pub type ze_kernel_dditable_t = _ze_kernel_dditable_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_sampler_dditable_t {
    pub pfnCreate: Option<unsafe extern "C" fn()>,
    pub pfnDestroy: Option<unsafe extern "C" fn()>,
}
pub type ze_sampler_dditable_t = _ze_sampler_dditable_t;
pub type ze_pfnPhysicalMemCreate_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ze_physical_mem_desc_t,
        arg4: *mut ze_physical_mem_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnPhysicalMemDestroy_t = Option<
    unsafe extern "C" fn(arg1: ze_context_handle_t, arg2: ze_physical_mem_handle_t) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_physical_mem_dditable_t {
    pub pfnCreate: ze_pfnPhysicalMemCreate_t,
    pub pfnDestroy: ze_pfnPhysicalMemDestroy_t,
    pub pfnGetProperties: Option<unsafe extern "C" fn()>,
}
pub type ze_physical_mem_dditable_t = _ze_physical_mem_dditable_t;
pub type ze_pfnVirtualMemReserve_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const c_void,
        arg3: usize,
        arg4: *mut *mut c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemFree_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const c_void,
        arg3: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemQueryPageSize_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: usize,
        arg4: *mut usize,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemMap_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const c_void,
        arg3: usize,
        arg4: ze_physical_mem_handle_t,
        arg5: usize,
        arg6: ze_memory_access_attribute_t,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemUnmap_t = Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const c_void,
        arg3: usize,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _ze_virtual_mem_dditable_t {
    pub pfnReserve: ze_pfnVirtualMemReserve_t,
    pub pfnFree: ze_pfnVirtualMemFree_t,
    pub pfnQueryPageSize: ze_pfnVirtualMemQueryPageSize_t,
    pub pfnMap: ze_pfnVirtualMemMap_t,
    pub pfnUnmap: ze_pfnVirtualMemUnmap_t,
    pub pfnSetAccessAttribute: Option<unsafe extern "C" fn()>,
    pub pfnGetAccessAttribute: Option<unsafe extern "C" fn()>,
}
pub type ze_virtual_mem_dditable_t = _ze_virtual_mem_dditable_t;
