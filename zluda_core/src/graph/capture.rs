//! Stream capture: while it lasts, a stream's work becomes nodes of a graph.
//!
//! One lock guards all captures. While there is none, each function here costs one load.

use super::{
    Dependencies, Graph, Operation, Owner, Type, Work,
    recapture::{Judge, Recapture},
};
use crate::{Error, Handle, Result, context::Context, ensure, stream::Stream, thread, valid};
use cuda_types::{CUstreamCaptureMode as Mode, CUstreamCaptureStatus as Status};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Vec::new());
static ARE_ANY: AtomicBool = AtomicBool::new(false);

struct Capture {
    id: u64,
    graph: Arc<Graph>,
    /// Who had the graph before, unless it was made for the capture.
    lender: Option<Owner>,
    /// The graph that this one's nodes are meant for.
    recapture: Option<Arc<Recapture>>,
    mode: Mode,
    thread: usize,
    is_invalid: bool,
    /// The stream that began it is the first.
    members: Vec<Member>,
    /// The captured nodes that no captured node follows. The first stream has to join them all.
    loose_ends: FxHashSet<Handle>,
}

struct Member {
    stream: u64,
    context: u64,
    is_blocking: bool,
    /// What the stream's next node will depend on.
    ends: Dependencies,
}

/// What an event holds that was recorded in a capture.
#[derive(Clone)]
pub(crate) struct Mark {
    capture: u64,
    ends: Dependencies,
}

pub struct Progress<'a> {
    pub id: u64,
    pub graph: Handle,
    /// These stay where they are until the stream is next used.
    pub ends: &'a Dependencies,
}

impl Member {
    fn new(stream: &Stream, ends: Dependencies) -> Self {
        stream.has_been_captured.store(true, Relaxed);
        Self {
            stream: stream.id,
            context: stream.context.id,
            is_blocking: stream.flags() == 0,
            ends,
        }
    }
}

impl Capture {
    fn check(&self) -> Result {
        ensure(!self.is_invalid, Error::STREAM_CAPTURE_INVALIDATED)
    }

    fn fail<T>(&mut self, error: Error) -> Result<T> {
        self.is_invalid = true;
        Err(error)
    }

    fn has(&self, test: impl Fn(&Member) -> bool) -> bool {
        self.members.iter().any(test)
    }

    fn blocks(&self, stream: &Stream) -> bool {
        stream.is_legacy()
            && self.has(|member| member.is_blocking && member.context == stream.context.id)
    }

    fn is_joined(&self) -> bool {
        let ids = |nodes: &mut dyn Iterator<Item = &Handle>| -> Vec<_> {
            nodes
                .filter_map(|&node| self.graph.id_of(node).ok())
                .collect()
        };
        let loose = ids(&mut self.loose_ends.iter());
        let joined =
            (self.graph.state.lock()).ancestors(ids(&mut self.members[0].ends.nodes.iter()), 0);
        loose.iter().all(|id| joined.contains(id))
    }

    fn close(self, result: Result) -> Result<Handle> {
        let is_lent = self.lender.is_some();
        self.graph.state.lock().owner = self.lender.unwrap_or_default();
        if result.is_err() && !is_lent {
            self.graph.destroy()?;
        }
        result.map(|()| self.graph.handle)
    }
}

/// The index of the stream's capture, and its index among that one's members.
fn locate(captures: &[Capture], stream: &Stream) -> Option<(usize, usize)> {
    captures.iter().enumerate().find_map(|(index, capture)| {
        Some((
            index,
            capture
                .members
                .iter()
                .position(|member| member.stream == stream.id)?,
        ))
    })
}

/// Invalidates the captures that pass a test, and fails if there are any.
fn conflict(error: Error, test: impl Fn(&Capture) -> bool) -> Result {
    if !ARE_ANY.load(Relaxed) {
        return Ok(());
    }
    let mut captures = CAPTURES.lock();
    let affected = captures.iter_mut().filter(|capture| test(capture));
    affected
        .map(|capture| capture.fail(error))
        .fold(Ok(()), Result::and)
}

/// Acts on the stream's capture, if it has one. The legacy stream would wait for blocking ones.
fn with_capture<T>(
    stream: &Stream,
    action: impl FnOnce(&mut Capture, usize) -> Result<T>,
) -> Result<Option<T>> {
    if !ARE_ANY.load(Relaxed) {
        return Ok(None);
    }
    conflict(Error::STREAM_CAPTURE_IMPLICIT, |capture| {
        capture.blocks(stream)
    })?;
    let mut captures = CAPTURES.lock();
    let found = locate(&captures, stream);
    found
        .map(|(capture, member)| action(&mut captures[capture], member))
        .transpose()
}

fn remove(captures: &mut Vec<Capture>, index: usize) -> Capture {
    ARE_ANY.store(captures.len() > 1, Relaxed);
    captures.swap_remove(index)
}

/// Without a graph, it makes one.
pub fn begin(
    stream: &Stream,
    mode: Mode,
    graph: Option<Arc<Graph>>,
    after: Dependencies,
) -> Result {
    valid(mode.0 <= Mode::RELAXED.0)?;
    ensure(!stream.is_legacy(), Error::STREAM_CAPTURE_UNSUPPORTED)?;
    let mut captures = CAPTURES.lock();
    ensure(locate(&captures, stream).is_none(), Error::ILLEGAL_STATE)?;
    let is_lent = graph.is_some();
    let graph = graph.map_or_else(Graph::create, Ok)?;
    let mut state = graph.state.lock();
    graph.check_inputs(&state, &after, Type::KERNEL)?;
    let lender = is_lent.then(|| state.owner.clone());
    match state.owner {
        Owner::Program => state.owner = Owner::Capture,
        Owner::Capture => return Err(Error::ILLEGAL_STATE),
        Owner::Parent(_) => {}
    }
    drop(state);
    captures.push(Capture {
        id: crate::unique_id(),
        graph,
        lender,
        recapture: None,
        mode,
        thread: thread::id(),
        is_invalid: false,
        members: vec![Member::new(stream, after)],
        loose_ends: FxHashSet::default(),
    });
    ARE_ANY.store(true, Relaxed);
    Ok(())
}

pub fn begin_again(stream: &Stream, mode: Mode, original: Arc<Graph>, judge: Judge) -> Result {
    begin(stream, mode, None, Dependencies::default())?;
    let recapture =
        Recapture::new(original, judge).inspect_err(|_| abandon(|id, _| id == stream.id))?;
    with_capture(stream, |capture, _| {
        capture.recapture = Some(recapture);
        Ok(())
    })
    .map(drop)
}

pub fn end(stream: &Stream) -> Result<Handle> {
    let mut captures = CAPTURES.lock();
    let (index, member) = locate(&captures, stream).ok_or(Error::ILLEGAL_STATE)?;
    if member != 0 {
        return captures[index].fail(Error::STREAM_CAPTURE_UNMATCHED);
    }
    let capture = remove(&mut captures, index);
    drop(captures);
    let may_end = capture.mode == Mode::RELAXED || capture.thread == thread::id();
    let result = (capture.check())
        .and(ensure(may_end, Error::STREAM_CAPTURE_WRONG_THREAD))
        .and(ensure(capture.is_joined(), Error::STREAM_CAPTURE_UNJOINED));
    let (recapture, graph) = (capture.recapture.clone(), capture.graph.clone());
    let handle = capture.close(result)?;
    recapture.map_or(Ok(handle), |recapture| recapture.finish(graph))
}

/// Ends the captures that were begun by a stream which is gone, given its id and its context's.
pub(crate) fn abandon(is_gone: impl Fn(u64, u64) -> bool) {
    if ARE_ANY.load(Relaxed) {
        let mut captures = CAPTURES.lock();
        let is_orphan =
            |capture: &Capture| is_gone(capture.members[0].stream, capture.members[0].context);
        while let Some(index) = captures.iter().position(is_orphan) {
            let _ = remove(&mut captures, index).close(Err(Error::STREAM_CAPTURE_INVALIDATED));
        }
        for capture in &mut *captures {
            capture
                .members
                .retain(|member| !is_gone(member.stream, member.context));
        }
    }
}

/// Calls `look` if the stream has a capture that is valid.
pub fn status(stream: &Stream, look: impl FnOnce(Progress) -> Result) -> Result<Status> {
    if !ARE_ANY.load(Relaxed) {
        return Ok(Status::NONE);
    }
    let captures = CAPTURES.lock();
    ensure(
        !captures.iter().any(|capture| capture.blocks(stream)),
        Error::STREAM_CAPTURE_IMPLICIT,
    )?;
    match locate(&captures, stream).map(|(index, member)| (&captures[index], member)) {
        None => Ok(Status::NONE),
        Some((capture, _)) if capture.is_invalid => Ok(Status::INVALIDATED),
        Some((capture, member)) => look(Progress {
            id: capture.id,
            graph: capture.graph.handle,
            ends: &capture.members[member].ends,
        })
        .map(|()| Status::ACTIVE),
    }
}

pub fn update_dependencies(stream: &Stream, ends: &Dependencies, replaces: bool) -> Result {
    let updated = with_capture(stream, |capture, member| {
        capture.check()?;
        ends.nodes
            .iter()
            .try_for_each(|&node| capture.graph.id_of(node).map(drop))?;
        let own = &mut capture.members[member].ends;
        if replaces {
            for node in std::mem::take(own).nodes {
                capture.loose_ends.remove(&node);
            }
        }
        own.merge(ends);
        Ok(())
    });
    updated?.ok_or(Error::ILLEGAL_STATE)
}

/// Whether the stream's next work has to be given to [`add`], and not run.
pub fn is_active(stream: &Stream) -> Result<bool> {
    Ok(with_capture(stream, |capture, _| capture.check())?.is_some())
}

pub fn add(stream: &Stream, operation: Operation) -> Result {
    add_with(stream, |graph, after| {
        graph.add(after, Work::Plain(operation))
    })
}

pub(crate) fn add_with(
    stream: &Stream,
    add: impl FnOnce(&Arc<Graph>, &Dependencies) -> Result<Handle>,
) -> Result {
    let added = with_capture(stream, |capture, member| {
        capture.check()?;
        let ends = &mut capture.members[member].ends;
        let node = add(&capture.graph, ends)?;
        for followed in ends.nodes.drain(..) {
            capture.loose_ends.remove(&followed);
        }
        ends.data.clear();
        ends.nodes.push(node);
        ends.data.push([0; _]);
        capture.loose_ends.insert(node);
        Ok((capture.recapture.clone()).map(|recapture| (recapture, capture.graph.clone())))
    });
    // Outside the lock, since it calls the program.
    match added?.ok_or(Error::ILLEGAL_STATE)? {
        Some((recapture, graph)) => recapture
            .catch_up(&graph)
            .or_else(|error| spoil(stream, error)),
        None => Ok(()),
    }
}

/// Invalidates the stream's capture with an error, if it has one.
pub fn spoil(stream: &Stream, error: Error) -> Result {
    with_capture(stream, |capture, _| capture.fail::<()>(error)).map(drop)
}

/// For a call that waits for or acts on a whole context.
pub fn refuse_in(context: &Context) -> Result {
    conflict(Error::STREAM_CAPTURE_UNSUPPORTED, |capture| {
        capture.has(|member| member.context == context.id)
    })
}

/// For a call that a graph would not repeat. The modes of the thread and the captures decide.
pub fn refuse_unless_relaxed() -> Result {
    conflict(Error::STREAM_CAPTURE_UNSUPPORTED, |capture| {
        let is_own = capture.mode != Mode::RELAXED && capture.thread == thread::id();
        match thread::capture_mode() {
            Mode::GLOBAL => is_own || capture.mode == Mode::GLOBAL,
            Mode::THREAD_LOCAL => is_own,
            _ => false,
        }
    })
}

/// What an event gets from being recorded in the stream, if that is captured.
pub(crate) fn mark(stream: &Stream) -> Result<Option<Mark>> {
    with_capture(stream, |capture, member| {
        let ends = capture.members[member].ends.clone();
        capture.check().map(|()| Mark {
            capture: capture.id,
            ends,
        })
    })
}

impl Mark {
    /// The error for a call that needs the event to stand for real work.
    pub fn refusal(&self, invalidates: bool) -> Error {
        let mut captures = CAPTURES.lock();
        let Some(capture) = captures
            .iter_mut()
            .find(|capture| capture.id == self.capture)
        else {
            return Error::INVALID_VALUE;
        };
        capture.is_invalid |= invalidates;
        Error::CAPTURED_EVENT
    }

    /// Makes a stream wait for the event, which draws it into the capture.
    pub fn hold(&self, stream: &Stream) -> Result {
        let mut captures = CAPTURES.lock();
        let source = captures
            .iter()
            .position(|capture| capture.id == self.capture);
        match (source, locate(&captures, stream)) {
            (None, None) => Err(Error::INVALID_VALUE),
            (None, Some((own, _))) => captures[own].fail(Error::INVALID_VALUE),
            (Some(source), None) if stream.is_legacy() => {
                captures[source].fail(Error::STREAM_CAPTURE_IMPLICIT)
            }
            (Some(source), None) => {
                captures[source].check()?;
                captures[source]
                    .members
                    .push(Member::new(stream, self.ends.clone()));
                Ok(())
            }
            (Some(source), Some((own, member))) if source == own => {
                captures[own].members[member].ends.merge(&self.ends);
                captures[own].check()
            }
            (Some(source), Some((own, _))) => {
                captures[source].is_invalid = true;
                captures[own].fail(Error::STREAM_CAPTURE_MERGE)
            }
        }
    }
}
