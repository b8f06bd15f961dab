//! Matrix instructions.

use super::*;

impl Lowerer<'_> {
    pub(super) fn matrix(&mut self) -> Result<()> {
        self.unsupported()
    }
}
