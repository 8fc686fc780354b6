//! A compiler for a small language, in one pass from tokens to IR. `docs/tutorial.md` walks through
//! it.
//!
//! `cargo run --example tutorial SOURCE` runs a program in this process. With a second path it
//! writes an object for Hexagon there instead.

mod tokens;

use std::collections::HashMap;
use std::{env, fs, io, process};

use seldag::ir::{BinaryOp, Builder, CSignature, CType, CastOp, Encoding, Global, IntPredicate};
use seldag::ir::{Module, Position, Scope, SourceFile, SourceType, Type, Value, Variable};
use seldag::{FileType, Jit, Options};
use tokens::Tokens;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A type of the language, as C, as IR and as a debugger know it. Only a struct has fields.
#[derive(Clone)]
struct Class<'a> {
    c: CType,
    ir: Type,
    source: SourceType,
    fields: Vec<&'a str>,
}

/// A value and the name of its type. That of a struct is its address.
type Typed<'a> = (Value, &'a str);

#[derive(Clone, Copy)]
enum Place {
    Variable(Variable),
    Memory(Value),
}

struct Program<'a> {
    tokens: Tokens<'a>,
    file: SourceFile,
    classes: HashMap<&'a str, Class<'a>>,
    /// Each with the types of its named parameters, and that of its result.
    functions: HashMap<&'a str, (Global, Vec<&'a str>, &'a str)>,
}

impl<'a> Program<'a> {
    fn class(&self, name: &str) -> Result<Class<'a>> {
        Ok(self.classes.get(name).ok_or(format!("there is no type `{name}`"))?.clone())
    }

    /// `struct Name { field, ... }`, where each field is an `int`.
    fn structure(&mut self, module: &mut Module) -> Result {
        let name = self.tokens.take();
        let mut fields = Vec::new();
        self.tokens.expect("{")?;
        while self.tokens.has_item("}") {
            fields.push(self.tokens.take());
        }
        let c = CType::Struct(vec![CType::Int; fields.len()]);
        let ir = module.c_type(&c)?;
        let source = module.describe_struct(name, ir)?;
        for (index, field) in (0..).zip(&fields) {
            let offset = module.offset_of(ir, index)?;
            module.describe_field(source, field, self.class("int")?.source, offset)?;
        }
        self.classes.insert(name, Class { c, ir, source, fields });
        Ok(())
    }

    /// `extern name(a: type, ...): type;` or `fn name(a: type): type { ... }`.
    fn function(&mut self, module: &mut Module) -> Result {
        let line = self.tokens.line;
        let is_external = self.tokens.eat("extern") || self.tokens.expect("fn").map(|()| false)?;
        let name = self.tokens.take();
        let mut names = Vec::new();
        let mut types = Vec::new();
        self.tokens.expect("(")?;
        while self.tokens.has_item(")") && self.tokens.peek() != "..." {
            names.push(self.tokens.take());
            self.tokens.expect(":")?;
            types.push(self.tokens.take());
        }
        let classes = types.iter().map(|ty| self.class(ty)).collect::<Result<Vec<_>>>()?;
        let (c_types, source_types): (Vec<_>, Vec<_>) =
            classes.into_iter().map(|it| (it.c, it.source)).unzip();
        let is_variadic = self.tokens.eat("...") && self.tokens.eat(")");
        self.tokens.expect(":")?;
        let result = self.tokens.take();
        let class = self.class(result)?;

        // Every function follows the C ABI, so ours and C's are called alike.
        let signature = if is_variadic { CSignature::variadic } else { CSignature::new };
        let function = module.add_c_function(name, &signature(class.c, c_types))?;
        self.functions.insert(name, (function, types.clone(), result));
        if is_external {
            return Ok(self.tokens.expect(";")?);
        }
        let entry = module.add_block(function)?;
        let place = (self.file, line);
        let scope = module.describe_function(function, place, Some(class.source), &source_types)?;
        let b = module.builder(Position::End(entry))?;
        let mut body = Body { program: self, b, scope, result, locals: HashMap::new() };
        body.b.set_location(scope, line, 0)?;
        for (index, value) in body.b.c_parameters()?.into_iter().enumerate() {
            body.declare(names[index], (value, types[index]), line, Some(index as u16))?;
        }
        body.block()?;
        // A function that runs off its end returns zero.
        let zero = body.b.zero(class.ir)?;
        body.b.c_return(Some(zero))?;
        Ok(module.finish_variables(function)?)
    }
}

struct Body<'a, 'b> {
    program: &'b mut Program<'a>,
    b: Builder<'b>,
    scope: Scope,
    result: &'a str,
    locals: HashMap<&'a str, (Place, &'a str)>,
}

impl<'a> Body<'a, '_> {
    /// A number becomes a variable, which needs no memory. A struct gets a place in the frame.
    fn declare(
        &mut self,
        name: &'a str,
        start: Typed<'a>,
        line: u32,
        index: Option<u16>,
    ) -> Result {
        let class = self.program.class(start.1)?;
        let module = self.b.module_mut();
        let source = module.add_source_variable(name, (self.scope, line), class.source, index);
        let place = if class.fields.is_empty() {
            let variable = self.b.declare_variable(name, class.ir)?;
            self.b.describe_variable(variable, source)?;
            Place::Variable(variable)
        } else {
            let slot = self.b.stack_slot(class.ir)?;
            self.b.describe_address(source, slot)?;
            Place::Memory(slot)
        };
        self.locals.insert(name, (place, start.1));
        self.assign(place, start.0, &class)
    }

    fn assign(&mut self, place: Place, value: Value, class: &Class) -> Result {
        match place {
            Place::Variable(variable) => self.b.set(variable, value)?,
            Place::Memory(address) if class.fields.is_empty() => {
                _ = self.b.store(value, address)?
            }
            Place::Memory(address) => _ = self.b.copy(class.ir, address, value)?,
        }
        Ok(())
    }

    fn block(&mut self) -> Result {
        let outer = self.locals.clone();
        self.program.tokens.expect("{")?;
        while !self.program.tokens.eat("}") {
            self.statement()?;
        }
        self.locals = outer;
        Ok(())
    }

    fn statement(&mut self) -> Result {
        let line = self.program.tokens.line;
        self.b.set_location(self.scope, line, 0)?;
        match self.program.tokens.take() {
            keyword @ ("if" | "while") => return self.conditional(keyword == "while"),
            "let" => {
                let name = self.program.tokens.take();
                self.program.tokens.expect("=")?;
                let value = self.expression(0)?;
                self.declare(name, value, line, None)?;
            }
            "return" => {
                let value = self.expression_of(self.result)?;
                self.b.c_return(Some(value))?;
                // Whatever follows goes in a block that nothing jumps to.
                let dead = self.b.add_block("dead")?;
                self.b.move_to(Position::End(dead))?;
            }
            name if self.program.tokens.eat("(") => _ = self.call(name)?,
            name => {
                let (place, ty) = self.place(name)?;
                self.program.tokens.expect("=")?;
                let value = self.expression_of(ty)?;
                self.assign(place, value, &self.program.class(ty)?)?;
            }
        }
        Ok(self.program.tokens.expect(";")?)
    }

    /// `if` and `while` differ only in where their block goes on.
    fn conditional(&mut self, is_loop: bool) -> Result {
        let [test, then, otherwise, done] =
            ["test", "then", "else", "done"].map(|name| self.b.add_block(name));
        let [test, then, otherwise, done] = [test?, then?, otherwise?, done?];
        self.b.jump(test)?;
        self.b.move_to(Position::End(test))?;
        let value = self.expression_of("int")?;
        let zero = self.b.integer(Type::I32, 0)?;
        let holds = self.b.compare(IntPredicate::Ne, value, zero)?;
        self.b.branch(holds, then, otherwise)?;
        self.b.move_to(Position::End(then))?;
        self.block()?;
        self.b.jump(if is_loop { test } else { done })?;
        self.b.move_to(Position::End(otherwise))?;
        if !is_loop && self.program.tokens.eat("else") {
            self.block()?;
        }
        self.b.jump(done)?;
        Ok(self.b.move_to(Position::End(done))?)
    }

    /// `name` or `name.field`.
    fn place(&mut self, name: &str) -> Result<(Place, &'a str)> {
        let (place, ty) = *self.locals.get(name).ok_or(format!("there is no variable `{name}`"))?;
        let Place::Memory(base) = place else { return Ok((place, ty)) };
        if !self.program.tokens.eat(".") {
            return Ok((place, ty));
        }
        let class = self.program.class(ty)?;
        let field = self.program.tokens.take();
        let index = class.fields.iter().position(|&it| it == field).ok_or("no such field")?;
        Ok((Place::Memory(self.b.field_address(class.ir, base, index as u32)?), "int"))
    }

    fn expression_of(&mut self, expected: &str) -> Result<Value> {
        match self.expression(0)? {
            (value, ty) if ty == expected => Ok(value),
            (_, ty) => Err(format!("expected `{expected}`, found `{ty}`").into()),
        }
    }

    /// Takes the operators from this level of precedence on.
    fn expression(&mut self, level: usize) -> Result<Typed<'a>> {
        const LEVELS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*"]];
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let (mut left, ty) = self.expression(level + 1)?;
        while operators.contains(&self.program.tokens.peek()) {
            let operator = self.program.tokens.take();
            let (right, _) = self.expression(level + 1)?;
            left = match operator {
                "+" => self.b.binary(BinaryOp::Add, left, right)?,
                "-" => self.b.binary(BinaryOp::Sub, left, right)?,
                "*" => self.b.binary(BinaryOp::Mul, left, right)?,
                _ => {
                    let is_less = self.b.compare(IntPredicate::Slt, left, right)?;
                    self.b.cast(CastOp::ZExt, is_less, Type::I32)?
                }
            };
        }
        Ok((left, ty))
    }

    fn operand(&mut self) -> Result<Typed<'a>> {
        let token = self.program.tokens.take();
        if let Ok(number) = token.parse() {
            return Ok((self.b.integer(Type::I32, number)?, "int"));
        }
        if token.starts_with('"') {
            return Ok((self.b.string(token.trim_matches('"').replace("\\n", "\n")), "text"));
        }
        if self.program.tokens.eat("(") {
            return self.call(token);
        }
        Ok(match self.place(token)? {
            (Place::Variable(variable), ty) => (self.b.get(variable)?, ty),
            (Place::Memory(address), "int") => (self.b.load(Type::I32, address)?, "int"),
            (Place::Memory(address), ty) => (address, ty),
        })
    }

    /// The arguments of a function, or the fields of a new struct.
    fn call(&mut self, name: &'a str) -> Result<Typed<'a>> {
        let Some((function, types, result)) = self.program.functions.get(name).cloned() else {
            let class = self.program.class(name)?;
            let slot = self.b.stack_slot(class.ir)?;
            for index in 0..class.fields.len() as u32 {
                let value = self.expression_of("int")?;
                let field = self.b.field_address(class.ir, slot, index)?;
                self.b.store(value, field)?;
                self.program.tokens.eat(",");
            }
            self.program.tokens.expect(")")?;
            return Ok((slot, name));
        };
        let mut named = Vec::new();
        let mut extra = Vec::new();
        while self.program.tokens.has_item(")") {
            if let Some(ty) = types.get(named.len()) {
                named.push(self.expression_of(ty)?);
            } else {
                let (value, ty) = self.expression(0)?;
                extra.push((self.program.class(ty)?.c, value));
            }
        }
        Ok((self.b.call_c_variadic(function, &named, &extra)?, result))
    }
}

fn compile(path: &str, options: &Options) -> Result<Vec<u8>> {
    let source = fs::read_to_string(path)?;
    let mut module = Module::new(path, options)?;
    let file = module.add_source_file(path)?;
    let int = module.describe_basic("int", Type::I32, Encoding::Signed)?;
    let byte = module.describe_basic("char", Type::I8, Encoding::Character)?;
    let text = module.describe_pointer(Some(byte));
    let classes = HashMap::from([
        ("int", Class { c: CType::Int, ir: Type::I32, source: int, fields: Vec::new() }),
        ("text", Class { c: CType::Pointer, ir: Type::PTR, source: text, fields: Vec::new() }),
    ]);
    let tokens = Tokens::new(&source);
    let mut program = Program { tokens, file, classes, functions: HashMap::new() };
    while !program.tokens.peek().is_empty() {
        let is_struct = program.tokens.eat("struct");
        let item = if is_struct { Program::structure } else { Program::function };
        item(&mut program, &mut module)
            .map_err(|it| format!("{path}:{}: {it}", program.tokens.line))?;
    }
    module.verify()?;
    Ok(module.compile(options, &mut io::stderr())?)
}

fn run(arguments: &[String]) -> Result<i32> {
    if let [source, object] = arguments {
        let hexagon = Options::new().with_triple("hexagon-unknown-linux-musl");
        let options = hexagon.with_cpu("hexagonv67").with_file_type(FileType::Object);
        fs::write(object, compile(source, &options)?)?;
        return Ok(0);
    }
    let [source] = arguments else { return Err("usage: tutorial SOURCE [OBJECT]".into()) };
    let object = compile(source, &Options::for_jit())?;
    let mut jit = Jit::new()?;
    // SAFETY: like one in C, the program is trusted to declare `main` and C's functions rightly.
    unsafe {
        jit.add(object)?;
        Ok(jit.function::<extern "C" fn() -> i32>("main")?())
    }
}

fn main() {
    let outcome = run(&env::args().skip(1).collect::<Vec<_>>());
    process::exit(outcome.inspect_err(|error| eprintln!("{error}")).unwrap_or(1));
}
