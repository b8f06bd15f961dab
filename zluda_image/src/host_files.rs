//! Object files and static libraries of the host, which hold device code for a linker.

use crate::{
    Error, Format, Image, Result,
    bytes::{range, rest, until_nul},
    cubin, fatbin,
};

/// Holds the fatbins of units that were compiled with `-rdc`. Other units cannot be linked.
pub const RELOCATABLE_SECTION: &[u8] = b"__nv_relfatbin";
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";
const MEMBER_HEADER_SIZE: usize = 60;

impl<'a> Image<'a> {
    /// The images in an object file. One that was merged from others has several.
    pub fn in_object(object: &'a [u8]) -> Result<Vec<Self>> {
        if !object.starts_with(&cubin::MAGIC) {
            return Err(Error::Malformed("it is not an object file"));
        }
        if cubin::check_header(object).is_ok() {
            return Ok(vec![Self(Format::Cubin(object))]);
        }
        let mut images = Vec::new();
        for (name, mut unread) in cubin::contents(object)? {
            while until_nul(name) == RELOCATABLE_SECTION && !unread.is_empty() {
                let size = fatbin::size(unread)?.max(fatbin::HEADER_SIZE);
                images.push(Self::new(range(unread, 0, size)?)?);
                unread = rest(unread, size)?;
                unread = &unread[unread.iter().take_while(|&&byte| byte == 0).count()..];
            }
        }
        Ok(images)
    }

    /// The images in the objects of a static library.
    pub fn in_library(archive: &'a [u8]) -> Result<Vec<Self>> {
        const DAMAGED: Error = Error::Malformed("it is not a static library");
        let mut unread = archive.strip_prefix(ARCHIVE_MAGIC).ok_or(DAMAGED)?;
        let mut images = Vec::new();
        while !unread.is_empty() {
            let size = str::from_utf8(range(unread, 48, 10)?).ok();
            let size: usize = size.and_then(|it| it.trim().parse().ok()).ok_or(DAMAGED)?;
            let member = range(unread, MEMBER_HEADER_SIZE, size)?;
            if member.starts_with(&cubin::MAGIC) {
                images.extend(Self::in_object(member)?);
            }
            let next = MEMBER_HEADER_SIZE + size.next_multiple_of(2);
            unread = unread.get(next..).unwrap_or_default();
        }
        Ok(images)
    }
}
