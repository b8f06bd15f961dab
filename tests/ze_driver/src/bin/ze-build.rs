//! Has the first Level Zero device build SPIR-V files, and prints what its compiler made of each.

use libloading::Library;
use std::ffi::CStr;
use std::process::ExitCode;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::{env, fs};
use ze_driver::{BUILD_OPTIONS, Signature};
use zluda_ze_sys::{ze_structure_type_t as Stype, *};

// SAFETY: the loader may be loaded at any time.
static LOADER: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new("libze_loader.so.1") }.expect("Level Zero's loader"));

macro_rules! wrappers {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[allow(non_snake_case, dead_code, clippy::too_many_arguments)]
        unsafe fn $name($($argument: $ty),*) -> Result<(), String> {
            type Function = unsafe extern "C" fn($($ty),*) -> $result;
            // SAFETY: that is the function's type, and the caller vouches for the arguments.
            match unsafe { LOADER.get::<Function>(stringify!($name).as_bytes()).unwrap()($($argument),*) } {
                ze_result_t::SUCCESS => Ok(()),
                result => Err(format!("{} gave {:#x}", stringify!($name), result.0)),
            }
        }
    )*};
}
functions!(wrappers);

fn open() -> Result<(ze_context_handle_t, ze_device_handle_t), String> {
    let (mut driver, mut device, mut context) = (null_mut(), null_mut(), null_mut());
    let desc = ze_context_desc_t {
        stype: Stype::CONTEXT_DESC,
        ..Default::default()
    };
    // SAFETY: each pointer is to as many elements as the call is told.
    unsafe {
        zeInit(ze_init_flag_t::GPU_ONLY.0)?;
        zeDriverGet(&mut 1, &mut driver)?;
        zeDeviceGet(driver, &mut 1, &mut device)?;
        zeContextCreate(driver, &desc, &mut context)?;
    }
    Ok((context, device))
}

fn build(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    path: &str,
) -> Result<String, String> {
    let spirv = fs::read(path).map_err(|error| error.to_string())?;
    let signature = Signature::read(&spirv).ok_or("not a module with one kernel")?;
    let [options, name] = [BUILD_OPTIONS.join(" "), signature.name].map(|text| text + "\0");
    let module_desc = ze_module_desc_t {
        stype: Stype::MODULE_DESC,
        pNext: null(),
        format: ze_module_format_t::IL_SPIRV,
        inputSize: spirv.len(),
        pInputModule: spirv.as_ptr(),
        pBuildFlags: options.as_ptr().cast(),
        pConstants: null(),
    };
    let kernel_desc = ze_kernel_desc_t {
        stype: Stype::KERNEL_DESC,
        pKernelName: name.as_ptr().cast(),
        ..Default::default()
    };
    let mut made = ze_kernel_properties_t {
        stype: Stype::KERNEL_PROPERTIES,
        ..Default::default()
    };
    let (mut module, mut log, mut kernel) = (null_mut(), null_mut(), null_mut());
    let [x, y, z] = signature.group.ok_or("the kernel has no group size")?;
    // SAFETY: as above, and each handle is used only while it lives.
    unsafe {
        if let Err(error) = zeModuleCreate(context, device, &module_desc, &mut module, &mut log) {
            let mut size = 0;
            zeModuleBuildLogGetString(log, &mut size, null_mut())?;
            let mut text = vec![0; size + 1];
            zeModuleBuildLogGetString(log, &mut size, text.as_mut_ptr())?;
            return Err(format!(
                "{error}: {}",
                CStr::from_ptr(text.as_ptr()).to_string_lossy()
            ));
        }
        zeModuleBuildLogDestroy(log)?;
        zeKernelCreate(module, &kernel_desc, &mut kernel)?;
        zeKernelSetGroupSize(kernel, x, y, z)?;
        zeKernelGetProperties(kernel, &mut made)?;
        zeKernelDestroy(kernel)?;
        zeModuleDestroy(module)?;
    }
    let width = made.maxSubgroupSize;
    if signature
        .subgroup_size
        .is_some_and(|wanted| wanted != width)
    {
        return Err(format!("the sub-groups are {width} wide"));
    }
    Ok(format!(
        "simd={width} shared={} private={} spills={}",
        made.localMemSize, made.privateMemSize, made.spillMemSize
    ))
}

fn main() -> Result<ExitCode, String> {
    let ((context, device), mut status) = (open()?, ExitCode::SUCCESS);
    for path in env::args().skip(1) {
        // Before the build, which some modules do not survive.
        print!("{} ", path.rsplit('/').next().unwrap_or_default());
        _ = std::io::Write::flush(&mut std::io::stdout());
        let outcome = build(context, device, &path).unwrap_or_else(|error| {
            status = ExitCode::FAILURE;
            format!("FAILED: {error}")
        });
        println!("{outcome}");
    }
    Ok(status)
}
