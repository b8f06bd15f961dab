//! Keeps a device's cooperative launches apart. Two grids that each had half of the GPU would wait for
//! their other halves for ever, and Level Zero does not promise to prevent that.

use crate::events::Event;
use std::collections::VecDeque;
use zluda_gpu::{Marker, Stream};
use zluda_hal::Result;

/// An event after each launch, oldest first. Each launch waits for the event before its own.
#[derive(Default)]
pub struct Turns(VecDeque<Event>);

impl Turns {
    /// `end` has to follow the wait even if the launch is refused. The outer error says that it does not.
    pub fn take<S: Stream<Marker = Event>>(
        &mut self,
        list: &mut S,
        end: Event,
        launch: impl FnOnce(&mut S) -> Result<()>,
    ) -> Result<Result<()>> {
        // Once an event is reached, nothing waits for the one before it.
        while self
            .0
            .get(1)
            .is_some_and(|next| next.is_reached() == Ok(true))
        {
            self.0.pop_front();
        }
        if let Some(previous) = self.0.back() {
            list.wait_for(previous)?;
        }
        let launched = launch(list);
        list.record(&end)?;
        self.0.push_back(end);
        Ok(launched)
    }
}
