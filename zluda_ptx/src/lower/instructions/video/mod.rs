//! The video instructions: arithmetic on selected parts of words, with room for every result.

mod scalar;
mod simd;

use super::{compare::relate, integer::clamp, *};

/// What the scalar and the SIMD instructions say alike.
struct Video<'a> {
    /// The opcode, less its count.
    name: &'a str,
    /// Whether the result and the two sources are signed.
    signed: [bool; 3],
    relation: &'a str,
    saturates: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn video(&mut self) -> Result<()> {
        let opcode = self.instruction().opcode;
        let name = opcode.trim_end_matches(['2', '4']);
        let mut is_signed = || Ok(self.require_any(&["s32", "u32"])? == "s32");
        let video = Video {
            name,
            signed: [name != "vset" && is_signed()?, is_signed()?, is_signed()?],
            relation: self
                .take_any(&["eq", "ne", "lt", "le", "gt", "ge"])
                .unwrap_or_default(),
            saturates: self.flag("sat"),
        };
        match &opcode[name.len()..] {
            "2" => self.simd_video(&video, 2),
            "4" => self.simd_video(&video, 4),
            "" if name == "vmad" => self.video_product(&video),
            "" => self.scalar_video(&video),
            _ => self.unsupported(),
        }
    }
}

impl Video<'_> {
    /// The operation, on signed numbers too small to overflow.
    fn apply<'b>(&self, x: Val<'b>, y: Val<'b>) -> Option<Val<'b>> {
        Some(match self.name {
            "vadd" => x + y,
            "vsub" => x - y,
            "vavrg" => (x + y + (x + y).at_least(0).resize(x.ty(), false)).shr_signed(1),
            "vabsdiff" => (x - y).abs(),
            "vmin" => x.min(y),
            "vmax" => x.max(y),
            "vset" => relate(self.relation, x, y, true)?.resize(x.ty(), false),
            _ => return None,
        })
    }
}

/// An operand without its selector, and the selector: `b1` in `r.b1`.
fn selected<'a>(operand: &Operand<'a>) -> (Operand<'a>, Option<&'a str>) {
    match *operand {
        Operand::Field(name, selector) if selector.ends_with(|c: char| c.is_ascii_digit()) => {
            (Operand::Name(name), Some(selector))
        }
        _ => (operand.clone(), None),
    }
}

/// `word` with `bits` bits replaced, from `start` up.
fn merge<'b>(word: Val<'b>, part: Val<'b>, start: u32, bits: u32) -> Val<'b> {
    let (start, mask) = (i64::from(start), (1 << bits) - 1);
    word & !(mask << start) | (part & mask) << start
}
