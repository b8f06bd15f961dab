//! Estimates the loads and stores that code needs for want of vector registers.

use super::isa::Isa;
use rustc_hash::{FxHashMap, FxHashSet};
use zluda_ptx::ir::{Statement, Value, walk};

/// A store counts double, as CPUs do half as many in a cycle.
const STORE: u32 = 2;

/// Counts loads, supposing that the least recently used values are spilled.
///
/// `size` gives the registers that a value takes. A loop passes what it carries as `inputs` and
/// `outputs`; any other value from outside starts in memory.
pub fn traffic<'a>(
    code: impl IntoIterator<Item = &'a Statement>,
    [inputs, outputs]: [&[Value]; 2],
    size: impl Fn(Value) -> u32,
    isa: Isa,
) -> u32 {
    let mut steps: Vec<(Vec<Value>, &[Value])> = vec![(Vec::new(), inputs)];
    walk(code, &mut |it| {
        steps.push((it.operands().collect(), it.results()))
    });
    let reads = steps
        .iter()
        .enumerate()
        .flat_map(|(at, step)| step.0.iter().map(move |&it| (it, at)));
    let last_use: FxHashMap<_, _> = reads
        .chain(outputs.iter().map(|&it| (it, usize::MAX)))
        .collect();

    let (mut resident, mut in_memory, mut loads) = (Vec::new(), FxHashSet::default(), 0);
    for (at, (reads, results)) in steps.iter().enumerate() {
        for &value in reads.iter().filter(|&&it| size(it) > 0) {
            match resident.iter().position(|&it| it == value) {
                Some(place) => _ = resident.remove(place),
                None => {
                    in_memory.insert(value);
                    loads += size(value);
                }
            }
            resident.extend((last_use[&value] > at).then_some(value));
        }
        resident.extend(results.iter().filter(|&&it| size(it) > 0));
        while resident.iter().map(|&it| size(it)).sum::<u32>() > isa.registers() - 2 {
            let spilled = resident.remove(0);
            loads += STORE * size(spilled) * u32::from(in_memory.insert(spilled));
        }
    }
    loads
}
