//! Turns NVIDIA's public headers into the types, their members, and the table of functions.

use crate::{Result, members, parse, types, variants, write};
use std::{env, fs, path::Path};

/// The graphics headers need only these names from their surroundings.
const PREAMBLE: &str = "
    typedef unsigned GLuint, GLenum, VdpDevice, VdpVideoSurface, VdpOutputSurface, CUoutput_mode;
    typedef int EGLint, VdpGetProcAddress(VdpDevice device, unsigned id, void **function);
    typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;
    #include <cudaTypedefs.h>
    #include <cudaEGLTypedefs.h>
    #include <cudaGLTypedefs.h>
    #include <cudaProfilerTypedefs.h>
    #include <cudaVDPAUTypedefs.h>
";

const EMPTY_HEADERS: [&str; 5] = [
    "GL/gl.h",
    "EGL/egl.h",
    "EGL/eglext.h",
    "vdpau/vdpau.h",
    "cudaProfiler.h",
];

pub fn generate(include: &str, folder: &Path) -> Result {
    let stand_ins = env::current_exe()?.with_file_name("include");
    for header in EMPTY_HEADERS.map(|name| stand_ins.join(name)) {
        fs::create_dir_all(header.parent().ok_or("a header has no folder")?)?;
        fs::write(header, "")?;
    }
    let headers = bindgen::builder()
        .header_contents("all.h", PREAMBLE)
        .clang_args(["-D__CUDA_API_VERSION_INTERNAL", "-I", include, "-I"])
        .clang_arg(stand_ins.to_string_lossy())
        .allowlist_type("CU.*|PFN_cu.*");
    let (functions, items): (Vec<_>, Vec<_>) =
        parse(headers)?.into_iter().partition(variants::is_variant);
    let types = types::render(items);
    write(folder, "types.rs", &types)?;
    write(folder, "members.rs", &members::render(&types)?)?;
    write(folder, "functions.rs", &variants::render(&functions)?)
}
