//! A second process for a case, and the line between the two.

use super::{api::*, checks::*};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use std::{
    io::{IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::{BorrowedFd, IntoRawFd},
        unix::net::UnixStream,
    },
    panic::{AssertUnwindSafe, catch_unwind},
};

pub struct Line(UnixStream);

/// Runs each side in a process of its own, with the primary context current. For `unstarted` cases.
pub fn pair(own: impl FnOnce(&Line), partners: impl FnOnce(&Line)) {
    fn take_part(end: UnixStream, side: impl FnOnce(&Line)) {
        super::worker::start_with_context();
        side(&Line(end));
    }
    let (own_end, other_end) = UnixStream::pair().unwrap();
    // SAFETY: the only other thread is waiting for this one, and the driver has not started.
    let child = unsafe { libc::fork() };
    if child == 0 {
        drop(own_end);
        super::worker::set_deadline(super::worker::SECONDS_PER_CASE);
        let finished = catch_unwind(AssertUnwindSafe(|| take_part(other_end, partners))).is_ok();
        std::process::exit(i32::from(!finished || take_mismatches() > 0));
    }
    drop(other_end);
    take_part(own_end, own);
    let mut status = 0;
    // SAFETY: the child is ours.
    unsafe { libc::waitpid(child, &mut status, 0) };
    is(status, 0);
}

impl Line {
    pub fn send<T: Copy>(&self, value: T) {
        // SAFETY: cases send handles and numbers, which have no padding.
        let bytes =
            unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) };
        (&self.0).write_all(bytes).unwrap();
    }

    #[track_caller]
    pub fn receive<T: Copy>(&self) -> T {
        let mut bytes = vec![0; size_of::<T>()];
        (&self.0).read_exact(&mut bytes).unwrap();
        // SAFETY: the other side has sent a value of this type.
        unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
    }

    /// Returns once both sides have come here.
    #[track_caller]
    pub fn meet(&self) {
        self.send(0u8);
        self.receive::<u8>();
    }

    /// Ends this process as a crash would, without telling the driver.
    pub fn vanish(&self) -> ! {
        // SAFETY: it has no preconditions.
        unsafe { libc::_exit(take_mismatches() as i32) }
    }

    pub fn wait_for_the_end(&self) {
        (&self.0).read_to_end(&mut Vec::new()).unwrap();
    }

    pub fn send_descriptor(&self, descriptor: c_int) {
        let mut room = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut room);
        // SAFETY: the case has it open.
        let descriptors = [unsafe { BorrowedFd::borrow_raw(descriptor) }];
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(
            &self.0,
            &[IoSlice::new(&[0])],
            &mut control,
            SendFlags::empty(),
        )
        .unwrap();
    }

    /// Gives it as the driver takes it, in place of a pointer.
    pub fn receive_descriptor(&self) -> u64 {
        let mut room = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut room);
        recvmsg(
            &self.0,
            &mut [IoSliceMut::new(&mut [0])],
            &mut control,
            RecvFlags::empty(),
        )
        .unwrap();
        let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = control.drain().next() else {
            panic!("no descriptor came");
        };
        descriptors.next().unwrap().into_raw_fd() as u64
    }
}
