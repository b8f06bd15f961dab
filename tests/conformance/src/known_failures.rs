//! Where one of our backends is known to differ from NVIDIA's driver.
//!
//! These cases still run, and one that passes fails the suite until it is taken off the list.

use crate::harness::Driver::{self, *};

const KNOWN_FAILURES: &[(&[Driver], &str, &str)] = &[
    (
        &[Vulkan, Lavapipe],
        "host_memory::kernels_reach_registered_memory",
        "the backend cannot import the program's own pages",
    ),
    (
        &[Vulkan, Lavapipe],
        "two_devices::kernels_reach_a_peers_memory",
        "Vulkan devices share no memory",
    ),
    (
        &[Lavapipe],
        "faults::a_store_to_an_unmapped_page_is_an_illegal_address",
        "lavapipe runs kernels in the process, unguarded",
    ),
    (
        &[Cpu, Vulkan, Hip, Ze],
        "faults::a_misaligned_store_is_a_fault",
        "no code checks alignment, since that would slow every access",
    ),
];

pub fn reason(driver: Driver, case: &str) -> Option<&'static str> {
    let known = KNOWN_FAILURES
        .iter()
        .find(|(on, name, _)| on.contains(&driver) && *name == case);
    known.map(|&(.., reason)| reason)
}
