//! Reads a process's records, and joins those that belong together.

use crate::{code::Ptx, output::remark};
use anyhow::{Context, Result, bail, ensure};
use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    rc::Rc,
};
use zluda_trace::{
    Buffer, Digest, Folder, Kernel, Launch, Process, Reader, Record, Shape, Text, Value,
};

pub struct Log {
    path: PathBuf,
    /// `None` at the end.
    reader: Option<Reader>,
    functions: HashMap<u32, Rc<Function>>,
    /// Each thread's calls that have not returned, outermost first.
    open: BTreeMap<u32, Vec<Call>>,
    pub process: Process,
    /// When the first call began.
    pub origin: Option<u64>,
    pub modules: HashMap<u32, Module>,
    pub kernels: HashMap<u32, Kernel>,
    /// By number, less those that the driver refused.
    pub launches: BTreeMap<u64, Launched>,
}

pub struct Function {
    pub symbol: Text,
    pub parameters: Vec<Text>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Module {
    units: Vec<Digest>,
    is_text: bool,
}

pub struct Call {
    pub function: Rc<Function>,
    pub thread: u32,
    pub start: u64,
    /// The time and the result, unless it never returned.
    pub end: Option<(u64, u32)>,
    pub arguments: Vec<Value>,
    pub pointees: Vec<(u32, Value)>,
    pub saved_ptx: Vec<Digest>,
    pub launch: Option<Launch>,
}

pub struct Launched {
    pub kernel: u32,
    pub thread: u32,
    pub stream: u64,
    pub shape: Shape,
    pub timing: Option<Timing>,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub submitted: u64,
    pub clock: u32,
    pub start: i64,
    pub duration: u64,
}

pub enum Event {
    Call(Call),
    Snapshot {
        launch: Launch,
        stack_size: u64,
        buffers: Vec<Buffer>,
    },
}

impl Module {
    pub fn ptx(&self, folder: &Folder) -> Result<Option<Ptx>> {
        let units = self.units.iter().map(|&unit| folder.ptx(unit));
        let ptx = Ptx {
            units: units.collect::<Result<_, _>>()?,
            is_text: self.is_text,
        };
        Ok(Some(ptx).filter(|ptx| !ptx.units.is_empty()))
    }
}

impl Log {
    pub fn all_in(folder: &Folder) -> Result<impl Iterator<Item = Result<Self>> + use<>> {
        let name = folder.0.display();
        let paths = folder
            .logs()
            .with_context(|| format!("cannot read the trace {name}"))?;
        ensure!(
            !paths.is_empty(),
            "{name} is not a trace; `zluda trace` makes one"
        );
        Ok(paths.into_iter().map(|path| {
            Self::open(path.clone()).with_context(|| format!("cannot read {}", path.display()))
        }))
    }

    fn open(path: PathBuf) -> Result<Self> {
        let mut reader = Reader::open(&path)?;
        let process = match reader.record()? {
            Some(Record::Process(process)) => process,
            // It was killed as it began.
            None => Process::default(),
            Some(_) => bail!("it is damaged"),
        };
        Ok(Self {
            path,
            reader: Some(reader),
            functions: HashMap::new(),
            open: BTreeMap::new(),
            process,
            origin: None,
            modules: HashMap::new(),
            kernels: HashMap::new(),
            launches: BTreeMap::new(),
        })
    }

    pub fn module_of(&self, kernel: &Kernel) -> Option<&Module> {
        self.modules.get(&kernel.module?)
    }

    /// Calls come as they return, and last those that never did. What precedes damage is kept.
    pub fn next_event(&mut self) -> Option<Event> {
        while let Some(reader) = &mut self.reader {
            match reader.record() {
                Ok(Some(record)) => match self.take_in(record) {
                    Some(event) => return Some(event),
                    None => continue,
                },
                Ok(None) => {}
                Err(error) => remark(format_args!(
                    "{} is read only in part: {error}",
                    self.path.display()
                )),
            }
            self.reader = None;
        }
        self.open.values_mut().find_map(Vec::pop).map(Event::Call)
    }

    fn open_call(&mut self, thread: u32) -> Option<&mut Call> {
        self.open.get_mut(&thread)?.last_mut()
    }

    fn take_in(&mut self, record: Record) -> Option<Event> {
        match record {
            Record::Process(_) => {}
            Record::Function {
                function,
                symbol,
                parameters,
            } => {
                self.functions
                    .insert(function, Rc::new(Function { symbol, parameters }));
            }
            Record::Call {
                thread,
                time,
                function,
                arguments,
            } => {
                self.origin.get_or_insert(time);
                self.open.entry(thread).or_default().push(Call {
                    function: self.functions.get(&function)?.clone(),
                    thread,
                    start: time,
                    end: None,
                    arguments,
                    pointees: Vec::new(),
                    saved_ptx: Vec::new(),
                    launch: None,
                });
            }
            Record::Return {
                thread,
                time,
                result,
                pointees,
            } => {
                let mut call = self.open.get_mut(&thread)?.pop()?;
                (call.end, call.pointees) = (Some((time, result)), pointees);
                if let Some(launch) = call.launch.as_ref().filter(|_| result != 0) {
                    self.launches.remove(&launch.launch);
                }
                return Some(Event::Call(call));
            }
            Record::Module {
                thread,
                module,
                units,
                is_text,
            } => {
                self.open_call(thread)?.saved_ptx.extend(&units);
                self.modules.insert(module, Module { units, is_text });
            }
            Record::Kernel(kernel) => _ = self.kernels.insert(kernel.kernel, kernel),
            Record::Launch(launch) => {
                let Launch {
                    kernel,
                    thread,
                    stream,
                    shape,
                    ..
                } = launch;
                let launched = Launched {
                    kernel,
                    thread,
                    stream,
                    shape,
                    timing: None,
                };
                self.launches.insert(launch.launch, launched);
                self.open_call(thread)?.launch = Some(launch);
            }
            Record::Timing {
                launch,
                submitted,
                clock,
                start,
                duration,
            } => {
                let timing = Timing {
                    submitted,
                    clock,
                    start,
                    duration,
                };
                self.launches.get_mut(&launch)?.timing = Some(timing);
            }
            Record::Snapshot {
                launch,
                stack_size,
                buffers,
            } => {
                let thread = self.launches.get(&launch)?.thread;
                let launch = self.open_call(thread)?.launch.clone()?;
                return Some(Event::Snapshot {
                    launch,
                    stack_size,
                    buffers,
                });
            }
        }
        None
    }
}
