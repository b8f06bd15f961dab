//! Loads a code object and launches its kernels, with host addresses as the device's.

use crate::inputs::*;
use amdgpu_interpreter::*;
use object::{Object, ObjectSegment, ObjectSymbol, RelocationFlags};
use std::sync::atomic::{AtomicBool, Ordering};

const R_AMDGPU_RELATIVE64: u32 = 13;
/// For calls, on top of what the descriptor asks for.
const STACK_BYTES: u32 = 8192;

pub fn region<T>(data: *const [T], writable: bool) -> Region {
    Region {
        start: data.addr() as u64,
        bytes: (data.len() * size_of::<T>()) as u64,
        host: data.cast_mut().cast(),
        writable,
    }
}

pub struct Device {
    gpu: Gpu,
    image: Vec<u8>,
    /// The name and offset of each descriptor.
    descriptors: Vec<(String, usize)>,
    pub cancelled: AtomicBool,
}

struct Mapped<'a>(Vec<Region>, &'a AtomicBool);

// SAFETY: device addresses are host addresses, and `launch` asks that they stay valid.
unsafe impl Memory for Mapped<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        (self.0.iter().copied()).find(|region| address.wrapping_sub(region.start) < region.bytes)
    }

    fn cancelled(&self) -> bool {
        self.1.load(Ordering::Relaxed)
    }
}

impl Device {
    pub fn new(model: Model, object: &[u8]) -> Self {
        let file = object::File::parse(object).unwrap();
        let end = file
            .segments()
            .map(|segment| segment.address() + segment.size())
            .max();
        let mut image = vec![0; end.unwrap() as usize];
        for segment in file.segments() {
            let data = segment.data().unwrap();
            image[segment.address() as usize..][..data.len()].copy_from_slice(data);
        }
        for (offset, relocation) in file.dynamic_relocations().into_iter().flatten() {
            assert_eq!(
                relocation.flags(),
                RelocationFlags::Elf {
                    r_type: R_AMDGPU_RELATIVE64
                }
            );
            let address = image.as_ptr().addr() as i64 + relocation.addend();
            image[offset as usize..][..8].copy_from_slice(&address.to_le_bytes());
        }
        let descriptors = file.dynamic_symbols().filter_map(|symbol| {
            Some((
                symbol.name().ok()?.strip_suffix(".kd")?.into(),
                symbol.address() as usize,
            ))
        });
        Device {
            gpu: Gpu::new(model).unwrap(),
            descriptors: descriptors.collect(),
            image,
            cancelled: AtomicBool::new(false),
        }
    }

    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.descriptors.iter().map(|(name, _)| name.as_str())
    }

    /// A dispatch of all the threads, in groups of `group_size`.
    pub fn dispatch(&self, kernel: &str, group_size: u16) -> Dispatch {
        let (_, offset) = self
            .descriptors
            .iter()
            .find(|(name, _)| name == kernel)
            .unwrap();
        let descriptor = &self.image[*offset..];
        Dispatch {
            descriptor: descriptor.as_ptr().addr() as u64,
            grid: [THREADS as u32, 1, 1],
            group: [group_size, 1, 1],
            lds_bytes: SHARED_BYTES,
            scratch_bytes: u32::from_le_bytes(descriptor.as_chunks().0[1]) + STACK_BYTES,
            ..Dispatch::default()
        }
    }

    /// # Safety
    /// The kernel may access the regions as they say, until this returns.
    pub unsafe fn launch(
        &self,
        dispatch: Dispatch,
        arguments: &[u64],
        regions: &[Region],
    ) -> Result<Counts, Stop> {
        // The compiler may load a little more than the arguments.
        let arguments = [arguments, &[0; 8]].concat();
        let own = [
            region(&self.image[..], false),
            region(&arguments[..], false),
        ];
        let kernarg = own[1].start;
        let memory = Mapped([&own, regions].concat(), &self.cancelled);
        self.gpu.count(
            &Dispatch {
                kernarg,
                ..dispatch
            },
            &memory,
        )
    }
}
