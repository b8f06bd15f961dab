//! Settings for core dumps.

use super::*;
use CUcoredumpSettings as S;

type Access = fn(S, *mut c_void, *mut usize) -> CUresult;

const OWN: [Access; 2] = [
    |a, b, c| cuCoredumpGetAttribute(a, b, c),
    |a, b, c| cuCoredumpSetAttribute(a, b, c),
];
const GLOBAL: [Access; 2] = [
    |a, b, c| cuCoredumpGetAttributeGlobal(a, b, c),
    |a, b, c| cuCoredumpSetAttributeGlobal(a, b, c),
];

fn pass<T>(access: Access, setting: S, value: &mut T) -> CUresult {
    access(
        setting,
        std::ptr::from_mut(value).cast(),
        &mut size_of::<T>(),
    )
}

#[track_caller]
fn value<T: Default>(access: Access, setting: S) -> T {
    let mut value = T::default();
    ok(pass(access, setting, &mut value));
    value
}

fn file(access: Access) -> String {
    let mut path = [1; 1024];
    ok(pass(access, S::FILE, &mut path));
    text(path.as_ptr())
}

cases!(
    fn each_setting_has_its_size() {
        let size = |access: Access, setting| {
            let mut size = 0;
            (access(S(setting), std::ptr::null_mut(), &mut size) == E::SUCCESS).then_some(size)
        };
        let sizes = |access| {
            (0..9)
                .map(|setting| size(access, setting).unwrap_or(0))
                .collect::<Vec<_>>()
        };
        is(sizes(OWN[0]), vec![0, 1, 1, 1, 0, 1024, 0, 4, 0]);
        is(sizes(GLOBAL[0]), vec![0, 1, 1, 1, 1, 1024, 1024, 4, 0]);
        for access in [OWN, GLOBAL].concat() {
            is(pass(access, S::LIGHTWEIGHT, &mut 0u32), E::INVALID_VALUE);
        }
        elsewhere(|| is(pass(OWN[0], S::LIGHTWEIGHT, &mut false), E::INVALID_CONTEXT));
    }

    #[alone]
    fn the_old_switches_are_flags() {
        for [get, set] in [OWN, GLOBAL] {
            is(
                (value(get, S::TRIGGER_HOST), value(get, S::GENERATION_FLAGS)),
                (true, 0),
            );
            ok(pass(set, S::LIGHTWEIGHT, &mut true));
            ok(pass(set, S::TRIGGER_HOST, &mut false));
            is(value::<i32>(get, S::GENERATION_FLAGS), 0x3f);
            ok(pass(set, S::GENERATION_FLAGS, &mut 3));
            is(
                [S::LIGHTWEIGHT, S::TRIGGER_HOST].map(|setting| value(get, setting)),
                [false, true],
            );
        }
    }

    #[alone]
    fn a_new_context_takes_the_global_settings() {
        ok(pass(GLOBAL[1], S::FILE, &mut { *b"all\0" }));
        is(file(OWN[0]), String::new());
        let _context = Context::on(0);
        is(file(OWN[0]), "all".into());
        ok(pass(OWN[1], S::FILE, &mut { *b"own\0" }));
        is(
            [OWN[0], GLOBAL[0]].map(file),
            ["own", "all"].map(String::from),
        );
    }

    #[ours]
    fn a_callback_is_deregistered_once_by_its_own_kind() {
        extern "C" fn ignore(_: *mut c_void, _: c_int, _: CUdevice) {}
        let start: CUcoredumpCallbackHandle =
            get(|handle| cuCoredumpRegisterStartCallback(Some(ignore as _), NULL, handle));
        let end: CUcoredumpCallbackHandle =
            get(|handle| cuCoredumpRegisterCompleteCallback(Some(ignore as _), NULL, handle));
        is(
            cuCoredumpRegisterStartCallback(None, NULL, ANY),
            E::INVALID_VALUE,
        );
        let (good, bad) = (E::SUCCESS, E::INVALID_VALUE);
        is(
            [end, start, start].map(cuCoredumpDeregisterStartCallback),
            [bad, good, bad],
        );
        is(
            [start, end, end].map(cuCoredumpDeregisterCompleteCallback),
            [bad, good, bad],
        );
    }
);
