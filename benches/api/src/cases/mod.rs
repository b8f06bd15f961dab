//! What is timed. A case sets itself up, times one step, checks the result and cleans up.

mod code;
mod copies;
mod graphs;
mod launches;
mod memory;
mod objects;

use crate::fixture::Fixture;

pub struct Case {
    pub name: String,
    /// The ratio to reach.
    pub goal: Option<f64>,
    pub job: Job,
}

/// Gives seconds, unless the device lacks the feature.
type Measure = Box<dyn Fn(&Fixture) -> Option<f64>>;

pub enum Job {
    /// From the start of a process to its first kernel's result.
    Start,
    Calls(Measure),
}

struct Cases(Vec<Case>);

impl Cases {
    fn add<Time: Into<Option<f64>>>(
        &mut self,
        name: impl Into<String>,
        measure: impl Fn(&Fixture) -> Time + 'static,
    ) -> &mut Case {
        self.0.push_mut(Case {
            name: name.into(),
            goal: None,
            job: Job::Calls(Box::new(move |fixture| measure(fixture).into())),
        })
    }
}

impl Case {
    fn aim_at(&mut self, ratio: impl Into<Option<f64>>) {
        self.goal = ratio.into();
    }
}

pub fn all() -> Vec<Case> {
    let mut cases = Cases(vec![Case {
        name: "process start to first result".into(),
        goal: Some(1.0),
        job: Job::Start,
    }]);
    for family in [
        objects::add,
        launches::add,
        graphs::add,
        memory::add,
        copies::add,
        code::add,
    ] {
        family(&mut cases);
    }
    cases.0
}

const SMALL: usize = 64;
const MEDIUM: usize = 1 << 20;
const LARGE: usize = 64 << 20;

fn size_name(bytes: usize) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..MEDIUM => format!("{} KiB", bytes >> 10),
        _ => format!("{} MiB", bytes >> 20),
    }
}
