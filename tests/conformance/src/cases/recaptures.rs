//! Capturing into a graph that has the same work already. NVIDIA's driver 580 lacks the function.

use super::*;

const GLOBAL: CUstreamCaptureMode = CUstreamCaptureMode::GLOBAL;

/// Counts the calls in the word that its data is, and gives the next word as its verdict.
extern "C" fn judge(
    data: *mut c_void,
    _: CUgraphNode,
    old: *const CUgraphNodeParams,
    new: *const CUgraphNodeParams,
    _: CUgraphRecaptureStatus,
) -> CUresult {
    // SAFETY: both are valid during the call.
    unsafe { is((*old).type_, (*new).type_) };
    poke(data as u64, peek(data as u64) + 1);
    E(peek(data as u64 + 4))
}

fn captured(log: &Log, stream: CUstream) -> CUgraph {
    ok(cuStreamBeginCapture_v2(stream, GLOBAL));
    [1, 2]
        .into_iter()
        .for_each(|digit| log.append(stream, digit));
    get(|graph| cuStreamEndCapture(stream, graph))
}

fn begin(stream: CUstream, graph: CUgraph, data: u64) {
    ok(cuStreamBeginRecaptureToGraph(
        stream,
        GLOBAL,
        graph,
        Some(judge as _),
        data,
    ));
}

cases!(
    #[ours]
    #[alone]
    fn changed_nodes_are_shown_and_then_replaced() {
        let (log, stream, data) = (Log::new(), stream(), pageable());
        let graph = captured(&log, stream);
        begin(stream, graph, data);
        [1, 3]
            .into_iter()
            .for_each(|digit| log.append(stream, digit));
        is(
            (get(|graph| cuStreamEndCapture(stream, graph)), peek(data)),
            (graph, 1),
        );
        ok(cuGraphLaunch(
            get::<CUgraphExec>(|instance| cuGraphInstantiateWithFlags(instance, graph, 0)),
            stream,
        ));
        is(log.digits(), 13);
    }

    #[ours]
    #[alone]
    fn another_shape_or_a_refusal_fails() {
        let (log, stream, data) = (Log::new(), stream(), pageable());
        let graphs = [0; 2].map(|_| captured(&log, stream));
        let append = launch(kernel(c"append")).on(stream);
        begin(stream, graphs[0], data);
        log.append(stream, 1);
        is(cuStreamEndCapture(stream, ANY), E::INVALID_VALUE);
        poke(data + 4, E::NOT_PERMITTED.0);
        begin(stream, graphs[1], data);
        is(append.with(&[log.address, 9]), E::NOT_PERMITTED);
        is(
            cuStreamEndCapture(stream, ANY),
            E::STREAM_CAPTURE_INVALIDATED,
        );
    }
);
