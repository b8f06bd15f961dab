//! User objects.

use crate::abi::Out;
use cuda_types::*;
use zluda_core::{
    Handle, Result,
    graph::{Graph, HostCall, UserObject},
    valid,
};

pub unsafe fn cuUserObjectCreate(
    object: Out<CUuserObject>,
    data: u64,
    destructor: CUhostFn,
    count: c_uint,
    flags: c_uint,
) -> Result {
    valid(flags == CUuserObject_flags::SYNC.0)?;
    // SAFETY: the program keeps its function and data alive until the call.
    let destructor = unsafe { HostCall::new(destructor, data as usize) }?;
    object.set_with(|| UserObject::create(destructor, count))
}

pub fn cuUserObjectRetain(object: Handle, count: c_uint) -> Result {
    UserObject::find(object)?.retain(count)
}

pub fn cuUserObjectRelease(object: Handle, count: c_uint) -> Result {
    UserObject::find(object)?.release(count)
}

pub fn cuGraphRetainUserObject(
    graph: Handle,
    object: Handle,
    count: c_uint,
    flags: c_uint,
) -> Result {
    valid(flags <= CUuserObjectRetain_flags::MOVE.0)?;
    Graph::find(graph)?.retain(&UserObject::find(object)?, count, flags != 0)
}

pub fn cuGraphReleaseUserObject(graph: Handle, object: Handle, count: c_uint) -> Result {
    Graph::find(graph)?.release(&*UserObject::find(object)?, count)
}
