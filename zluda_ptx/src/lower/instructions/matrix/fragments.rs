//! `wmma.load` and `wmma.store`. PTX leaves the layout of a fragment open, but programs lean on it,
//! so it is the one that NVIDIA's GPUs have had since Ampere.

use super::*;

/// One of a product's matrices. A *line* is what a quad shares: a row or a column.
struct Fragment {
    element: Element,
    /// How many tiles lie across the lines, and along them.
    size: [usize; 2],
    /// How many neighbours a lane holds of each tile.
    run: u32,
    /// The tiles, in the order of their registers.
    order: Vec<[usize; 2]>,
    lines_are_rows: bool,
}

impl Fragment {
    fn new(matrix: &str, shape: Shape, element: Element) -> Option<Fragment> {
        let is_factor = matches!(matrix, "a" | "b");
        // The depth means nothing to the sums.
        let k = if is_factor {
            shape.k
        } else {
            4 * element.per_register() as usize
        };
        let tiles = Shape { k, ..shape }.tiles(element.per_register())?;
        let (size, index): (_, fn(Tiles, usize, usize) -> usize) = match matrix {
            _ if !is_factor => ([tiles.rows, tiles.columns], Tiles::sum),
            _ if (matrix == "a") != shape.is_transposed() => {
                ([tiles.rows, tiles.depth], Tiles::left)
            }
            _ => ([tiles.columns, tiles.depth], Tiles::right),
        };
        let mut order: Vec<_> = (0..size[0] * size[1])
            .map(|tile| [tile / size[1], tile % size[1]])
            .collect();
        order.sort_by_key(|&[across, along]| index(tiles, across, along));
        (is_factor || element.bits() >= 16).then_some(Fragment {
            element,
            size,
            run: if is_factor { element.per_register() } else { 2 },
            order,
            lines_are_rows: if is_factor {
                matrix == "a"
            } else {
                !shape.is_transposed()
            },
        })
    }

    fn registers_per_tile(&self) -> usize {
        (self.run / self.element.per_register()) as usize
    }

    /// The stride of a matrix with no gaps.
    fn least_stride(&self, lines_are_whole: bool) -> u32 {
        match lines_are_whole {
            true => self.size[1] as u32 * 4 * self.run,
            false => self.size[0] as u32 * 8,
        }
    }

    /// The addresses of the lane's runs if lines lie whole in memory, or else of all its elements.
    fn addresses<'b>(
        &self,
        start: Val<'b>,
        stride: Val<'b>,
        lines_are_whole: bool,
    ) -> Vec<Val<'b>> {
        let (bits, run) = (i64::from(self.element.bits()), i64::from(self.run));
        let widened = |x: Val<'b>| x.resize(start.ty(), false);
        let bytes = |count: Val<'b>| {
            if bits < 8 {
                (count * bits) >> 3
            } else {
                count * (bits / 8)
            }
        };
        let pitch = bytes(widened(stride));
        let offset = |line: Val<'b>, along: Val<'b>| match lines_are_whole {
            true => line * pitch + bytes(along),
            false => along * pitch + bytes(line),
        };
        let (quad, place) = quad_and_place(start.builder);
        let own = start + offset(widened(quad), widened(place * run));
        let pieces = if lines_are_whole { 1 } else { run };
        let of_tile = |&[across, along]: &[usize; 2]| {
            let (line, first) = (own.literal(8 * across as i64), 4 * run * along as i64);
            (0..pieces).map(move |piece| own + offset(line, own.literal(first + piece)))
        };
        self.order.iter().flat_map(of_tile).collect()
    }

    /// For a factor, the offset of the row that the lane names when up to four tiles load together.
    fn own_row<'b>(&self, tiles: &[[usize; 2]], stride: Val<'b>, lines_are_whole: bool) -> Val<'b> {
        let (lane, pitch) = (
            stride.builder.lane(),
            stride * i64::from(self.element.bits() / 8),
        );
        let of_tile = |index: usize| {
            let [across, along] = tiles[index].map(|n| n as i64);
            let (down, right) = if lines_are_whole {
                (across, along)
            } else {
                (along, across)
            };
            pitch * (8 * down) + 16 * right
        };
        // The tiles form a line or a square, so each bit of their number is a step.
        let steps = (0..tiles.len().ilog2())
            .map(|bit| (lane >> i64::from(3 + bit) & 1) * (of_tile(1 << bit) - of_tile(0)));
        steps.fold((lane & 7) * pitch, |offset, step| offset + step) + of_tile(0)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn move_fragment(&mut self, stores: bool) -> Result<()> {
        let matrix = self.require_any(if stores { &["d"] } else { &["a", "b", "c"] })?;
        let (shape, element) = (self.take_shape()?, self.take_element()?);
        let Some(fragment) = Fragment::new(matrix, shape, element) else {
            return self.unsupported();
        };
        let lines_are_whole = self.take_row_major()? == fragment.lines_are_rows;
        if !lines_are_whole && element.bits() < 8 {
            return self.unsupported();
        }
        let (first, second, stride) = match &self.instruction().operands[..] {
            [first, second] => (
                first,
                second,
                self.b.i32(fragment.least_stride(lines_are_whole)),
            ),
            [first, second, stride] => (first, second, self.read(stride, Scalar::B32)?),
            _ => return self.invalid("expected 2 or 3 operands"),
        };
        let (registers, address) = if stores {
            (second, first)
        } else {
            (first, second)
        };
        let (space, start) = self.matrix_address(address)?;
        let addresses = fragment.addresses(start, stride, lines_are_whole);

        // An access moves one or two registers, or one of the parts of a register.
        let ty = register_type(element);
        let (bits, together) = match lines_are_whole {
            true => (ty.bits(), fragment.registers_per_tile()),
            false => (element.bits(), 1),
        };
        let (access, parts) = (plain(space, bits), ty.bits() / bits);
        let shifts = || (0..parts).map(|part| i64::from(part * bits));
        let count = fragment.order.len() * fragment.registers_per_tile();
        if stores {
            let registers = self.read_registers(registers, ty, count)?;
            let split = |register: Val<'a>| {
                shifts().map(move |shift| {
                    if shift == 0 {
                        register
                    } else {
                        register >> shift
                    }
                })
            };
            let values: Vals = registers.into_iter().flat_map(split).collect();
            self.as_one_warp(|| {
                for (&address, values) in addresses.iter().zip(values.chunks(together)) {
                    self.b
                        .effect(Op::Store(access), &[&[address], values].concat());
                }
            });
            return Ok(());
        }
        let load = |&address| {
            self.b
                .emit(Op::Load(access), &[address], &vec![ty.ir(); together])
        };
        let join = |parts: &[Val<'a>]| {
            let higher = parts.iter().zip(shifts()).skip(1);
            higher.fold(parts[0], |register, (&part, shift)| {
                register | part << shift
            })
        };
        let is_tiled = element.bits() == 16 || element.bits() == 8 && lines_are_whole;
        let values: Vals = if space == Space::Shared && matrix != "c" && is_tiled {
            let tiles = |tiles: &[[usize; 2]]| {
                let own_row = fragment.own_row(tiles, stride, lines_are_whole);
                self.load_tiles(start + own_row, tiles.len(), !lines_are_whole)
            };
            fragment.order.chunks(4).flat_map(tiles).collect()
        } else {
            let loaded: Vals = self.as_one_warp(|| addresses.iter().flat_map(load).collect());
            loaded.chunks(parts as usize).map(join).collect()
        };
        let is_padded = element == Element::F16 && matrix != "c";
        let filled = values.iter().copied().cycle();
        let filled: Vals = filled
            .take(if is_padded { HALF_FRAGMENT } else { count })
            .collect();
        self.write_registers(registers, ty, &filled)
    }
}
