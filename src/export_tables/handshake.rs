//! The runtime refuses to start unless the driver answers this as it expects.

use super::{CORE, HANDSHAKE};
use crate::{abi::Out, entry::guarded};
use cuda_types::{CUDA_VERSION, CUresult};
use hmac::{Hmac, Mac};
use md2::Md2;
use zluda_core::driver;

const KEY: u128 = 0x146addae53a9a752_aa0841360bf55a9f;

pub extern "C" fn answer(version: u32, unix_seconds: u64, answer: Out<[u8; 16]>) -> CUresult {
    guarded("private handshake", || {
        answer.set(match version % 10 {
            0 => 0x5c67cb031c184133_e8d14c1faa83d38e_u128.to_be_bytes(),
            1 => 0x5c67cb031c184118_e8d14c1faa83d38e_u128.to_be_bytes(),
            _ => digest(&message(version, unix_seconds)),
        })
    })
}

fn message(version: u32, unix_seconds: u64) -> Vec<u8> {
    // SAFETY: `pthread_self` cannot fail.
    let thread = unsafe { libc::pthread_self() } as u32;
    let narrow = [CUDA_VERSION as u32, version, std::process::id(), thread];
    let wide = [
        CORE.address() as u64,
        HANDSHAKE.address() as u64,
        HANDSHAKE.0[1] as u64,
        unix_seconds,
    ];
    let mut message = Vec::new();
    message.extend(narrow.into_iter().flat_map(u32::to_le_bytes));
    message.extend(wide.into_iter().flat_map(u64::to_le_bytes));
    for device in driver::devices() {
        message.extend(device.info.uuid);
        message.extend(
            device
                .info
                .pci_address
                .into_iter()
                .flat_map(u32::to_le_bytes),
        );
    }
    message
}

fn digest(message: &[u8]) -> [u8; 16] {
    let mac = <Hmac<Md2> as hmac::digest::KeyInit>::new(&KEY.to_be_bytes().into());
    mac.chain_update(message).finalize().into_bytes().into()
}
