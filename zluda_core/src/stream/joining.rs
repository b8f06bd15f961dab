//! Makes several streams wait for each other.

use super::Stream;
use crate::Result;
use std::sync::Arc;

impl Stream {
    /// The later work of each follows the earlier work of all.
    pub fn join(streams: &[Arc<Self>]) -> Result {
        let ends = streams.iter().map(|stream| stream.mark());
        for end in ends.collect::<Result<Vec<_>>>()? {
            streams
                .iter()
                .try_for_each(|stream| stream.wait_for(end.clone()))?;
        }
        Ok(())
    }
}
