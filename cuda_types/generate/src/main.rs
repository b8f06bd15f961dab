//! Turns NVIDIA's public headers into declarations: the types, and the table of functions.

mod functions;
mod types;

use std::{env, error::Error, fs, path::Path};

const BANNER: &str = "// Written by cuda_types/generate/run. Do not edit.\n\n";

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

fn main() -> Result<(), Box<dyn Error>> {
    let [_, include, output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: cuda_types_generate INCLUDE_FOLDER OUTPUT_FOLDER".into());
    };
    let stand_ins = env::current_exe()?.with_file_name("include");
    for header in EMPTY_HEADERS.map(|name| stand_ins.join(name)) {
        fs::create_dir_all(header.parent().ok_or("a header has no folder")?)?;
        fs::write(header, "")?;
    }
    let bindings = bindgen::builder()
        .header_contents("all.h", PREAMBLE)
        .clang_args(["-D__CUDA_API_VERSION_INTERNAL", "-I", include, "-I"])
        .clang_arg(stand_ins.to_string_lossy())
        .allowlist_type("CU.*|PFN_cu.*")
        .default_enum_style("newtype".parse()?)
        .generate_comments(false)
        .layout_tests(false)
        .use_core()
        .generate()?
        .to_string()
        .replace(":: core :: ffi :: ", "")
        .replace("::core::ffi::", "")
        .replace(":: core :: option :: ", "")
        .replace("::core::option::", "");

    let (variants, items): (Vec<_>, Vec<_>) = syn::parse_file(&bindings)?
        .items
        .into_iter()
        .partition(functions::is_variant);
    let output = Path::new(output);
    fs::write(
        output.join("types.rs"),
        BANNER.to_owned() + &types::render(items),
    )?;
    fs::write(
        output.join("functions.rs"),
        BANNER.to_owned() + &functions::render(&variants)?,
    )?;
    Ok(())
}

fn print(items: Vec<syn::Item>) -> String {
    prettyplease::unparse(&syn::File {
        shebang: None,
        attrs: Vec::new(),
        items,
    })
}
