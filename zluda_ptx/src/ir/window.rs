//! Generic pointers. A pointer into a space that is addressed by offset has that offset in its
//! low half, and in its high half a tag that no real address has.

use super::Space;

pub const WINDOWS: [(Space, u32); 3] = [
    (Space::Shared, 0x7f00_0001),
    (Space::Local, 0x7f00_0002),
    (Space::Param, 0x7f00_0003),
];

pub fn tag(space: Space) -> Option<u32> {
    let window = WINDOWS.iter().find(|window| window.0 == space)?;
    Some(window.1)
}

/// The space that a generic pointer with this high half points into.
pub fn space(tag: u32) -> Space {
    let window = WINDOWS.iter().find(|window| window.1 == tag);
    window.map_or(Space::Global, |window| window.0)
}
