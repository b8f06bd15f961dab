//! The undocumented tables of functions that NVIDIA's runtime asks the driver for.
//!
//! What each slot must do was learnt by watching the runtime call a mock driver.
//! The names are ours.

mod handshake;
mod tools;

use crate::{abi::Out, api, entry::guarded};
use cuda_types::*;
use std::sync::atomic::AtomicU32;
use zluda_core::{
    Error, Handle, Result,
    context::{Context, ContextCell},
    device::Device,
    driver, unsupported,
};

#[repr(transparent)]
struct Table<const SLOTS: usize>([*const (); SLOTS]);

// SAFETY: the slots hold functions and a size.
unsafe impl<const SLOTS: usize> Sync for Table<SLOTS> {}

impl<const SLOTS: usize> Table<SLOTS> {
    /// The first slot holds the table's size unless it is listed. No slot is null, because
    /// the runtime calls them unchecked.
    const fn new(listed: &[(usize, *const ())]) -> Self {
        let mut slots = [unknown_slot as *const (); SLOTS];
        slots[0] = std::ptr::without_provenance(size_of::<Self>());
        let mut index = 0;
        while index < listed.len() {
            slots[listed[index].0] = listed[index].1;
            index += 1;
        }
        Self(slots)
    }

    fn address(&'static self) -> *const c_void {
        self.0.as_ptr().cast()
    }
}

static CORE: Table<13> = Table::new(&[
    (1, load_wrapped_module as _),
    (2, primary_context as _),
    (6, load_wrapped_module as _),
    (7, nothing_to_do as _),
    (12, nothing_to_do as _),
]);
static HOOKS: Table<7> = Table::new(&[
    (2, tracing_flags::<1024> as _),
    (6, tracing_flags::<14> as _),
]);
static THREAD_STORAGE: Table<4> = Table::new(&[]);
static UNUSED: Table<8> = Table::new(&[]);
static STORE: Table<4> = Table::new(&[(0, store as _), (1, forget as _), (2, fetch as _)]);
static CONTEXT_INFO: Table<4> =
    Table::new(&[(2, context_substitute as _), (3, nothing_to_do as _)]);
static HANDSHAKE: Table<3> = Table::new(&[(1, handshake::answer as _)]);

/// The UUID is read in memory order.
pub fn find(uuid: u128) -> Option<*const c_void> {
    Some(match uuid {
        0x6bd5fb6c_5bf4e74a_8987d939_12fd9df9 => CORE.address(),
        0xa094798c_2e742e74_93f20800_200c0a66 => HOOKS.address(),
        0x42d85a81_23f6cb47_8298f6e7_8a3aecdc => THREAD_STORAGE.address(),
        0x21318c60_97143248_8ca641ff_7324c8f2 => UNUSED.address(),
        0xc693336e_1121df11_a8c368f3_55d89593 => STORE.address(),
        0x263e8860_7cd26143_92f6bbd5_006dfa7e => CONTEXT_INFO.address(),
        0xd4082055_bde6704b_8d34ba12_3c66e1f2 => HANDSHAKE.address(),
        cuda_types::tools::UUID => (&raw const tools::TOOLS).cast(),
        _ => return None,
    })
}

extern "C" fn unknown_slot() -> CUresult {
    guarded("an unknown private function", || {
        Err(unsupported("a private function of NVIDIA's driver"))
    })
}

extern "C" fn nothing_to_do() -> CUresult {
    CUresult::SUCCESS
}

/// How runtimes before 12.0 load a module.
unsafe extern "C" fn load_wrapped_module(
    module: Out<CUmodule>,
    wrapper: *const c_void,
) -> CUresult {
    guarded("private module load", || {
        driver::check_callable()?;
        // SAFETY: the runtime passes a fatbin wrapper.
        unsafe { api::cuModuleLoadData(module, wrapper) }
    })
}

/// Gives the handle without retaining it.
extern "C" fn primary_context(context: Out<CUcontext>, device: CUdevice) -> CUresult {
    guarded("private primary context", || {
        context.set(Device::find(device)?.primary_handle())
    })
}

/// Each flag would make the runtime report one kind of call to a profiler. All stay zero.
extern "C" fn tracing_flags<const COUNT: usize>(flags: Out<*const AtomicU32>, count: Out<usize>) {
    static FLAGS: [AtomicU32; 1024] = [const { AtomicU32::new(0) }; _];
    flags.set_if_wanted(FLAGS[..COUNT].as_ptr());
    count.set_if_wanted(COUNT);
}

/// No context stands for another.
extern "C" fn context_substitute(_: CUcontext, has_substitute: Out<u32>) -> CUresult {
    guarded("private context substitute", || has_substitute.set(0u32))
}

type Destructor = unsafe extern "C" fn(context: CUcontext, key: usize, value: usize);

fn with_context<T>(context: Handle, action: impl FnOnce(&Context) -> T) -> Result<T> {
    let peek = |cell: &ContextCell| cell.peek(|context| action(context));
    match context {
        Handle::NULL => ContextCell::with_current(peek),
        _ => peek(&*ContextCell::find(context)?),
    }
}

unsafe extern "C" fn store(
    context: Handle,
    key: usize,
    value: usize,
    destructor: Option<Destructor>,
) -> CUresult {
    guarded("private store", || {
        with_context(context, |context| {
            let handle = context.handle;
            context.attachments.insert(key, value, move || {
                if let Some(destructor) = destructor {
                    // SAFETY: the runtime forgets its value before it is unloaded.
                    unsafe { destructor(handle.into(), key, value) };
                }
            });
        })
    })
}

extern "C" fn forget(context: Handle, key: usize) -> CUresult {
    guarded("private forget", || {
        with_context(context, |context| context.attachments.remove(key))
    })
}

/// The runtime calls this at the start of most of its own functions.
extern "C" fn fetch(value: Out<usize>, context: Handle, key: usize) -> CUresult {
    guarded("private fetch", || {
        let found = with_context(context, |context| context.attachments.get(key))?;
        value.set(found.ok_or(Error::INVALID_HANDLE)?)
    })
}
