//! Runs a case on the host, and compares the interpreter's results with it.

use crate::{
    device::{Device, region},
    inputs::*,
};
use amdgpu_interpreter::Counts;
use libloading::Library;
use std::collections::BTreeMap;

/// As in kernels/report.h.
#[derive(Clone, Copy)]
#[repr(C)]
struct Report {
    bits: u64,
    line: u32,
    width: u32,
    fraction_bits: u32,
    ulps: u32,
}

impl Report {
    fn accepts(&self, bits: u64) -> bool {
        let sign = 1 << (self.width - 1);
        let nan =
            |bits: u64| self.fraction_bits > 0 && bits & !sign > sign - (1 << self.fraction_bits);
        match nan(self.bits) {
            true => nan(bits),
            false => !nan(bits) && bits.abs_diff(self.bits) <= self.ulps.into(),
        }
    }
}

type Reports = Vec<Vec<Report>>;
type Record = extern "C" fn(&mut Reports, u32, &Report);

extern "C" fn record(reports: &mut Reports, thread: u32, report: &Report) {
    reports[thread as usize].push(*report);
}

pub struct Expected {
    /// Of each thread.
    reports: Reports,
    common: Vec<u64>,
}

impl Expected {
    pub fn new(host: &Library, case: &str) -> Self {
        type Entry = unsafe extern "C" fn(*const [Input; 3], *mut u64, Record, *mut Reports);
        let (mut reports, mut common) = (vec![Vec::new(); THREADS], vec![0; COMMON_WORDS]);
        // SAFETY: this is the signature in kernels/on_host.h.
        unsafe {
            let entry = host.get::<Entry>(case.as_bytes()).unwrap();
            entry(
                INPUTS.as_ptr(),
                common.as_mut_ptr(),
                record,
                &raw mut reports,
            );
        }
        Expected { reports, common }
    }

    /// On failure, gives the first difference for each line of the source.
    pub fn compare(&self, device: &Device, case: &str, group_size: u16) -> Result<Counts, String> {
        const UNWRITTEN: u64 = 0x5555_5555_5555_5555;
        let rows = self.reports.iter().map(Vec::len).max().unwrap_or(0) + 1;
        let (mut reports, mut common) = (vec![UNWRITTEN; rows * THREADS], vec![0u64; COMMON_WORDS]);
        let regions = [
            region(&INPUTS[..], false),
            region(&raw mut common[..], true),
            region(&raw mut reports[..], true),
        ];
        let dispatch = device.dispatch(case, group_size);
        // SAFETY: the vectors outlive the launch.
        let counts =
            unsafe { device.launch(dispatch, &regions.map(|region| region.start), &regions) };
        let counts = counts.map_err(|stop| stop.to_string())?;

        let mut differences = BTreeMap::new();
        for (thread, expected) in self.reports.iter().enumerate() {
            let mut actual = reports[thread..].iter().step_by(THREADS);
            for (Report { line, bits, .. }, actual) in expected
                .iter()
                .zip(&mut actual)
                .filter(|(report, bits)| !report.accepts(**bits))
            {
                let describe =
                    || format!("line {line}: thread {thread} has {actual:#x}, not {bits:#x}");
                differences.entry(*line).or_insert_with(describe);
            }
            if actual.next() != Some(&UNWRITTEN) {
                differences.insert(0, format!("thread {thread} checks too many values"));
            }
        }
        if let Some(index) = (0..COMMON_WORDS).find(|&index| common[index] != self.common[index]) {
            let (actual, expected) = (common[index], self.common[index]);
            differences.insert(
                u32::MAX,
                format!("common[{index}] is {actual:#x}, not {expected:#x}"),
            );
        }
        match differences.is_empty() {
            true => Ok(counts),
            false => Err(Vec::from_iter(differences.into_values()).join("\n    ")),
        }
    }
}
