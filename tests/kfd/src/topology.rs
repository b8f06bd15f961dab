//! The files under `/sys` that describe the machine: one CPU node, then a node for each GPU.

use crate::cards::{CARDS, Card, MEMORY_SIZE};
use std::{fs, io, path::PathBuf};

pub const ROOT: &str = "/sys/devices/virtual/kfd/kfd/topology/";

/// The text of the file at `path` below [`ROOT`].
pub fn file(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').collect();
    match parts[..] {
        ["generation_id"] => Some("1\n".into()),
        ["system_properties"] => Some("platform_oem 0\nplatform_id 0\nplatform_rev 0\n".into()),
        ["nodes", "0", ref rest @ ..] => cpu_file(rest),
        ["nodes", node, ref rest @ ..] => {
            gpu_file(CARDS.get(node.parse::<usize>().ok()? - 1)?, rest)
        }
        _ => None,
    }
}

/// A real folder with an entry for each node, since the runtime counts them.
pub fn nodes_folder() -> io::Result<PathBuf> {
    // SAFETY: `getuid` has no preconditions.
    let user = unsafe { libc::getuid() };
    let folder = std::env::temp_dir().join(format!("kfd-nodes-{user}-{}", CARDS.len()));
    (0..=CARDS.len()).try_for_each(|node| fs::create_dir_all(folder.join(node.to_string())))?;
    Ok(folder)
}

fn properties(entries: &[(&str, u32)]) -> String {
    let line = |(name, value): &(&str, u32)| format!("{name} {value}\n");
    entries.iter().map(line).collect()
}

fn bank(heap_type: u32, size: u64) -> String {
    format!("heap_type {heap_type}\nsize_in_bytes {size}\nflags 0\nwidth 384\nmem_clk_max 1250\n")
}

fn link(kind: u32, from: u32, to: u32) -> String {
    properties(&[
        ("type", kind),
        ("node_from", from),
        ("node_to", to),
        ("weight", 20),
        ("flags", 1),
    ])
}

const PCI_EXPRESS: u32 = 2;
const XGMI: u32 = 11;

fn cpu_file(path: &[&str]) -> Option<String> {
    Some(match path {
        ["gpu_id"] => "0\n".into(),
        ["properties"] => properties(&[
            ("cpu_cores_count", 1),
            ("simd_count", 0),
            ("mem_banks_count", 1),
            ("caches_count", 0),
            // The CPU has no link to a GPU whose memory it cannot touch.
            ("io_links_count", 0),
            ("cpu_core_id_base", 0),
        ]),
        ["mem_banks", "0", "properties"] => bank(0, 2 * MEMORY_SIZE),
        _ => return None,
    })
}

fn gpu_file(card: &Card, path: &[&str]) -> Option<String> {
    Some(match path {
        ["gpu_id"] => format!("{}\n", card.id()),
        ["properties"] => gpu_properties(card),
        // Memory of this type has no address on the host.
        ["mem_banks", "0", "properties"] => bank(2, MEMORY_SIZE),
        ["caches", index @ ("0" | "1"), "properties"] => {
            let (level, kibibytes) = if *index == "0" { (1, 32) } else { (2, 4096) };
            properties(&[
                ("processor_id_low", simd_id_base(card)),
                ("level", level),
                ("size", kibibytes),
                ("cache_line_size", 128),
                ("type", 9),
            ])
        }
        ["io_links", "0", "properties"] => link(PCI_EXPRESS, card.node(), 0),
        ["io_links", index, "properties"] => {
            let peer = peers(card).nth(index.parse::<usize>().ok()? - 1)?;
            link(XGMI, card.node(), peer.node())
        }
        _ => return None,
    })
}

/// Instinct cards reach each other's memory, and Radeon cards do not.
fn peers(card: &Card) -> impl Iterator<Item = &Card> {
    let is_peer = |it: &&Card| it.index != card.index && it.has_wide_waves();
    CARDS
        .iter()
        .filter(is_peer)
        .filter(|_| card.has_wide_waves())
}

fn simd_id_base(card: &Card) -> u32 {
    0x8000_0000 + card.node() * 0x1000
}

fn gpu_properties(card: &Card) -> String {
    let [major, minor, stepping] = card.version;
    let either = |instinct, radeon| [radeon, instinct][usize::from(card.has_wide_waves())];
    let (simds_per_unit, doorbell_type, sram_ecc) = (either(4, 2), 2 << 12, either(1 << 26, 0));
    properties(&[
        ("cpu_cores_count", 0),
        ("simd_count", card.simd_count()),
        ("mem_banks_count", 1),
        ("caches_count", 2),
        ("io_links_count", 1 + peers(card).count() as u32),
        ("p2p_links_count", 0),
        ("simd_id_base", simd_id_base(card)),
        ("max_waves_per_simd", either(8, 16)),
        ("lds_size_in_kb", 64),
        ("num_gws", 64),
        ("wave_front_size", either(64, 32)),
        ("array_count", either(1, 2)),
        ("simd_arrays_per_engine", either(1, 2)),
        ("cu_per_simd_array", 4),
        ("simd_per_cu", simds_per_unit),
        ("max_slots_scratch_cu", 32),
        ("gfx_target_version", major * 10000 + minor * 100 + stepping),
        ("vendor_id", 0x1002),
        ("device_id", either(0x74a1, 0x744c)),
        ("location_id", card.node() << 8),
        ("domain", 0),
        ("drm_render_minor", card.render_minor()),
        ("hive_id", either(1, 0)),
        ("num_sdma_engines", 2),
        ("num_sdma_queues_per_engine", 6),
        ("num_cp_queues", 8),
        ("max_engine_clk_fcompute", 2000),
        ("fw_version", 2000),
        ("sdma_fw_version", 20),
        ("capability", doorbell_type | sram_ecc),
        ("unique_id", card.id()),
        ("num_xcc", 1),
    ])
}
