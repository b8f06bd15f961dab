//! Which values may differ between the threads of a block, or of a warp, that compute them.

use crate::ir::dataflow::*;
use crate::ir::*;

pub fn varying(function: &Function) -> Facts<bool> {
    solve(&flows(&function.body), |flow, varies| match *flow {
        Flow::Merge { inputs, .. } if inputs.iter().any(|&input| function.is_undefined(input)) => {
            inputs.iter().any(|&input| varies[input])
        }
        Flow::Instruction(Instruction {
            op: Op::BarrierCount,
            ..
        }) => false,
        Flow::Instruction(Instruction { op, .. }) if always_varies(*op) => true,
        _ => flow.sources().any(|source| varies[source]),
    })
}

fn always_varies(op: Op) -> bool {
    match op {
        Op::Special(special) => matches!(
            special,
            Special::ThreadId(_) | Special::Cycles | Special::Nanoseconds
        ),
        Op::Load(access) => {
            access.space == Space::Local || matches!(access.sharing, Sharing::Volatile(_))
        }
        _ => matches!(op, Op::Atomic(..) | Op::Ballot | Op::Shuffle),
    }
}

/// How a value may differ between the lanes of a warp, in a block whose width is a multiple of 32.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lanes {
    #[default]
    Agree,
    /// The thread's x index plus something that they agree on, taken to be a multiple of 32.
    Count,
    Differ,
}

pub fn across_lanes(function: &Function) -> Facts<Lanes> {
    solve(&flows(&function.body), |flow, lanes| {
        let most = flow
            .sources()
            .map(|source| lanes[source])
            .max()
            .unwrap_or_default();
        let otherwise = if most == Lanes::Agree {
            most
        } else {
            Lanes::Differ
        };
        let Flow::Instruction(Instruction { op, args, .. }) = flow else {
            let only_counts = matches!(flow, Flow::Merge { inputs, control, .. }
                if control.is_none_or(|control| lanes[control] == Lanes::Agree) && inputs.iter().all(|&input| lanes[input] == Lanes::Count || function.is_undefined(input)));
            return if only_counts { Lanes::Count } else { otherwise };
        };
        let constant = |index: usize| args.get(index).and_then(|&arg| function.constant(arg));
        let leaves = |index, rest| constant(index).is_some_and(|bits| bits % 32 == rest);
        match *op {
            Op::Special(Special::ThreadId(Axis::X)) => Lanes::Count,
            Op::Special(Special::ThreadId(_)) | Op::Ballot | Op::BarrierCount => Lanes::Agree,
            Op::Shuffle if lanes[args[1]] == Lanes::Agree => Lanes::Agree,
            _ if always_varies(*op) => Lanes::Differ,
            _ if most != Lanes::Count => most,
            Op::Binary(Binary::Add) if lanes[args[0]] != lanes[args[1]] => Lanes::Count,
            Op::Convert(Convert::ZeroExtend | Convert::SignExtend | Convert::Low) => Lanes::Count,
            Op::Binary(Binary::ShrS | Binary::ShrU) if constant(1) >= Some(5) => Lanes::Agree,
            Op::Binary(Binary::And | Binary::DivS | Binary::DivU) if leaves(1, 0) => Lanes::Agree,
            Op::Compare(Compare::LtS | Compare::LtU) if leaves(1, 0) || leaves(0, 31) => {
                Lanes::Agree
            }
            Op::Compare(Compare::LeS | Compare::LeU) if leaves(0, 0) || leaves(1, 31) => {
                Lanes::Agree
            }
            _ => Lanes::Differ,
        }
    })
}
