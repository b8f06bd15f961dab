use crate::support::*;
use zluda_hal::*;

const SIZE: u64 = 64 << 10;

/// Offset and pitch of the source, the same of the destination, and the extent.
const SHAPES: [[u64; 6]; 11] = [
    [9, 0, 2, 0, 40_001, 1],
    [0, 0, 0, 0, 4096, 1],
    [3, 0, 1001, 0, 777, 1],
    [5, 0, 4, 0, 1, 1],
    [0, 64, 16, 64, 64, 100],
    [16, 256, 32, 128, 96, 200],
    [4, 100, 8, 44, 40, 300],
    [1, 37, 2, 41, 33, 500],
    [7, 3, 9, 2, 1, 9000],
    [0, 9001, 15, 9000, 8999, 3],
    [2, 16, 2, 32, 14, 64],
];

/// Runs the command on device memory that holds noise, and returns that memory's bytes.
fn on_device(run: impl FnOnce(&std::sync::Arc<dyn Queue>, &std::sync::Arc<dyn Memory>)) -> Vec<u8> {
    let (host, queue) = (HostMemory::holding(&noise(SIZE as usize)), queue());
    let device = DEVICE.allocate(MemoryKind::Device, SIZE).unwrap();
    let (outside, inside) = (place(&host.memory, 0, SIZE), place(&device, 0, SIZE));
    queue.submit(copy(outside, inside, SIZE, 1)).unwrap();
    run(&queue, &device);
    finish(&queue, copy(inside, outside, SIZE, 1)).unwrap();
    host.bytes()
}

fn offsets(start: u64, pitch: u64, bytes: u64, count: u64) -> impl Iterator<Item = usize> {
    (0..count)
        .flat_map(move |row| (0..bytes).map(move |byte| (start + row * pitch + byte) as usize))
}

#[test]
fn copies_move_exactly_their_rows() {
    let bytes = noise(SIZE as usize - 1);
    let source = HostMemory::holding(&bytes);
    for shape @ [from, from_pitch, to, to_pitch, width, count] in SHAPES {
        let got = on_device(|queue, device| {
            let (from, to) = (
                place(&source.memory, from, from_pitch),
                place(device, to, to_pitch),
            );
            queue.submit(copy(from, to, width, count)).unwrap();
        });
        let mut right = noise(SIZE as usize);
        for (from, to) in
            offsets(from, from_pitch, width, count).zip(offsets(to, to_pitch, width, count))
        {
            right[to] = bytes[from];
        }
        assert!(got == right, "{shape:?}");
    }
}

#[test]
fn fills_set_exactly_their_rows() {
    for shape @ [_, _, to, pitch, width, count] in SHAPES {
        let got = on_device(|queue, device| {
            queue
                .submit(fill(place(device, to, pitch), 0x0403_0201, width, count))
                .unwrap();
        });
        let mut right = noise(SIZE as usize);
        offsets(to, pitch, width, count).for_each(|to| right[to] = to as u8 % 4 + 1);
        assert!(got == right, "{shape:?}");
    }
}

#[test]
fn an_overlapping_copy_is_right_outside_the_overlap() {
    let got = on_device(|queue, device| {
        queue
            .submit(copy(place(device, 0, 0), place(device, 100, 0), 150, 1))
            .unwrap();
    });
    let before = noise(SIZE as usize);
    assert_eq!(got[150..200], before[50..100]);
    assert!(got[..100] == before[..100] && got[250..] == before[250..]);
}

/// Lavapipe's whole address space for buffers is 2 GiB.
#[test]
fn a_block_above_4_gib_works_on_a_gpu_and_is_refused_otherwise() {
    const LARGE: u64 = 5 << 30;
    for kind in [MemoryKind::Device, MemoryKind::Host] {
        let block = DEVICE.allocate(kind, LARGE);
        if DEVICE.info().emulated {
            assert_eq!(block.err(), Some(Error::OutOfMemory));
            continue;
        }
        let (block, result, queue) = (block.unwrap(), HostMemory::holding(&[0; 8]), queue());
        queue
            .submit(fill(place(&block, 0, 0), 0x0101_0101, LARGE, 1))
            .unwrap();
        queue
            .submit(fill(place(&block, LARGE - 3, 0), 0x0202_0202, 3, 1))
            .unwrap();
        let ends = place(&block, 0, LARGE - 4);
        finish(&queue, copy(ends, place(&result.memory, 0, 4), 4, 2)).unwrap();
        assert_eq!(result.bytes(), [1, 1, 1, 1, 1, 2, 2, 2]);
    }
}

#[test]
fn more_than_the_device_has_is_refused() {
    let size = (DEVICE.info().total_memory + 1).next_multiple_of(SIZE);
    assert_eq!(
        DEVICE.allocate(MemoryKind::Device, size).err(),
        Some(Error::OutOfMemory)
    );
}
