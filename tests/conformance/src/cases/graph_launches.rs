//! Instantiating, launching and updating graphs, and the objects that they keep alive.

use super::{graphs::*, *};
use CUgraphExecUpdateResult as Cause;
use std::{ptr::null_mut, time::Instant};

#[track_caller]
pub fn instantiated(graph: CUgraph) -> CUgraphExec {
    get(|executable| cuGraphInstantiateWithFlags(executable, graph, 0))
}

#[track_caller]
pub fn run(executable: CUgraphExec) {
    ok(cuGraphLaunch(executable, NULL));
    ok(cuStreamSynchronize(NULL));
}

/// A graph that appends digits one after another, and its nodes.
fn chain(log: u64, digits: &[u64]) -> (CUgraph, Vec<CUgraphNode>) {
    let (graph, append, mut nodes) = (graph(), kernel(c"append"), Vec::new());
    for &digit in digits {
        let last = &nodes[nodes.len().saturating_sub(1)..];
        nodes.push(kernel_node(
            graph,
            last,
            kernel_params(append, &[log, digit]),
        ));
    }
    (graph, nodes)
}

fn update(executable: CUgraphExec, graph: CUgraph) -> (CUresult, Cause, CUgraphNode) {
    let mut details = zeros();
    let result = cuGraphExecUpdate_v2(executable, graph, &mut details);
    (result, details.result, details.errorNode)
}

/// An object whose destructor counts in a word, and that word.
fn user_object(count: u32) -> (CUuserObject, u64) {
    let counter = pageable();
    (
        get(|object| cuUserObjectCreate(object, counter, counting_params(0).fn_, count, 1)),
        counter,
    )
}

#[track_caller]
fn check_destroyed(counter: u64, expected: bool) {
    let start = Instant::now();
    settle();
    while expected && peek(counter) == 0 && start.elapsed().as_secs() < 10 {
        settle();
    }
    is(peek(counter), expected.into());
}

cases!(
    fn edges_order_nodes_whatever_their_age() {
        let (log, graph, append) = (device(), graph(), kernel(c"append"));
        let [a, b, c] =
            [1, 2, 3].map(|digit| kernel_node(graph, &[], kernel_params(append, &[log, digit])));
        ok(cuGraphAddDependencies(
            graph,
            [c, a].as_ptr(),
            [a, b].as_ptr(),
            2,
        ));
        let executable = instantiated(graph);
        ok(cuGraphDestroy(graph));
        ok(cuGraphUpload(executable, NULL));
        run(executable);
        run(executable);
        is(word(log), 312_312);
        ok(cuGraphExecDestroy(executable));
    }

    fn a_cycle_cannot_be_instantiated() {
        let (graph, nodes) = chain(0, &[1, 2]);
        ok(cuGraphAddDependencies(graph, &nodes[1], &nodes[0], 1));
        let mut params = zeros();
        is(
            cuGraphInstantiateWithParams(ANY, graph, &mut params),
            E::INVALID_VALUE,
        );
        is(
            params.result_out,
            CUgraphInstantiateResult::INVALID_STRUCTURE,
        );
        holds(nodes.contains(&params.hErrNode_out));
        is(
            cuGraphInstantiate_v2(ANY, graph, NULL, NULL, 0),
            E::INVALID_VALUE,
        );
    }

    fn flags_are_checked_and_kept() {
        let graph = graph();
        for flags in [2, 5, 16] {
            is(
                (flags, cuGraphInstantiateWithFlags(ANY, graph, flags)),
                (flags, E::INVALID_VALUE),
            );
        }
        let mut params = CUDA_GRAPH_INSTANTIATE_PARAMS {
            flags: 3,
            ..zeros()
        };
        let executable: CUgraphExec =
            get(|executable| cuGraphInstantiateWithParams(executable, graph, &mut params));
        is(
            get::<u64>(|flags| cuGraphExecGetFlags(executable, flags)),
            1,
        );
        run(executable);
        is(cuGraphLaunch(NULL, NULL), E::INVALID_VALUE);
        is(cuGraphExecDestroy(NULL), E::INVALID_VALUE);
        is(cuGraphInstantiateWithFlags(ANY, NULL, 0), E::INVALID_VALUE);
    }

    #[ours]
    fn a_launch_waits_for_nothing_and_touches_pageable_memory_in_order() {
        let (graph, memory, from, to, stream) =
            (graph(), device(), pageable(), pageable(), stream());
        let upload = CUDA_MEMCPY3D {
            dstMemoryType: CUmemorytype::DEVICE,
            dstDevice: memory,
            srcMemoryType: CUmemorytype::HOST,
            srcHost: from as _,
            ..download_params(0, 0, 4)
        };
        let count = |after: &[_], counter| {
            get(|node| {
                cuGraphAddHostNode(
                    node,
                    graph,
                    after.as_ptr(),
                    after.len(),
                    &counting_params(counter),
                )
            })
        };
        let uploaded = copy_node(graph, &[count(&[], from)], upload);
        count(
            &[copy_node(
                graph,
                &[uploaded],
                download_params(to, memory, 4),
            )],
            to,
        );
        let executable = instantiated(graph);
        let gate = Gate::on(stream);
        ok(cuGraphLaunch(executable, stream));
        poke(from, 40);
        gate.holds_up(stream);
        is(peek(to), 42);
    }

    fn launches_of_one_graph_take_turns_and_survive_its_destruction() {
        let (log, [first, second]) = (device(), [stream(), stream()]);
        let executable = instantiated(chain(log, &[1, 2]).0);
        run(executable);
        let gate = Gate::on(first);
        ok(cuGraphLaunch(executable, first));
        ok(cuGraphLaunch(executable, second));
        ok(cuGraphExecDestroy(executable));
        gate.holds_up(second);
        is(word(log), 121_212);
    }

    fn event_nodes_order_other_streams() {
        let ([before, own, after], [awaited, fired], graph) =
            ([(); 3].map(|()| stream()), [event(), event()], graph());
        let wait: CUgraphNode = get(|node| cuGraphAddEventWaitNode(node, graph, NULL, 0, awaited));
        ok(cuGraphAddEventRecordNode(ANY, graph, &wait, 1, fired));
        let executable = instantiated(graph);
        let gate = Gate::on(before);
        ok(cuEventRecord(awaited, before));
        ok(cuGraphLaunch(executable, own));
        ok(cuStreamWaitEvent(after, fired, 0));
        gate.holds_up(after);
    }

    fn a_child_is_a_copy_that_can_be_edited_and_replaced() {
        let log = device();
        let ((graph, nodes), (inner, _)) = (chain(log, &[1]), chain(log, &[2, 3]));
        let child: CUgraphNode =
            get(|node| cuGraphAddChildGraphNode(node, graph, &nodes[0], 1, inner));
        ok(cuGraphDestroy(inner));
        let copy = graphs::nodes(get(|graph| cuGraphChildGraphNodeGetGraph(child, graph)));
        ok(cuGraphKernelNodeSetParams_v2(
            copy[1],
            &kernel_params(kernel(c"append"), &[log, 4]),
        ));
        let executable = instantiated(graph);
        run(executable);
        is(
            cuGraphExecChildGraphNodeSetParams(executable, child, chain(log, &[5]).0),
            E::GRAPH_EXEC_UPDATE_FAILURE,
        );
        ok(cuGraphExecChildGraphNodeSetParams(
            executable,
            child,
            chain(log, &[5, 6]).0,
        ));
        run(executable);
        is(word(log), 124_156);
    }

    fn a_node_runs_in_its_own_context() {
        let (_context, (log, append)) = Context::with(0, || (device(), kernel(c"append")));
        let (graph, nodes) = chain(device(), &[1]);
        kernel_node(graph, &nodes, kernel_params(append, &[log, 7]));
        run(instantiated(graph));
        is(word(log), 7);
    }

    fn setting_a_node_changes_only_later_launches() {
        let (log, stream) = (device(), stream());
        let (graph, nodes) = chain(log, &[1, 2]);
        let (executable, append) = (instantiated(graph), kernel(c"append"));
        run(executable);
        ok(cuGraphLaunch(executable, stream));
        ok(cuGraphKernelNodeSetParams_v2(
            nodes[0],
            &kernel_params(append, &[log, 9]),
        ));
        ok(cuGraphExecKernelNodeSetParams_v2(
            executable,
            nodes[1],
            &kernel_params(append, &[log, 3]),
        ));
        run(executable);
        ok(cuGraphNodeSetEnabled(executable, nodes[0], 0));
        is(
            get::<u32>(|enabled| cuGraphNodeGetEnabled(executable, nodes[0], enabled)),
            0,
        );
        run(executable);
        is(word(log), 1_212_133);
        let newer = kernel_node(graph, &[], kernel_params(append, &[log, 9]));
        is(
            cuGraphNodeSetEnabled(executable, newer, 0),
            E::INVALID_VALUE,
        );
    }

    fn every_kind_of_node_can_be_set() {
        let (graph, memory, host, [first, second]) =
            (graph(), device(), pinned(), [event(), event()]);
        let fill = fill_node(graph, &[], fill_params(memory, 1, 1));
        let copy = copy_node(graph, &[fill], download_params(host, memory, 4));
        let call: CUgraphNode =
            get(|node| cuGraphAddHostNode(node, graph, &copy, 1, &counting_params(host)));
        let wait: CUgraphNode = get(|node| cuGraphAddEventWaitNode(node, graph, &call, 1, first));
        let record: CUgraphNode =
            get(|node| cuGraphAddEventRecordNode(node, graph, &wait, 1, first));
        let executable = instantiated(graph);
        ok(cuGraphExecMemsetNodeSetParams(
            executable,
            fill,
            &fill_params(memory + 4, 5, 1),
            current(),
        ));
        ok(cuGraphExecMemcpyNodeSetParams(
            executable,
            copy,
            &download_params(host + 8, memory + 4, 4),
            current(),
        ));
        ok(cuGraphExecHostNodeSetParams(
            executable,
            call,
            &counting_params(host + 8),
        ));
        ok(cuGraphExecEventWaitNodeSetEvent(executable, wait, event()));
        ok(cuGraphExecEventRecordNodeSetEvent(
            executable, record, second,
        ));
        run(executable);
        is(read::<u32>(host, 3), vec![0, 0, 6]);
        ok(cuEventElapsedTime_v2(ANY, second, second));
        is(
            cuGraphExecHostNodeSetParams(executable, fill, &counting_params(host)),
            E::INVALID_VALUE,
        );
        is(cuGraphNodeSetEnabled(executable, call, 0), E::INVALID_VALUE);
    }

    fn an_update_takes_the_parameters_of_a_graph_of_the_same_shape() {
        let log = device();
        let (graph, nodes) = chain(log, &[1, 2, 3]);
        let executable = instantiated(graph);
        ok(cuGraphNodeSetEnabled(executable, nodes[1], 0));
        is(
            update(executable, chain(log, &[4, 5, 6]).0),
            (E::SUCCESS, Cause::SUCCESS, null_mut()),
        );
        run(executable);
        ok(cuGraphExecUpdate(executable, graph, ANY, ANY));
        run(executable);
        is(word(log), 4613);
    }

    fn an_update_that_fails_says_why_and_changes_nothing() {
        let log = device();
        let executable = instantiated(chain(log, &[1, 2]).0);
        let failure = |cause, node| (E::GRAPH_EXEC_UPDATE_FAILURE, cause, node);
        is(
            update(executable, chain(log, &[3]).0),
            failure(Cause::ERROR_TOPOLOGY_CHANGED, null_mut()),
        );

        let (graph, nodes) = chain(log, &[3]);
        let fill = fill_node(graph, &nodes, fill_params(log, 0, 1));
        is(
            update(executable, graph),
            failure(Cause::ERROR_NODE_TYPE_CHANGED, fill),
        );

        let (graph, nodes) = chain(log, &[3, 4]);
        ok(cuGraphRemoveDependencies(graph, &nodes[0], &nodes[1], 1));
        is(update(executable, graph).1, Cause::ERROR_TOPOLOGY_CHANGED);
        is(update(executable, null_mut()).0, E::INVALID_VALUE);
        run(executable);
        is(word(log), 12);
    }

    #[ours]
    fn a_graph_whose_module_is_gone_is_refused() {
        let (graph, module) = (graph(), module());
        kernel_node(graph, &[], kernel_params(function(module, c"bump"), &[]));
        let executable = instantiated(graph);
        ok(cuModuleUnload(module));
        is(cuGraphLaunch(executable, NULL), E::INVALID_HANDLE);
    }

    fn a_user_object_is_destroyed_with_its_last_reference() {
        let (object, counter) = user_object(2);
        ok(cuUserObjectRetain(object, 1));
        ok(cuUserObjectRelease(object, 2));
        check_destroyed(counter, false);
        is(cuUserObjectRelease(object, 0), E::INVALID_VALUE);
        ok(cuUserObjectRelease(object, 1));
        is(peek(counter), 1);
        let destructor = counting_params(0).fn_;
        is(
            cuUserObjectCreate(ANY, counter, destructor, 0, 1),
            E::INVALID_VALUE,
        );
        is(
            cuUserObjectCreate(ANY, counter, destructor, 1, 0),
            E::INVALID_VALUE,
        );
    }

    fn clones_instances_and_launches_keep_a_user_object() {
        let ((object, counter), (graph, _), stream) =
            (user_object(1), chain(device(), &[1]), stream());
        ok(cuGraphRetainUserObject(graph, object, 1, 1));
        ok(cuGraphRetainUserObject(graph, object, 2, 0));
        ok(cuGraphReleaseUserObject(graph, object, 2));
        let clone: CUgraph = get(|clone| cuGraphClone(clone, graph));
        ok(cuGraphDestroy(graph));
        let executable = instantiated(clone);
        ok(cuGraphDestroy(clone));
        run(executable);
        let gate = Gate::on(stream);
        ok(cuGraphLaunch(executable, stream));
        ok(cuGraphExecDestroy(executable));
        check_destroyed(counter, false);
        gate.holds_up(stream);
        check_destroyed(counter, true);
    }
);
