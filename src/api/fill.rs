//! Memory sets.

use zluda_core::{
    Handle, Result,
    graph::{Fill, Operation, capture},
    memory::{Mode, fill},
    stream::{DefaultStream, Stream},
};

fn enqueue(stream: &Stream, fill: Fill) -> Result {
    match capture::is_active(stream)? && !fill.is_empty() {
        true => capture::add(stream, Operation::fill(stream.context.clone(), fill)?),
        false => fill.run(stream, Mode::Asynchronous),
    }
}

/// Defines the four entry points for one size of value.
macro_rules! sets {
    ($($value:ty: $sync:ident, $async:ident, $sync_2d:ident, $async_2d:ident;)*) => {$(
        pub fn $sync(default: DefaultStream, address: u64, value: $value, count: u64) -> Result {
            $sync_2d(default, address, 0, value, count, 1)
        }

        pub fn $async(
            default: DefaultStream, address: u64, value: $value, count: u64, stream: Handle,
        ) -> Result {
            $async_2d(default, address, 0, value, count, 1, stream)
        }

        pub fn $sync_2d(
            default: DefaultStream, address: u64, pitch: u64, value: $value,
            width: u64, height: u64,
        ) -> Result {
            let stream = Stream::find(default, Handle::NULL)?;
            fill(&stream, (address, pitch), value.to_le_bytes(), (width, height), Mode::Synchronous)
        }

        pub fn $async_2d(
            default: DefaultStream, address: u64, pitch: u64, value: $value,
            width: u64, height: u64, stream: Handle,
        ) -> Result {
            let (element_size, value) = (size_of::<$value>() as u32, value.into());
            let fill = Fill { address, pitch, value, element_size, width, height };
            enqueue(&*Stream::find_any(default, stream)?, fill)
        }
    )*};
}

sets! {
    u8: cuMemsetD8_v2, cuMemsetD8Async, cuMemsetD2D8_v2, cuMemsetD2D8Async;
    u16: cuMemsetD16_v2, cuMemsetD16Async, cuMemsetD2D16_v2, cuMemsetD2D16Async;
    u32: cuMemsetD32_v2, cuMemsetD32Async, cuMemsetD2D32_v2, cuMemsetD2D32Async;
}
