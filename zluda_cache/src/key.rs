//! Digests of values.

use std::{
    fmt,
    hash::{Hash, Hasher},
    io::{BufWriter, Write},
};

/// Stands for a value, within one build of the library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

pub(crate) const CHECKSUM_SIZE: usize = blake3::OUT_LEN;

impl Key {
    pub fn of(value: impl Hash) -> Self {
        let mut digest = blake3::Hasher::new();
        value.hash(&mut Feed(BufWriter::with_capacity(16 << 10, &mut digest)));
        Self(digest.finalize().into())
    }

    /// Fits these bytes under this key alone.
    pub(crate) fn checksum(self, bytes: &[u8]) -> [u8; CHECKSUM_SIZE] {
        blake3::keyed_hash(&self.0, bytes).into()
    }

    /// Whether a file's name starts as those of entries do.
    pub(crate) fn starts(name: &[u8]) -> bool {
        name.first_chunk::<64>()
            .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

/// Gathers the small pieces that `Hash` gives, since BLAKE3 is fast on large ones.
struct Feed<'a>(BufWriter<&'a mut blake3::Hasher>);

impl Hasher for Feed<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).expect("hashing cannot fail");
    }

    fn finish(&self) -> u64 {
        unreachable!("values only write to a hasher")
    }
}
