//! What lanes of a warp can meet to do: see [`Op::Meet`](super::Op::Meet).

use super::Binary;
use serde::{Deserialize, Serialize};
use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Collective {
    /// Only gathers lanes that are all bound for this very instruction.
    Converge,
    Barrier,
    /// `(value, offset, bounds)`, as PTX's `shfl` has them.
    Shuffle(Direction),
    Vote(Vote),
    MatchAny {
        words: u8,
    },
    MatchAll {
        words: u8,
    },
    Reduce(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Bfly,
    Idx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Vote {
    Ballot,
    Any,
    All,
    Uni,
}
