//! Allocation of each kind, and questions about pointers.

use super::{Cases, LARGE, SMALL, size_name};
use crate::{driver::*, fixture::Fixture};

pub fn add(cases: &mut Cases) {
    for size in [SMALL, LARGE] {
        let name = |what| format!("memory: {what}, {}", size_name(size));
        cases
            .add(name("allocate and free"), move |fixture| {
                fixture.time(|| cuMemFree_v2(get(|address| cuMemAlloc_v2(address, size))))
            })
            .aim_at(10.0);
        cases.add(name("the same, pinned"), move |fixture| {
            fixture.time(|| cuMemFreeHost(get(|address| cuMemHostAlloc(address, size, 0))))
        });
        cases.add(name("the same, managed"), move |fixture| {
            let flags = CUmemAttach_flags::GLOBAL.0;
            fixture.time(|| cuMemFree_v2(get(|address| cuMemAllocManaged(address, size, flags))))
        });
        cases.add(name("the same, from a pool"), move |fixture| {
            let stream = fixture.stream;
            fixture.time(|| cuMemFreeAsync(get(|it| cuMemAllocAsync(it, size, stream)), stream))
        });
        cases.add(name("register and unregister"), move |fixture| {
            let mut memory = vec![1u8; size];
            let start = memory.as_mut_ptr().cast();
            fixture.time(|| {
                cuMemHostRegister_v2(start, size, 0);
                cuMemHostUnregister(start);
            })
        });
    }
    for size in [2 << 20, LARGE] {
        let name = format!("memory: reserve, create, map and undo, {}", size_name(size));
        cases.add(name, move |fixture| virtual_memory(fixture, size));
    }
    cases.add("memory: a pointer's attribute", |fixture| {
        let address = get(|address| cuMemAlloc_v2(address, SMALL));
        let read = |kind: *mut CUmemorytype| {
            cuPointerGetAttribute(kind.cast(), CUpointer_attribute::MEMORY_TYPE, address);
        };
        let time = fixture.time(|| assert_eq!(get(read), CUmemorytype::DEVICE));
        cuMemFree_v2(address);
        time
    });
    cases.add("memory: how much is free", |fixture| {
        fixture.time(|| cuMemGetInfo_v2(&mut 0, &mut 0))
    });
}

fn virtual_memory(fixture: &Fixture, size: usize) -> Option<f64> {
    let mut properties: CUmemAllocationProp = zeroed();
    properties.type_ = CUmemAllocationType::PINNED;
    properties.location.type_ = CUmemLocationType::DEVICE;
    let access = CUmemAccessDesc {
        location: properties.location,
        flags: CUmemAccess_flags::READWRITE,
    };
    let step = || {
        let address = get(|address| cuMemAddressReserve(address, size, 0, 0, 0));
        let pages = get(|pages| cuMemCreate(pages, size, &properties, 0));
        cuMemMap(address, size, 0, pages, 0);
        cuMemSetAccess(address, size, &access, 1);
        cuMemUnmap(address, size);
        cuMemRelease(pages);
        cuMemAddressFree(address, size);
    };
    let is_offered = fixture.has(CUdevice_attribute::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);
    is_offered.then(|| fixture.time(step))
}
