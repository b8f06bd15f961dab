//! Describes a graph in Graphviz's language.

use super::{Graph, Operation, Work};

impl Graph {
    pub fn to_dot(&self) -> String {
        format!("digraph dot {{\n{}}}\n", self.clusters())
    }

    /// This graph's cluster, and then those of the graphs inside it.
    fn clusters(&self) -> String {
        let (state, graph) = (self.state.lock(), self.id);
        let mut text = format!("subgraph cluster_{graph} {{\nlabel=\"graph_{graph}\";\n");
        for (id, entry) in &state.nodes {
            let name = |id| format!("\"graph_{graph}_node_{id}\"");
            text += &format!("{}[label=\"{id}\\n{}\"];\n", name(*id), label(&entry.work));
            for edge in &entry.inputs {
                text += &format!("{} -> {};\n", name(edge.node), name(*id));
            }
        }
        text += "}\n";
        let inner = state.nodes.values().flat_map(|entry| entry.work.graphs());
        text.extend(inner.map(|graph| graph.clusters()));
        text
    }
}

fn label(work: &Work) -> String {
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
            format!(
                "KERNEL {name}\\n{:?} of {:?}",
                call.shape.grid, call.shape.block
            )
        }
        Work::Plain(Operation::Copy(_, copy)) => {
            format!("MEMCPY {:#x} to {:#x}", copy.from.address, copy.to.address)
        }
        Work::Plain(Operation::Fill(_, fill)) => {
            format!("MEMSET {:#x} to {}", fill.address, fill.value)
        }
        Work::Plain(Operation::Host(_)) => "HOST".into(),
        Work::Plain(Operation::Record(_)) => "EVENT_RECORD".into(),
        Work::Plain(Operation::Wait(_)) => "EVENT_WAIT".into(),
        Work::Plain(Operation::Allocate(memory, size)) => {
            format!("MEM_ALLOC {size} at {:#x}", memory.address)
        }
        Work::Plain(Operation::Free(memory)) => format!("MEM_FREE {:#x}", memory.address),
        Work::Plain(Operation::Words(..)) => "BATCH_MEM_OP".into(),
    }
}
