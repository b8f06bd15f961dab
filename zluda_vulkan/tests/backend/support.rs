use std::sync::{Arc, LazyLock, mpsc};
use zluda_hal::*;
use zluda_ptx::{Kernel, ir::Function};

pub static DEVICE: LazyLock<Arc<dyn Device>> = LazyLock::new(open);

/// It lasts, as in a program. NVIDIA's driver can crash if one instance ends while another works.
pub fn open() -> Arc<dyn Device> {
    zluda_vulkan::open().expect("Vulkan has a device").leak()[0].clone()
}

pub fn queue() -> Arc<dyn Queue> {
    DEVICE.create_queue().unwrap()
}

pub fn program(function: Function) -> Arc<dyn Program> {
    program_on(&DEVICE, function)
}

pub fn program_on(device: &Arc<dyn Device>, function: Function) -> Arc<dyn Program> {
    let kernel = Kernel::new("test".into(), function);
    device.create_program(Arc::new(kernel)).unwrap()
}

pub fn noise(length: usize) -> Vec<u8> {
    let mut state = length as u64;
    let next = |_| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 56) as u8
    };
    (0..length).map(next).collect()
}

pub struct HostMemory {
    pub memory: Arc<dyn Memory>,
    size: usize,
}

impl HostMemory {
    pub fn holding(bytes: &[u8]) -> Self {
        let size = bytes.len();
        let memory = DEVICE.allocate(MemoryKind::Host, size.next_multiple_of(64 << 10) as u64);
        let memory = memory.unwrap();
        // SAFETY: the block is fresh host memory, and large enough.
        unsafe { (memory.address() as *mut u8).copy_from(bytes.as_ptr(), size) };
        HostMemory { memory, size }
    }

    pub fn address(&self) -> u64 {
        self.memory.address()
    }

    pub fn bytes(&self) -> Vec<u8> {
        // SAFETY: tests read only while no queued work is writing.
        unsafe { std::slice::from_raw_parts(self.address() as *const u8, self.size) }.to_vec()
    }

    /// The first word, which queued work may be writing.
    pub fn word(&self) -> u32 {
        // SAFETY: the block is aligned host memory.
        unsafe { (self.address() as *const u32).read_volatile() }
    }
}

pub fn place(memory: &Arc<dyn Memory>, offset: u64, pitch: u64) -> Place<'_> {
    Place {
        memory,
        offset,
        pitch,
    }
}

pub fn copy<'a>(from: Place<'a>, to: Place<'a>, bytes: u64, count: u64) -> Command<'a> {
    Command::Copy(Transfer {
        from,
        to,
        rows: Rows { bytes, count },
    })
}

pub fn fill(to: Place<'_>, pattern: u32, bytes: u64, count: u64) -> Command<'_> {
    Command::Fill(Fill {
        to,
        pattern: pattern.to_le_bytes(),
        rows: Rows { bytes, count },
    })
}

/// A launch of one thread.
pub fn single<'a>(program: &'a Arc<dyn Program>, params: &'a [u8]) -> Launch<'a> {
    Launch {
        program,
        grid: [1; 3],
        block: [1; 3],
        dynamic_shared_size: 0,
        params,
        cooperative: false,
    }
}

pub fn finish(queue: &Arc<dyn Queue>, command: Command) -> Result<()> {
    queue.wait(queue.submit(command)?)
}

/// Holds the queue until the result is dropped.
pub fn hold(queue: &Arc<dyn Queue>) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    queue
        .submit(Command::Host(Box::new(move |_| _ = released.recv())))
        .unwrap();
    release
}

/// A kernel that multiplies a word by 3 and adds to it, so that the order of launches shows.
pub struct Stepper {
    program: Arc<dyn Program>,
    pub state: HostMemory,
}

impl Stepper {
    pub fn new() -> Self {
        let text = "
            memory param=16 local=0 shared=0
            state:i64 = load.param.8.readonly 0:i32
            addend:i32 = load.param.4.readonly 8:i32
            old:i32 = load.global.4 state
            tripled:i32 = mul old, 3:i32
            new:i32 = add tripled, addend
            store.global.4 state, new
        ";
        Stepper {
            program: program(text.parse().unwrap()),
            state: HostMemory::holding(&[0; 4]),
        }
    }

    pub fn step(&self, queue: &Arc<dyn Queue>, addend: u32) -> u64 {
        let params = [self.state.address(), addend.into()];
        let launch = single(&self.program, bytemuck::cast_slice(&params));
        queue.submit(Command::Launch(launch)).unwrap()
    }

    pub fn expected(addends: impl IntoIterator<Item = u32>) -> u32 {
        addends.into_iter().fold(0, |state: u32, addend| {
            state.wrapping_mul(3).wrapping_add(addend)
        })
    }
}
