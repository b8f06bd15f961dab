//! Matrix operations as cooperative matrices.

use super::fragments::{Element, Fragment, HALF};
use super::gathering::{self, Gathering, LINE};
use super::{Features, Generator, Layout, shared};
use crate::emitter::Emitter;
use crate::threads;
use crate::writer::{F32, U32, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{
    CooperativeMatrixLayout, CooperativeMatrixOperands as Signs, CooperativeMatrixUse as Use,
    MemoryAccess, Op, Word,
};
use rustc_hash::FxHashMap;
use zluda_ptx::ir::{self, Factors, Function, Instruction, Matrix, Sharing, Statement, Value};

/// The factors of bytes that come straight from a load of four tiles. Each gets a load of its own
/// type, since the compiler would not see through taking a matrix of bytes apart and putting it together.
#[derive(Default)]
pub struct LoadedBytes {
    /// For each result of such a load, the first result and its own index.
    tiles: FxHashMap<Value, (Value, usize)>,
    /// Each matrix that is wanted, and its id once it has been loaded.
    matrices: FxHashMap<Source, Word>,
}

/// A load's first result, whether it serves as the right factor, and whether it is signed.
type Source = (Value, bool, bool);

impl LoadedBytes {
    pub fn find(function: &Function) -> Self {
        let mut found = LoadedBytes::default();
        ir::walk(&function.body, &mut |statement| {
            let Statement::Instruction(Instruction {
                op: ir::Op::Matrix(op),
                args,
                results,
            }) = statement
            else {
                return;
            };
            match *op {
                Matrix::LoadTiles { transposed: false } if results.len() == 4 => {
                    (found.tiles).extend((0..4).map(|index| (results[index], (results[0], index))))
                }
                Matrix::Multiply(factors) => {
                    let sources = [0, 1].map(|side| found.source(factors, args, side));
                    (found.matrices).extend(sources.into_iter().flatten().map(|it| (it.0, 0)))
                }
                _ => {}
            }
        });
        found
    }

    /// Where a factor comes from, and whether it is the second half of that.
    fn source(&self, factors: Factors, args: &[Value], side: usize) -> Option<(Source, bool)> {
        let (Factors::Bytes { signed }, registers) = (factors, factors.split(args)[side]) else {
            return None;
        };
        let (load, first) = *self.tiles.get(&registers[0])?;
        let mut numbered = (first..).zip(registers);
        let in_order = numbered.all(|(index, tile)| self.tiles.get(tile) == Some(&(load, index)));
        let is_whole = registers.len() == 4 >> side && first % 2 == 0 && in_order;
        is_whole.then_some(((load, side == 1, signed[side]), first == 2))
    }
}

/// What has been made of the function's [`Gathering`]s.
#[derive(Default)]
pub struct Gathered {
    wanted: FxHashMap<Value, Gathering>,
    /// The index of the line that a lane names, by list and base.
    lines: FxHashMap<(usize, Value), Word>,
    /// By the two words, and whether they are signed.
    matrices: FxHashMap<([Value; 2], bool), Word>,
}

impl Gathered {
    pub fn find(function: &Function, features: &Features, layout: Layout) -> Self {
        let wanted = features
            .gathers_bytes
            .then(|| gathering::find(function, layout.block));
        Gathered {
            wanted: wanted.unwrap_or_default(),
            ..Self::default()
        }
    }

    fn matrix(&self, factors: Factors, args: &[Value]) -> Option<Word> {
        let Factors::Bytes { signed } = factors else {
            return None;
        };
        let words = factors.split(args)[1].try_into().ok()?;
        self.matrices.get(&(words, signed[1])).copied()
    }
}

impl Generator<'_> {
    /// Comes with each load. If its word starts a factor, loads all of that, and so the word may go unused.
    pub(super) fn gather(&mut self, code: &mut Emitter, word: Value) {
        let Some(&gathering) = self.gathered.wanted.get(&word) else {
            return;
        };
        let reaches = gathering.offsets.map(|it| self.reach(it));
        let moved = match reaches {
            _ if reaches.iter().all(|it| !it.inside && !it.above) => 0,
            _ if reaches.iter().all(|it| !it.inside && !it.below) => self.layout.spills.shared.size,
            _ => return,
        };
        let thread = self.thread_index(&mut code.out);
        let line = self.gathered.lines.entry((gathering.list, gathering.base));
        let line = *line.or_insert_with(|| {
            let own = shared::divide(code, gathering.base, LINE);
            let number = code.out.op_with(Op::BitwiseAnd, U32, thread, 7);
            let lane = code.out.op_with(Op::IMul, U32, number, 4);
            threads::shuffle(&mut code.out, own, lane)
        });
        let (out, further) = (
            &mut code.out,
            gathering.distance.wrapping_sub(moved as i32) / LINE as i32,
        );
        let line = out.op_with(Op::IAdd, U32, line, (further as u32).into());
        let fragment =
            Element::integer(8, gathering.is_signed).matrix(out, Use::MatrixBKHR, [32, 8]);
        let matrix = self.load_rows(out, fragment.ty, line, false, None);
        (self.gathered.matrices).insert(([word, gathering.second], gathering.is_signed), matrix);
    }

    pub(super) fn matrix(&mut self, code: &mut Emitter, op: Matrix, instruction: &Instruction) {
        let (fragment, matrix) = match op {
            Matrix::Multiply(factors) => self.multiply(code, factors, &instruction.args),
            Matrix::LoadTiles { transposed } => self.load_tiles(code, instruction, transposed),
        };
        for (number, &result) in instruction.results.iter().enumerate() {
            let register = fragment.register(&mut code.out, matrix, number);
            code.define(result, register);
        }
    }

    fn load_tiles(
        &mut self,
        code: &mut Emitter,
        instruction: &Instruction,
        transposed: bool,
    ) -> (Fragment, Word) {
        let Instruction { args, results, .. } = instruction;
        let mut row = self.shared_index(code, args[0], U32.times(4));
        let out = &mut code.out;
        if results.len() == 1 {
            let thread = self.thread_index(out);
            let lane = out.op_with(Op::BitwiseAnd, U32, thread, 7);
            row = threads::shuffle(out, row, lane);
        }
        for (is_right, signed) in [(false, false), (false, true), (true, false), (true, true)] {
            let (source, bytes) = ((results[0], is_right, signed), Element::integer(8, signed));
            if self.loaded_bytes.matrices.contains_key(&source) {
                let fragment = match is_right {
                    true => bytes.matrix(out, Use::MatrixBKHR, [32, 16]),
                    false => bytes.matrix(out, Use::MatrixAKHR, [16, 32]),
                };
                let further = if is_right { 3 } else { 4 };
                let matrix = self.load_rows(out, fragment.ty, row, !is_right, Some(further));
                self.loaded_bytes.matrices.insert(source, matrix);
            }
        }
        let (fragment, by_rows) = match results.len() {
            4 => (HALF.matrix(out, Use::MatrixAKHR, [16, 16]), !transposed),
            _ => (HALF.matrix(out, Use::MatrixBKHR, [16, 8]), transposed),
        };
        let further = match (results.len(), transposed) {
            (4, false) => Some(4),
            (4, true) | (_, false) => Some(3),
            _ => None,
        };
        let matrix = self.load_rows(out, fragment.ty, row, by_rows, further);
        (fragment, matrix)
    }

    /// Vulkan wants one pointer for the whole warp. NVIDIA's compiler has each lane add the offset of
    /// one row to its own copy, so with a stride of 0 each lane can name any row of 16 bytes. The
    /// lanes with the bit `further` set add 16 bytes more, to reach the second half of a longer row.
    fn load_rows(
        &mut self,
        out: &mut Writer,
        ty: Word,
        mut row: Word,
        by_rows: bool,
        further: Option<u64>,
    ) -> Word {
        if let Some(bit) = further {
            let thread = self.thread_index(out);
            let shifted = out.op_with(Op::ShiftRightLogical, U32, thread, bit);
            let added = out.op_with(Op::BitwiseAnd, U32, shifted, 1);
            row = out.op(Op::ISub, U32, &[row, added]);
        }
        let layout = match by_rows {
            true => CooperativeMatrixLayout::RowMajorKHR,
            false => CooperativeMatrixLayout::ColumnMajorKHR,
        };
        let pointer = self.shared_element(out, row, U32.times(4), Sharing::Plain);
        let mut operands = ids(&[pointer.id, out.u32(layout as u32), out.u32(0)]);
        operands.push(Operand::MemoryAccess(MemoryAccess::NON_PRIVATE_POINTER));
        out.instruction(Op::CooperativeMatrixLoadKHR, ty, operands)
    }

    /// A depth of one tile is made up to two with zeros. Where the shape has 16 columns, the compiler
    /// drops the half whose sums are not used.
    fn multiply(&self, code: &mut Emitter, factors: Factors, args: &[Value]) -> (Fragment, Word) {
        let registers = factors.split(args).map(|values| code.ids(values));
        let [left, right] = [0, 1].map(|side| self.loaded_bytes.source(factors, args, side));
        let (out, (elements, signs)) = (&mut code.out, elements(factors));
        let depth = 256 / factors.bits();
        // NVIDIA has no narrower shape for `bf16`.
        let columns = if factors == Factors::Brain || right.is_some() {
            16
        } else {
            8
        };
        let mut sums = elements[2].matrix(out, Use::MatrixAccumulatorKHR, [16, columns]);
        if right.is_some_and(|(_, is_second_half)| is_second_half) {
            sums.places = &[2, 3, 6, 7];
        }
        let mut factor = |source: Option<(Source, bool)>, side: usize, usage, size| match source {
            Some((source, _)) => self.loaded_bytes.matrices[&source],
            None => (elements[side].matrix(out, usage, size)).assemble(out, &registers[side]),
        };
        let mut operands = ids(&[
            factor(left, 0, Use::MatrixAKHR, [16, depth]),
            (self.gathered.matrix(factors, args))
                .unwrap_or_else(|| factor(right, 1, Use::MatrixBKHR, [depth, columns])),
            sums.assemble(out, &registers[2]),
        ]);
        operands.push(Operand::CooperativeMatrixOperands(signs));
        let matrix = out.instruction(Op::CooperativeMatrixMulAddKHR, sums.ty, operands);
        (sums, matrix)
    }
}

/// Those of the two factors and the sums.
fn elements(factors: Factors) -> ([Element; 3], Signs) {
    match factors {
        Factors::Half => ([HALF, HALF, Element::Plain(F32)], Signs::NONE_KHR),
        Factors::HalfIntoHalf => ([HALF; 3], Signs::NONE_KHR),
        Factors::Brain => (
            [Element::Brain, Element::Brain, Element::Plain(F32)],
            Signs::NONE_KHR,
        ),
        Factors::Tf32 => unreachable!("Vulkan has no such type"),
        Factors::Bytes {
            signed: [left, right],
        } => {
            let sums =
                Signs::MATRIX_C_SIGNED_COMPONENTS_KHR | Signs::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
            let mut signs = Signs::NONE_KHR;
            signs.set(Signs::MATRIX_A_SIGNED_COMPONENTS_KHR, left);
            signs.set(Signs::MATRIX_B_SIGNED_COMPONENTS_KHR, right);
            signs.set(sums, left || right);
            let types = [(8, left), (8, right), (32, left || right)];
            (
                types.map(|(bits, signed)| Element::integer(bits, signed)),
                signs,
            )
        }
    }
}
