//! NVIDIA's libraries, and how each fares on our driver.

use crate::installation;
use serde::Serialize;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// `zluda run` puts ours in its place.
    Supplied,
    /// NVIDIA's own runs on our driver.
    Works,
    /// Only some of its releases do, or it has not been tried.
    Uncertain,
    /// It has kernels without PTX, or needs NVIDIA's hardware.
    Lacking,
}

/// By the part of the file's name between `lib` and the first dot. `*` stands for any ending.
const NVIDIAS: &[(Status, &[&str])] = &[
    (
        Status::Works,
        &[
            "cudart",
            "nvfatbin",
            "nvJitLink",
            "nvrtc*",
            "nvToolsExt",
            "nvvm",
        ],
    ),
    (Status::Uncertain, &["curand", "cusparse"]),
    (
        Status::Lacking,
        &[
            "cublas*",
            "cudnn*",
            "cudss*",
            "cufft*",
            "cufile*",
            "cupti",
            "cusolver*",
            "cusparseLt",
            "cutensor*",
            "nccl",
            "npp*",
            "nvblas",
            "nvcuvid",
            "nvidia-encode",
            "nvidia-ml",
            "nvinfer*",
            "nvjpeg*",
            "nvoptix",
            "nvshmem*",
        ],
    ),
];

/// `None` for a library that has nothing to do with CUDA.
pub fn status(name: &str) -> Option<Status> {
    if installation::is_supplied(name) {
        return Some(Status::Supplied);
    }
    let stem = name.strip_prefix("lib")?.split_once(".so")?.0;
    // Tools that mend wheels put a hash in the name.
    let is_hash = |part: &str| part.len() == 8 && part.chars().all(|it| it.is_ascii_hexdigit());
    let stem = stem
        .rsplit_once('-')
        .filter(|it| is_hash(it.1))
        .map_or(stem, |it| it.0);
    let matches = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => stem.starts_with(start),
        None => stem == *pattern,
    };
    let row = NVIDIAS
        .iter()
        .find(|(_, patterns)| patterns.iter().any(matches));
    row.map(|&(status, _)| status)
}

/// Such a library is judged by its name, not by its kernels, unless the user names its file.
pub fn is_known(path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| status(&name.to_string_lossy()).is_some())
}
