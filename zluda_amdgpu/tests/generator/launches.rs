//! The contract with the host.

use super::*;
use zluda_amdgpu::{Error, needs_wide_grid, pieces};
use zluda_ptx::ir::Fault;

#[test]
fn gpus_are_known_by_the_runtimes_names() {
    let gpu = Gpu::named("gfx942:sramecc+:xnack-").unwrap();
    assert_eq!((gpu.name(), gpu.wave_size()), ("gfx942", 64));
    assert_eq!(Gpu::named("gfx1030").unwrap().wave_size(), 32);
    for name in ["gfx803", "gfx94", ""] {
        assert!(matches!(Gpu::named(name), Err(Error::UnsupportedGpu(_))));
    }
}

#[test]
fn llvm_knows_every_gpu() {
    let kernel = kernel("local=0 shared=0", "store.global.4 own, b");
    for gpu in Gpu::all() {
        let compiler = Compiler::new(gpu, Clocks::default()).unwrap();
        compiler.compile(&kernel, Options::default()).unwrap();
    }
}

#[test]
fn too_much_memory_is_an_error() {
    let compiler = Compiler::new(Gpu::named("gfx942").unwrap(), Clocks::default()).unwrap();
    for memory in ["local=0 shared=65552", "local=131072 shared=0"] {
        let refused = compiler.compile(&kernel(memory, ""), Options::default());
        assert!(matches!(refused, Err(Error::OutOfResources(_))), "{memory}");
    }
}

#[test]
fn pieces_cover_the_largest_grid() {
    let grid = [i32::MAX as u32, 2, 3];
    for block in [[1, 1, 1], [3, 1, 1], [1024, 1, 1]] {
        assert!(needs_wide_grid(grid, block));
        let mut next = 0;
        for piece in pieces(grid, block) {
            assert_eq!((piece.first_block, &piece.grid[1..]), (next, &grid[1..]));
            assert!(piece.grid[0].checked_mul(block[0]).is_some());
            next += piece.grid[0];
        }
        assert_eq!(next, grid[0]);
    }
}

#[test]
fn a_piece_sees_the_whole_grid() {
    let body =
        "block:i32 = block_id.x\nblocks:i32 = grid_size.x\nstore.global.4 own, block, blocks";
    let mut launch = Launch::one_block([1; 3]);
    (launch.grid[0], launch.piece.first_block) = (0x7fff_ffff, 0x7fff_fff0);
    let mut options = sized(launch.block);
    options.wide_grid = true;
    for model in Model::ALL {
        let (code, mut data) = (
            compile(model, &kernel("local=0 shared=0", body), options),
            vec![0; 4],
        );
        launch.execute(model, &code, &mut data);
        assert_eq!(data, [0x7fff_fff0, 0x7fff_ffff, 0, 0]);
    }
}

#[test]
fn a_fault_is_reported_and_stops_guarded_kernels() {
    let body = "next:i32 = add a, 1:i32\nstore.global.4 own, next\ntrap.assert";
    let mut launch = Launch::one_block([1; 3]);
    launch.status = DATA + 16;
    let mut options = sized(launch.block);
    options.guarded = true;
    for model in Model::ALL {
        let code = compile(model, &kernel("local=0 shared=0", body), options);
        assert!(code.may_fault);
        // A count of runs, the word to report to, padding, and the status.
        let mut data = vec![0, 0, 0, 0, 0, 0, DATA as u32 + 4, (DATA >> 32) as u32];
        launch.execute(model, &code, &mut data);
        launch.execute(model, &code, &mut data);
        assert_eq!(
            [data[0], data[1], data[4]],
            [1, Fault::Assert as u32, Fault::Assert as u32]
        );
    }
}
