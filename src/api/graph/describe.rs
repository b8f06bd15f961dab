//! Gives back the parameters of nodes. Their pointers stay valid until the node changes.

use super::{nodes::kernel_of, params::resized};
use crate::abi::{Array, FromC, Out};
use cuda_types::{CUgraphNodeType as Type, *};
use zluda_core::{
    Handle, Result,
    graph::{Node, Operation, Transfer, Work},
    memory::{self, Surface},
    valid,
};

pub(super) fn describe(node: Handle) -> Result<CUgraphNodeParams> {
    Node::find(node)?.read(|work| {
        // SAFETY: the structure is numbers and pointers.
        let mut params: CUgraphNodeParams = unsafe { std::mem::zeroed() };
        params.type_ = work.kind();
        let union = &mut params.__bindgen_anon_1;
        match work {
            Work::Plain(operation) => describe_operation(operation, union),
            Work::Child(graph) => union.graph.graph = graph.handle.into(),
            Work::Conditional(conditional, bodies) => {
                union.conditional = CUDA_CONDITIONAL_NODE_PARAMS {
                    handle: conditional.handle(),
                    type_: conditional.kind,
                    size: bodies.len() as c_uint,
                    phGraph_out: conditional.bodies.as_ptr() as _,
                    ctx: conditional.context().handle.into(),
                }
            }
        }
        Ok(params)
    })
}

fn describe_operation(operation: &Operation, union: &mut CUgraphNodeParams_st__bindgen_ty_1) {
    match operation {
        Operation::Empty => {}
        Operation::Kernel(call) => {
            let ([gridDimX, gridDimY, gridDimZ], [blockDimX, blockDimY, blockDimZ]) =
                (call.shape.grid, call.shape.block);
            let arguments = call.argument_addresses().first();
            union.kernel = CUDA_KERNEL_NODE_PARAMS_v3 {
                func: call.function.handle.into(),
                gridDimX,
                gridDimY,
                gridDimZ,
                blockDimX,
                blockDimY,
                blockDimZ,
                sharedMemBytes: call.shape.dynamic_shared_size,
                kernelParams: arguments.map_or(std::ptr::null_mut(), |_| {
                    call.argument_addresses().as_ptr() as _
                }),
                extra: std::ptr::null_mut(),
                kern: call.kernel.into(),
                ctx: call.function.module.context.handle.into(),
            }
        }
        Operation::Copy(context, copy) => {
            union.memcpy.copyCtx = context.handle.into();
            union.memcpy.copyParams = copy
                .stated
                .as_ref()
                .map_or_else(|| describe_copy(copy), |stated| stated.0);
        }
        Operation::Fill(context, fill) => {
            union.memset = CUDA_MEMSET_NODE_PARAMS_v2 {
                dst: fill.address,
                pitch: fill.pitch as usize,
                value: fill.value,
                elementSize: fill.element_size,
                width: fill.width as usize,
                height: fill.height as usize,
                ctx: context.handle.into(),
            }
        }
        Operation::Host(call) => {
            union.host.fn_ = call.function();
            union.host.userData = call.data as _;
        }
        Operation::Record(event) => union.eventRecord.event = event.handle.into(),
        Operation::Wait(event) => union.eventWait.event = event.handle.into(),
        Operation::Allocate(memory, size) => {
            union.alloc.poolProps.allocType = CUmemAllocationType::PINNED;
            union.alloc.poolProps.location.type_ = CUmemLocationType::DEVICE;
            union.alloc.poolProps.location.__bindgen_anon_1.id = memory.device.ordinal;
            union.alloc.bytesize = *size as usize;
            union.alloc.dptr = memory.address;
        }
        Operation::Free(memory) => union.free.dptr = memory.address,
        Operation::Words(context, words) => {
            union.memOp.ctx = context.handle.into();
            union.memOp.count = words.stated.len() as c_uint;
            union.memOp.paramArray = words.stated.as_ptr().cast_mut();
        }
    }
}

fn describe_copy(
    &Transfer {
        to, from, extent, ..
    }: &Transfer,
) -> CUDA_MEMCPY3D {
    let end = |Surface {
                   address,
                   pitch,
                   slice_pitch,
                   ..
               }| {
        let (pitch, height) = (
            pitch as usize,
            slice_pitch.checked_div(pitch).unwrap_or(0) as usize,
        );
        match memory::find(address).is_none_or(|found| found.is_host()) {
            true => (CUmemorytype::HOST, address as *mut c_void, 0, pitch, height),
            false => (
                CUmemorytype::DEVICE,
                std::ptr::null_mut(),
                address,
                pitch,
                height,
            ),
        }
    };
    let (dstMemoryType, dstHost, dstDevice, dstPitch, dstHeight) = end(to);
    let (srcMemoryType, srcHost, srcDevice, srcPitch, srcHeight) = end(from);
    CUDA_MEMCPY3D {
        srcMemoryType,
        srcHost,
        srcDevice,
        srcPitch,
        srcHeight,
        dstMemoryType,
        dstHost,
        dstDevice,
        dstPitch,
        dstHeight,
        WidthInBytes: extent.bytes as usize,
        Height: extent.rows as usize,
        Depth: extent.slices as usize,
        // SAFETY: the structure is numbers and pointers.
        ..unsafe { std::mem::zeroed() }
    }
}

pub fn cuGraphNodeGetParams(node: Handle, params: Out<CUgraphNodeParams>) -> Result {
    params.set(describe(node)?)
}

/// Defines the query for a kind of node from where its answer lies in the union.
macro_rules! queries {
    ($($name:ident($type:ident) -> $answer:ty = $($member:ident).+;)*) => {$(
        pub fn $name(node: Handle, answer: Out<$answer>) -> Result {
            let params = describe(node)?;
            valid(params.type_ == Type::$type)?;
            // SAFETY: the type says which member is set, and each starts as its older version does.
            answer.set(unsafe { resized::<_, $answer>(params.__bindgen_anon_1.$($member).+) })
        }
    )*};
}

queries! {
    cuGraphKernelNodeGetParams(KERNEL) -> CUDA_KERNEL_NODE_PARAMS_v1 = kernel;
    cuGraphKernelNodeGetParams_v2(KERNEL) -> CUDA_KERNEL_NODE_PARAMS_v2 = kernel;
    cuGraphMemcpyNodeGetParams(MEMCPY) -> CUDA_MEMCPY3D = memcpy.copyParams;
    cuGraphMemsetNodeGetParams(MEMSET) -> CUDA_MEMSET_NODE_PARAMS = memset;
    cuGraphHostNodeGetParams(HOST) -> CUDA_HOST_NODE_PARAMS = host;
    cuGraphChildGraphNodeGetGraph(GRAPH) -> CUgraph = graph.graph;
    cuGraphEventRecordNodeGetEvent(EVENT_RECORD) -> CUevent = eventRecord.event;
    cuGraphEventWaitNodeGetEvent(WAIT_EVENT) -> CUevent = eventWait.event;
    cuGraphMemAllocNodeGetParams(MEM_ALLOC) -> CUDA_MEM_ALLOC_NODE_PARAMS = alloc;
    cuGraphMemFreeNodeGetParams(MEM_FREE) -> CUdeviceptr = free.dptr;
    cuGraphBatchMemOpNodeGetParams(BATCH_MEM_OP) -> CUDA_BATCH_MEM_OP_NODE_PARAMS = memOp;
}

pub unsafe fn cuGraphKernelNodeGetAttribute(
    node: Handle,
    id: CUkernelNodeAttrID,
    value: *mut CUkernelNodeAttrValue,
) -> Result {
    let member = Node::find(node)?.read(kernel_of)?.attribute(id)?;
    // SAFETY: the union is at least as large as each of its members.
    unsafe { Array::from_c(value.cast::<u8>()).write(&member) }
}
