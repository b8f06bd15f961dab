//! Kernels and launches.

use crate::boundary::{Array, Outcome, extension, require, typed};
use crate::devices::{concurrent_groups, same_context};
use crate::events::Event;
use crate::handles::{self, Object, exclusive};
use crate::lists::{Events, List};
use crate::modules::{Module, text};
use crate::{faults, opencl::Argument};
use parking_lot::Mutex;
use std::sync::Arc;
use zluda_ze_sys::{ze_structure_type_t as Stype, *};

pub struct Kernel {
    module: Arc<Module>,
    settings: Mutex<Settings>,
}

struct Settings {
    arguments: Vec<Option<Argument>>,
    group: Option<[u32; 3]>,
    indirect_access: ze_kernel_indirect_access_flags_t,
}

impl Object for Kernel {
    type Opaque = _ze_kernel_handle_t;
}

pub fn zeKernelCreate(
    module: Arc<Module>,
    desc: &ze_kernel_desc_t,
    out: &mut ze_kernel_handle_t,
) -> Outcome {
    if text(&desc.pKernelName) != module.signature.name {
        return Err(ze_result_t::ERROR_INVALID_KERNEL_NAME.into());
    }
    let settings = Mutex::new(Settings {
        arguments: vec![None; module.signature.arguments.len()],
        group: None,
        indirect_access: 0,
    });
    *out = handles::add(Kernel { module, settings });
    Ok(())
}

pub fn zeKernelDestroy(kernel: ze_kernel_handle_t) -> Outcome {
    handles::get::<Kernel>(kernel)?.module.device.alive()?;
    handles::destroy::<Kernel>(kernel)
}

pub fn zeKernelGetProperties(kernel: Arc<Kernel>, out: &mut ze_kernel_properties_t) -> Outcome {
    let Module {
        signature, device, ..
    } = &*kernel.module;
    out.numKernelArgs = signature.arguments.len() as u32;
    [
        out.requiredGroupSizeX,
        out.requiredGroupSizeY,
        out.requiredGroupSizeZ,
    ] = signature.group.unwrap_or_default();
    out.requiredSubgroupSize = signature.subgroup_size.unwrap_or(0);
    out.maxSubgroupSize = signature.subgroup_size.unwrap_or(16);
    out.maxNumSubgroups = device.family.max_group_size / out.maxSubgroupSize;
    [out.localMemSize, out.privateMemSize, out.spillMemSize] = [0; 3];
    if let Some(limit) = extension::<ze_kernel_max_group_size_properties_ext_t>(
        out.pNext,
        Stype::KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES,
    ) {
        // SAFETY: it has that type.
        unsafe { (*limit).maxGroupSize = device.family.max_group_size };
    }
    typed(out.stype, Stype::KERNEL_PROPERTIES)
}

pub fn zeKernelSetGroupSize(kernel: Arc<Kernel>, x: u32, y: u32, z: u32) -> Outcome {
    let required = kernel.module.signature.group;
    require(
        required == Some([x, y, z]),
        "the kernel was not compiled for that size",
    )?;
    exclusive(&kernel.settings)?.group = required;
    Ok(())
}

pub fn zeKernelSetIndirectAccess(
    kernel: Arc<Kernel>,
    flags: ze_kernel_indirect_access_flags_t,
) -> Outcome {
    exclusive(&kernel.settings)?.indirect_access = flags;
    Ok(())
}

pub fn zeKernelSetArgumentValue(
    kernel: Arc<Kernel>,
    index: u32,
    size: usize,
    value: Array<u8>,
) -> Outcome {
    let value = value.read(size);
    let wanted = kernel.module.signature.arguments.get(index as usize);
    require(
        size > 0 && wanted == Some(&value.map(<[u8]>::len)),
        "the kernel has no argument of that index, kind and size",
    )?;
    let argument = value.map_or(Argument::Shared(size), |bytes| {
        Argument::Value(bytes.into())
    });
    exclusive(&kernel.settings)?.arguments[index as usize] = Some(argument);
    Ok(())
}

pub fn zeKernelSuggestMaxCooperativeGroupCount(kernel: Arc<Kernel>, count: &mut u32) -> Outcome {
    *count = concurrent_groups();
    require(
        exclusive(&kernel.settings)?.group.is_some(),
        "the group size is unset",
    )
}

fn launch(
    list: &List,
    kernel: &Arc<Kernel>,
    groups: &ze_group_count_t,
    cooperative: bool,
    events: Events,
) -> Outcome {
    use ze_kernel_indirect_access_flag_t as Reaches;
    let (settings, device) = (exclusive(&kernel.settings)?, &kernel.module.device);
    same_context(&list.context, &kernel.module.context)?;
    require(
        Arc::ptr_eq(&list.device, device),
        "the kernel is another device's",
    )?;
    let needed = Reaches::HOST.0 | Reaches::DEVICE.0;
    require(
        settings.indirect_access & needed == needed,
        "indirect access is not allowed",
    )?;
    let grid = [groups.groupCountX, groups.groupCountY, groups.groupCountZ];
    require(!grid.contains(&0), "the grid is empty")?;
    let arguments: Option<Vec<_>> = settings.arguments.iter().cloned().collect();
    let (Some(arguments), Some(group)) = (arguments, settings.group) else {
        return require(false, "an argument or the group size is unset");
    };
    let shared = arguments.iter().map(|argument| match argument {
        Argument::Shared(size) => *size,
        Argument::Value(_) => 0,
    });
    if shared.sum::<usize>() > device.family.shared_memory as usize {
        return Err(ze_result_t::ERROR_OUT_OF_DEVICE_MEMORY.into());
    }
    let kernel = kernel.clone();
    list.append(events, move |queue| {
        // Two such launches could each hold half of the processors.
        static WHOLE_DEVICE: Mutex<()> = Mutex::new(());
        let _whole = cooperative.then(|| WHOLE_DEVICE.lock());
        let Module {
            device, program, ..
        } = &*kernel.module;
        faults::guard(device, || queue.run(program, &arguments, grid, group));
    })
}

pub fn zeCommandListAppendLaunchKernel(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: &ze_group_count_t,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    launch(&list, &kernel, groups, false, Events(signal, count, waits))
}

pub fn zeCommandListAppendLaunchCooperativeKernel(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: &ze_group_count_t,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    let grid = [groups.groupCountX, groups.groupCountY, groups.groupCountZ].map(u128::from);
    require(
        grid.iter().product::<u128>() <= concurrent_groups().into(),
        "the groups cannot all run at once",
    )?;
    launch(&list, &kernel, groups, true, Events(signal, count, waits))
}
