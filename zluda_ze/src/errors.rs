//! What each of Level Zero's results means, to the log and to core.

use crate::sys::ze_result_t;
use zluda_gpu::Outcome;
use zluda_hal::{Error, Fault, Result};

pub trait Checked {
    fn check(self) -> Result<()>;
}

impl Checked for Outcome<ze_result_t> {
    fn check(self) -> Result<()> {
        let result = self.value.unwrap_or(ze_result_t::ERROR_UNSUPPORTED_FEATURE);
        if result == ze_result_t::SUCCESS {
            return Ok(());
        }
        let (explanation, translate) = explain(result);
        let text = format!("{} gave {explanation}", self.function);
        tracing::warn!("{text}");
        Err(translate(text))
    }
}

type Translation = fn(String) -> Error;

fn out_of_memory(_: String) -> Error {
    Error::OutOfMemory
}

/// A stray address is by far the likeliest cause, and the driver does not tell it from a hang.
fn lost(_: String) -> Error {
    Error::Fault(Fault::IllegalAddress)
}

macro_rules! results {
    ($($translation:expr => { $($name:ident: $description:literal,)* })*) => {
        const RESULTS: &[(ze_result_t, &str, &str, Translation)] =
            &[$($((ze_result_t::$name, stringify!($name), $description, $translation),)*)*];
    };
}

results! {
    out_of_memory => {
        ERROR_OUT_OF_HOST_MEMORY: "the host has no memory left",
        ERROR_OUT_OF_DEVICE_MEMORY: "the device has no memory left",
        ERROR_UNSUPPORTED_SIZE: "the device cannot handle something of that size",
    }
    lost => {
        ERROR_DEVICE_LOST: "the device faulted, hung or was removed",
        ERROR_DEVICE_REQUIRES_RESET: "the device does nothing more until it is reset",
        ERROR_SURVIVABILITY_MODE_DETECTED: "the device only waits for its firmware to be repaired",
    }
    Error::Compile => {
        ERROR_MODULE_BUILD_FAILURE: "the driver's compiler refused the code",
        ERROR_MODULE_LINK_FAILURE: "the modules could not be linked",
        ERROR_INVALID_MODULE_UNLINKED: "the code refers to something that is defined nowhere",
        ERROR_INVALID_NATIVE_BINARY: "the machine code is not for this device",
        ERROR_INVALID_GLOBAL_NAME: "the module has no such variable",
        ERROR_INVALID_KERNEL_NAME: "the module has no such kernel",
        ERROR_INVALID_FUNCTION_NAME: "the module has no such function",
        ERROR_DEPENDENCY_UNAVAILABLE: "a library that the driver needs, such as its compiler, is missing",
    }
    Error::OutOfResources => {
        ERROR_INVALID_GROUP_SIZE_DIMENSION: "the kernel cannot run in groups of that size",
        ERROR_INVALID_GLOBAL_WIDTH_DIMENSION: "the device cannot run a grid of that size",
    }
    Error::Unsupported => {
        ERROR_UNSUPPORTED_VERSION: "the driver does not know that version of the interface",
        ERROR_UNSUPPORTED_FEATURE: "the driver or the device cannot do that",
        ERROR_UNSUPPORTED_ALIGNMENT: "the device cannot give that alignment",
        ERROR_UNSUPPORTED_ENUMERATION: "the device does not offer that option",
        ERROR_UNSUPPORTED_IMAGE_FORMAT: "the device has no images of that format",
        ERROR_GRAPH_CAPTURE_UNSUPPORTED: "that command cannot be recorded in a graph",
    }
    Error::InvalidValue => {
        ERROR_INVALID_ARGUMENT: "the driver refused an argument",
        ERROR_INVALID_NULL_POINTER: "a pointer is null",
        ERROR_INVALID_SIZE: "a size is wrong",
        ERROR_INVALID_ENUMERATION: "an option or flag does not exist",
        ERROR_INVALID_KERNEL_ARGUMENT_INDEX: "the kernel has fewer arguments",
        ERROR_INVALID_KERNEL_ARGUMENT_SIZE: "the kernel's argument has another size",
        ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE: "the kernel cannot have that setting",
        ERROR_INVALID_COMMAND_LIST_TYPE: "the list is of the wrong kind for that",
        ERROR_OVERLAPPING_REGIONS: "the source and the destination overlap",
        ERROR_ADDRESS_NOT_FOUND: "the address is in none of the driver's allocations",
        EXP_ERROR_DEVICE_IS_NOT_VERTEX: "the device is not part of a fabric",
        EXP_ERROR_VERTEX_IS_NOT_DEVICE: "that part of the fabric is not a device",
        EXP_ERROR_REMOTE_DEVICE: "the device is in another machine",
        EXP_ERROR_OPERANDS_INCOMPATIBLE: "the two things compared do not match",
        EXT_ERROR_OPERANDS_INCOMPATIBLE: "the two things compared do not match",
    }
    Error::InvalidHandle => {
        ERROR_INVALID_NULL_HANDLE: "a handle is null or stale",
        ERROR_INVALID_SYNCHRONIZATION_OBJECT: "the event or fence cannot be used that way",
        ERROR_INVALID_KERNEL_HANDLE: "the command does not know that kernel",
        ERROR_INVALID_GRAPH: "the graph is unusable",
    }
    Error::NotPermitted => {
        ERROR_INSUFFICIENT_PERMISSIONS: "this user may not do that",
        ERROR_HANDLE_OBJECT_IN_USE: "the device is still using the object",
        ERROR_GRAPH_CAPTURE_INVALIDATED: "an earlier error has spoiled the graph being recorded",
        ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT: "that would join two separate recordings",
        ERROR_COMMAND_LIST_NOT_CAPTURING: "the list is not recording a graph",
        ERROR_GRAPH_UNJOINED_FORKS: "a branch of the graph never rejoins it",
        ERROR_GRAPH_INTERNAL_EVENT: "the event can be used only inside its graph",
    }
    Error::Backend => {
        SUCCESS: "all is well",
        NOT_READY: "the work has not finished",
        ERROR_UNINITIALIZED: "no driver has started",
        ERROR_DEVICE_IN_LOW_POWER_STATE: "the device is asleep",
        ERROR_NOT_AVAILABLE: "something else has taken the resource",
        WARNING_DROPPED_DATA: "some measurements were lost",
        WARNING_ACTION_REQUIRED: "the change needs a further step, such as a restart",
        EXP_RTAS_BUILD_RETRY: "the ray-tracing structure needs a larger buffer",
        EXT_RTAS_BUILD_RETRY: "the ray-tracing structure needs a larger buffer",
        EXP_RTAS_BUILD_DEFERRED: "the ray-tracing structure will be built later",
        EXT_RTAS_BUILD_DEFERRED: "the ray-tracing structure will be built later",
        QUERY_TRUE: "the answer is yes",
        QUERY_FALSE: "the answer is no",
        ERROR_UNKNOWN: "the driver gives no reason",
    }
}

fn explain(result: ze_result_t) -> (String, Translation) {
    match RESULTS.iter().find(|(known, ..)| *known == result) {
        Some((_, name, description, translation)) => {
            (format!("ZE_RESULT_{name}: {description}"), *translation)
        }
        None => (
            format!("the unknown result {:#x}", result.0),
            Error::Backend,
        ),
    }
}

#[test]
fn every_declared_result_has_a_name_and_a_description() {
    let declarations = include_str!("../../zluda_ze_sys/src/generated/types.rs");
    let lines = declarations.lines();
    let rows = lines
        .skip_while(|line| *line != "impl _ze_result_t {")
        .skip(1);
    let mut count = 0;
    for row in rows.take_while(|row| !row.contains("FORCE_UINT32")) {
        let words: Vec<_> = row.trim().split([' ', ':', '(', ')']).collect();
        let (name, number) = (words[2], words[words.len() - 2].parse().unwrap());
        let (explanation, _) = explain(ze_result_t(number));
        assert!(
            explanation.starts_with(&format!("ZE_RESULT_{name}: ")),
            "{explanation}"
        );
        count += 1;
    }
    assert_eq!(count, RESULTS.len());
    assert_eq!(explain(ze_result_t(0x7abc)).0, "the unknown result 0x7abc");
}
