//! Graphs of tiny kernels.

use super::Cases;
use crate::{driver::*, fixture::Fixture};

/// So many kernels, in chains of equal length that are independent of each other.
#[derive(Clone, Copy)]
struct Shape {
    nodes: usize,
    chains: usize,
}

impl Shape {
    /// Also gives the last node.
    fn build(self, fixture: &Fixture) -> (CUgraph, CUgraphNode) {
        let graph = get(|graph| cuGraphCreate(graph, 0));
        let mut last = null_mut();
        for chain in 0..self.chains {
            for position in 0..self.nodes / self.chains {
                let (before, inputs) = (last, position.min(1));
                last = fixture.with_launch(chain, |launch| {
                    let before = if inputs == 0 {
                        std::ptr::null()
                    } else {
                        &raw const before
                    };
                    get(|node| cuGraphAddKernelNode_v2(node, graph, before, inputs, launch))
                });
            }
        }
        (graph, last)
    }

    fn with_instance(self, fixture: &Fixture, then: impl FnOnce(Instance) -> f64) -> f64 {
        let (graph, last) = self.build(fixture);
        let executable = instantiate(graph);
        let time = then(Instance {
            graph,
            last,
            executable,
        });
        cuGraphExecDestroy(executable);
        cuGraphDestroy(graph);
        time
    }
}

struct Instance {
    graph: CUgraph,
    last: CUgraphNode,
    executable: CUgraphExec,
}

fn instantiate(graph: CUgraph) -> CUgraphExec {
    get(|executable| cuGraphInstantiateWithFlags(executable, graph, 0))
}

pub fn add(cases: &mut Cases) {
    for nodes in [10, 1000] {
        making(cases, Shape { nodes, chains: 1 });
    }
    cases.add("graph: set a node of an instance", |fixture| {
        Shape {
            nodes: 10,
            chains: 1,
        }
        .with_instance(fixture, |it| {
            let set =
                |launch: &_| cuGraphExecKernelNodeSetParams_v2(it.executable, it.last, launch);
            fixture.time(|| fixture.with_launch(1, set))
        })
    });
    for (nodes, chains) in [(10, 1), (1000, 1), (1000, 4), (1000, 100)] {
        let name = match chains {
            1 => format!("graph: replay a chain of {nodes}, each node"),
            _ => format!(
                "graph: replay {chains} chains of {}, each node",
                nodes / chains
            ),
        };
        let replay = move |fixture: &Fixture| {
            Shape { nodes, chains }.with_instance(fixture, |it| {
                let launch = || cuGraphLaunch(it.executable, fixture.stream);
                fixture.time_launches(nodes, launch) / nodes as f64
            })
        };
        cases.add(name, replay).aim_at(1.0);
    }
}

fn making(cases: &mut Cases, shape: Shape) {
    let nodes = shape.nodes;
    cases.add(
        format!("graph: build and destroy, {nodes} nodes"),
        move |fixture| fixture.time(|| cuGraphDestroy(shape.build(fixture).0)),
    );
    cases.add(
        format!("graph: capture and destroy, {nodes} nodes"),
        move |fixture| {
            fixture.time(|| {
                cuStreamBeginCapture_v2(fixture.stream, CUstreamCaptureMode::GLOBAL);
                (0..nodes).for_each(|_| fixture.count(0, fixture.stream));
                cuGraphDestroy(get(|graph| cuStreamEndCapture(fixture.stream, graph)));
            })
        },
    );
    cases.add(
        format!("graph: instantiate and destroy, {nodes} nodes"),
        move |fixture| {
            shape.with_instance(fixture, |it| {
                fixture.time(|| cuGraphExecDestroy(instantiate(it.graph)))
            })
        },
    );
    cases.add(format!("graph: update, {nodes} nodes"), move |fixture| {
        shape.with_instance(fixture, |it| {
            fixture.time(|| cuGraphExecUpdate_v2(it.executable, it.graph, &mut zeroed()))
        })
    });
}
