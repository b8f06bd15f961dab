//! Where one of our backends is known to differ from NVIDIA's driver.
//!
//! These cases still run, and one that passes fails the suite until it is taken off the list.

use crate::harness::Driver::{self, *};

const KNOWN_FAILURES: &[(&[Driver], &str, &str)] = &[
    (
        &[Vulkan],
        "host_memory::kernels_reach_registered_memory",
        "the backend cannot import the program's own pages",
    ),
    (
        &[Vulkan],
        "two_devices::kernels_reach_a_peers_memory",
        "Vulkan devices share no memory",
    ),
];

pub fn reason(driver: Driver, case: &str) -> Option<&'static str> {
    let known = KNOWN_FAILURES
        .iter()
        .find(|(on, name, _)| on.contains(&driver) && *name == case);
    known.map(|&(.., reason)| reason)
}
