//! Fetches: which texels an instruction reads, and with what weights.

use super::{
    Class, Detail,
    Feature::*,
    Texture,
    axis::{Span, WHOLE, share},
    cube::{self, Projection},
    field,
    filter::{Filter, Sum, Term},
    level::Level,
    texel::{Place, Texel, texels},
};
use crate::{
    builder::{Iteration, Val, Vals},
    ir::*,
};

/// The operands of a fetch. Those that the instruction lacks are zero.
#[derive(Clone, Copy)]
pub struct Request<'b> {
    pub class: Class,
    /// Those of a cube's direction are three.
    pub dimensions: usize,
    pub coordinates: [Val<'b>; 3],
    pub layer: Val<'b>,
    pub offsets: Option<[Val<'b>; 3]>,
    pub detail: Detail<'b>,
}

/// A fetch with its coordinates in fixed point, and on a face if it is from a cube.
struct Fetch<'b> {
    class: Class,
    dimensions: usize,
    coordinates: [Val<'b>; 3],
    offsets: Option<[Val<'b>; 3]>,
    /// The layer, or the first face of the layer's cube.
    slice: Val<'b>,
    face: Val<'b>,
    /// In 256ths of a level.
    detail: Val<'b>,
}

/// Two or four neighbouring texels, row by row.
struct Square<'b> {
    texels: Vec<Texel<'b>>,
    /// Whether each lies beyond a cube's corner.
    is_corner: Vals<'b>,
}

impl<'b> Texture<'b> {
    /// A fetch with integer coordinates, which ignores the sampling modes. Outside the texture it
    /// gives zeros, except that an instruction that names a level clamps its coordinates.
    pub fn fetch(self, request: &Request<'b>, level: Val<'b>) -> Vals<'b> {
        let zeros = || [self.b.i32(0); 4].into();
        let mut place = request.coordinates;
        if request.class == Class::Buffer {
            let is_inside = place[0].below_unsigned(field!(self, size[0]));
            return self.b.branch(is_inside, |is_inside| match is_inside {
                true => self.unfiltered(self.load_from_buffer(place[0])),
                false => zeros(),
            });
        }
        let index = match self.may_have(Mipmapped) {
            true => level.binary(Binary::MinU, field!(self, last_level)),
            false => self.b.i32(0),
        };
        let has_layer = request
            .layer
            .compare(Compare::LeU, field!(self, last_layer));
        let mut is_inside = level.equals(index) & has_layer;
        let level = self.level(index, request.class == Class::Volume);
        for (axis, coordinate) in place.iter_mut().enumerate() {
            if let Some(offsets) = request.offsets {
                *coordinate = *coordinate + offsets[axis];
            }
            if matches!(request.detail, Detail::Level(_)) {
                *coordinate = coordinate.min(level.size[axis] - 1).max(0);
            }
            is_inside = is_inside & coordinate.below_unsigned(level.size[axis]);
        }
        place[2] = place[2] + request.layer;
        self.b.branch(is_inside, |is_inside| match is_inside {
            true => self.unfiltered(self.load(&level, &[place])[0]),
            false => zeros(),
        })
    }

    /// A fetch with float coordinates.
    pub fn sample(self, request: &Request<'b>) -> Vals<'b> {
        if let (Detail::Gradients(gradients), 2) = (request.detail, request.dimensions)
            && self.may_have(Anisotropic)
        {
            return self.sample_along(request, gradients);
        }
        let fetch = self.prepare(request);
        self.branch(
            Linear | LinearBetweenLevels,
            |this, filters| match filters {
                true => this.filtered(&fetch),
                false => this.nearest(&fetch),
            },
        )
    }

    /// One channel of the four texels that a linear fetch would read, anticlockwise from the
    /// lower left. Each passes through the filter alone.
    pub fn gather(self, request: &Request<'b>, channel: usize) -> Vals<'b> {
        let fetch = self.prepare(request);
        let level = self.level(self.b.i32(0), false);
        let spans = self.spans(&fetch, &level, self.b.pred(true));
        let square = self.square(&fetch, &level, &spans, 0);
        let values = [0, 1, 2, 3].map(|tap| square.texels[tap][channel]);
        self.branch(Fraction | Half | Single, |texture, filters| {
            let filter = Filter { texture, channel };
            let gather = |tap: usize| {
                if !filters {
                    return values[tap];
                }
                let alone = [0, 1, 2, 3].map(|other| self.b.i32(u32::from(other == tap) << 8));
                let weights = cube::share_corner(&alone, &square.is_corner);
                let term = |(value, weight): (_, Val<'b>)| Term {
                    value,
                    weight,
                    is_touched: weight.differs(0),
                };
                let mut terms: Vec<_> = values.into_iter().zip(weights).map(term).collect();
                terms.retain(|term| term.weight.constant() != Some(0));
                filter.finish(filter.add(None, &terms))
            };
            [2, 3, 1, 0].map(gather).into()
        })
    }

    fn prepare(self, request: &Request<'b>) -> Fetch<'b> {
        let zero = self.b.i32(0);
        let layer = request.layer.binary(Binary::MinU, field!(self, last_layer));
        let mut fetch = Fetch {
            class: request.class,
            dimensions: request.dimensions,
            coordinates: [zero; 3],
            offsets: request.offsets,
            slice: layer.unless(request.layer.equals(0), 0),
            face: zero,
            detail: zero,
        };
        let mut detail = request.detail;
        if request.class == Class::Cube {
            let projection = Projection::new(request.coordinates);
            fetch.coordinates = [projection.coordinate(0), projection.coordinate(1), zero];
            (fetch.dimensions, fetch.slice, fetch.face) = (2, fetch.slice * 6, projection.face());
            if let Detail::Gradients(gradients) = &mut detail {
                *gradients = gradients.map(|gradient| projection.gradient(gradient));
            }
        } else {
            for axis in 0..request.dimensions {
                fetch.coordinates[axis] =
                    self.quantize(axis, request.coordinates[axis], request.offsets.is_some());
            }
        }
        fetch.detail = self.level_of_detail(detail, fetch.dimensions);
        fetch
    }

    fn has_two_rows(self, fetch: &Fetch<'b>) -> bool {
        fetch.dimensions > 1 || self.may_have(TwoRows)
    }

    fn spans(self, fetch: &Fetch<'b>, level: &Level<'b>, linear: Val<'b>) -> [Span<'b>; 3] {
        [0, 1, 2].map(|axis| match axis {
            1 if !self.has_two_rows(fetch) => Span::at(self.b.i32(0)),
            2 if fetch.class != Class::Volume => Span::at(fetch.slice + fetch.face),
            _ => {
                let offset = fetch.offsets.map(|offsets| offsets[axis]);
                self.span(level, axis, fetch.coordinates[axis], offset, linear)
            }
        })
    }

    fn nearest(self, fetch: &Fetch<'b>) -> Vals<'b> {
        let level = self.level(
            (fetch.detail + WHOLE / 2) >> 8,
            fetch.class == Class::Volume,
        );
        let [x, y, z] = self
            .spans(fetch, &level, self.b.pred(false))
            .map(|span| span.taps[0]);
        let texel = self.load(&level, &[[x.index, y.index, z.index]])[0];
        self.unfiltered(self.or_border(texel, x.is_border | y.is_border | z.is_border))
    }

    fn filtered(self, fetch: &Fetch<'b>) -> Vals<'b> {
        let whole = self.b.i32(WHOLE as u32);
        let nearest = (fetch.detail + WHOLE / 2) >> 8;
        let sums = if self.may_have(LinearBetweenLevels) {
            let detail = fetch
                .detail
                .unless(!self.has(LinearBetweenLevels), nearest << 8);
            self.add_two_levels(fetch, detail)
        } else {
            self.add_level(fetch, nearest, whole, None)
        };
        let finish = |(channel, sum)| self.filter(channel).finish(sum);
        sums.into_iter().enumerate().map(finish).collect()
    }

    fn filter(self, channel: usize) -> Filter<'b> {
        Filter {
            texture: self,
            channel,
        }
    }

    /// A loop, so that the code is there once, and the second level is read only if it counts.
    fn add_two_levels(self, fetch: &Fetch<'b>, detail: Val<'b>) -> [Sum<'b>; 4] {
        let sums = |parts: &[Val<'b>]| {
            [0, 1, 2, 3].map(|channel| Sum::from_parts(&parts[channel * Sum::PARTS..]))
        };
        let (finer, coarser_weight) = (detail >> 8, detail & (WHOLE - 1));
        let nothing = Sum::zero(self.b);
        let mut initial: Vals = [finer, detail.literal(WHOLE) - coarser_weight][..].into();
        initial.extend([nothing; 4].into_iter().flat_map(Sum::parts));
        sums(&self.b.repeat(&initial, |state| {
            let (level, weight) = (state[0], state[1]);
            let added = self.add_level(fetch, level, weight, Some(sums(&state[2..])));
            let yields: Vals = added.into_iter().flat_map(Sum::parts).collect();
            Iteration {
                repeat: level.equals(finer) & coarser_weight.differs(0),
                next: [&[level + 1, coarser_weight], &yields[..]].concat().into(),
                yields,
            }
        }))
    }

    /// The weight is shared between slices, then columns, then rows, rounding each time.
    fn add_level(
        self,
        fetch: &Fetch<'b>,
        level: Val<'b>,
        weight: Val<'b>,
        earlier: Option<[Sum<'b>; 4]>,
    ) -> [Sum<'b>; 4] {
        let is_volume = fetch.class == Class::Volume;
        let level = self.level(level, is_volume);
        let spans = self.spans(fetch, &level, self.has(Linear));
        let add_slice = |earlier: Option<[Sum<'b>; 4]>, slice: usize| {
            let square = self.square(fetch, &level, &spans, slice);
            let weight = share(weight, &spans[2], false)[slice];
            let [left, right] = share(weight, &spans[0], true);
            let (left, right) = (share(left, &spans[1], false), share(right, &spans[1], true));
            let weights = [left[0], right[0], left[1], right[1]];
            let weights = cube::share_corner(&weights, &square.is_corner);
            [0, 1, 2, 3].map(|channel| {
                let term = |(tap, texel): (usize, &Texel<'b>)| Term {
                    value: texel[channel],
                    weight: weights[tap],
                    is_touched: spans[0].touches(tap % 2)
                        & spans[1].touches(tap / 2)
                        & weight.differs(0)
                        & !square.is_corner[tap],
                };
                let terms: Vec<_> = square.texels.iter().enumerate().map(term).collect();
                self.filter(channel)
                    .add(earlier.map(|sums| sums[channel]), &terms)
            })
        };
        let front = add_slice(earlier, 0);
        if is_volume {
            add_slice(Some(front), 1)
        } else {
            front
        }
    }

    fn square(
        self,
        fetch: &Fetch<'b>,
        level: &Level<'b>,
        [columns, rows, slices]: &[Span<'b>; 3],
        slice: usize,
    ) -> Square<'b> {
        let count = if self.has_two_rows(fetch) { 4 } else { 2 };
        let taps = |tap: usize| {
            [
                columns.taps[tap % 2],
                rows.taps[tap / 2],
                slices.taps[slice],
            ]
        };
        let is_seamless = self.has(Seamless) & self.b.pred(fetch.class == Class::Cube);
        // Each tap's place, and whether it is beyond a corner.
        let located = texels(&self.b.branch(is_seamless, |is_seamless| {
            let locate = |tap: usize| {
                if !is_seamless {
                    let [x, y, z] = taps(tap).map(|tap| tap.index);
                    return [x, y, z, self.b.pred(false)];
                }
                let steps = [tap as i64 % 2, tap as i64 / 2];
                let ([x, y, face], is_corner) =
                    cube::seamless_tap([columns, rows], steps, fetch.face, level.size[0]);
                [x, y, fetch.slice + face, is_corner]
            };
            (0..4).flat_map(locate).collect()
        }));
        let places: Vec<Place> = located.iter().map(|&[x, y, z, _]| [x, y, z]).collect();
        let loaded = self.load(level, &places[..count]).into_iter().enumerate();
        let bordered = loaded.map(|(tap, texel)| {
            let [x, y, z] = taps(tap).map(|tap| tap.is_border);
            self.or_border(texel, x | y | z)
        });
        Square {
            texels: bordered.collect(),
            is_corner: located.iter().map(|tap| tap[3]).collect(),
        }
    }
}
