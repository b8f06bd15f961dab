//! Generic pointers. A pointer into a space that is addressed by offset has that offset in its
//! low half, and in its high half a tag that no real address has.

use super::Space;

pub const WINDOWS: [(Space, u32); 3] = [
    (Space::Shared, 0x7f10_0001),
    (Space::Local, 0x7f20_0002),
    (Space::Param, 0x7f30_0003),
];

/// Less than half the way from one window to the next.
const REACH: u64 = 1 << 50;

/// The window that a constant is reckoned from. Folding can move the constant part of an address
/// out of its window, as in `(start - 8) + index`.
pub fn near(constant: u64) -> Option<Space> {
    let is_near = |tag: u32| constant.abs_diff(u64::from(tag) << 32) < REACH;
    Some(WINDOWS.iter().find(|window| is_near(window.1))?.0)
}

/// Whether a constant is too large for an address or an offset, and so may be made of tags.
pub fn may_hold_tags(constant: u64) -> bool {
    (constant as i64).unsigned_abs() >= REACH
}

pub fn tag(space: Space) -> Option<u32> {
    let window = WINDOWS.iter().find(|window| window.0 == space)?;
    Some(window.1)
}

/// The space that a generic pointer with this high half points into.
pub fn space(tag: u32) -> Space {
    let window = WINDOWS.iter().find(|window| window.1 == tag);
    window.map_or(Space::Global, |window| window.0)
}
