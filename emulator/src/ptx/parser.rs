//! The module's own directives, and function headers.

use super::lexer::{Kind, Lexer, unquote};
use super::{Atom, Function, Module, Parsed, Position, Scope, Storage, Term, resolve};
use crate::{Card, PtxError, PtxErrorKind};
use rustc_hash::FxHashMap;

/// The deepest nesting of braces or parentheses, which bounds the parser's recursion.
pub(super) const MAX_NESTING: usize = 100;

pub(super) struct Parser<'a> {
    pub tokens: Lexer<'a>,
    pub module: Module<'a>,
    pub globals: FxHashMap<&'a str, Atom<'a>>,
    /// The function being read.
    pub function: Function<'a>,
    /// Its innermost open scope, or `None` between functions.
    pub scope: Option<usize>,
    /// The bytes of call parameters that its open scopes declare.
    pub call_parameter_top: u64,
    pub location: Option<usize>,
    /// The latest location at each file, line and column, for `inlined_at` to refer to.
    pub latest_at: FxHashMap<(u64, u32, u32), usize>,
}

/// Parses a module for `card`.
pub(crate) fn parse<'a>(text: &'a str, card: &Card) -> Parsed<Module<'a>> {
    let mut parser = Parser {
        tokens: Lexer::new(text),
        module: Module::default(),
        globals: FxHashMap::default(),
        function: Function::default(),
        scope: None,
        call_parameter_top: 0,
        location: None,
        latest_at: FxHashMap::default(),
    };
    parser.version()?;
    parser.target(card)?;
    while parser.tokens.next.kind != Kind::End {
        parser.item()?;
    }
    resolve::resolve(&mut parser.module, &parser.globals);
    Ok(parser.module)
}

impl<'a> Parser<'a> {
    fn version(&mut self) -> Parsed<()> {
        self.tokens.expect(".version")?;
        let token = self.tokens.expect_kind(Kind::Number, "a version")?;
        let (major, minor) = Card::PTX_VERSION;
        match token.text.split_once('.').map(|(a, b)| (a.parse::<u32>(), b.parse::<u32>())) {
            Some((Ok(a), Ok(b))) if (a, b) <= (major, minor) => Ok(()),
            Some((Ok(a), Ok(b))) => {
                let message = format!("PTX {a}.{b} is newer than the emulator's {major}.{minor}");
                Err(PtxError { kind: PtxErrorKind::Version, ..token.at.error(message) })
            }
            _ => Err(token.at.error("expected a version such as 8.0")),
        }
    }

    fn target(&mut self, card: &Card) -> Parsed<()> {
        self.tokens.expect(".target")?;
        let token = self.tokens.name()?;
        let name = token.text.strip_prefix("sm_").or(token.text.strip_prefix("compute_"));
        let sm = name.and_then(|name| name.trim_end_matches(['a', 'f']).parse().ok());
        let sm = sm.ok_or_else(|| token.at.error("expected a target such as sm_90"))?;
        if sm > card.sm || (token.text.ends_with('a') && sm != card.sm) {
            let Card { name, sm, .. } = card;
            let message = format!("an {name} (sm_{sm}) cannot run code for {}", token.text);
            return Err(PtxError { kind: PtxErrorKind::Target, ..token.at.error(message) });
        }
        self.module.sm = sm;
        while self.tokens.eat(",") {
            self.tokens.name()?;
        }
        Ok(())
    }

    fn item(&mut self) -> Parsed<()> {
        let external = self.tokens.eat(".extern");
        while [".visible", ".weak", ".common"].iter().any(|linkage| self.tokens.eat(linkage)) {}
        if let Some(storage) = self.storage().filter(|_| self.tokens.next.text != ".local") {
            self.tokens.advance();
            return self.variables(storage, external);
        }
        let token = self.tokens.expect_kind(Kind::Directive, "a directive")?;
        match token.text {
            ".address_size" => self.tokens.expect("64"),
            ".entry" | ".func" => self.function(token.text == ".entry"),
            ".file" => self.file(),
            ".section" => self.tokens.skip_past("}"),
            ".pragma" => self.tokens.skip_past(";"),
            ".alias" => self.alias(),
            other => Err(token.at.error(format!("the emulator has no directive `{other:.40}`"))),
        }
    }

    /// The storage that the next token names, among those that variables can have.
    pub fn storage(&self) -> Option<Storage> {
        match self.tokens.next.text {
            ".global" => Some(Storage::Global),
            ".const" => Some(Storage::Const),
            ".shared" => Some(Storage::Shared),
            ".local" => Some(Storage::Local),
            _ => None,
        }
    }

    pub fn file(&mut self) -> Parsed<()> {
        let index = self.tokens.count(u64::MAX)?;
        let mut path = unquote(self.tokens.expect_kind(Kind::Text, "a path in quotes")?.text);
        if self.tokens.next.kind == Kind::Text {
            let name = unquote(self.tokens.advance().text);
            path = std::path::Path::new(&path).join(name).to_string_lossy().into_owned();
        }
        while self.tokens.eat(",") {
            self.tokens.count(u64::MAX)?;
        }
        self.module.files.insert(index, path);
        Ok(())
    }

    fn alias(&mut self) -> Parsed<()> {
        let alias = self.tokens.name()?;
        self.tokens.expect(",")?;
        let target = self.tokens.name()?;
        let atom = self.globals.get(target.text).copied();
        let atom = atom.ok_or_else(|| target.at.error("this function is not declared"))?;
        self.globals.insert(alias.text, atom);
        self.tokens.expect(";")
    }

    fn function(&mut self, is_entry: bool) -> Parsed<()> {
        self.function = Function { is_entry, scopes: vec![Scope::default()], ..Default::default() };
        (self.scope, self.call_parameter_top, self.location) = (Some(0), 0, None);
        if !is_entry {
            self.function.results = self.parameters()?;
        }
        let name = self.tokens.name()?;
        (self.function.name, self.function.at) = (name.text, name.at);
        self.function.parameters = self.parameters()?;
        self.tuning()?;
        if !self.tokens.eat(";") {
            self.tokens.expect("{")?;
            self.function.has_body = true;
            self.block(0)?;
        }
        self.scope = None;
        let function = std::mem::take(&mut self.function);
        let functions = &mut self.module.functions;
        match *self.globals.entry(name.text).or_insert(Atom::Function(functions.len())) {
            Atom::Function(index) if index == functions.len() => functions.push(function),
            Atom::Function(_) if !function.has_body => {}
            Atom::Function(index) if !functions[index].has_body => functions[index] = function,
            _ => return Err(defined_twice(name.text, name.at)),
        }
        Ok(())
    }

    fn parameters(&mut self) -> Parsed<Vec<Term<'a>>> {
        let mut parameters = Vec::new();
        if !self.tokens.eat("(") {
            return Ok(parameters);
        }
        while !self.tokens.eat(")") {
            if !parameters.is_empty() {
                self.tokens.expect(",")?;
            }
            let is_entry = self.function.is_entry;
            let in_register = !is_entry && self.tokens.eat(".reg");
            if !in_register {
                self.tokens.expect(".param")?;
            }
            let declared = self.declared_type()?;
            let (at, atom) = (self.tokens.next.at, Atom::Name(self.tokens.next.text));
            match (in_register, is_entry) {
                (true, _) => self.register(&declared)?,
                (_, true) => self.variable(Storage::KernelParameter, &declared, false)?,
                _ => self.variable(Storage::CallParameter, &declared, false)?,
            }
            parameters.push(Term { at, atom, offset: 0, negated: false });
        }
        Ok(parameters)
    }

    /// The directives between a function's parameters and its body.
    fn tuning(&mut self) -> Parsed<()> {
        while self.tokens.next.kind == Kind::Directive {
            let token = self.tokens.advance();
            match token.text {
                ".reqntid" => self.function.required_block = Some(self.dimensions()?),
                ".maxntid" => self.function.max_block = Some(self.dimensions()?),
                ".reqnctapercluster" => self.function.required_cluster = Some(self.dimensions()?),
                ".explicitcluster" => self.function.needs_cluster = true,
                ".minnctapersm" => {
                    self.function.min_blocks = Some(self.tokens.count(u32::MAX.into())? as u32)
                }
                ".maxnreg" => {
                    self.function.max_registers = Some(self.tokens.count(u32::MAX.into())? as u32)
                }
                ".maxnctapersm" | ".maxclusterrank" | ".abi_preserve" | ".abi_preserve_control" => {
                    _ = self.tokens.count(u64::MAX)?
                }
                ".noreturn" => {}
                ".pragma" => self.tokens.skip_past(";")?,
                other => {
                    return Err(token.at.error(format!("the emulator has no `{other:.40}` here")));
                }
            }
        }
        Ok(())
    }

    fn dimensions(&mut self) -> Parsed<[u32; 3]> {
        let mut sizes = [1; 3];
        for size in &mut sizes {
            *size = self.tokens.count(Card::MAX_THREADS_PER_BLOCK.into())? as u32;
            if !self.tokens.eat(",") {
                break;
            }
        }
        Ok(sizes)
    }

    /// Gives `name` a meaning in the current scope.
    pub fn declare(&mut self, name: &'a str, at: Position, atom: Atom<'a>) -> Parsed<()> {
        let names = match self.scope {
            Some(scope) => &mut self.function.scopes[scope].names,
            None => &mut self.globals,
        };
        match names.insert(name, atom) {
            Some(Atom::Variable(earlier)) if self.module.variables[earlier].external => Ok(()),
            Some(_) => Err(defined_twice(name, at)),
            None => Ok(()),
        }
    }
}

fn defined_twice(name: &str, at: Position) -> PtxError {
    at.error(format!("`{name}` is defined twice"))
}
