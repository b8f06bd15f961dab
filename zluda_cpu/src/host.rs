//! The size of the machine.

use std::sync::LazyLock;

/// As many as the process may use, by its affinity and its control group.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

pub fn physical_memory() -> u64 {
    system_value(libc::_SC_PHYS_PAGES) * system_value(libc::_SC_PAGESIZE)
}

pub fn last_level_cache_size() -> u64 {
    static SIZE: LazyLock<u64> = LazyLock::new(|| {
        let levels = [libc::_SC_LEVEL2_CACHE_SIZE, libc::_SC_LEVEL3_CACHE_SIZE];
        levels.map(system_value).into_iter().fold(1 << 20, u64::max)
    });
    *SIZE
}

/// Output of this size, with as much input, pushes itself out of the cache.
pub fn streaming_size() -> u64 {
    last_level_cache_size() / 2
}

fn system_value(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` takes any number.
    unsafe { libc::sysconf(name) }.max(0) as u64
}
