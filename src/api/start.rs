//! What a program can call before the driver has started.

use crate::{
    abi::{In, Out, Text},
    config, export_tables, proc_address,
};
use cuda_types::*;
use std::{ffi::CStr, ptr};
use zluda_core::{Error, Result, driver, valid};

pub fn cuInit(flags: u32) -> Result {
    valid(flags == 0)?;
    driver::start(config::read)
}

pub fn cuDriverGetVersion(version: Out<c_int>) -> Result {
    version.set(CUDA_VERSION)
}

pub fn cuGetErrorName(error: CUresult, name: Out<*const c_char>) -> Result {
    give_text(name, error.describe().map(|(name, _)| name))
}

pub fn cuGetErrorString(error: CUresult, description: Out<*const c_char>) -> Result {
    give_text(
        description,
        error.describe().map(|(_, description)| description),
    )
}

fn give_text(out: Out<*const c_char>, text: Option<&'static CStr>) -> Result {
    out.set(text.map_or(ptr::null(), CStr::as_ptr))?;
    valid(text.is_some())
}

pub fn cuGetProcAddress(
    name: Text,
    function: Out<*mut c_void>,
    version: c_int,
    flags: u64,
) -> Result {
    function.set_with(|| look_up(name, version, flags)?.map_err(|_| Error::NOT_FOUND))
}

pub fn cuGetProcAddress_v2(
    name: Text,
    function: Out<*mut c_void>,
    version: c_int,
    flags: u64,
    status: Out<CUdriverProcAddressQueryResult>,
) -> Result {
    let found = look_up(name, version, flags)?;
    function.set(found.unwrap_or_default())?;
    status.set_if_wanted(
        found
            .err()
            .unwrap_or(CUdriverProcAddressQueryResult::SUCCESS),
    );
    Ok(())
}

fn look_up(
    name: Text,
    version: c_int,
    flags: u64,
) -> Result<std::result::Result<*mut c_void, CUdriverProcAddressQueryResult>> {
    let legacy = u64::from(CUdriverProcAddress_flags::LEGACY_STREAM.0);
    let per_thread = u64::from(CUdriverProcAddress_flags::PER_THREAD_DEFAULT_STREAM.0);
    valid(version <= CUDA_VERSION && flags <= legacy | per_thread)?;
    Ok(proc_address::find(
        name.get()?.to_bytes(),
        version,
        flags & per_thread != 0,
    ))
}

pub fn cuGetExportTable(table: Out<*const c_void>, id: In<CUuuid>) -> Result {
    let found = export_tables::find(u128::from_be_bytes(id.get()?.bytes.map(|byte| byte as u8)));
    table.set(found.unwrap_or_default())?;
    valid(found.is_some())
}
