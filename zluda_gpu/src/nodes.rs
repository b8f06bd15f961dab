//! Looks at the kernel's device files, to explain why a runtime finds no GPU.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{ffi::CString, fs, io};

/// The render nodes of the GPUs with a PCI vendor number.
pub fn render_nodes(vendor: u16) -> Vec<PathBuf> {
    let is_the_vendors = |entry: &fs::DirEntry| {
        entry.file_name().as_bytes().starts_with(b"renderD")
            && fs::read_to_string(entry.path().join("device/vendor"))
                .is_ok_and(|number| number.trim() == format!("{vendor:#06x}"))
    };
    let entries = fs::read_dir("/sys/class/drm").into_iter().flatten();
    let ours = entries.flatten().filter(is_the_vendors);
    let mut nodes: Vec<_> = ours
        .map(|entry| Path::new("/dev/dri").join(entry.file_name()))
        .collect();
    nodes.sort();
    nodes
}

/// Opens a device file as the runtimes do, and closes it again.
pub fn try_opening(node: &Path) -> io::Result<()> {
    let path = CString::new(node.as_os_str().as_bytes())?;
    // SAFETY: the path ends in a zero, and the descriptor is our own.
    unsafe {
        match libc::open(path.as_ptr(), libc::O_RDWR | libc::O_CLOEXEC) {
            -1 => return Err(io::Error::last_os_error()),
            descriptor => libc::close(descriptor),
        };
    }
    Ok(())
}

/// The cause and the remedy, for the first of the files that cannot be opened.
pub fn obstacle(nodes: &[PathBuf]) -> Option<String> {
    nodes.iter().find_map(|node| {
        let (error, node) = (try_opening(node).err()?, node.display());
        Some(match error.kind() {
            io::ErrorKind::PermissionDenied => format!(
                "no permission to open {node}; join the group that owns it, usually with \
                 `sudo usermod -aG render,video $USER`, and log in again"
            ),
            _ => format!(
                "cannot open {node}: {error}; load the GPU's kernel driver, or in a container pass \
                 `--device {node}`"
            ),
        })
    })
}

#[test]
fn a_forbidden_or_missing_node_is_named_with_its_remedy() {
    use std::os::unix::fs::PermissionsExt;
    const NOBODY: libc::uid_t = 65534;
    let node = std::env::temp_dir().join(format!("renderD{}", std::process::id()));
    let nodes = ["/dev/null".into(), node.clone()];
    assert!(obstacle(&nodes).unwrap().contains("--device"));
    fs::write(&node, "").unwrap();
    assert_eq!(obstacle(&nodes), None);
    fs::set_permissions(&node, fs::Permissions::from_mode(0o000)).unwrap();
    let as_another_user = move || {
        // SAFETY: it affects this thread alone, and only if that is root's, who may open anything.
        unsafe { libc::setfsuid(NOBODY) };
        obstacle(&nodes)
    };
    let message = std::thread::spawn(as_another_user).join().unwrap().unwrap();
    fs::remove_file(&node).unwrap();
    assert!(message.starts_with(&format!("no permission to open {}; join", node.display())));
}
