//! Modules, linking and occupancy. Both drivers have seen the code before.

use super::Cases;
use crate::{driver::*, fixture::ptx};

pub fn add(cases: &mut Cases) {
    for (kernels, size) in [(1, "1 kernel"), (200, "200 kernels")] {
        cases.add(
            format!("module: load, look up and unload, {size}"),
            move |fixture| {
                let text = ptx(kernels);
                fixture.time(|| {
                    let module = get(|module| cuModuleLoadData(module, text.as_ptr().cast()));
                    get(|kernel| cuModuleGetFunction(kernel, module, c"count0".as_ptr()));
                    cuModuleUnload(module);
                })
            },
        );
        cases.add(format!("module: link, {size}"), move |fixture| {
            let text = ptx(kernels);
            let (start, size) = (text.as_ptr() as _, text.count_bytes() + 1);
            fixture.time(|| {
                let linker = get(|linker| cuLinkCreate_v2(0, null_mut(), null_mut(), linker));
                let (kind, name) = (CUjitInputType::INPUT_PTX, c"unit".as_ptr());
                cuLinkAddData_v2(linker, kind, start, size, name, 0, null_mut(), null_mut());
                cuLinkComplete(linker, &mut null_mut(), &mut 0);
                cuLinkDestroy(linker);
            })
        });
    }
    cases.add("module: load, launch once and unload", |fixture| {
        let text = ptx(1);
        fixture.time_launches(1, || {
            let module = get(|module| cuModuleLoadData(module, text.as_ptr().cast()));
            let kernel = get(|kernel| cuModuleGetFunction(kernel, module, c"count0".as_ptr()));
            fixture.launch(kernel, 0, fixture.stream);
            cuStreamSynchronize(fixture.stream);
            cuModuleUnload(module);
        })
    });
    cases.add("module: look up a kernel again", |fixture| {
        let find = |kernel| cuModuleGetFunction(kernel, fixture.module, c"count0".as_ptr());
        fixture.time(|| assert_eq!(get(find), fixture.kernel))
    });
    cases.add("occupancy: blocks for a multiprocessor", |fixture| {
        let ask =
            |blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, fixture.kernel, 256, 0);
        fixture.time(|| assert!(get(ask) > 0))
    });
    cases.add("occupancy: the best block size", |fixture| {
        let ask = |size| cuOccupancyMaxPotentialBlockSize(&mut 0, size, fixture.kernel, None, 0, 0);
        fixture.time(|| assert!(get(ask) > 0))
    });
}
