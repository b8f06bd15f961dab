//! The GPUs that `KFD_GPUS` names.

use crate::give_up;
use amdgpu_interpreter::{Gpu, Model};
use std::sync::{LazyLock, OnceLock};

pub const MEMORY_SIZE: u64 = 8 << 30;
const FIRST_ID: u32 = 1001;
const FIRST_RENDER_MINOR: u32 = 128;

pub struct Card {
    pub index: u32,
    pub name: String,
    /// Major, minor and stepping.
    pub version: [u32; 3],
    interpreter: OnceLock<Option<Gpu>>,
}

pub static CARDS: LazyLock<Vec<Card>> = LazyLock::new(|| {
    let names = std::env::var("KFD_GPUS").unwrap_or_default();
    let card = |(index, name): (u32, &str)| Card {
        index,
        name: name.to_owned(),
        version: version(name).unwrap_or_else(|| give_up(format!("{name} is no GPU's name"))),
        interpreter: OnceLock::new(),
    };
    (0..).zip(names.split_terminator(',')).map(card).collect()
});

fn version(name: &str) -> Option<[u32; 3]> {
    let digits = name.strip_prefix("gfx")?;
    let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    let rest = u32::from_str_radix(rest, 16).ok()?;
    Some([major.parse().ok()?, rest >> 4, rest & 15])
}

impl Card {
    pub fn with_id(id: u32) -> &'static Card {
        &CARDS[(id - FIRST_ID) as usize]
    }

    pub fn id(&self) -> u32 {
        FIRST_ID + self.index
    }

    /// Its place in the topology, where the CPU comes first.
    pub fn node(&self) -> u32 {
        self.index + 1
    }

    /// What the files of its memory are called.
    pub fn file_name(&self) -> String {
        format!("kfd-{}", self.id())
    }

    pub fn render_minor(&self) -> u32 {
        FIRST_RENDER_MINOR + self.index
    }

    /// Whether it is built like an Instinct rather than a Radeon.
    pub fn has_wide_waves(&self) -> bool {
        self.version[0] < 10
    }

    /// Few, since cooperative launches and persistent kernels scale with it.
    pub fn simd_count(&self) -> u32 {
        16
    }

    /// `None` for a GPU that can only be listed.
    pub fn interpreter(&self) -> Option<&Gpu> {
        let start = || {
            let model = Model::ALL.into_iter().find(|it| it.name() == self.name)?;
            Some(Gpu::new(model).unwrap_or_else(|error| give_up(error)))
        };
        self.interpreter.get_or_init(start).as_ref()
    }
}
