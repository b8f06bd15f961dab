//! Turns an instruction's syntax into a closure that executes it.
//!
//! The two manuals give many instructions different names. Where a pattern lists both, CDNA's is
//! the second.

mod atomic;
mod control;
mod lanes;
mod matrices;
mod scalar;
mod transfer;
mod vector;

pub use vector::Value;

use crate::{Outcome, bus::Bus, syntax::Syntax, unknown, wave::Wave};

/// What instructions use besides their wave.
pub struct Machine<'a> {
    pub bus: Bus<'a>,
    workspace: vector::Workspace,
}

impl<'a> Machine<'a> {
    pub fn new(bus: Bus<'a>) -> Self {
        let workspace = vector::Workspace::default();
        Machine { bus, workspace }
    }
}

pub type Step = Box<dyn Fn(&mut Wave, &mut Machine) -> Outcome + Send + Sync>;

pub enum Action {
    /// A wait or a hint.
    Nothing,
    Step(Step),
    /// It may change the program counter or stop the wave, so it ends a block.
    Last(Step),
}

impl Action {
    fn step(step: impl Fn(&mut Wave, &mut Machine) -> Outcome + Send + Sync + 'static) -> Self {
        Action::Step(Box::new(step))
    }

    /// A step that needs only its wave, and cannot fail.
    fn simple(step: impl Fn(&mut Wave) + Send + Sync + 'static) -> Self {
        Action::step(move |wave, _| {
            step(wave);
            Ok(())
        })
    }

    pub fn last(step: impl Fn(&mut Wave, &mut Machine) -> Outcome + Send + Sync + 'static) -> Self {
        Action::Last(Box::new(step))
    }
}

/// `parts` is one instruction, or a dual-issue pair.
pub fn decode(parts: &mut [Syntax]) -> Outcome<Action> {
    let action = match parts {
        [first, second] => vector::decode_pair(first, second)?,
        [syntax] => decode_single(syntax)?,
        _ => return unknown("this syntax"),
    };
    parts.iter().try_for_each(Syntax::finish)?;
    Ok(action)
}

fn decode_single(syntax: &mut Syntax) -> Outcome<Action> {
    // Each answers `None` to a mnemonic that is not its own.
    let decoders = [
        control::decode,
        lanes::decode,
        matrices::decode,
        transfer::decode,
        atomic::decode,
        scalar::decode,
        vector::decode,
    ];
    for decoder in decoders {
        if let Some(action) = decoder(syntax)? {
            return Ok(action);
        }
    }
    unknown(syntax.mnemonic)
}
