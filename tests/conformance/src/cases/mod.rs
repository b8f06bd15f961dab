//! The cases. Unless one is marked `ours` or `two_devices`, its answers are NVIDIA's driver's.

mod allocations;
mod arguments;
mod bad_input;
mod boxes;
mod context_settings;
mod contexts;
mod copies;
mod devices;
mod events;
mod faults;
mod functions;
mod host_memory;
mod images;
mod launches;
mod libraries;
mod modules;
mod pointers;
mod primary_contexts;
mod sets;
mod start;
mod stream_order;
mod streams;
mod two_devices;

use crate::harness::{Case, api::*, cases, checks::*, fixtures::*, gate::*};

pub fn all() -> impl Iterator<Item = &'static Case> {
    [
        start::CASES,
        devices::CASES,
        contexts::CASES,
        context_settings::CASES,
        primary_contexts::CASES,
        events::CASES,
        streams::CASES,
        stream_order::CASES,
        launches::CASES,
        arguments::CASES,
        functions::CASES,
        allocations::CASES,
        pointers::CASES,
        copies::CASES,
        boxes::CASES,
        sets::CASES,
        host_memory::CASES,
        modules::CASES,
        images::CASES,
        libraries::CASES,
        faults::CASES,
        bad_input::CASES,
        two_devices::CASES,
    ]
    .into_iter()
    .flatten()
}
