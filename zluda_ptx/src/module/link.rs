//! What units need of each other, and when a missing symbol is an error.

use super::*;
use rustc_hash::FxHashSet;

impl Module {
    /// Like [`Self::link`], but a single unit is a whole program. It has to define each function
    /// that it mentions and, as with NVIDIA's assembler, its `.extern` variables are its own.
    pub fn load(units: Vec<String>) -> Result<Module> {
        let is_whole_program = units.len() == 1;
        let module = with_compiler_stack(|| index::index(units, is_whole_program))?;
        module.refuse_missing(|_| is_whole_program)?;
        Ok(module)
    }

    /// Parses, checks and links PTX units. Kernels are lowered later, one by one, and a symbol that
    /// is missing fails those that reach it.
    pub fn link(units: Vec<String>) -> Result<Module> {
        with_compiler_stack(|| index::index(units, false))
    }

    /// Fails if a kernel or an initializer leads to a symbol that is missing.
    pub fn check_resolved(&self) -> Result<()> {
        if self.missing.is_empty() {
            return Ok(());
        }
        let reached = with_compiler_stack(|| self.reached())?;
        self.refuse_missing(|id| reached.contains(&id))
    }

    /// The names that the module defines for other units.
    pub fn exports(&self) -> impl Iterator<Item = &str> {
        let symbols = self.linked.values().map(|&id| &self.symbols[id]);
        let is_defined = |symbol: &&Symbol| {
            symbol.unit < self.program_units && !matches!(symbol.definition, Definition::Missing)
        };
        symbols.filter(is_defined).map(|symbol| &*symbol.name)
    }

    /// The names that the module needs from other units.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.missing.iter().map(|&id| &*self.symbols[id].name)
    }

    /// What NVIDIA's driver would supply fails only the kernels that call it.
    fn refuse_missing(&self, matters: impl Fn(SymbolId) -> bool) -> Result<()> {
        let is_fatal = |&&id: &&_| matters(id) && !lower::is_system_call(&self.symbols[id].name);
        let Some(&id) = self.missing.iter().find(is_fatal) else {
            return Ok(());
        };
        let symbol = &self.symbols[id];
        let message = format!("`{}` is used but never defined", symbol.name);
        Err(self.location(symbol).error(ErrorKind::Link, message))
    }

    fn reached(&self) -> Result<FxHashSet<SymbolId>> {
        let mut pending = self.kernel_symbols.clone();
        for symbol in self.symbols.values() {
            if let Definition::Data(data) = &symbol.definition {
                pending.extend(data.addresses.iter().map(|field| field.symbol));
            }
        }
        let mut reached = FxHashSet::default();
        while let Some(id) = pending.pop() {
            let symbol = &self.symbols[id];
            if reached.insert(id) && matches!(symbol.definition, Definition::Routine { .. }) {
                let (routine, mut uses) = (self.routine(id)?, FxHashMap::default());
                index::note_uses(&routine, &mut uses)?;
                pending.extend(
                    uses.keys()
                        .filter_map(|name| self.find_symbol(symbol.unit, name)),
                );
            }
        }
        Ok(reached)
    }
}
