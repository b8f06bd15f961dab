//! `CUDA_VISIBLE_DEVICES`.

use zluda_core::{Error, Result, ensure};

/// The indices that a list names, up to its first entry that names no device.
pub fn select(list: &str, uuids: &[[u8; 16]]) -> Result<Vec<usize>> {
    let mut visible = Vec::new();
    for index in list.split(',').map_while(|entry| find(entry.trim(), uuids)) {
        ensure(!visible.contains(&index), Error::INVALID_DEVICE)?;
        visible.push(index);
    }
    ensure(!visible.is_empty(), Error::NO_DEVICE)?;
    Ok(visible)
}

/// An entry is an index, or `GPU-` and enough of a UUID to tell it from the others.
fn find(entry: &str, uuids: &[[u8; 16]]) -> Option<usize> {
    let entry = entry.to_ascii_lowercase();
    let Some(prefix) = entry.strip_prefix("gpu-") else {
        let digits = entry
            .split(|character: char| !character.is_ascii_digit())
            .next()?;
        return digits.parse().ok().filter(|&index| index < uuids.len());
    };
    let prefix = prefix.replace('-', "");
    let mut matches = (0..uuids.len()).filter(|&index| {
        format!("{:032x}", u128::from_be_bytes(uuids[index])).starts_with(&prefix)
    });
    matches
        .next()
        .filter(|_| !prefix.is_empty() && matches.next().is_none())
}
