//! Commands that are prepared once and run many times.

use crate::{Command, Launch, Result};
use std::{any::Any, sync::Arc};

/// Collects launches, copies and fills for the queue that made it. None of them runs meanwhile.
pub trait Recorder {
    /// Takes what [`Queue::submit`](crate::Queue::submit) would. No launch is cooperative.
    /// Gives false, and changes nothing, if a recording cannot hold the command.
    fn add(&mut self, command: Command<'_>) -> Result<bool>;

    /// The same for [`Queue::submit_beside`](crate::Queue::submit_beside).
    fn add_beside(&mut self, launch: Launch<'_>) -> Result<bool>;

    fn finish(self: Box<Self>) -> Result<Arc<dyn Recording>>;
}

/// It keeps its programs alive, but not the memory of its copies and fills.
pub trait Recording: Any + Send + Sync {}
