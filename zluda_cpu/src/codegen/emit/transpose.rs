//! Between a vector for each element and the elements of each lane side by side.

use super::{Emitter, Parts};
use zluda_llvm::Operand;

impl Emitter<'_> {
    /// `positions` says where in `sources` each lane of each element is.
    pub(super) fn pick_elements(&mut self, sources: &[Operand], positions: &[u32]) -> Parts {
        let is_square = self.is_square(positions.len() / self.piece as usize, sources[0]);
        let position = |at| positions[if is_square { self.mirrored(at) } else { at } as usize];
        let positions: Vec<_> = (0..positions.len() as u32).map(position).collect();
        let rows = positions.chunks(self.piece as usize);
        let rows: Parts = rows.map(|picks| self.b.pick(sources, picks)).collect();
        if is_square {
            self.transpose(&rows)
        } else {
            rows
        }
    }

    /// Picks lanes from one piece of each element, which count as laid end to end.
    pub(super) fn pick_from_elements(&mut self, elements: &[Operand], picks: &[u32]) -> Operand {
        if !self.is_square(elements.len(), elements[0]) {
            return self.b.pick(elements, picks);
        }
        let picks: Vec<_> = picks.iter().map(|&at| self.mirrored(at)).collect();
        let rows = self.transpose(elements);
        self.b.pick(&rows, &picks)
    }

    /// Left to itself, LLVM takes twice the shuffles for four 32-bit elements.
    fn is_square(&self, count: usize, like: Operand) -> bool {
        count == 4 && like.ty.bits() == 32 && matches!(self.piece, 4 | 8)
    }

    /// Where `transpose` moves an index to.
    fn mirrored(&self, index: u32) -> u32 {
        let (row, lane) = (index / self.piece, index % self.piece);
        lane % 4 * self.piece + lane / 4 * 4 + row
    }

    /// Transposes each square of four lanes of four vectors.
    fn transpose(&mut self, rows: &[Operand]) -> Parts {
        let piece = self.piece;
        let mut mix = |a: Operand, b: Operand, square: [u32; 4]| {
            let pick = |lane: u32| lane / 4 * 4 + square[lane as usize % 4];
            self.b
                .pick(&[a, b], &(0..piece).map(pick).collect::<Vec<_>>())
        };
        let mut columns = Parts::new();
        for half in [0, 2] {
            let zipped = [half, half + piece, half + 1, half + 1 + piece];
            let (upper, lower) = (mix(rows[0], rows[1], zipped), mix(rows[2], rows[3], zipped));
            columns.extend(
                [0, 2].map(|at| mix(upper, lower, [at, at + 1, at + piece, at + 1 + piece])),
            );
        }
        columns
    }
}
