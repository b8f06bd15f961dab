//! `CUDA_VISIBLE_DEVICES`.

use super::variable;
use std::env;
use zluda_core::{Error, Result, ensure};

const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

/// More GPUs than one machine has.
const MOST_HIP_DEVICES: usize = 128;

pub fn list() -> Option<String> {
    Some(env::var_os(VARIABLE)?.to_string_lossy().into_owned())
}

/// HIP applies the list itself, or its own variable in place of it, and applying it twice would
/// pick other devices. But HIP reads only plain indices as CUDA does, and knows nothing of copies.
pub fn is_left_to_hip() -> bool {
    let is_plain = |list: String| {
        let entries: Vec<_> = list.split(',').collect();
        entries.iter().enumerate().all(|(position, entry)| {
            let is_index = entry
                .parse::<u8>()
                .is_ok_and(|index| index.to_string() == *entry);
            is_index && !entries[..position].contains(entry)
        })
    };
    variable("HIP_VISIBLE_DEVICES").is_some()
        || variable("ZLUDA_DEVICE_COPIES").is_none() && list().is_none_or(is_plain)
}

/// Shows HIP a list of all devices while it starts, unless the list is left to it.
pub fn before_hip_starts<T>(start: impl FnOnce() -> T) -> T {
    let Some(list) = env::var_os(VARIABLE).filter(|_| !is_left_to_hip()) else {
        return start();
    };
    let all: Vec<_> = (0..MOST_HIP_DEVICES)
        .map(|index| index.to_string())
        .collect();
    // SAFETY: the variable exists, so the C library only swaps a pointer and frees nothing. A thread
    // that reads it meanwhile gets one value or the other.
    let set = |value: &std::ffi::OsStr| unsafe { env::set_var(VARIABLE, value) };
    set(all.join(",").as_ref());
    let started = start();
    set(&list);
    started
}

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
