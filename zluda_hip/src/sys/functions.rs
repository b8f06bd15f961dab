// Written by tools/bindings/run. Do not edit.

#[macro_export]
macro_rules! functions {
    ($($each:ident)::+) => {
        $($each)::+! {
            hipInit(flags: c_uint) -> hipError_t;
            hipRuntimeGetVersion(runtimeVersion: *mut c_int) -> hipError_t;
            hipSetDevice(deviceId: c_int) -> hipError_t;
            hipGetDevice(deviceId: *mut c_int) -> hipError_t;
            hipGetDeviceCount(count: *mut c_int) -> hipError_t;
            hipDeviceGetAttribute(pi: *mut c_int, attr: hipDeviceAttribute_t, deviceId: c_int) -> hipError_t;
            hipGetDevicePropertiesR0600(prop: *mut hipDeviceProp_tR0600, deviceId: c_int) -> hipError_t;
            hipGetErrorName(hip_error: hipError_t) -> *const c_char;
            hipStreamCreateWithFlags(stream: *mut hipStream_t, flags: c_uint) -> hipError_t;
            hipStreamDestroy(stream: hipStream_t) -> hipError_t;
            hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint) -> hipError_t;
            hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint) -> hipError_t;
            hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t;
            hipEventDestroy(event: hipEvent_t) -> hipError_t;
            hipEventElapsedTime(ms: *mut f32, start: hipEvent_t, stop: hipEvent_t) -> hipError_t;
            hipEventQuery(event: hipEvent_t) -> hipError_t;
            hipMalloc(ptr: *mut *mut c_void, size: usize) -> hipError_t;
            hipHostMalloc(ptr: *mut *mut c_void, size: usize, flags: c_uint) -> hipError_t;
            hipHostGetDevicePointer(devPtr: *mut *mut c_void, hstPtr: *mut c_void, flags: c_uint) -> hipError_t;
            hipHostRegister(hostPtr: *mut c_void, sizeBytes: usize, flags: c_uint) -> hipError_t;
            hipHostUnregister(hostPtr: *mut c_void) -> hipError_t;
            hipFree(ptr: *mut c_void) -> hipError_t;
            hipHostFree(ptr: *mut c_void) -> hipError_t;
            hipMemcpyAsync(dst: *mut c_void, src: *const c_void, sizeBytes: usize, kind: hipMemcpyKind, stream: hipStream_t) -> hipError_t;
            hipMemsetD8Async(dest: hipDeviceptr_t, value: c_uchar, count: usize, stream: hipStream_t) -> hipError_t;
            hipMemsetD32Async(dst: hipDeviceptr_t, value: c_int, count: usize, stream: hipStream_t) -> hipError_t;
            hipDeviceCanAccessPeer(canAccessPeer: *mut c_int, deviceId: c_int, peerDeviceId: c_int) -> hipError_t;
            hipDeviceEnablePeerAccess(peerDeviceId: c_int, flags: c_uint) -> hipError_t;
            hipModuleUnload(module: hipModule_t) -> hipError_t;
            hipModuleGetFunction(function: *mut hipFunction_t, module: hipModule_t, kname: *const c_char) -> hipError_t;
            hipModuleLoadData(module: *mut hipModule_t, image: *const c_void) -> hipError_t;
            hipModuleLaunchKernel(f: hipFunction_t, gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint, blockDimX: c_uint, blockDimY: c_uint, blockDimZ: c_uint, sharedMemBytes: c_uint, stream: hipStream_t, kernelParams: *mut *mut c_void, extra: *mut *mut c_void) -> hipError_t;
            hipModuleLaunchCooperativeKernel(f: hipFunction_t, gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint, blockDimX: c_uint, blockDimY: c_uint, blockDimZ: c_uint, sharedMemBytes: c_uint, stream: hipStream_t, kernelParams: *mut *mut c_void) -> hipError_t;
            hsa_system_get_info(attribute: hsa_system_info_t, value: *mut c_void) -> hsa_status_t;
            hsa_amd_memory_pool_get_info(memory_pool: hsa_amd_memory_pool_t, attribute: hsa_amd_memory_pool_info_t, value: *mut c_void) -> hsa_status_t;
            hsa_amd_agent_iterate_memory_pools(agent: hsa_agent_t, callback: Option< unsafe extern "C" fn(memory_pool: hsa_amd_memory_pool_t, data: *mut c_void) -> hsa_status_t, >, data: *mut c_void) -> hsa_status_t;
            hsa_amd_interop_map_buffer(num_agents: u32, agents: *mut hsa_agent_t, interop_handle: c_int, flags: u32, size: *mut usize, ptr: *mut *mut c_void, metadata_size: *mut usize, metadata: *mut *const c_void) -> hsa_status_t;
            hsa_amd_interop_unmap_buffer(ptr: *mut c_void) -> hsa_status_t;
            hsa_amd_pointer_info(ptr: *const c_void, info: *mut hsa_amd_pointer_info_t, alloc: Option<unsafe extern "C" fn(arg1: usize) -> *mut c_void>, num_agents_accessible: *mut u32, accessible: *mut *mut hsa_agent_t) -> hsa_status_t;
            hsa_amd_register_system_event_handler(callback: hsa_amd_system_event_callback_t, data: *mut c_void) -> hsa_status_t;
            hsa_amd_portable_export_dmabuf(ptr: *const c_void, size: usize, dmabuf: *mut c_int, offset: *mut u64) -> hsa_status_t;
            hsa_amd_vmem_address_reserve(va: *mut *mut c_void, size: usize, address: u64, flags: u64) -> hsa_status_t;
            hsa_amd_vmem_address_free(va: *mut c_void, size: usize) -> hsa_status_t;
            hsa_amd_vmem_handle_create(pool: hsa_amd_memory_pool_t, size: usize, type_: hsa_amd_memory_type_t, flags: u64, memory_handle: *mut hsa_amd_vmem_alloc_handle_t) -> hsa_status_t;
            hsa_amd_vmem_handle_release(memory_handle: hsa_amd_vmem_alloc_handle_t) -> hsa_status_t;
            hsa_amd_vmem_map(va: *mut c_void, size: usize, in_offset: usize, memory_handle: hsa_amd_vmem_alloc_handle_t, flags: u64) -> hsa_status_t;
            hsa_amd_vmem_unmap(va: *mut c_void, size: usize) -> hsa_status_t;
            hsa_amd_vmem_set_access(va: *mut c_void, size: usize, desc: *const hsa_amd_memory_access_desc_t, desc_cnt: usize) -> hsa_status_t;
            hsa_amd_vmem_export_shareable_handle(dmabuf_fd: *mut c_int, handle: hsa_amd_vmem_alloc_handle_t, flags: u64) -> hsa_status_t;
            hsa_amd_vmem_import_shareable_handle(dmabuf_fd: c_int, handle: *mut hsa_amd_vmem_alloc_handle_t) -> hsa_status_t;
        }
    };
}
