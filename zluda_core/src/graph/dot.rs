//! Describes a graph in Graphviz's language.

use super::{Graph, Operation, Work};
use cuda_types::CUgraphDebugDot_flags as Flags;

impl Graph {
    pub fn to_dot(&self, flags: u32) -> String {
        format!("digraph dot {{\n{}}}\n", self.clusters(flags))
    }

    /// This graph's cluster, and then those of the graphs inside it.
    fn clusters(&self, flags: u32) -> String {
        let (state, graph) = (self.state.lock(), self.id);
        let mut text = format!("subgraph cluster_{graph} {{\nlabel=\"graph_{graph}\";\n");
        for (id, entry) in &state.nodes {
            let name = |id| format!("\"graph_{graph}_node_{id}\"");
            let mut label = title(&entry.work);
            if let Some((flag, details)) = details(&entry.work)
                && flags & (flag.0 | Flags::VERBOSE.0) != 0
            {
                label += &format!("\\n{details}");
            }
            text += &format!("{}[label=\"{id}\\n{label}\"];\n", name(*id));
            for edge in &entry.inputs {
                text += &format!("{} -> {};\n", name(edge.node), name(*id));
            }
        }
        text += "}\n";
        let inner = state.nodes.values().flat_map(|entry| entry.work.graphs());
        text.extend(inner.map(|graph| graph.clusters(flags)));
        text
    }
}

fn title(work: &Work) -> String {
    let graphs = || {
        String::from_iter(
            work.graphs()
                .iter()
                .map(|graph| format!(" graph_{}", graph.id)),
        )
    };
    match work {
        Work::Child(_) => format!("GRAPH{}", graphs()),
        Work::Conditional(..) => format!("CONDITIONAL{}", graphs()),
        Work::Plain(Operation::Empty) => "EMPTY".into(),
        Work::Plain(Operation::Kernel(call)) => {
            let name = call.function.describe().name().to_bytes().escape_ascii();
            format!("KERNEL {name}")
        }
        Work::Plain(Operation::Copy(..)) => "MEMCPY".into(),
        Work::Plain(Operation::Fill(..)) => "MEMSET".into(),
        Work::Plain(Operation::Host(_)) => "HOST".into(),
        Work::Plain(Operation::Record(_)) => "EVENT_RECORD".into(),
        Work::Plain(Operation::Wait(_)) => "EVENT_WAIT".into(),
        Work::Plain(Operation::Allocate(..)) => "MEM_ALLOC".into(),
        Work::Plain(Operation::Free(_)) => "MEM_FREE".into(),
        Work::Plain(Operation::Words(..)) => "BATCH_MEM_OP".into(),
    }
}

/// A node's parameters, and the flag that asks for them.
fn details(work: &Work) -> Option<(Flags, String)> {
    let Work::Plain(operation) = work else {
        return None;
    };
    Some(match operation {
        Operation::Kernel(call) => (
            Flags::KERNEL_NODE_PARAMS,
            format!("{:?} of {:?}", call.shape.grid, call.shape.block),
        ),
        Operation::Copy(_, copy) => (
            Flags::MEMCPY_NODE_PARAMS,
            format!("{:#x} to {:#x}", copy.from.address, copy.to.address),
        ),
        Operation::Fill(_, fill) => (
            Flags::MEMSET_NODE_PARAMS,
            format!("{:#x} to {}", fill.address, fill.value),
        ),
        Operation::Allocate(memory, size) => (
            Flags::MEM_ALLOC_NODE_PARAMS,
            format!("{size} at {:#x}", memory.address),
        ),
        Operation::Free(memory) => (
            Flags::MEM_FREE_NODE_PARAMS,
            format!("{:#x}", memory.address),
        ),
        _ => return None,
    })
}
