//! The size and kind of the machine.

use std::{
    arch::x86_64::{__cpuid_count, _xgetbv, CpuidResult},
    sync::LazyLock,
};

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

/// All that LLVM goes by in choosing instructions: the model, its features, and the registers that
/// the system saves. Machines may share a cache.
pub fn processor() -> Vec<u32> {
    const SAVES_REGISTERS: u32 = 1 << 27;
    let words = |(leaf, part)| {
        let CpuidResult { eax, ebx, ecx, edx } = __cpuid_count(leaf, part);
        [eax, ebx, ecx, edx]
    };
    let (maker, mut model) = (words((0, 0)), words((1, 0)));
    // This word holds the number of the core that asks.
    model[1] = 0;
    // SAFETY: the bit says that the instruction may be used.
    let saved = (model[2] & SAVES_REGISTERS != 0).then(|| unsafe { _xgetbv(0) } as u32);
    let basic = [(7, 0), (7, 1), (0x24, 0)].into_iter();
    let features = basic
        .filter(|it| it.0 <= maker[0])
        .chain([(0x8000_0001, 0)]);
    let features = features.flat_map(words).chain(saved);
    maker.into_iter().chain(model).chain(features).collect()
}

fn system_value(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` takes any number.
    unsafe { libc::sysconf(name) }.max(0) as u64
}
