//! The rule by which `cuGetProcAddress` picks among the variants of a function.

use crate::{CUdriverProcAddressQueryResult as Miss, c_int};

/// Finds the variant that a CUDA version means, in a table that is sorted by name. `describe` gives
/// a row's name and version, and whether it is a per-thread twin.
pub fn find_variant<'a, Row>(
    table: &'a [Row],
    describe: impl Fn(&Row) -> (&str, c_int, bool),
    name: &[u8],
    version: c_int,
    per_thread: bool,
) -> Result<&'a Row, Miss> {
    let first = table.partition_point(|row| describe(row).0.as_bytes() < name);
    let rows = table[first..].iter().map(|row| (describe(row), row));
    let named = rows.take_while(|((other, ..), _)| other.as_bytes() == name);
    named.clone().next().ok_or(Miss::SYMBOL_NOT_FOUND)?;
    let per_thread = per_thread && named.clone().any(|((.., is_twin), _)| is_twin);
    named
        .filter(|&((_, since, is_twin), _)| since <= version && is_twin == per_thread)
        .max_by_key(|&((_, since, _), _)| since)
        .map(|(_, row)| row)
        .ok_or(Miss::VERSION_NOT_SUFFICIENT)
}
