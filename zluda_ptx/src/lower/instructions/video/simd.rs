//! The SIMD video instructions, on two halves or four bytes.

use super::*;

impl<'a> Lowerer<'a> {
    pub(super) fn simd_video(&mut self, video: &Video, count: u32) -> Result<()> {
        let (bits, accumulates) = (32 / count, self.flag("add"));
        let [(to, mask), (x, x_selector), (y, y_selector), (rest, _)] =
            self.operands::<4>()?.each_ref().map(selected);
        let words = [self.read(&x, Scalar::B32)?, self.read(&y, Scalar::B32)?];
        let mut result = self.read(&rest, Scalar::B32)?;
        let picks = |selector, first| {
            positions(selector, count, first, 2 * count)
                .filter(|picks| picks.len() == count as usize)
        };
        let (Some(written), Some(xs), Some(ys)) = (
            positions(mask, count, 0, count),
            picks(x_selector, 0),
            picks(y_selector, count),
        ) else {
            return self.invalid("a selector does not suit the instruction");
        };
        let part = |position: u32, signed| {
            let word = words[(position / count) as usize];
            (word >> i64::from(position % count * bits)).extend_from(bits, signed)
        };
        for index in written {
            let x = part(xs[index as usize], video.signed[1]);
            let y = part(ys[index as usize], video.signed[2]);
            let Some(exact) = video.apply(x, y) else {
                return self.unsupported();
            };
            let value = if video.saturates {
                clamp(exact, bits, video.signed[0])
            } else {
                exact
            };
            result = if accumulates {
                result + value
            } else {
                merge(result, value, index * bits, bits)
            };
        }
        self.write(&to, Scalar::B32, result)
    }
}

/// The positions below `limit` that a selector lists, lowest first; by default `count` from `first`.
fn positions(selector: Option<&str>, count: u32, first: u32, limit: u32) -> Option<Vec<u32>> {
    let Some(selector) = selector else {
        return Some((first..first + count).collect());
    };
    let digits = selector.strip_prefix(if count == 2 { 'h' } else { 'b' })?;
    digits
        .chars()
        .rev()
        .map(|digit| digit.to_digit(limit))
        .collect()
}
