//! Special registers.

use super::{place::SharedKey, *};
use syntax::Operand;

/// As on sm_80.
const RESERVED_SHARED_SIZE: u64 = 1024;
const WARPS_PER_MULTIPROCESSOR: u32 = 64;

impl<'a> Lowerer<'a> {
    pub(super) fn is_special(&self, name: &str) -> bool {
        self.resolve(name).is_none() && self.module_symbol(name).is_none()
    }

    pub(super) fn special(&mut self, operand: &Operand) -> Result<Val<'a>> {
        let b = self.b;
        let name = match *operand {
            Operand::Name(name) => name,
            Operand::Field(name, field) => {
                let special = match name {
                    "%tid" => Special::ThreadId,
                    "%ntid" => Special::BlockSize,
                    // Without clusters, each block is its own.
                    "%ctaid" | "%clusterid" => Special::BlockId,
                    "%nctaid" | "%nclusterid" => Special::GridSize,
                    "%cluster_ctaid" => return Ok(b.i32(0)),
                    "%cluster_nctaid" => return Ok(b.i32(1)),
                    _ => return self.unsupported(),
                };
                return Ok(field
                    .parse()
                    .map_or(b.i32(0), |axis| b.special(special(axis))));
            }
            _ => return self.unsupported(),
        };
        let own_lane = || b.i32(1) << b.lane();
        Ok(match name {
            "%laneid" => b.lane(),
            "%warpid" => b.linear_thread_id() >> 5,
            "%nwarpid" => b.i32(WARPS_PER_MULTIPROCESSOR),
            // No target says where a block runs, so all appear to share one multiprocessor.
            "%smid" | "%cluster_ctarank" => b.i32(0),
            "%nsmid" | "%cluster_nctarank" => b.i32(1),
            "%is_explicit_cluster" => b.pred(false),
            "%lanemask_eq" => own_lane(),
            "%lanemask_lt" => own_lane() - 1,
            "%lanemask_le" => (own_lane() << 1) - 1,
            "%lanemask_ge" => -own_lane(),
            "%lanemask_gt" => -(own_lane() << 1),
            "%clock" | "%clock64" => b.special(Special::Cycles),
            "%clock_hi" => b.special(Special::Cycles).high(),
            "%globaltimer" | "%globaltimer_lo" => b.special(Special::Nanoseconds),
            "%globaltimer_hi" => b.special(Special::Nanoseconds).high(),
            "%dynamic_smem_size" => self.hidden(Hidden::DynamicSharedSize),
            "%total_smem_size" => {
                self.hidden(Hidden::DynamicSharedSize).low() + self.dynamic_shared()
            }
            "%aggr_smem_size" => {
                self.special(&Operand::Name("%total_smem_size"))? + RESERVED_SHARED_SIZE as i64
            }
            "%reserved_smem_offset_begin"
            | "%reserved_smem_offset_0"
            | "%reserved_smem_offset_1" => {
                self.shared_address(SharedKey::Reserved, RESERVED_SHARED_SIZE, 16)
            }
            "%reserved_smem_offset_end" => {
                self.special(&Operand::Name("%reserved_smem_offset_begin"))?
                    + RESERVED_SHARED_SIZE as i64
            }
            "%reserved_smem_offset_cap" => b.i32(RESERVED_SHARED_SIZE as u32),
            "%gridid" => self.hidden(Hidden::GridId),
            // No graph is launched from a kernel, and no profiler counts anything.
            "%current_graph_exec" => b.i64(0),
            _ if name.starts_with("%pm") => b.i64(0),
            "%zluda_messages" => self.hidden(Hidden::Messages),
            "%zluda_children" => self.hidden(Hidden::Children),
            "%zluda_heap" => self.hidden(Hidden::Heap),
            "%zluda_heap_size" => self.hidden(Hidden::HeapSize),
            "%envreg1" => self.hidden(Hidden::GridWorkspace).high(),
            "%envreg2" => self.hidden(Hidden::GridWorkspace).low(),
            _ if name.starts_with("%envreg") => b.i32(0),
            _ => return self.unsupported(),
        })
    }
}
