//! Immediate command lists. Each has a thread that runs its commands in order.

use crate::boundary::{Array, Outcome, require};
use crate::devices::{COMPUTE_GROUP, Context, Device, same_context};
use crate::events::Event;
use crate::exit;
use crate::handles::{self, Object, exclusive};
use crate::{opencl, progress};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use zluda_ze_sys::*;

pub struct List {
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    sender: Mutex<mpsc::Sender<Command>>,
    appended: AtomicU64,
    finished: Arc<AtomicU64>,
}

impl Object for List {
    type Opaque = _ze_command_list_handle_t;
}

/// The last three arguments of most appends.
pub struct Events(
    pub Option<Arc<Event>>,
    pub u32,
    pub Array<ze_event_handle_t>,
);

type Work = Box<dyn FnOnce(&opencl::Queue) + Send>;

struct Command {
    waits: Vec<Arc<Event>>,
    work: Work,
    signal: Option<Arc<Event>>,
}

impl List {
    /// The work must own whatever may not be destroyed before it is done.
    pub fn append(
        &self,
        Events(signal, count, waits): Events,
        work: impl FnOnce(&opencl::Queue) + Send + 'static,
    ) -> Outcome {
        let waits = waits.read(count as usize).unwrap_or_default();
        let waits = waits.iter().map(|&event| handles::get(event));
        self.send(Command {
            waits: waits.collect::<Outcome<_>>()?,
            work: Box::new(work),
            signal,
        })
    }

    fn send(&self, command: Command) -> Outcome {
        let sender = exclusive(&self.sender)?;
        self.device.alive()?;
        for event in &command.waits {
            same_context(&self.context, event.context())?;
            let mut state = event.state.lock();
            // Lists may share a hardware queue, on which such a wait would hold up its own signal.
            require(
                state.signaller.is_some(),
                "the wait comes before its signal",
            )?;
            state.waiters += 1;
        }
        if let Some(event) = &command.signal {
            same_context(&self.context, event.context())?;
            let earlier = event.state.lock().signaller.replace(self.device.clone());
            require(earlier.is_none(), "the event has not been reset")?;
        }
        self.appended.fetch_add(1, Ordering::Relaxed);
        exit::expect_command();
        sender.send(command).expect("the list's thread is running");
        Ok(())
    }

    fn is_past(&self, count: u64) -> bool {
        self.finished.load(Ordering::Relaxed) >= count
    }
}

fn serve(commands: mpsc::Receiver<Command>, finished: &AtomicU64) {
    let queue = opencl::Queue::default();
    for Command {
        waits,
        work,
        signal,
    } in commands
    {
        for event in &waits {
            // A lost device signals nothing more, and the hardware would wait for ever.
            _ = progress::wait(u64::MAX, || event.state.lock().signalled.then_some(Ok(())));
        }
        work(&queue);
        exit::PENDING.fetch_sub(1, Ordering::Relaxed);
        progress::change(|| {
            for event in waits {
                event.state.lock().waiters -= 1;
            }
            if let Some(event) = signal {
                event.state.lock().signalled = true;
            }
            finished.fetch_add(1, Ordering::Relaxed);
        });
    }
}

pub fn zeCommandListCreateImmediate(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_command_queue_desc_t,
    out: &mut ze_command_list_handle_t,
) -> Outcome {
    context.admits(&device)?;
    require(
        (desc.ordinal, desc.index) == (COMPUTE_GROUP, 0),
        "that is not the compute queue",
    )?;
    require(
        (desc.flags & ze_command_queue_flag_t::IN_ORDER.0 == 0) == crate::devices::is_old()
            && desc.mode == ze_command_queue_mode_t::ASYNCHRONOUS,
        "the list is not both in order and asynchronous",
    )?;
    let ((sender, commands), finished) = (mpsc::channel(), Arc::new(AtomicU64::new(0)));
    let counter = finished.clone();
    thread::Builder::new()
        .stack_size(opencl::STACK_SIZE)
        .spawn(move || serve(commands, &counter))
        .map_err(|_| ze_result_t::ERROR_OUT_OF_HOST_MEMORY)?;
    *out = handles::add(List {
        context,
        device,
        sender: Mutex::new(sender),
        appended: AtomicU64::new(0),
        finished,
    });
    Ok(())
}

pub fn zeCommandListDestroy(handle: ze_command_list_handle_t) -> Outcome {
    let list = handles::get::<List>(handle)?;
    list.device.alive()?;
    let is_idle = progress::change(|| list.is_past(list.appended.load(Ordering::Relaxed)));
    require(is_idle, "the list has unfinished commands")?;
    drop(list);
    handles::destroy::<List>(handle)
}

pub fn zeCommandListHostSynchronize(list: Arc<List>, timeout: u64) -> Outcome {
    let count = list.appended.load(Ordering::Relaxed);
    progress::wait(timeout, || match list.device.alive() {
        Ok(()) => list.is_past(count).then_some(Ok(())),
        lost => Some(lost),
    })
}

pub fn zeCommandListAppendBarrier(
    list: Arc<List>,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    list.append(Events(signal, count, waits), |_| {})
}

pub fn zeCommandListAppendWaitOnEvents(
    list: Arc<List>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    zeCommandListAppendBarrier(list, None, count, waits)
}

pub fn zeCommandListAppendSignalEvent(list: Arc<List>, event: Arc<Event>) -> Outcome {
    list.send(Command {
        waits: Vec::new(),
        work: Box::new(|_| {}),
        signal: Some(event),
    })
}
