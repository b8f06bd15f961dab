//! The few OpenCL calls that build and run a kernel. The runtime starts at the first build.

use crate::{boundary::report, natives, ordering};
use libloading::Library;
use parking_lot::Mutex;
use rspirv::{binary::Assemble, dr};
use std::cell::OnceCell;
use std::ffi::{CString, c_char, c_void};
use std::ptr::null;
use std::sync::LazyLock;
use std::{env, thread};

/// For threads that compile, or that help to run a kernel with its private memory on the stack.
pub const STACK_SIZE: usize = 256 << 20;

const CL_DEVICE_TYPE_CPU: u64 = 2;
const CL_PROGRAM_BUILD_LOG: u32 = 0x1183;

type Handle = usize;
type Null = *const c_void;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let path = env::var_os("ZE_TEST_OPENCL").expect("ZE_TEST_OPENCL names libOpenCL.so.1");
    // SAFETY: the OpenCL loader may be loaded at any time.
    unsafe { Library::new(path) }.expect("the OpenCL loader")
});

/// Calls a function with arguments whose types are those of its C declaration.
macro_rules! call {
    ($name:ident($($argument:expr => $ty:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "C" fn($($ty),*) -> $result;
        // SAFETY: the signature is that of `cl.h`.
        static FUNCTION: LazyLock<Function> = LazyLock::new(|| unsafe {
            *LIBRARY.get(stringify!($name).as_bytes()).expect(stringify!($name))
        });
        let function = *FUNCTION;
        // SAFETY: each handle is live, and each pointer outlives the call.
        unsafe { function($($argument),*) }
    }};
}

/// The device and its context.
static RUNTIME: LazyLock<(Handle, Handle)> = LazyLock::new(|| {
    let (mut platform, mut device, mut error) = (0, 0, 0);
    call!(clGetPlatformIDs(1 => u32, &mut platform => &mut Handle, null() => Null) -> i32);
    call!(clGetDeviceIDs(platform => Handle, CL_DEVICE_TYPE_CPU => u64, 1 => u32,
        &mut device => &mut Handle, null() => Null) -> i32);
    let context = call!(clCreateContext(null() => Null, 1 => u32, &device => &Handle,
        null() => Null, null() => Null, &mut error => &mut i32) -> Handle);
    assert_eq!(error, 0, "Intel's OpenCL runtime for CPUs did not start");
    (device, context)
});

pub struct Program {
    program: Handle,
    /// Locked from the first argument to the launch.
    kernel: Mutex<Handle>,
    is_flat: bool,
}

impl Program {
    /// Fails with the build log.
    pub fn build(spirv: &[u8], options: &str, name: &str) -> Result<Program, String> {
        let [options, name] = [options, name].map(|text| CString::new(text).unwrap_or_default());
        let module = dr::load_bytes(spirv).map_err(|error| error.to_string())?;
        let mut module = dr::Builder::new_from_module(module);
        natives::sharpen(&mut module);
        let is_flat = ordering::flatten(&mut module);
        let words = module.module().assemble();
        let build = || {
            let ((device, context), mut error) = (*RUNTIME, 0);
            let program = call!(clCreateProgramWithIL(context => Handle, words.as_ptr() => *const u32,
                size_of_val(&words[..]) => usize, &mut error => &mut i32) -> Handle);
            call!(clBuildProgram(program => Handle, 1 => u32, &device => &Handle,
                options.as_ptr() => *const c_char, null() => Null, null() => Null) -> i32);
            let kernel = call!(clCreateKernel(program => Handle, name.as_ptr() => *const c_char,
                &mut error => &mut i32) -> Handle);
            let built = Program {
                program,
                kernel: Mutex::new(kernel),
                is_flat,
            };
            if error == 0 {
                return Ok(built);
            }
            let (mut log, mut size) = (vec![0; 1 << 20], 0);
            call!(clGetProgramBuildInfo(program => Handle, device => Handle, CL_PROGRAM_BUILD_LOG => u32,
                log.len() => usize, log.as_mut_ptr() => *mut u8, &mut size => &mut usize) -> i32);
            let log = String::from_utf8_lossy(&log[..size.saturating_sub(1)]);
            Err(format!("OpenCL error {error}: {log}"))
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            let thread = builder.spawn_scoped(scope, build).expect("a thread");
            thread.join().expect("the build ends")
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        call!(clReleaseKernel(*self.kernel.get_mut() => Handle) -> i32);
        call!(clReleaseProgram(self.program => Handle) -> i32);
    }
}

#[derive(Clone)]
pub enum Argument {
    Value(Box<[u8]>),
    Shared(usize),
}

#[derive(Default)]
pub struct Queue(OnceCell<Handle>);

impl Queue {
    /// Returns when the kernel has finished.
    pub fn run(&self, program: &Program, arguments: &[Argument], grid: [u32; 3], group: [u32; 3]) {
        let (device, context) = *RUNTIME;
        let queue = *self.0.get_or_init(|| {
            call!(clCreateCommandQueueWithProperties(context => Handle, device => Handle,
                null() => Null, null() => Null) -> Handle)
        });
        let [grid, group] = [grid, group].map(|sizes| sizes.map(|size| size as usize));
        let (offset, grid) = match program.is_flat {
            true => (grid, [grid.iter().product(), 1, 1]),
            false => ([0; 3], grid),
        };
        let threads = [0, 1, 2].map(|axis| grid[axis] * group[axis]);
        let kernel = program.kernel.lock();
        for (index, argument) in (0..).zip(arguments) {
            let (size, value) = match argument {
                Argument::Value(bytes) => (bytes.len(), bytes.as_ptr()),
                Argument::Shared(size) => (*size, null()),
            };
            check(
                call!(clSetKernelArg(*kernel => Handle, index => u32, size => usize,
                value => *const u8) -> i32),
            );
        }
        check(
            call!(clEnqueueNDRangeKernel(queue => Handle, *kernel => Handle, 3 => u32, &offset => &[usize; 3],
            &threads => &[usize; 3], &group => &[usize; 3], 0 => u32, null() => Null, null() => Null) -> i32),
        );
        drop(kernel);
        check(call!(clFinish(queue => Handle) -> i32));
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(&queue) = self.0.get() {
            call!(clReleaseCommandQueue(queue => Handle) -> i32);
        }
    }
}

fn check(error: i32) {
    if error != 0 {
        report(&format!("a launch failed with OpenCL error {error}"));
    }
}
