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
        &[Vulkan, Lavapipe],
        "mappings::a_peer_is_given_access_by_itself",
        "Vulkan devices share no memory",
    ),
    (
        &[Vulkan, Lavapipe, Hip, Ze],
        "mappings::memory_on_the_host_serves_both_sides",
        "the backend maps only device memory",
    ),
    (
        &[Vulkan, Lavapipe, Hip, Ze],
        "shared_pools::a_pool_on_the_host_shares_its_allocations",
        "the backend exports only device memory",
    ),
    (
        &[Lavapipe, Hip],
        "virtual_memory::a_reservation_may_be_larger_than_the_memory",
        "lavapipe has 2 GiB for them, and ROCm 6.3 backs them with the host's memory",
    ),
    (
        &[Ze],
        "mappings::one_allocation_shows_at_several_addresses",
        "Intel's driver gives memory one address at a time",
    ),
    (
        &[Ze],
        "sharing::only_memory_that_asked_for_it_gets_a_descriptor",
        "Intel's driver exports no physical memory",
    ),
    (
        &[Ze],
        "sharing::a_descriptor_keeps_memory_by_itself",
        "Intel's driver exports no physical memory",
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
