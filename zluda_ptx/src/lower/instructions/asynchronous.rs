//! `cp.async` and its bulk form. A bulk copy is finished at once, so nothing is left to wait for.

use super::{super::place::Place, *};
use crate::builder::{Iteration, Vals};

type Address<'a> = (Space, Val<'a>);

/// Bulk copies move whole, aligned pieces of this many bytes.
const BULK_PIECE: i64 = 16;

impl<'a> Lowerer<'a> {
    pub(super) fn copy(&mut self) -> Result<()> {
        self.require_any(&["async"])?;
        self.drop_cache_hints();
        if let Some(step) = self.take_any(&["commit_group", "wait_group", "wait_all", "prefetch"]) {
            let is_bulk = self.flag("bulk");
            self.modifiers.clear();
            match step {
                "commit_group" if !is_bulk => self.b.effect(Op::Copy(Copying::Commit), &[]),
                "wait_group" if !is_bulk => {
                    let [spared] = self.operands()?;
                    let spared = self.read(spared, Scalar::U32)?.constant().unwrap_or(0);
                    self.b.effect(Op::Copy(Copying::Await(spared as u32)), &[]);
                }
                "wait_all" => self.finish_copies(),
                _ => {}
            }
            return Ok(());
        }
        if self.flag("mbarrier") {
            self.require_any(&["arrive"])?;
            self.take::<StateSpace>();
            self.require_any(&["b64"])?;
            self.finish_copies();
            // Without `.noinc` the arrival only undoes an increment.
            if self.flag("noinc") {
                mbarrier::arrive(self.shared_object(&self.operands::<1>()?[0])?);
            }
            return Ok(());
        }
        let [to, from, size, rest @ ..] = &self.instruction().operands[..] else {
            return self.unsupported();
        };
        if self.flag("tensor") {
            return self.unsupported();
        }
        let (to, from) = (self.copied_place(to)?, self.copied_place(from)?);
        let size = self.read(size, Scalar::U32)?;
        if !self.flag("bulk") {
            self.flag("cg");
            return self.copy_piece(to, from, size, rest.first());
        }
        match rest.last() {
            Some(mask) if self.flag("cp_mask") => {
                copy_masked(to, from, size, self.read(mask, Scalar::B16)?)
            }
            _ => copy_bulk(to, from, size),
        }
        // Two operands count bytes at the ends that need not be read. They can be, since they
        // share their pieces with bytes that must.
        let margins = if self.flag("ignore_oob") { 2 } else { 0 };
        if self.flag("mbarrier::complete_tx::bytes")
            && let Some(object) = rest.get(margins)
        {
            mbarrier::complete_bytes(self.shared_object(object)?, size.wide());
        }
        self.flag("bulk_group");
        // The only block to send it to is this one.
        self.flag("multicast::cluster");
        Ok(())
    }

    fn finish_copies(&self) {
        self.b.effect(Op::Copy(Copying::Commit), &[]);
        self.b.effect(Op::Copy(Copying::Await(0)), &[]);
    }

    fn copied_place(&mut self, operand: &Operand) -> Result<Address<'a>> {
        let space = self.take();
        match self.place(operand, space)? {
            Place::Memory(space @ (Space::Global | Space::Shared), address) => Ok((space, address)),
            _ => self.invalid("expected global or shared memory"),
        }
    }

    /// `limit` is how many bytes to take from the source, or whether to take none. The rest are zero.
    fn copy_piece(
        &mut self,
        to: Address<'a>,
        from: Address<'a>,
        size: Val<'a>,
        limit: Option<&Operand>,
    ) -> Result<()> {
        let Some(bytes @ (4 | 8 | 16)) = size.constant() else {
            return self.invalid("the size must be 4, 8 or 16");
        };
        let has_policy = self.instruction().modifiers.contains(&"L2::cache_hint");
        let limit = limit.filter(|_| self.instruction().operands.len() > 4 || !has_policy);
        let ((Space::Shared, to), (Space::Global, from)) = (to, from) else {
            return self.invalid("expected a copy from global to shared memory");
        };
        let (taken, is_partial) = match limit {
            None => (size, false),
            Some(limit) if self.is_predicate(limit)? => {
                (size.unless(self.read(limit, Scalar::Pred)?, 0), false)
            }
            Some(limit) => {
                let taken = self.read(limit, Scalar::U32)?;
                (taken, !is_all_or_nothing(taken, bytes))
            }
        };
        let words = bytes as u8 / 4;
        let start = Op::Copy(Copying::Start { words, is_partial });
        self.b.effect(start, &[to, from, taken]);
        Ok(())
    }

    fn is_predicate(&mut self, operand: &Operand) -> Result<bool> {
        Ok(matches!(operand, Operand::Not(_))
            || matches!(self.register(operand)?, Some((_, Scalar::Pred))))
    }
}

fn is_all_or_nothing(taken: Val<'_>, bytes: u64) -> bool {
    match taken.made_by(Op::Select) {
        Some(args) => args[1..]
            .iter()
            .all(|arm| arm.constant().is_some_and(|n| n % bytes == 0)),
        None => taken.constant().is_some_and(|n| n % bytes == 0),
    }
}

fn load_words((space, address): Address<'_>, count: usize) -> Vals<'_> {
    address.builder.emit(
        Op::Load(Access::words(space)),
        &[address],
        &vec![Type::I32; count],
    )
}

fn store_words<'a>((space, address): Address<'a>, values: &[Val<'a>]) {
    address.builder.effect(
        Op::Store(Access::words(space)),
        &[&[address], values].concat(),
    );
}

fn advanced<'a>((space, start): Address<'a>, offset: Val<'a>) -> Address<'a> {
    (space, start + offset.resize(start.ty(), false))
}

fn for_each_offset<'a>(size: Val<'a>, step: i64, body: impl Fn(Val<'a>)) {
    let b = size.builder;
    b.when(size.differs(0), || {
        b.repeat(&[b.i32(0)], |done| {
            body(done[0]);
            let next = done[0] + step;
            Iteration {
                repeat: next.below_unsigned(size),
                next: [next][..].into(),
                yields: Vals::new(),
            }
        });
    });
}

fn copy_bulk<'a>(to: Address<'a>, from: Address<'a>, size: Val<'a>) {
    for_each_offset(size, BULK_PIECE, |offset| {
        let piece = load_words(advanced(from, offset), BULK_PIECE as usize / 4);
        store_words(advanced(to, offset), &piece);
    });
}

/// Each bit of the mask says whether that byte of every piece is copied.
fn copy_masked<'a>(to: Address<'a>, from: Address<'a>, size: Val<'a>, mask: Val<'a>) {
    let b = size.builder;
    let byte = |space| Access {
        element_size: 1,
        ..Access::words(space)
    };
    for_each_offset(size, 1, |offset| {
        b.when((mask >> (offset & (BULK_PIECE - 1)) & 1).differs(0), || {
            let (to, from) = (advanced(to, offset), advanced(from, offset));
            let value = b.op(Op::Load(byte(from.0)), &[from.1], Type::I32);
            b.effect(Op::Store(byte(to.0)), &[to.1, value]);
        });
    });
}
