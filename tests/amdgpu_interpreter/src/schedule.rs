//! Gives turns to the waves of a dispatch.
//!
//! Groups run one at a time for as long as they keep ending, which is fastest. When none ends for
//! a while they may be waiting for one that has not started, so more become resident.

use crate::{
    Cause, Stop,
    bus::{Bus, Lds},
    code::Program,
    instructions::Machine,
    launch::Launch,
    wave::{State, Wave},
};

/// The branches that a wave may pass in one turn.
const TURN: usize = 128;
/// The rounds without an ended group after which twice as many become resident.
const PATIENCE: usize = 64;
/// About as many as the smaller of the GPUs holds. A cooperative launch has no limit.
const MOST_WAVES: usize = 3072;

#[derive(Default)]
struct Group {
    waves: Vec<Wave>,
    lds: Lds,
}

impl Group {
    fn take_turn(&mut self, program: &mut Program, machine: &mut Machine) -> Result<(), Stop> {
        std::mem::swap(&mut machine.bus.lds, &mut self.lds);
        for wave in &mut self.waves {
            if wave.state == State::Asleep {
                wave.state = State::Running;
            }
            for _ in 0..TURN {
                if wave.state != State::Running {
                    break;
                }
                program.advance(wave, machine)?;
            }
        }
        std::mem::swap(&mut machine.bus.lds, &mut self.lds);

        // A barrier does not wait for waves that have ended.
        let arrived = |wave: &Wave| matches!(wave.state, State::AtBarrier | State::Ended);
        if self.waves.iter().all(arrived) {
            let waiting = (self.waves.iter_mut()).filter(|wave| wave.state == State::AtBarrier);
            waiting.for_each(|wave| wave.state = State::Running);
        }
        Ok(())
    }

    fn has_ended(&self) -> bool {
        self.waves.iter().all(|wave| wave.state == State::Ended)
    }
}

pub fn run(launch: &Launch, program: &mut Program, mut bus: Bus) -> Result<(), Stop> {
    bus.scratch_bytes = launch.scratch_bytes;
    let mut machine = Machine::new(bus);
    let (patience, most) = match launch.cooperative {
        true => (1, usize::MAX),
        false => (PATIENCE, MOST_WAVES / launch.waves_per_group()),
    };
    let mut waiting = launch.groups().fuse();
    let (mut resident, mut ended) = (Vec::<Group>::new(), Vec::<Group>::new());
    let (mut wanted, mut idle_rounds) = (1, 0);
    loop {
        for index in waiting.by_ref().take(wanted - resident.len()) {
            let mut group = ended.pop().unwrap_or_default();
            launch.start(index, &mut group.waves);
            group.lds.reset(launch.lds_bytes);
            resident.push(group);
        }
        let Some(first) = resident.first() else {
            return Ok(());
        };
        if machine.bus.cancelled() {
            return Err(Stop {
                cause: Cause::Cancelled,
                address: first.waves[0].pc,
                instruction: "between turns".into(),
            });
        }
        for group in &mut resident {
            group.take_turn(program, &mut machine)?;
        }

        let before = resident.len();
        ended.extend(resident.extract_if(.., |group| group.has_ended()));
        idle_rounds = if resident.len() < before {
            0
        } else {
            idle_rounds + 1
        };
        if idle_rounds == patience {
            (wanted, idle_rounds) = ((resident.len() * 2).min(most), 0);
        }
    }
}
