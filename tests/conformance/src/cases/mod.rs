//! The cases. Unless one is marked `ours` or `two_devices`, its answers are NVIDIA's driver's.

mod allocations;
mod arguments;
mod arrays;
mod bad_input;
mod batches;
mod boxes;
mod captures;
mod context_settings;
mod contexts;
mod cooperation;
mod copies;
mod core_dumps;
mod deferred_arrays;
mod device_heap;
mod devices;
mod events;
mod faults;
mod functions;
mod graph_launches;
mod graph_memory;
mod graphs;
mod hardware;
mod host_memory;
mod images;
mod launches;
mod libraries;
mod linking;
mod mappings;
mod modules;
mod narrow;
mod notices;
mod pointers;
mod pools;
mod primary_contexts;
mod races;
mod recaptures;
mod reliability;
mod replays;
mod sets;
mod shared_events;
mod shared_pools;
mod sharing;
mod start;
mod stream_order;
mod streams;
mod texture_references;
mod textures;
mod two_devices;
mod vendors;
mod versions;
mod virtual_memory;
mod waits;
mod words;

use crate::harness::{Case, api::*, cases, checks::*, fixtures::*, gate::*, process::*};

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
        cooperation::CASES,
        races::CASES,
        device_heap::CASES,
        arguments::CASES,
        functions::CASES,
        allocations::CASES,
        pointers::CASES,
        copies::CASES,
        boxes::CASES,
        sets::CASES,
        arrays::CASES,
        textures::CASES,
        texture_references::CASES,
        host_memory::CASES,
        modules::CASES,
        images::CASES,
        libraries::CASES,
        linking::CASES,
        batches::CASES,
        waits::CASES,
        words::CASES,
        pools::CASES,
        virtual_memory::CASES,
        mappings::CASES,
        sharing::CASES,
        shared_pools::CASES,
        shared_events::CASES,
        graphs::CASES,
        graph_launches::CASES,
        replays::CASES,
        graph_memory::CASES,
        captures::CASES,
        notices::CASES,
        versions::CASES,
        core_dumps::CASES,
        deferred_arrays::CASES,
        hardware::CASES,
        narrow::CASES,
        recaptures::CASES,
        faults::CASES,
        bad_input::CASES,
        two_devices::CASES,
        reliability::load::CASES,
        reliability::endurance::CASES,
        reliability::host::CASES,
        reliability::troubles::CASES,
        reliability::handles::CASES,
        reliability::limits::CASES,
        vendors::queues::CASES,
        vendors::memory::CASES,
        vendors::hip::CASES,
        vendors::level_zero::CASES,
    ]
    .into_iter()
    .flatten()
}
