//! What cases are made of. Nothing here is released, since a worker's life is short.

use super::{api::*, checks::*};
use std::{
    ffi::{CStr, CString},
    panic::AssertUnwindSafe,
    ptr,
};

pub const KERNELS: &str = include_str!("../kernels.ptx");
pub const PTX_HEADER: &str = ".version 7.0\n.target sm_70\n.address_size 64\n";

pub const LEGACY: CUstream = CU_STREAM_LEGACY as _;
pub const PER_THREAD: CUstream = CU_STREAM_PER_THREAD as _;

/// The size of what [`device`], [`pinned`], [`managed`] and [`pageable`] give.
pub const SIZE: usize = 1000;

pub fn address<T: ?Sized>(value: &T) -> u64 {
    ptr::from_ref(value).cast::<u8>() as u64
}

pub fn address_mut<T: ?Sized>(value: &mut T) -> u64 {
    ptr::from_mut(value).cast::<u8>() as u64
}

/// The address of a lasting copy of a string.
pub fn c_text(text: &str) -> u64 {
    CString::new(text).unwrap().into_raw() as u64
}

pub fn text(start: *const c_char) -> String {
    assert!(!start.is_null());
    // SAFETY: the driver gives strings that end in NUL.
    unsafe { CStr::from_ptr(start.cast()) }
        .to_string_lossy()
        .into()
}

/// Runs on a thread that has no context.
pub fn elsewhere(action: impl FnOnce()) {
    struct Moved<T>(AssertUnwindSafe<T>);
    // SAFETY: the closures hold CUDA's handles, which any thread may use.
    unsafe impl<T> Send for Moved<T> {}
    let action = Moved(AssertUnwindSafe(action));
    std::thread::scope(|scope| scope.spawn(move || { action }.0()).join()).unwrap();
}

pub fn device_name(device: CUdevice) -> String {
    let mut name = [0; 256];
    ok(cuDeviceGetName(name.as_mut_ptr(), 256, device));
    text(name.as_ptr())
}

#[track_caller]
pub fn attribute(attribute: CUdevice_attribute) -> i32 {
    get(|value| cuDeviceGetAttribute(value, attribute, 0))
}

pub fn current() -> CUcontext {
    get(cuCtxGetCurrent)
}

/// A context that is destroyed on drop, since one takes much of a GPU's memory.
pub struct Context(pub CUcontext);

impl Context {
    /// Also pushes it.
    #[track_caller]
    pub fn on(device: CUdevice) -> Self {
        Self(get(|context| cuCtxCreate_v2(context, 0, device)))
    }

    /// Creates one, makes something in it, and pops it.
    pub fn with<T>(device: CUdevice, make: impl FnOnce() -> T) -> (Self, T) {
        let made = (Self::on(device), make());
        ok(cuCtxPopCurrent_v2(NULL));
        made
    }

    /// Leaves it to the case to destroy it.
    pub fn into_handle(self) -> CUcontext {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        ok(cuCtxDestroy_v2(self.0));
    }
}

#[track_caller]
pub fn stream() -> CUstream {
    get(|stream| cuStreamCreate(stream, 0))
}

#[track_caller]
pub fn non_blocking() -> CUstream {
    get(|stream| cuStreamCreate(stream, CUstream_flags::NON_BLOCKING.0))
}

#[track_caller]
pub fn event() -> CUevent {
    get(|event| cuEventCreate(event, 0))
}

#[track_caller]
pub fn untimed_event() -> CUevent {
    get(|event| cuEventCreate(event, CUevent_flags::DISABLE_TIMING.0))
}

#[track_caller]
pub fn recorded(stream: impl Argument<CUstream>) -> CUevent {
    let event = event();
    ok(cuEventRecord(event, stream));
    event
}

fn zeroed(address: u64, size: usize) -> u64 {
    ok(cuMemsetD8_v2(address, 0, size));
    ok(cuStreamSynchronize(NULL));
    address
}

pub fn device_of(size: usize) -> u64 {
    zeroed(get(|address| cuMemAlloc_v2(address, size)), size)
}

pub fn pinned_of(size: usize) -> u64 {
    zeroed(
        get::<*mut c_void>(|address| cuMemAllocHost_v2(address, size)) as u64,
        size,
    )
}

pub fn managed_of(size: usize) -> u64 {
    zeroed(
        get(|address| cuMemAllocManaged(address, size, CUmemAttach_flags::GLOBAL.0)),
        size,
    )
}

pub fn pageable_of(size: usize) -> u64 {
    address_mut(vec![0u8; size].leak())
}

pub fn registered_of(size: usize) -> u64 {
    const PAGE: usize = 4096;
    let start = pageable_of(size + 2 * PAGE).next_multiple_of(PAGE as u64);
    ok(cuMemHostRegister_v2(start, size, 0));
    start
}

pub fn device() -> u64 {
    device_of(SIZE)
}

pub fn pinned() -> u64 {
    pinned_of(SIZE)
}

pub fn managed() -> u64 {
    managed_of(SIZE)
}

pub fn pageable() -> u64 {
    pageable_of(SIZE)
}

/// Bytes that differ from their neighbours near and far.
pub fn pattern(size: usize) -> Vec<u8> {
    (1..=size as u32)
        .map(|index| (index.wrapping_mul(0x9e37_79b1) >> 24) as u8)
        .collect()
}

/// Writes to memory of any kind, after the legacy stream's work.
#[track_caller]
pub fn write<T>(to: u64, values: &[T]) {
    ok(cuMemcpy(to, address(values), size_of_val(values)));
    ok(cuStreamSynchronize(NULL));
}

/// Reads memory of any kind, after the legacy stream's work.
#[track_caller]
pub fn read<T: Default + Clone>(from: u64, count: usize) -> Vec<T> {
    let mut values = vec![T::default(); count];
    ok(cuMemcpy(
        address_mut(&mut values[..]),
        from,
        size_of_val(&values[..]),
    ));
    values
}

#[track_caller]
pub fn word(from: u64) -> u32 {
    read(from, 1)[0]
}

/// Reads memory that the host can address, without asking the driver.
pub fn peek(from: u64) -> u32 {
    // SAFETY: cases pass addresses of such memory.
    unsafe { (from as *const u32).read_volatile() }
}

pub fn poke(to: u64, value: u32) {
    // SAFETY: cases pass addresses of memory that the host can address.
    unsafe { (to as *mut u32).write_volatile(value) }
}

#[track_caller]
pub fn module_of(ptx: &str) -> CUmodule {
    get(|module| cuModuleLoadData(module, c_text(ptx)))
}

pub fn module() -> CUmodule {
    module_of(KERNELS)
}

#[track_caller]
pub fn function(module: CUmodule, name: &CStr) -> CUfunction {
    get(|function| cuModuleGetFunction(function, module, name))
}

#[track_caller]
pub fn kernel(name: &CStr) -> CUfunction {
    function(module(), name)
}

/// A variable's address and size.
#[track_caller]
pub fn global(module: CUmodule, name: &CStr) -> (u64, usize) {
    get2(|address, size| cuModuleGetGlobal_v2(address, size, module, name))
}

/// A launch of one thread on the null stream, until told otherwise.
#[derive(Clone, Copy)]
pub struct Launch {
    pub function: CUfunction,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u32,
    pub stream: CUstream,
}

pub fn launch(function: CUfunction) -> Launch {
    Launch {
        function,
        grid: [1; 3],
        block: [1; 3],
        shared: 0,
        stream: ptr::null_mut(),
    }
}

impl Launch {
    pub fn on(self, stream: CUstream) -> Self {
        Self { stream, ..self }
    }

    pub fn raw(self, params: u64, extra: u64) -> CUresult {
        let Self {
            function,
            grid: [gx, gy, gz],
            block: [bx, by, bz],
            shared,
            stream,
        } = self;
        cuLaunchKernel(
            function, gx, gy, gz, bx, by, bz, shared, stream, params, extra,
        )
    }

    /// Each parameter takes the low bytes of its argument.
    pub fn with(self, arguments: &[u64]) -> CUresult {
        let pointers: Vec<_> = arguments.iter().map(address).collect();
        self.raw(
            if arguments.is_empty() {
                0
            } else {
                address(&pointers[..])
            },
            0,
        )
    }

    pub fn packed(self, bytes: &[u8]) -> CUresult {
        self.raw(0, address(&extra(bytes, &bytes.len())))
    }
}

pub fn extra(bytes: &[u8], size: &usize) -> [u64; 5] {
    let [pointer_key, size_key, end] = [
        CU_LAUNCH_PARAM_BUFFER_POINTER,
        CU_LAUNCH_PARAM_BUFFER_SIZE,
        CU_LAUNCH_PARAM_END,
    ]
    .map(|key| key as u64);
    [pointer_key, address(bytes), size_key, address(size), end]
}

/// Shows the order in which streams ran their launches, as the digits of a number.
pub struct Log {
    append: CUfunction,
    pub address: u64,
}

impl Log {
    pub fn new() -> Self {
        Self::at(device())
    }

    pub fn at(address: u64) -> Self {
        Self {
            append: kernel(c"append"),
            address,
        }
    }

    #[track_caller]
    pub fn append(&self, stream: impl Argument<CUstream>, digit: u64) {
        ok(launch(self.append)
            .on(stream.into_c())
            .with(&[self.address, digit]));
    }

    #[track_caller]
    pub fn digits(&self) -> u32 {
        ok(cuCtxSynchronize());
        word(self.address)
    }
}
