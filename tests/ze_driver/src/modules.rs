//! Modules: checked as a GPU's driver would check them, and built for the CPU.

use crate::boundary::{Array, Outcome, report, require};
use crate::devices::{Context, Device, MAX_ARGUMENTS_SIZE};
use crate::handles::{self, Object};
use crate::{opencl, signature::Signature};
use std::hash::{DefaultHasher, Hasher};
use std::process::{Command, Stdio};
use std::{env, ffi::CStr, fs, io::Write, path::Path, slice, sync::Arc};
use zluda_ze_sys::*;

/// A GPU needs these, and the CPU is right without them.
pub const BUILD_OPTIONS: [&str; 2] = [
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-ze-opt-greater-than-4GB-buffer-required",
];

pub struct Module {
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    pub signature: Signature,
    pub program: opencl::Program,
}

pub struct BuildLog(String);

impl Object for Module {
    type Opaque = _ze_module_handle_t;
}

impl Object for BuildLog {
    type Opaque = _ze_module_build_log_handle_t;
}

/// Saves the module where a test has asked, for Intel's GPU compiler to try.
fn keep(spirv: &[u8], device: &Device, signature: &Signature) {
    let Some(folder) = env::var_os("ZE_TEST_MODULES") else {
        return;
    };
    let mut digest = DefaultHasher::new();
    digest.write(spirv);
    let label = signature.label.iter().flat_map(|label| label.chars());
    let label: String = label
        .filter(|&c| c == '_' || c.is_ascii_alphanumeric())
        .take(80)
        .collect();
    let folder = Path::new(&folder).join(device.family.name);
    let file = folder.join(format!("{label}.{:016x}.spv", digest.finish()));
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(file, spirv))
        .expect("ZE_TEST_MODULES names a folder");
}

fn validate(spirv: &[u8]) -> Result<(), String> {
    let mut validator = Command::new("spirv-val")
        .args(["--target-env", "spv1.3", "-"])
        .env_remove("LD_PRELOAD")
        .stdin(Stdio::piped())
        .spawn()
        .expect("spirv-val is on PATH, as it is on the rig");
    let written = validator
        .stdin
        .take()
        .map(|mut input| input.write_all(spirv));
    let is_valid = validator.wait().is_ok_and(|status| status.success());
    if is_valid && matches!(written, Some(Ok(()))) {
        return Ok(());
    }
    report("spirv-val refused a module");
    Err("error: the module is invalid".into())
}

fn build(context: Arc<Context>, device: Arc<Device>, spirv: &[u8]) -> Result<Module, String> {
    let signature = Signature::read(spirv).ok_or("error: not a module with one kernel")?;
    keep(spirv, &device, &signature);
    validate(spirv)?;
    let arguments: usize = signature
        .arguments
        .iter()
        .map(|size| size.unwrap_or(8))
        .sum();
    let threads: u32 = signature.group.map_or(1, |group| group.iter().product());
    let refusals = [
        (
            signature.uses_doubles && !device.family.doubles,
            "the device has no doubles",
        ),
        (
            arguments > MAX_ARGUMENTS_SIZE,
            "the arguments are too large",
        ),
        (
            threads > device.family.max_group_size,
            "the group is too large",
        ),
        (
            signature.allows_contraction,
            "a GPU would fuse this kernel's arithmetic",
        ),
    ];
    if let Some((_, reason)) = refusals.iter().find(|refusal| refusal.0) {
        return Err(format!("error: {reason}"));
    }
    Ok(Module {
        program: opencl::Program::build(spirv, BUILD_OPTIONS[0], &signature.name)?,
        context,
        device,
        signature,
    })
}

/// Reads a string that a descriptor points to.
pub fn text(pointer: &*const c_char) -> &str {
    // SAFETY: descriptors hold null or a C string.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(*pointer) });
    text.and_then(|text| text.to_str().ok()).unwrap_or_default()
}

pub fn zeModuleCreate(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_module_desc_t,
    out: &mut ze_module_handle_t,
    mut log: Array<ze_module_build_log_handle_t>,
) -> Outcome {
    context.admits(&device)?;
    require(
        desc.format == ze_module_format_t::IL_SPIRV,
        "the format is not SPIR-V",
    )?;
    let options = text(&desc.pBuildFlags).split_whitespace();
    require(
        options.eq(BUILD_OPTIONS),
        "a build option is missing or unknown",
    )?;
    // SAFETY: the descriptor says so.
    let spirv = unsafe { slice::from_raw_parts(desc.pInputModule, desc.inputSize) };
    let built = match env::var("ZE_TEST_BUILD_LOG") {
        Ok(log) => Err(log),
        Err(_) => build(context, device, spirv),
    };
    for log in log.slots(1) {
        *log = handles::add(BuildLog(built.as_ref().err().cloned().unwrap_or_default()));
    }
    *out = handles::add(built.map_err(|_| ze_result_t::ERROR_MODULE_BUILD_FAILURE)?);
    Ok(())
}

pub fn zeModuleDestroy(module: ze_module_handle_t) -> Outcome {
    handles::destroy::<Module>(module)
}

pub fn zeModuleBuildLogGetString(
    log: Arc<BuildLog>,
    size: &mut usize,
    mut out: Array<c_char>,
) -> Outcome {
    for (slot, byte) in out.slots(*size).iter_mut().zip(log.0.bytes().chain([0])) {
        *slot = byte as c_char;
    }
    *size = log.0.len() + 1;
    Ok(())
}

pub fn zeModuleBuildLogDestroy(log: ze_module_build_log_handle_t) -> Outcome {
    handles::destroy::<BuildLog>(log)
}
