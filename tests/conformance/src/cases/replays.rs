//! Graphs that are launched so often that a driver prepares them anew, and then changed or disturbed.

use super::{captures::captured, graph_launches::instantiated, graphs::*, *};

const WORDS: usize = 700;
const BYTES: usize = 4 * WORDS;

fn own_kernel(name: &std::ffi::CStr) -> CUfunction {
    function(module_of(include_str!("replays.ptx")), name)
}

/// Leaves time between bursts for what a driver does in the background.
fn launch_often(executable: CUgraphExec, stream: CUstream, mut after_each: impl FnMut()) {
    for _ in 0..10 {
        for _ in 0..6 {
            ok(cuGraphLaunch(executable, stream));
            after_each();
        }
        ok(cuStreamSynchronize(stream));
        settle();
    }
}

/// Places are indices of words, in three parts of [`WORDS`].
#[derive(Clone, Copy)]
enum Work {
    Mix { from: usize, to: usize, turn: usize },
    Copy { from: usize, to: usize },
    Set { to: usize, value: u32 },
}

/// The blocks of a mix, some of them idle, and their threads.
fn shape(turn: usize) -> [u32; 2] {
    let threads = [16, 96, 256][turn % 3];
    [(WORDS as u32).div_ceil(threads) + turn as u32 % 5, threads]
}

/// Memory, and what it should hold.
struct Parts {
    address: u64,
    expected: Vec<u32>,
    mix: CUfunction,
}

impl Parts {
    fn new() -> Self {
        let expected = Vec::from_iter((0..3 * WORDS as u32).map(|it| it.wrapping_mul(0x9e37_79b1)));
        let address = device_of(3 * BYTES);
        write(address, &expected);
        let mix = own_kernel(c"mix");
        Parts {
            address,
            expected,
            mix,
        }
    }

    fn at(&self, index: usize) -> u64 {
        self.address + 4 * index as u64
    }

    fn mix_params(&self, [from, to, turn]: [usize; 3]) -> CUDA_KERNEL_NODE_PARAMS {
        let [blocks, threads] = shape(turn);
        CUDA_KERNEL_NODE_PARAMS {
            gridDimX: blocks,
            blockDimX: threads,
            ..kernel_params(
                self.mix,
                &[self.at(from), self.at(to), WORDS as u64, turn as u64],
            )
        }
    }

    /// Each group follows the one before.
    fn graph(&self, groups: &[Vec<Work>]) -> (CUgraph, Vec<CUgraphNode>) {
        let (graph, mut nodes, mut last) = (graph(), Vec::new(), Vec::new());
        for group in groups {
            let add = |&work: &Work| match work {
                Work::Mix { from, to, turn } => {
                    kernel_node(graph, &last, self.mix_params([from, to, turn]))
                }
                Work::Set { to, value } => {
                    fill_node(graph, &last, fill_params(self.at(to), value, 9))
                }
                Work::Copy { from, to } => {
                    let params = CUDA_MEMCPY3D {
                        dstMemoryType: CUmemorytype::DEVICE,
                        dstDevice: self.at(to),
                        ..download_params(0, self.at(from), BYTES / 2)
                    };
                    copy_node(graph, &last, params)
                }
            };
            last = group.iter().map(add).collect();
            nodes.extend(&last);
        }
        (graph, nodes)
    }

    fn expect(&mut self, groups: &[Vec<Work>]) {
        let words = &mut self.expected;
        for &work in groups.iter().flatten() {
            match work {
                Work::Mix { from, to, turn } => (0..WORDS).for_each(|i| {
                    let other = words[from + (i + turn) % WORDS].wrapping_add(shape(turn)[0]);
                    words[to + i] = words[from + i].wrapping_mul(2).wrapping_add(other);
                }),
                Work::Copy { from, to } => words.copy_within(from..from + WORDS / 2, to),
                Work::Set { to, value } => words[to..to + 9].fill(value),
            }
        }
    }

    #[track_caller]
    fn check(&self) {
        ok(cuCtxSynchronize());
        holds(read::<u32>(self.address, 3 * WORDS) == self.expected);
    }
}

/// Every kind of work, with kernels side by side and one after another.
fn groups(turn: usize) -> Vec<Vec<Work>> {
    let mix = |from, to, turn| Work::Mix {
        from: from * WORDS,
        to: to * WORDS,
        turn,
    };
    vec![
        vec![mix(0, 1, turn)],
        vec![mix(1, 0, 200), mix(1, 2, 331)],
        vec![mix(2, 1, 5)],
        vec![Work::Copy {
            from: 3,
            to: WORDS + 40,
        }],
        vec![mix(1, 2, 102)],
        vec![Work::Set {
            to: 2 * WORDS + 77,
            value: 0x1234_5679,
        }],
        vec![mix(2, 0, 331)],
    ]
}

cases!(
    fn every_launch_of_a_graph_computes_the_same() {
        let (mut parts, groups) = (Parts::new(), [groups(1), groups(64)].concat());
        let executable = instantiated(parts.graph(&groups).0);
        launch_often(executable, stream(), || parts.expect(&groups));
        parts.check();
    }

    fn a_change_shows_in_the_next_launch() {
        let (mut parts, mut work, stream) = (Parts::new(), groups(1), stream());
        let (graph, nodes) = parts.graph(&work);
        let executable = instantiated(graph);
        let launch_and_check = |parts: &mut Parts, work: &[Vec<Work>]| {
            launch_often(executable, stream, || parts.expect(work));
            parts.check();
        };
        launch_and_check(&mut parts, &work);
        ok(cuGraphExecKernelNodeSetParams_v2(
            executable,
            nodes[0],
            &parts.mix_params([0, WORDS, 8]),
        ));
        launch_and_check(&mut parts, &groups(8));
        ok(cuGraphExecUpdate_v2(
            executable,
            parts.graph(&work).0,
            &mut zeros(),
        ));
        launch_and_check(&mut parts, &work);
        ok(cuGraphNodeSetEnabled(executable, nodes[3], 0));
        work.remove(2);
        launch_and_check(&mut parts, &work);
    }

    fn other_streams_work_beside_and_after_a_graph() {
        let (mut parts, groups) = (Parts::new(), [groups(1), groups(64)].concat());
        let (executable, [own, other]) =
            (instantiated(parts.graph(&groups).0), [stream(), stream()]);
        launch_often(executable, own, || parts.expect(&groups));
        let log = Log::new();
        ok(cuGraphLaunch(executable, own));
        log.append(other, 1);
        ok(cuGraphLaunch(executable, other));
        log.append(other, 2);
        ok(cuStreamSynchronize(own));
        ok(cuGraphLaunch(executable, own));
        (0..3).for_each(|_| parts.expect(&groups));
        parts.check();
        is(log.digits(), 12);
    }

    fn approximations_keep_their_bits() {
        let (approximate, out, stream) = (own_kernel(c"approximate"), device(), stream());
        let launch_all = |stream| {
            for (index, count) in [3, 7, 11, 13, 23, 29].into_iter().enumerate() {
                ok(launch(approximate)
                    .on(stream)
                    .with(&[out + 8 * index as u64, count, 0]));
            }
        };
        launch_all(stream);
        let first = read::<u32>(out, 12);
        launch_often(instantiated(captured(launch_all)), stream, || {
            is(&read::<u32>(out, 12), &first);
        });
    }

    #[alone]
    fn nothing_runs_after_a_trap_in_a_late_launch() {
        let (count_to, [before, trapping, after]) =
            (own_kernel(c"count_to"), [(); 3].map(|()| pinned()));
        let (store, stream) = (kernel(c"store"), stream());
        let executable = instantiated(captured(|stream| {
            let count = |counter, limit| ok(launch(count_to).on(stream).with(&[counter, limit]));
            count(before, 0);
            count(trapping, 62);
            for _ in 0..3 {
                ok(launch(store).on(stream).with(&[after + 4, 1]));
            }
            count(after, 0);
        }));
        launch_often(executable, stream, || {});
        let gate = Gate::on(stream);
        (0..4).for_each(|_| ok(cuGraphLaunch(executable, stream)));
        drop(gate);
        is(cuStreamSynchronize(stream), E::LAUNCH_FAILED);
        is([before, after].map(peek), [62, 61]);
    }

    #[ours]
    fn a_graph_whose_memory_or_module_has_gone_is_refused() {
        let (module, stream, [kept, freed]) = (module(), stream(), [device(), device_of(64 << 20)]);
        let record = |to| {
            instantiated(captured(|stream| {
                for _ in 0..4 {
                    ok(launch(function(module, c"store"))
                        .on(stream)
                        .with(&[kept, 1]));
                }
                ok(cuMemcpyDtoDAsync_v2(to, kept, 4, stream));
            }))
        };
        let [loses_memory, loses_module] = [freed, kept + 8].map(record);
        launch_often(loses_memory, stream, || {});
        launch_often(loses_module, stream, || {});
        ok(cuMemFree_v2(freed));
        is(cuGraphLaunch(loses_memory, stream), E::INVALID_VALUE);
        ok(cuModuleUnload(module));
        is(cuGraphLaunch(loses_module, stream), E::INVALID_HANDLE);
    }
);
