//! Instructions for clusters of blocks. Here each block is a cluster of its own.

use super::*;

/// The bytes in the answer to a request to cancel a cluster.
const ANSWER_SIZE: u64 = 16;

impl Lowerer<'_> {
    /// Every address in the cluster is the block's own.
    pub(super) fn locate_in_cluster(&mut self) -> Result<()> {
        self.flag("shared::cluster");
        let ty = self.take_integer_type()?;
        match &self.instruction().operands[..] {
            [_, address, _rank] => {
                let address = self.address_value(address)?;
                self.result(ty, address.resize(ty.ir(), false))
            }
            _ => self
                .operands::<2>()
                .and_then(|_| self.result(Scalar::U32, self.b.i32(0))),
        }
    }

    /// A block may ask to take over the work of one that has not started. It may always be
    /// refused, and here it is, so the answer is never looked at and names no block.
    pub(super) fn control_launch(&mut self) -> Result<()> {
        self.require_any(&["b128"])?;
        let [first, second] = self.operands()?;
        if self.require_any(&["try_cancel", "query_cancel"])? == "try_cancel" {
            self.require_any(&["async"])?;
            self.require_any(&["mbarrier::complete_tx::bytes"])?;
            self.take::<StateSpace>();
            self.flag("multicast::cluster::all");
            self.shared_object(first)?;
            mbarrier::complete_bytes(self.shared_object(second)?, self.b.i64(ANSWER_SIZE));
            return Ok(());
        }
        let (count, ty) = (self.take_vector_length(), self.take_type()?);
        self.require_any(&[
            "is_canceled",
            "get_first_ctaid",
            "get_first_ctaid::x",
            "get_first_ctaid::y",
            "get_first_ctaid::z",
        ])?;
        self.elements(first, count)?
            .iter()
            .try_for_each(|element| self.write(element, ty, self.b.constant(ty.ir(), 0)))
    }
}
