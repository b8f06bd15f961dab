//! Stores that go past the cache.

use super::{
    Emitter, Parts,
    address::{Lanes, Place},
    memory::Elements,
    workspace::CACHE_LINE,
};
use zluda_llvm::{Odds, Operand, Type};
use zluda_ptx::ir::Value;

impl Emitter<'_> {
    /// Streams the data if that pays, and otherwise stores it plainly.
    pub(super) fn store_output(
        &mut self,
        address: Value,
        place: &Place,
        elements: Elements,
        data: &[Operand],
    ) {
        let stride = elements.total_size();
        let fills_lines = matches!(&place.lanes, Lanes::Fixed(offsets)
            if (0..).zip(&offsets.bytes).all(|(lane, &offset)| offset == lane * stride))
            && self.mask.is_none()
            && stride * i64::from(self.layout.width) >= CACHE_LINE as i64
            && elements.ty.with_lanes(self.piece).size() >= 16;
        let output = self
            .arrays
            .output(address)
            .filter(|_| fills_lines && self.probes_addresses);
        let Some((array, bytes_per_thread)) = output else {
            return self.store_to(place, elements, data);
        };

        let pays = self.is_large_and_unread(array, bytes_per_thread);
        let start = self.b.cast("ptrtoint", place.base, Type::I64);
        let misalignment = self.b.immediate("and", start, CACHE_LINE as u64 - 1);
        let is_aligned = self.b.compare("eq", misalignment, Type::I64.constant(0));
        let streams = self.b.binary("and", pays, is_aligned);
        let stream = |this: &mut Self| this.stream(place.base, elements, data);
        self.fork(streams, Odds::Unknown, stream, |this| {
            this.store_to(place, elements, data)
        });
    }

    fn is_large_and_unread(&mut self, array: u64, bytes_per_thread: u64) -> Operand {
        let sizes = [&self.frame.grid_size[..], &self.frame.block_size].concat();
        let sizes = self.map(&sizes, |this, size| this.extend(size, false));
        let threads = self.merge(&sizes, &|this, a, b| this.b.binary("mul", a, b));
        let least = Type::I64.constant(self.options.streaming_size / bytes_per_thread);
        let mut tests = vec![self.b.compare("uge", threads, least)];
        // The same pointer may be passed as input and as output.
        let mut pointer = |array: u64| {
            let address = self.b.offset(self.frame.params, array as i64);
            self.b.load(Type::I64, address)
        };
        let (output, inputs): (_, Parts) = (
            pointer(array),
            self.arrays.read.iter().map(|&it| pointer(it)).collect(),
        );
        tests.extend(self.map(&inputs, |this, input| this.b.compare("ne", input, output)));
        self.merge(&tests, &|this, a, b| this.b.binary("and", a, b))
    }

    fn stream(&mut self, mut address: Operand, elements: Elements, data: &[Operand]) {
        let (count, piece) = (elements.count as u32, self.piece);
        let in_memory_order: Vec<_> = (0..count * piece)
            .map(|at| at % count * piece + at / count)
            .collect();
        for at in 0..self.pieces() {
            let sources = self.piece_of(data, at);
            for picks in in_memory_order.chunks(piece as usize) {
                let vector = self.pick_from_elements(&sources, picks);
                self.b.stream(address, vector);
                address = self.b.offset(address, vector.ty.size().into());
            }
        }
    }
}
