//! What can be told of an instruction without lowering it, so that loading refuses nonsense.

use crate::{error::Result, syntax::Instruction};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Every opcode of the PTX manual, whether or not we lower it.
const OPCODES: &str = "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi \
    bfind bmsk bra brev brkpt brx call clmad clusterlaunchcontrol clz cnot copysign cos cp \
    createpolicy cvt cvta discard div dp2a dp4a elect ex2 exit fabric fence fma fns getctarank \
    griddepcontrol isspacep istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier \
    membar min mma mov movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch \
    prefetchu prmt rcp red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct \
    sqrt st stackrestore stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 \
    tensormap testp tex tld4 trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 \
    vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma \
    wmma xor spcompress spdecompress";

/// Every special register of the manual, less its `%` and any number at its end.
const SPECIAL_REGISTERS: &str = "tid ntid laneid warpid nwarpid ctaid nctaid smid nsmid gridid \
    is_explicit_cluster clusterid nclusterid cluster_ctaid cluster_nctaid cluster_ctarank \
    cluster_nctarank lanemask_eq lanemask_le lanemask_lt lanemask_ge lanemask_gt clock clock_hi pm \
    envreg globaltimer globaltimer_lo globaltimer_hi reserved_smem_offset_begin \
    reserved_smem_offset_end reserved_smem_offset_cap reserved_smem_offset total_smem_size \
    aggr_smem_size dynamic_smem_size current_graph_exec zluda_messages zluda_heap \
    zluda_heap_size zluda_children";

static KNOWN_OPCODES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| OPCODES.split(' ').collect());

pub fn check_opcode(instruction: &Instruction) -> Result<()> {
    if KNOWN_OPCODES.contains(instruction.opcode) {
        return Ok(());
    }
    Err(instruction.at.invalid(format!(
        "unknown instruction `{}`",
        instruction.at.statement()
    )))
}

pub fn is_special_register(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    stem.strip_prefix('%')
        .is_some_and(|stem| SPECIAL_REGISTERS.split(' ').any(|known| known == stem))
}
