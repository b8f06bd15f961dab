//! An in-order immediate command list as a stream.

use crate::code::{Code, Settings};
use crate::events::{Event, Events};
use crate::{arguments::ParamBuffer, cooperation::Turns, device::Gpu, sys::*};
use parking_lot::Mutex;
use std::{ptr::null_mut, sync::Arc};
use zluda_gpu::{Dispatch, Handle, Stream};
use zluda_hal::Result;

pub struct List {
    gpu: Arc<Gpu>,
    events: Arc<Mutex<Events>>,
    turns: Arc<Mutex<Turns>>,
    handle: Handle<ze_command_list_handle_t>,
    param_buffer: Option<ParamBuffer>,
    /// Kept for its room.
    values: Vec<u8>,
}

impl List {
    /// `index` picks a hardware queue of the group.
    pub fn new(
        gpu: &Arc<Gpu>,
        events: &Arc<Mutex<Events>>,
        turns: &Arc<Mutex<Turns>>,
        group: u32,
        index: u32,
    ) -> Result<Self> {
        let description = ze_command_queue_desc_t {
            stype: ze_structure_type_t::COMMAND_QUEUE_DESC,
            ordinal: group,
            index,
            flags: ze_command_queue_flag_t::IN_ORDER.0 * u32::from(gpu.driver.keeps_lists_in_order),
            mode: ze_command_queue_mode_t::ASYNCHRONOUS,
            ..Default::default()
        };
        let (context, device) = (gpu.context(), gpu.device.get());
        // SAFETY: the description is whole.
        let handle = Handle::made(|new| unsafe {
            gpu.call(|ze| ze.zeCommandListCreateImmediate(context, device, &description, new))
        })?;
        Ok(Self {
            gpu: gpu.clone(),
            events: events.clone(),
            turns: turns.clone(),
            handle,
            param_buffer: None,
            values: Vec::new(),
        })
    }

    fn append_launch(&mut self, dispatch: Dispatch<Code>) -> Result<()> {
        let Dispatch {
            code,
            shape,
            params,
            ..
        } = dispatch;
        let interface = &code.interface;
        let needs_status = interface.may_fault || dispatch.at_risk;
        let settings = Settings {
            status: if needs_status { dispatch.status } else { 0 },
            param_buffer: match interface.reads_param_buffer {
                true => self.upload(params)?,
                false => 0,
            },
            shared_size: interface.shared_size(shape.dynamic_shared_size),
        };
        let size = interface.value_size as usize;
        self.values.clear();
        self.values.extend(&params[..size.min(params.len())]);
        self.values.resize(size, 0);
        // SAFETY: `&mut self` guards the list.
        unsafe { code.append_launch(self.handle.get(), shape, &self.values, settings) }?;
        self.keep_order();
        Ok(())
    }

    /// Follows each command that does work.
    fn keep_order(&self) {
        if !self.gpu.driver.keeps_lists_in_order {
            // SAFETY: the caller has the list to itself.
            let barrier = |ze: &Functions| unsafe {
                ze.zeCommandListAppendBarrier(self.handle.get(), null_mut(), 0, null_mut())
            };
            // The command cannot be taken back.
            if let Err(error) = self.gpu.call(barrier) {
                self.gpu.health.lose(error);
            }
        }
    }

    fn upload(&mut self, params: &[u8]) -> Result<u64> {
        let new = || ParamBuffer::new(&self.gpu, &self.events);
        let mut buffer = self.param_buffer.take().map_or_else(new, Ok)?;
        let address = buffer.upload(self, params);
        self.param_buffer = Some(buffer);
        address
    }
}

impl Stream for List {
    type Code = Code;
    type Marker = Event;

    fn launch(&mut self, dispatch: Dispatch<Code>) -> Result<()> {
        if !dispatch.shape.cooperative {
            return self.append_launch(dispatch);
        }
        let (end, turns) = (
            Event::new(&self.gpu, &self.events, false)?,
            self.turns.clone(),
        );
        let taken = turns
            .lock()
            .take(self, end, |list| list.append_launch(dispatch));
        taken.inspect_err(|error| self.gpu.health.lose(error.clone()))?
    }

    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<()> {
        let (list, size) = (self.handle.get(), bytes as usize);
        // SAFETY: both ends lie in the context's memory, and `&mut self` guards the list.
        self.gpu.call(|ze| unsafe {
            ze.zeCommandListAppendMemoryCopy(
                list,
                to as _,
                from as _,
                size,
                null_mut(),
                0,
                null_mut(),
            )
        })?;
        self.keep_order();
        Ok(())
    }

    fn fill(&mut self, to: u64, pattern: &[u8], bytes: u64) -> Result<()> {
        let (list, size) = (self.handle.get(), bytes as usize);
        let (unit, pattern) = (pattern.len(), pattern.as_ptr().cast());
        // SAFETY: the bytes lie in device memory, and the driver copies the pattern before it returns.
        self.gpu.call(|ze| unsafe {
            ze.zeCommandListAppendMemoryFill(
                list,
                to as _,
                pattern,
                unit,
                size,
                null_mut(),
                0,
                null_mut(),
            )
        })?;
        self.keep_order();
        Ok(())
    }

    fn record(&mut self, event: &Event) -> Result<()> {
        // SAFETY: `&mut self` guards the list, and the caller promises the rest.
        unsafe { event.append_signal(self.handle.get()) }
    }

    fn wait_for(&mut self, event: &Event) -> Result<()> {
        let (list, mut event) = (self.handle.get(), event.handle());
        // SAFETY: the queue keeps the event until the list is past this wait.
        self.gpu
            .call(|ze| unsafe { ze.zeCommandListAppendWaitOnEvents(list, 1, &mut event) })
    }
}

impl Drop for List {
    fn drop(&mut self) {
        // SAFETY: a queue is dropped only when it is idle.
        self.gpu
            .release(|ze| unsafe { ze.zeCommandListDestroy(self.handle.get()) });
    }
}
