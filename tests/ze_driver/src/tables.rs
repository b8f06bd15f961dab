//! What the loader asks a driver for: a table of entry points for each kind of object.

use crate::boundary::entry::*;
use zluda_ze_sys::*;

/// The loader drops a driver that lacks any of the tables, even one that stays empty.
macro_rules! tables {
    ($($getter:ident($table:ty) { $($field:ident: $function:ident,)* })*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $getter(_: ze_api_version_t, _table: &mut $table) -> ze_result_t {
            $(_table.$field = Some($function);)*
            ze_result_t::SUCCESS
        }
    )*};
}

tables! {
    zeGetGlobalProcAddrTable(ze_global_dditable_t) {
        pfnInit: zeInit,
        pfnInitDrivers: zeInitDrivers,
    }
    zeGetDriverProcAddrTable(ze_driver_dditable_t) {
        pfnGet: zeDriverGet,
        pfnGetApiVersion: zeDriverGetApiVersion,
        pfnGetProperties: zeDriverGetProperties,
        pfnGetExtensionProperties: zeDriverGetExtensionProperties,
    }
    zeGetDeviceProcAddrTable(ze_device_dditable_t) {
        pfnGet: zeDeviceGet,
        pfnGetProperties: zeDeviceGetProperties,
        pfnGetComputeProperties: zeDeviceGetComputeProperties,
        pfnGetModuleProperties: zeDeviceGetModuleProperties,
        pfnGetCommandQueueGroupProperties: zeDeviceGetCommandQueueGroupProperties,
        pfnGetMemoryProperties: zeDeviceGetMemoryProperties,
        pfnGetMemoryAccessProperties: zeDeviceGetMemoryAccessProperties,
        pfnGetCacheProperties: zeDeviceGetCacheProperties,
        pfnGetExternalMemoryProperties: zeDeviceGetExternalMemoryProperties,
        pfnCanAccessPeer: zeDeviceCanAccessPeer,
        pfnGetStatus: zeDeviceGetStatus,
        pfnGetGlobalTimestamps: zeDeviceGetGlobalTimestamps,
        pfnPciGetPropertiesExt: zeDevicePciGetPropertiesExt,
    }
    zeGetContextProcAddrTable(ze_context_dditable_t) {
        pfnCreate: zeContextCreate,
        pfnDestroy: zeContextDestroy,
        pfnMakeMemoryResident: zeContextMakeMemoryResident,
    }
    zeGetCommandQueueProcAddrTable(ze_command_queue_dditable_t) {}
    zeGetCommandListProcAddrTable(ze_command_list_dditable_t) {
        pfnCreateImmediate: zeCommandListCreateImmediate,
        pfnDestroy: zeCommandListDestroy,
        pfnAppendWriteGlobalTimestamp: zeCommandListAppendWriteGlobalTimestamp,
        pfnAppendBarrier: zeCommandListAppendBarrier,
        pfnAppendMemoryCopy: zeCommandListAppendMemoryCopy,
        pfnAppendMemoryFill: zeCommandListAppendMemoryFill,
        pfnAppendMemoryCopyRegion: zeCommandListAppendMemoryCopyRegion,
        pfnAppendSignalEvent: zeCommandListAppendSignalEvent,
        pfnAppendWaitOnEvents: zeCommandListAppendWaitOnEvents,
        pfnAppendLaunchKernel: zeCommandListAppendLaunchKernel,
        pfnAppendLaunchCooperativeKernel: zeCommandListAppendLaunchCooperativeKernel,
        pfnHostSynchronize: zeCommandListHostSynchronize,
    }
    zeGetImageProcAddrTable(ze_image_dditable_t) {}
    zeGetMemProcAddrTable(ze_mem_dditable_t) {
        pfnAllocDevice: zeMemAllocDevice,
        pfnAllocHost: zeMemAllocHost,
        pfnAllocShared: zeMemAllocShared,
        pfnFree: zeMemFree,
        pfnGetAllocProperties: zeMemGetAllocProperties,
    }
    zeGetFenceProcAddrTable(ze_fence_dditable_t) {}
    zeGetEventPoolProcAddrTable(ze_event_pool_dditable_t) {
        pfnCreate: zeEventPoolCreate,
        pfnDestroy: zeEventPoolDestroy,
    }
    zeGetEventProcAddrTable(ze_event_dditable_t) {
        pfnCreate: zeEventCreate,
        pfnDestroy: zeEventDestroy,
        pfnHostSynchronize: zeEventHostSynchronize,
        pfnQueryStatus: zeEventQueryStatus,
        pfnHostReset: zeEventHostReset,
    }
    zeGetModuleProcAddrTable(ze_module_dditable_t) {
        pfnCreate: zeModuleCreate,
        pfnDestroy: zeModuleDestroy,
    }
    zeGetModuleBuildLogProcAddrTable(ze_module_build_log_dditable_t) {
        pfnDestroy: zeModuleBuildLogDestroy,
        pfnGetString: zeModuleBuildLogGetString,
    }
    zeGetKernelProcAddrTable(ze_kernel_dditable_t) {
        pfnCreate: zeKernelCreate,
        pfnDestroy: zeKernelDestroy,
        pfnSetGroupSize: zeKernelSetGroupSize,
        pfnSuggestMaxCooperativeGroupCount: zeKernelSuggestMaxCooperativeGroupCount,
        pfnSetArgumentValue: zeKernelSetArgumentValue,
        pfnSetIndirectAccess: zeKernelSetIndirectAccess,
        pfnGetProperties: zeKernelGetProperties,
    }
    zeGetSamplerProcAddrTable(ze_sampler_dditable_t) {}
    zeGetPhysicalMemProcAddrTable(ze_physical_mem_dditable_t) {
        pfnCreate: zePhysicalMemCreate,
        pfnDestroy: zePhysicalMemDestroy,
    }
    zeGetVirtualMemProcAddrTable(ze_virtual_mem_dditable_t) {
        pfnQueryPageSize: zeVirtualMemQueryPageSize,
        pfnReserve: zeVirtualMemReserve,
        pfnFree: zeVirtualMemFree,
        pfnMap: zeVirtualMemMap,
        pfnUnmap: zeVirtualMemUnmap,
    }
}
