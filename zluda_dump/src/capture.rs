//! While any stream is being captured, a wait or a query of the tracer's would spoil the graph.

use crate::call::Call;
use cuda_types::CUresult;
use parking_lot::{RwLock, RwLockReadGuard};

static OPEN_CAPTURES: RwLock<usize> = RwLock::new(0);

/// No capture begins while this exists.
pub struct NoCapture {
    _count: RwLockReadGuard<'static, usize>,
}

pub fn exclude() -> Option<NoCapture> {
    let count = OPEN_CAPTURES.read_recursive();
    (*count == 0).then_some(NoCapture { _count: count })
}

pub fn begin(call: &Call) {
    *OPEN_CAPTURES.write() += 1;
    if !call.succeeds() {
        close();
    }
}

pub fn end(call: &Call) {
    use CUresult as R;
    if let R::SUCCESS | R::STREAM_CAPTURE_INVALIDATED | R::STREAM_CAPTURE_UNJOINED = call.result() {
        close();
    }
}

fn close() {
    let mut count = OPEN_CAPTURES.write();
    *count = count.saturating_sub(1);
}
