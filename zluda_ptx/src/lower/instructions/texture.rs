//! Texture and surface instructions.

use super::*;

impl Lowerer<'_> {
    pub(super) fn texture(&mut self) -> Result<()> {
        self.unsupported()
    }
}
