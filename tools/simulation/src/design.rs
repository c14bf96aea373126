//! A circuit together with the compiler that made it, which is needed to read its paths.

use std::collections::HashMap;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use relayc_compiler::board::Drawing;
use relayc_compiler::{Compiler, Constants, Reported};
use relayc_runtime::Netlist;
use relayc_syntax::ast::Expr;

use crate::{Report, Result};

pub struct Design<'f> {
    pub compiler: Compiler<'f>,
    pub netlist: Arc<Netlist>,
    /// Only a board has one.
    pub drawing: Option<Drawing>,
    /// Those that the paths and conditions so far have named.
    pub(crate) constants: Constants,
    /// By their text, so that a loop does not add a source in every turn.
    parsed: HashMap<String, Expr>,
}

impl<'f> Design<'f> {
    /// `top` is a chip with its arguments, and `constants` are as `--const` takes them.
    pub fn compile(
        mut compiler: Compiler<'f>,
        path: &Path,
        top: Option<&str>,
        constants: &[impl AsRef<str>],
    ) -> Result<Self> {
        let replaced = compiler.replace_constants(&[path.to_owned()], constants);
        let compiled = replaced.and_then(|_| compiler.compile(path, top)).ok();
        let sound = compiled.filter(|_| compiler.session.diagnostics.error_count() == 0);
        let netlist = Arc::new(sound.ok_or_else(|| Report::of(&compiler.session))?);
        let drawing = compiler.take_drawing(netlist.top_chip());
        let (constants, parsed) = Default::default();
        Ok(Self { compiler, netlist, drawing, constants, parsed })
    }

    /// Hands what has been read to another compiler, which may borrow other files.
    pub fn with_compiler(self, mut compiler: Compiler<'_>) -> Design<'_> {
        let Self { compiler: first, netlist, drawing, constants, parsed } = self;
        (compiler.modules, compiler.top_module) = (first.modules, first.top_module);
        compiler.session.sources = first.session.sources;
        compiler.session.diagnostics = first.session.diagnostics;
        Design { compiler, netlist, drawing, constants, parsed }
    }

    pub fn warnings(&self) -> Report {
        Report::of(&self.compiler.session)
    }

    /// Such as `a=5`: the inputs that a circuit of Digital has set until the user says otherwise.
    pub fn input_defaults(&self) -> Vec<String> {
        let top = self.compiler.top_module.map(|module| &self.compiler.modules[module]);
        top.map_or(Vec::new(), |module| module.input_defaults.clone())
    }

    /// As [`Self::read_expr`], with the errors given to the caller.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<Expr> {
        if !self.parsed.contains_key(text) {
            let expr = self.attempt(|design| design.read_expr(name, text))?;
            self.parsed.insert(text.to_owned(), expr);
        }
        Ok(self.parsed[text].clone())
    }

    /// Gives the errors of `work` to the caller, and keeps none of them.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Reported>) -> Result<T> {
        let warnings = mem::take(&mut self.compiler.session.diagnostics);
        let result = work(self).map_err(|_| Report::of(&self.compiler.session));
        self.compiler.session.diagnostics = warnings;
        result
    }
}
