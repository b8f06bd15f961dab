//! A lowered kernel, before a target is known.

use crate::{Target, ir::*, overlap, passes, texture};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// As the program spells it; any text.
    pub name: String,
    /// What the driver writes into the parameter space after the program's own arguments:
    /// for each entry, a `u64` at that offset.
    pub hidden: Vec<(Hidden, u32)>,
    /// Whether it recurses or uses `alloca`, so that the stack limit it was lowered with matters.
    pub uses_stack: bool,
    /// The static shared memory that the program declares. The function may use a little more.
    pub declared_shared: u32,
    /// By itself it suits only blocks whose width is a multiple of 32.
    pub function: Function,
    /// What other blocks and some targets start from, if that can differ.
    pub unscheduled: Option<passes::Unscheduled>,
    pub buffers: overlap::Buffers,
    /// The [`overlap::Overlap::inputs`] that it reads from a snapshot.
    pub snapshot_inputs: Vec<u16>,
}

impl Kernel {
    /// A kernel that needs nothing of the driver but its parameters.
    pub fn new(name: String, function: Function) -> Kernel {
        Kernel {
            name,
            hidden: Vec::new(),
            uses_stack: false,
            declared_shared: function.memory.shared,
            function,
            unscheduled: None,
            buffers: Default::default(),
            snapshot_inputs: Vec::new(),
        }
    }

    /// The kernel for launches that overwrite those inputs.
    pub fn reading_snapshot(&self, inputs: Vec<u16>) -> Kernel {
        let mut kernel = self.clone();
        let size = &mut kernel.function.memory.param;
        for hidden in Hidden::SNAPSHOT {
            let offset = size.next_multiple_of(8);
            kernel.hidden.push((hidden, offset));
            *size = offset + 8;
        }
        kernel.snapshot_inputs = inputs;
        kernel
    }

    /// The classes of texture whose modes it was lowered for.
    pub fn texture_classes(&self) -> impl Iterator<Item = texture::Class> {
        self.hidden.iter().filter_map(|hidden| match hidden.0 {
            Hidden::Textures(class) => Some(class),
            _ => None,
        })
    }

    /// The function in terms of the target's primitives. Call it on the compiler's stack.
    pub fn specialize(&self, target: &Target) -> Function {
        let unscheduled = self.unscheduled.as_ref();
        let reshaped = unscheduled.and_then(|it| it.for_target(target));
        let function = reshaped.as_ref().unwrap_or(&self.function);
        let redirected = self.with_snapshot(function);
        let function = redirected.as_ref().unwrap_or(function);
        passes::specialize(function, &self.function.callees, target)
    }

    /// It has to follow scheduling, which decides what may run before a load.
    fn with_snapshot(&self, function: &Function) -> Option<Function> {
        let last = self.hidden.last_chunk();
        let offsets = last
            .filter(|_| !self.snapshot_inputs.is_empty())?
            .map(|it| it.1);
        let mut function = overlap::read_snapshot(function, &self.snapshot_inputs, offsets);
        function.memory.param = self.function.memory.param;
        Some(function)
    }
}

/// A value that compiled code needs but must not contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hidden {
    /// The address of the module's global and constant variables.
    Globals,
    /// The address of the module's managed variables.
    Managed,
    DynamicSharedSize,
    /// The address of the table of texture descriptors, which is the same for every class.
    Textures(texture::Class),
    /// The handle of the object that a `.texref` or `.surfref` variable stands for.
    Reference(u32),
    /// The address of the host memory that receives `printf` and `assert` messages.
    Messages,
    /// The address of the memory for `malloc`: zeros of [`Hidden::heap_index_size`], then the heap.
    Heap,
    /// A multiple of 64 KiB, up to [`Hidden::MAX_HEAP_SIZE`].
    HeapSize,
    /// The address of [`Hidden::GRID_WORKSPACE_SIZE`] zeros for the grid's barrier, or 0 unless the
    /// launch is cooperative.
    GridWorkspace,
    /// A number that no other launch has.
    GridId,
    /// The address of the list of [`crate::children`] that the grid launches.
    Children,
    /// The start and size of the memory that was copied for an [`overlap`], and the copy's address.
    SnapshotStart,
    SnapshotSize,
    SnapshotCopy,
}

impl Hidden {
    const SNAPSHOT: [Self; 3] = [Self::SnapshotStart, Self::SnapshotSize, Self::SnapshotCopy];
    pub const GRID_WORKSPACE_SIZE: u64 = 8;
    /// `module/heap.ptx` counts granules in 32 bits.
    pub const MAX_HEAP_SIZE: u64 = (1 << 36) - (1 << 16);

    /// The size of the counters and the bitmap that `module/heap.ptx` describes.
    pub fn heap_index_size(heap_size: u64) -> u64 {
        64 + heap_size / 128
    }
}
