//! Runs compiled kernels on the interpreter of machine code, and compares with the IR's.

mod arithmetic;
mod lanes;
mod launches;

use amdgpu_interpreter::{Dispatch, Memory, Model, Region};
use object::{Object, ObjectSymbol};
use zluda_amdgpu::{Clocks, CodeObject, Compiler, Gpu, Options, Piece};
use zluda_ptx::{Kernel, Module, ir::interpret};

/// Where things lie for the device. A kernel's one parameter is `DATA`.
const CODE: u64 = 1 << 32;
const ARGUMENTS: u64 = 2 << 32;
const DATA: u64 = 3 << 32;
const DYNAMIC_SHARED_SIZE: u32 = 1024;

/// Defines `data`, `thread`, this thread's four words `a` to `d`, and their address `own`.
const PRELUDE: &str = "
    data:i64 = load.param.8.readonly 0:i32
    x:i32 = thread_id.x
    y:i32 = thread_id.y
    width:i32 = block_size.x
    row:i32 = mul y, width
    thread:i32 = add row, x
    index:i64 = zero_extend thread
    offset:i64 = mul index, 16:i64
    own:i64 = add data, offset
    a:i32, b:i32, c:i32, d:i32 = load.global.4 own
";

fn kernel(memory: &str, body: &str) -> Kernel {
    let empty = ".version 7.0\n.target sm_70\n.address_size 64\n.entry test() {}";
    let module = Module::load(vec![empty.into()]).unwrap();
    let mut kernel = module.lower(0, 0).unwrap();
    let text = format!("memory param=8 {memory}\n{PRELUDE}{body}");
    kernel.function = text.parse().unwrap();
    kernel
}

fn compile(model: Model, kernel: &Kernel, options: Options) -> CodeObject {
    let compiler = Compiler::new(Gpu::named(model.name()).unwrap(), Clocks::default());
    compiler.unwrap().compile(kernel, options).unwrap()
}

fn sized(block: [u32; 3]) -> Options {
    Options {
        block: Some(block),
        ..Options::default()
    }
}

struct Regions([Region; 3]);

// SAFETY: `execute` keeps the buffers, which the allocator aligns to 16, until the dispatch ends.
unsafe impl Memory for Regions {
    fn region(&self, address: u64) -> Option<Region> {
        let holds = |it: &Region| address.wrapping_sub(it.start) < it.bytes;
        self.0.into_iter().find(holds)
    }
}

struct Launch {
    block: [u32; 3],
    grid: [u32; 3],
    piece: Piece,
    status: u64,
}

impl Launch {
    fn one_block(block: [u32; 3]) -> Self {
        let (grid, first_block) = ([1; 3], 0);
        Self {
            block,
            grid,
            piece: Piece { first_block, grid },
            status: 0,
        }
    }

    fn execute(&self, model: Model, code: &CodeObject, data: &mut [u32]) {
        let file = object::File::parse(&code.image[..]).unwrap();
        let descriptor = file.symbol_by_name("kernel.kd").unwrap().address();
        let field = |at| {
            u32::from_le_bytes(
                *code.image[descriptor as usize + at..]
                    .first_chunk()
                    .unwrap(),
            )
        };
        assert_eq!(field(0), code.shared_size);
        let mut arguments = vec![0; code.arguments_size().next_multiple_of(64)];
        let (params, first) = (DATA.to_le_bytes(), self.piece.first_block);
        code.write_arguments(&mut arguments, &params, self.status, self.grid, first);
        // The lower half stands for the GPU's own memory, and the rest for the host's.
        let own = DATA..DATA + size_of_val(data) as u64 / 2;
        code.write_bounds(&mut arguments, |_| Some(own.clone()));
        // Of the dispatch packet, our code reads only the block's size.
        let packet = ARGUMENTS + arguments.len() as u64;
        let sizes = [0, 0].into_iter().chain(self.block).chain([0; 27]);
        arguments.extend(sizes.flat_map(|size| (size as u16).to_le_bytes()));

        let region = |start, host: *const u8, bytes: usize| Region {
            start,
            bytes: bytes as u64,
            host: host.cast_mut(),
            writable: start == DATA,
        };
        let memory = Regions([
            region(CODE, code.image.as_ptr(), code.image.len()),
            region(ARGUMENTS, arguments.as_ptr(), arguments.len()),
            region(DATA, data.as_mut_ptr().cast(), size_of_val(data)),
        ]);
        let dispatch = Dispatch {
            descriptor: CODE + descriptor,
            kernarg: ARGUMENTS,
            grid: [0, 1, 2].map(|axis| self.piece.grid[axis] * self.block[axis]),
            group: self.block.map(|size| size as u16),
            scratch_bytes: field(4),
            lds_bytes: code.shared_size + DYNAMIC_SHARED_SIZE,
            packet,
            ..Dispatch::default()
        };
        let gpu = amdgpu_interpreter::Gpu::new(model).unwrap();
        gpu.run(&dispatch, &memory).unwrap();
    }
}

/// One block must leave in memory what it does in the IR's interpreter, on each GPU.
fn check(kernel: &Kernel, options: Options, block: [u32; 3], input: &[u32]) {
    let mut bytes: Vec<_> = input.iter().flat_map(|word| word.to_le_bytes()).collect();
    let launch = interpret::Launch {
        grid: [1; 3],
        block,
        dynamic_shared_size: DYNAMIC_SHARED_SIZE,
        params: &DATA.to_le_bytes(),
        global: &mut bytes,
        global_address: DATA,
    };
    interpret::interpret(&kernel.function, launch).unwrap();
    for model in Model::ALL {
        let mut data = input.to_vec();
        Launch::one_block(block).execute(model, &compile(model, kernel, options), &mut data);
        for (index, (got, &wanted)) in data.into_iter().zip(bytes.as_chunks().0).enumerate() {
            let (wanted, function) = (u32::from_le_bytes(wanted), &kernel.function);
            assert!(
                got == wanted,
                "{model:?}, {block:?}: word {index} is {got:#x}, not {wanted:#x}\n{function}"
            );
        }
    }
}

fn noise(words: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..words).map(|_| random.u32(..)).collect()
}
