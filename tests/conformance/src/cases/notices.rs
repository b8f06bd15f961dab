//! The driver's log, and notices about devices.

use super::{images::*, *};

fn fail() {
    is(cuModuleLoadData(ANY, c_text(BAD_LINE_5)), E::INVALID_PTX);
}

fn dump(position: &mut u32) -> String {
    let (mut buffer, mut size) = ([0; 25_600], 25_600);
    ok(cuLogsDumpToMemory(
        position,
        buffer.as_mut_ptr(),
        &mut size,
        0,
    ));
    is(text(buffer.as_ptr()).len(), size);
    text(buffer.as_ptr())
}

cases!(
    fn the_log_gives_each_line_once() {
        let mut position = get(|position| cuLogsCurrent(position, 0));
        is(dump(&mut position), String::new());
        fail();
        holds(dump(&mut position).ends_with('\n'));
        is(dump(&mut position), String::new());
        fail();
        let written = temporary_file("", |path| {
            ok(cuLogsDumpToFile(&mut position, path, 0));
            std::fs::read_to_string(text(path as _)).unwrap()
        });
        holds(written.ends_with('\n'));
    }

    fn a_callback_hears_of_errors_until_it_is_unregistered() {
        extern "C" fn hear(heard: *mut c_void, _: CUlogLevel, _: *mut c_char, length: usize) {
            poke(heard as u64, length as u32);
        }
        let heard = pageable();
        let handle: CUlogsCallbackHandle =
            get(|handle| cuLogsRegisterCallback(Some(hear as _), heard, handle));
        fail();
        holds(peek(heard) > 0);
        ok(cuLogsUnregisterCallback(handle));
        poke(heard, 0);
        fail();
        is(peek(heard), 0);
    }

    fn a_program_may_ask_for_notices() {
        extern "C" fn ignore(
            _: *mut CUasyncNotificationInfo,
            _: *mut c_void,
            _: CUasyncCallbackHandle,
        ) {
        }
        let handle: CUasyncCallbackHandle =
            get(|handle| cuDeviceRegisterAsyncNotification(0, Some(ignore as _), NULL, handle));
        ok(cuDeviceUnregisterAsyncNotification(0, handle));
        is(
            cuDeviceUnregisterAsyncNotification(0, NULL),
            E::INVALID_VALUE,
        );
        is(
            cuDeviceRegisterAsyncNotification(0, None, NULL, ANY),
            E::INVALID_VALUE,
        );
        is(
            cuDeviceRegisterAsyncNotification(99, Some(ignore as _), NULL, ANY),
            E::INVALID_DEVICE,
        );
    }
);
