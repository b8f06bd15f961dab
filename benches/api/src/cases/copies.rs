//! Copies and fills. Those that involve pageable memory are synchronous, and the rest stream.

use super::{Cases, LARGE, MEDIUM, SMALL, size_name};
use crate::driver::*;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pageable,
    Pinned,
    Device,
}

struct Buffer {
    kind: Kind,
    address: u64,
    /// What it held at first. This is the memory itself if that is pageable.
    bytes: Vec<u8>,
}

impl Buffer {
    fn holding(kind: Kind, mut bytes: Vec<u8>) -> Self {
        let (start, size) = (bytes.as_mut_ptr() as u64, bytes.len());
        let address = match kind {
            Kind::Pageable => start,
            Kind::Pinned => get(|address| cuMemHostAlloc(address, size, 0)) as u64,
            Kind::Device => get(|address| cuMemAlloc_v2(address, size)),
        };
        if address != start {
            cuMemcpy(address, start, size);
            cuCtxSynchronize();
        }
        Self {
            kind,
            address,
            bytes,
        }
    }

    fn patterned(kind: Kind, size: usize) -> Self {
        let period: Vec<u8> = (1..=251).collect();
        let mut bytes = period.repeat(size.div_ceil(period.len()));
        bytes.truncate(size);
        Self::holding(kind, bytes)
    }

    fn read(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes.len()];
        cuMemcpy(bytes.as_mut_ptr() as u64, self.address, bytes.len());
        bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        match self.kind {
            Kind::Pageable => {}
            Kind::Pinned => cuMemFreeHost(self.address as _),
            Kind::Device => cuMemFree_v2(self.address),
        }
    }
}

pub fn add(cases: &mut Cases) {
    use Kind::*;
    for (way, from, to, goal) in [
        ("pageable to device", Pageable, Device, Some(2.0)),
        ("device to pageable", Device, Pageable, Some(1.0)),
        ("pinned to device", Pinned, Device, Some(0.95)),
        ("device to pinned", Device, Pinned, Some(0.95)),
        ("device to device", Device, Device, None),
    ] {
        for size in [SMALL, 32 << 10, MEDIUM, LARGE] {
            let case = cases.add(
                format!("copy: {way}, {}", size_name(size)),
                move |fixture| {
                    let source = Buffer::patterned(from, size);
                    let target = Buffer::holding(to, vec![0; size]);
                    let time = fixture.time(|| match from == Pageable || to == Pageable {
                        true => cuMemcpy(target.address, source.address, size),
                        false => {
                            cuMemcpyAsync(target.address, source.address, size, fixture.stream)
                        }
                    });
                    assert!(target.read() == source.bytes, "the copy differs");
                    time
                },
            );
            case.aim_at(goal.filter(|_| size == LARGE));
        }
    }
    for side in [16, 4096] {
        rectangles(cases, side);
    }
    for size in [SMALL, MEDIUM, LARGE] {
        cases.add(format!("fill: {}", size_name(size)), move |fixture| {
            let target = Buffer::holding(Device, vec![0; size]);
            let time = fixture.time(|| cuMemsetD8Async(target.address, 7, size, fixture.stream));
            assert!(target.read() == vec![7; size], "the fill differs");
            time
        });
    }
}

/// Squares of bytes, each the left half of its buffer.
fn rectangles(cases: &mut Cases, side: usize) {
    let (pitch, size) = (2 * side, 2 * side * side);
    let check = move |target: Buffer, source: &[u8]| {
        let (bytes, blank) = (target.read(), vec![0; side]);
        for (row, source) in bytes.chunks(pitch).zip(source.chunks(pitch)) {
            assert!(
                row[..side] == source[..side] && row[side..] == blank,
                "a row differs"
            );
        }
    };
    for (way, from) in [("pinned", Kind::Pinned), ("device", Kind::Device)] {
        cases.add(
            format!("copy: {way} to device, {side}² B in rows"),
            move |fixture| {
                let source = Buffer::patterned(from, size);
                let target = Buffer::holding(Kind::Device, vec![0; size]);
                let copy = CUDA_MEMCPY2D {
                    srcMemoryType: CUmemorytype::UNIFIED,
                    srcDevice: source.address,
                    srcPitch: pitch,
                    dstMemoryType: CUmemorytype::DEVICE,
                    dstDevice: target.address,
                    dstPitch: pitch,
                    WidthInBytes: side,
                    Height: side,
                    ..zeroed()
                };
                let time = fixture.time(|| cuMemcpy2DAsync_v2(&copy, fixture.stream));
                check(target, &source.bytes);
                time
            },
        );
    }
    cases.add(format!("fill: {side}² B in rows"), move |fixture| {
        let target = Buffer::holding(Kind::Device, vec![0; size]);
        let fill = || cuMemsetD2D8Async(target.address, pitch, 7, side, side, fixture.stream);
        let time = fixture.time(fill);
        check(target, &vec![7; size]);
        time
    });
}
