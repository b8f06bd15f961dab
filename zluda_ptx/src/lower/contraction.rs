//! Fuses a `mul` into an `add` or `sub` where NVIDIA's compiler does, since that changes results.
//!
//! PTX allows it when neither names a rounding mode. As observed, NVIDIA fuses a product if all
//! its uses can take it and lie in its basic block, looking through `mov` and `neg`. A sum of two
//! such products takes the one with fewer uses, or else the first. Debug builds are not fused.

use super::*;
use syntax::{Instruction, Local, Operand, Scalar};

/// What to fuse in a routine. Instructions are named by their offset in the text.
#[derive(Default)]
pub struct Contractions {
    sums: FxHashMap<usize, Use>,
    /// For each fused product, the variables that keep its factors once it is lowered.
    products: FxHashMap<usize, Option<[Var; 2]>>,
}

#[derive(Clone, Copy)]
struct Use {
    product: usize,
    negated: bool,
    /// Which of the sum's two sources it is.
    side: usize,
}

struct Product {
    /// Its type and whether it flushes, which a sum must share.
    kind: Kind,
    fusible: bool,
    sums: Vec<(usize, Use)>,
}

type Register = (usize, u32);
type Kind = (Scalar, bool);

impl Contractions {
    pub fn of(routine: &Routine, is_debug: bool) -> Contractions {
        let mut contractions = Contractions::default();
        if is_debug
            || !routine
                .instructions
                .iter()
                .any(|instruction| instruction.opcode == "mul" && loose_kind(instruction).is_some())
        {
            return contractions;
        }
        let mut products: Vec<_> = survey(routine)
            .into_iter()
            .filter(|(_, product)| product.fusible)
            .collect();
        products.sort_by_key(|(offset, product)| {
            (
                product.sums.len(),
                product.sums.first().map(|sum| sum.1.side),
                *offset,
            )
        });
        for (offset, Product { sums, .. }) in products {
            if sums
                .iter()
                .all(|(sum, _)| !contractions.sums.contains_key(sum))
            {
                contractions.sums.extend(sums);
                contractions.products.insert(offset, None);
            }
        }
        contractions
    }
}

/// The kind of a floating-point instruction that leaves its rounding open.
fn loose_kind(
    Instruction {
        opcode, modifiers, ..
    }: &Instruction,
) -> Option<Kind> {
    let ty = modifiers
        .iter()
        .find_map(|text| text.parse::<Scalar>().ok())
        .filter(|ty| !ty.is_integer())?;
    let fixed = |text: &&str| text.starts_with('r') || *text == "sat" && *opcode == "mul";
    (!modifiers.iter().any(fixed)).then_some((ty, modifiers.contains(&"ftz")))
}

/// Exact divisions and roots count too: NVIDIA's code for them branches.
fn ends_block(
    Instruction {
        opcode, modifiers, ..
    }: &Instruction,
) -> bool {
    let branches = |text: &&str| matches!(*text, "rn" | "rz" | "rm" | "rp" | "u64" | "s64");
    matches!(*opcode, "call" | "ret" | "exit")
        || matches!(*opcode, "div" | "rem" | "rcp" | "sqrt") && modifiers.iter().any(branches)
}

/// The indices of the instructions that start a basic block.
fn block_starts(routine: &Routine) -> FxHashSet<usize> {
    let mut starts = FxHashSet::default();
    for (index, instruction) in routine.instructions.iter().enumerate() {
        match (instruction.opcode, &instruction.operands[..]) {
            ("bra", [Operand::Name(label)])
                if let Some(Local::Label(target)) = routine.resolve(label, instruction) =>
            {
                // A jump to the next instruction is none.
                starts.extend(
                    [index + 1, target]
                        .into_iter()
                        .filter(|_| target != index + 1),
                );
            }
            ("brx", _) => starts.extend(routine.labels()),
            _ => starts.extend(ends_block(instruction).then_some(index + 1)),
        }
    }
    starts
}

/// Finds every loose product and its uses.
fn survey(routine: &Routine) -> FxHashMap<usize, Product> {
    let starts = block_starts(routine);
    let mut products = FxHashMap::<usize, Product>::default();
    // What the block has written so far: a product and whether it is negated, or something else.
    let mut written = FxHashMap::<Register, Option<(usize, bool)>>::default();
    let (mut read_from_elsewhere, mut left_at_block_ends) = (FxHashSet::default(), Vec::new());
    for (index, instruction) in routine.instructions.iter().enumerate() {
        if starts.contains(&index) {
            left_at_block_ends.extend(std::mem::take(&mut written));
        }
        let registers = |operand: &Operand| {
            let mut found = Vec::new();
            operand.for_each_name(&mut |name| {
                if let Some(Local::Variable(index, member)) = routine.resolve(name, instruction) {
                    found.push((index, member));
                }
            });
            found
        };
        let Instruction {
            opcode,
            operands,
            guard,
            at,
            ..
        } = instruction;
        let Some((destination, sources)) = operands.split_first() else {
            continue;
        };
        let (kind, is_plain) = (
            loose_kind(instruction),
            guard.is_none() && matches!(destination, Operand::Name(_)),
        );
        let mut result = None;
        for (side, source) in sources.iter().enumerate() {
            for register in registers(source) {
                let Some(&held) = written.get(&register) else {
                    read_from_elsewhere.insert(register);
                    continue;
                };
                let Some((product, negated)) = held else {
                    continue;
                };
                let Some(entry) = products.get_mut(&product) else {
                    continue;
                };
                match *opcode {
                    "mov" | "neg"
                        if is_plain
                            && matches!(source, Operand::Name(_))
                            && (*opcode == "mov" || kind.is_some()) =>
                    {
                        result = Some((product, negated ^ (*opcode == "neg")));
                    }
                    "add" | "sub"
                        if kind == Some(entry.kind)
                            && entry.sums.last().is_none_or(|sum| sum.0 != at.offset) =>
                    {
                        entry.sums.push((
                            at.offset,
                            Use {
                                product,
                                negated,
                                side,
                            },
                        ));
                    }
                    _ => entry.fusible = false,
                }
            }
        }
        if let Some(kind) = kind.filter(|_| *opcode == "mul" && is_plain) {
            products.insert(
                at.offset,
                Product {
                    kind,
                    fusible: true,
                    sums: Vec::new(),
                },
            );
            result = Some((at.offset, false));
        }
        for register in registers(destination) {
            // A guarded write may leave the old value, which is as good as reading it.
            let old = written.insert(register, result).filter(|_| guard.is_some());
            if let Some(product) = old
                .flatten()
                .and_then(|(product, _)| products.get_mut(&product))
            {
                product.fusible = false;
            }
        }
    }
    for (register, held) in left_at_block_ends.into_iter().chain(written) {
        let escapes = read_from_elsewhere.contains(&register) || register.0 < routine.return_count;
        if let Some(product) = held
            .filter(|_| escapes)
            .and_then(|(product, _)| products.get_mut(&product))
        {
            product.fusible = false;
        }
    }
    products
}

impl<'a> Lowerer<'a> {
    /// Keeps the current `mul`'s operands, if a later instruction will fuse it.
    pub(super) fn keep_factors(&mut self, factors: [Val<'a>; 2]) {
        let depth = self.depth();
        if let Some(kept) = self.frames[depth]
            .contractions
            .products
            .get_mut(&self.at.offset)
        {
            *kept = Some(factors.map(|factor| {
                let var = self.graph.vars.push(factor.ty());
                self.graph.write(var, factor);
                var
            }));
        }
    }

    /// If the current `add` or `sub` of `terms` is fused, the operands of its `fma`.
    pub(super) fn fused_operands(
        &mut self,
        terms: [Val<'a>; 2],
        negate: impl Fn(Val<'a>) -> Val<'a>,
    ) -> Option<[Val<'a>; 3]> {
        let Contractions { sums, products } = &self.frame().contractions;
        let Use {
            product,
            negated,
            side,
        } = *sums.get(&self.at.offset)?;
        let [x, y] = products[&product]?.map(|var| self.graph.read(var));
        let subtracts = self.instruction().opcode == "sub";
        let signed = |value, negative: bool| if negative { negate(value) } else { value };
        Some([
            signed(x, negated ^ (subtracts && side == 1)),
            y,
            signed(terms[1 - side], subtracts && side == 0),
        ])
    }
}
