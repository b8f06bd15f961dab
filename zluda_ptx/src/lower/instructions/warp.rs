//! Operations across the lanes of a warp.

use super::{super::call::split, integer::by_sign, *};

impl<'a> Lowerer<'a> {
    /// Does a warp operation together with the lanes in `members`.
    pub(super) fn meet(
        &self,
        collective: Collective,
        members: Val<'a>,
        operands: &[Val<'a>],
    ) -> (Val<'a>, Val<'a>) {
        let args = [&[members], operands].concat();
        let results = self
            .b
            .emit(Op::Meet(collective), &args, &[Type::I32, Type::Pred]);
        (results[0], results[1])
    }

    /// The same with all of the warp's lanes.
    pub(super) fn meet_all(
        &self,
        collective: Collective,
        operands: &[Val<'a>],
    ) -> (Val<'a>, Val<'a>) {
        self.meet(collective, self.b.i32(u32::MAX), operands)
    }

    /// For `.aligned` instructions: after this, the warp's lanes are all active.
    pub(super) fn converge(&self) {
        self.meet_all(Collective::Converge, &[]);
    }

    /// Picks the lowest of the members.
    pub(super) fn elect(&mut self) -> Result<()> {
        self.require_any(&["sync"])?;
        let [members] = self.sources([Scalar::B32])?;
        let (present, _) = self.meet(Collective::Vote(Vote::Ballot), members, &[self.b.i32(1)]);
        let leader = present.unary(Unary::BitReverse).leading_zeros();
        self.result_pair(Scalar::B32, leader, leader.equals(self.b.lane()))
    }

    pub(super) fn warp_operation(&mut self) -> Result<()> {
        let syntax::Instruction {
            opcode, operands, ..
        } = self.instruction();
        let (operands, members) = match &operands[..] {
            [rest @ .., mask] if self.flag("sync") => (rest, Some(self.read(mask, Scalar::B32)?)),
            operands => (operands, None),
        };
        let ty = self.take_type()?;
        let mut words = Vec::new();
        for operand in operands.iter().skip(1) {
            words.extend(split(
                self.read(operand, if *opcode == "vote" { Scalar::Pred } else { ty })?,
            ));
        }
        let collective = match (*opcode, operands.len(), words.len() as u8) {
            ("activemask", 1, _) => return self.result(Scalar::B32, self.b.pred(true).ballot()),
            ("shfl", 4, 3) => self.take().map(Collective::Shuffle),
            ("vote", 2, _) => self.take().map(Collective::Vote),
            ("match", 2, words) if self.flag("any") => Some(Collective::MatchAny { words }),
            ("match", 2, words) if self.flag("all") => Some(Collective::MatchAll { words }),
            ("redux", 2, 1) if ty.is_integer() => self
                .take_with(|name| match name {
                    "min" => Some(by_sign(ty, Binary::MinS, Binary::MinU)),
                    "max" => Some(by_sign(ty, Binary::MaxS, Binary::MaxU)),
                    "add" | "and" | "or" | "xor" => name.parse().ok(),
                    _ => None,
                })
                .map(Collective::Reduce),
            _ => None,
        };
        let Some(collective) = collective else {
            return self.unsupported();
        };
        let (value, flag) = match members {
            Some(members) => self.meet(collective, members, &words),
            None => collective.apply(self.b.pred(true), self.b.i32(u32::MAX), &words),
        };
        match collective {
            Collective::Vote(Vote::Any | Vote::All | Vote::Uni) => self.result(Scalar::Pred, flag),
            _ => self.result_pair(Scalar::B32, value, flag),
        }
    }
}
