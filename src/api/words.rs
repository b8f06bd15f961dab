//! Stream memory operations.

use crate::abi::In;
use cuda_types::{CUstreamBatchMemOpType as Type, *};
use zluda_core::{
    Handle, Result,
    stream::{DefaultStream, Stream, Words},
    valid,
};

pub use {
    cuStreamBatchMemOp_v2 as cuStreamBatchMemOp, cuStreamWaitValue32_v2 as cuStreamWaitValue32,
    cuStreamWaitValue64_v2 as cuStreamWaitValue64, cuStreamWriteValue32_v2 as cuStreamWriteValue32,
    cuStreamWriteValue64_v2 as cuStreamWriteValue64,
};

macro_rules! single_operations {
    ($($name:ident($value:ty) => $type:ident;)*) => {$(
        pub fn $name(
            default: DefaultStream, stream: Handle, address: u64, value: $value, flags: c_uint,
        ) -> Result {
            let stream = Stream::find_any(default, stream)?;
            let pad = [Type::$type.0.into(), address, value.into(), flags.into(), 0, 0];
            Words::new(&[CUstreamBatchMemOpParams { pad }])?.enqueue(&stream)
        }
    )*};
}

single_operations! {
    cuStreamWaitValue32_v2(u32) => WAIT_VALUE_32;
    cuStreamWaitValue64_v2(u64) => WAIT_VALUE_64;
    cuStreamWriteValue32_v2(u32) => WRITE_VALUE_32;
    cuStreamWriteValue64_v2(u64) => WRITE_VALUE_64;
}

pub unsafe fn cuStreamBatchMemOp_v2(
    default: DefaultStream,
    stream: Handle,
    count: c_uint,
    operations: In<CUstreamBatchMemOpParams>,
    flags: c_uint,
) -> Result {
    let stream = Stream::find_any(default, stream)?;
    valid(flags == 0)?;
    // SAFETY: the program states the array's length.
    Words::new(unsafe { operations.slice(count as usize) }?)?.enqueue(&stream)
}
