use serde::{Deserialize, Serialize};

/// Places variables one after another.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub size: u64,
    pub alignment: u64,
}

impl Layout {
    /// Gives the new variable's offset. An absurd total saturates, for the caller to refuse.
    pub fn place(&mut self, size: u64, alignment: u32) -> u64 {
        let offset = self
            .size
            .checked_next_multiple_of(alignment.into())
            .unwrap_or(u64::MAX);
        self.size = offset.saturating_add(size);
        self.alignment = self.alignment.max(alignment.into());
        offset
    }
}
