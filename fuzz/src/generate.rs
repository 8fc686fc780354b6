//! Turns any bytes into a valid function: odd types, most operations, calls, branches and loops. It
//! is never run, so it need not be free of undefined behaviour.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

const INTEGER_WIDTHS: [u32; 16] = [32, 32, 32, 8, 16, 64, 1, 32, 7, 24, 33, 65, 128, 200, 2, 64];
const FLOATS: [(&str, &str, u32); 5] = [
    ("float", "f32", 32),
    ("double", "f64", 64),
    ("half", "f16", 16),
    ("bfloat", "bf16", 16),
    ("fp128", "f128", 128),
];
const LANES: [u32; 16] = [0, 0, 0, 0, 0, 0, 0, 0, 2, 4, 8, 3, 1, 32, 64, 17];
const MOST_NESTING: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scalar {
    Integer(u32),
    /// A row of [`FLOATS`].
    Float(usize),
}

/// A scalar has no lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Type {
    scalar: Scalar,
    lanes: u32,
}

const WORD: Type = Type { scalar: Scalar::Integer(32), lanes: 0 };
const BIT: Type = Type { scalar: Scalar::Integer(1), lanes: 0 };

impl Type {
    fn scalar_bits(self) -> u32 {
        match self.scalar {
            Scalar::Integer(bits) => bits,
            Scalar::Float(row) => FLOATS[row].2,
        }
    }

    fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float(_))
    }

    /// As the name of an intrinsic has it.
    fn suffix(self) -> String {
        let scalar = if let Scalar::Float(row) = self.scalar {
            FLOATS[row].1.into()
        } else {
            format!("i{}", self.scalar_bits())
        };
        if self.lanes == 0 { scalar } else { format!("v{}{scalar}", self.lanes) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (0, Scalar::Integer(bits)) => write!(out, "i{bits}"),
            (0, Scalar::Float(row)) => out.write_str(FLOATS[row].0),
            (lanes, _) => write!(out, "<{lanes} x {}>", Type { lanes: 0, ..*self }),
        }
    }
}

struct Generator<'a> {
    bytes: std::slice::Iter<'a, u8>,
    text: String,
    declarations: BTreeSet<String>,
    /// Those that dominate the current block.
    values: Vec<(Type, String)>,
    block: String,
    count: u32,
    most_lanes: u32,
}

/// Long vectors make a run slow, on a target that has to take them apart.
pub fn module(bytes: &[u8], most_lanes: u32) -> String {
    let (text, declarations, values, count) = Default::default();
    let mut generator = Generator {
        bytes: bytes.iter(),
        text,
        declarations,
        values,
        block: "entry".into(),
        count,
        most_lanes,
    };
    let (parameter, result) = (generator.ty(), generator.ty());
    let attribute = generator.pick(&["", "", "", "optsize"]);
    generator.values = vec![(WORD, "%n".into()), (parameter, "%x".into())];
    while generator.bytes.len() > 0 {
        generator.statement(0);
    }
    let (returned, declarations) =
        (generator.value(result), String::from_iter(generator.declarations));
    format!(
        "@g = external global i8\n{declarations}define {result} @f(ptr %p, i32 %n, {parameter} %x, ptr %callee) {attribute} {{\n\
         entry:\n  %s = alloca [300 x i64]\n{}  ret {result} {returned}\n}}\n",
        generator.text
    )
}

impl Generator<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.bytes.next().map_or(0, |&byte| usize::from(byte) % bound)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn scalar(&mut self) -> Scalar {
        let number = self.below(INTEGER_WIDTHS.len() + FLOATS.len());
        INTEGER_WIDTHS.get(number).map_or_else(
            || Scalar::Float(number - INTEGER_WIDTHS.len()),
            |&bits| Scalar::Integer(bits),
        )
    }

    fn ty(&mut self) -> Type {
        let ty = Type { scalar: self.scalar(), lanes: self.pick(&LANES) };
        Type {
            lanes: if ty.scalar_bits() > 32 || ty.is_float() {
                ty.lanes.min(3)
            } else {
                ty.lanes.min(self.most_lanes)
            },
            ..ty
        }
    }

    fn name(&mut self) -> String {
        self.count += 1;
        format!("v{}", self.count)
    }

    fn line(&mut self, line: String) {
        let _ = writeln!(self.text, "  {line}");
    }

    fn instruction(&mut self, text: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {text}"));
        name
    }

    fn start(&mut self, block: &str) {
        let _ = writeln!(self.text, "{block}:");
        self.block = block.into();
    }

    fn constant(&mut self, ty: Type) -> String {
        let lane = Type { lanes: 0, ..ty };
        match self.below(8) {
            0 => "zeroinitializer".into(),
            1 => self.pick(&["undef", "poison"]).into(),
            2 if ty.lanes > 0 => format!(
                "<{}>",
                Vec::from_iter((0..ty.lanes).map(|_| format!("{lane} {}", self.constant(lane))))
                    .join(", ")
            ),
            _ if ty.lanes > 0 => format!("splat ({lane} {})", self.constant(lane)),
            _ if ty.is_float() => {
                format!("bitcast (i{} {} to {ty})", ty.scalar_bits(), self.below(256) << 7)
            }
            _ => {
                let number =
                    (self.below(256) as i128 - 3) << self.pick(&[0, 0, 0, 0, 8, 15, 31, 63]);
                let number = number - self.pick(&[0, 0, 1]);
                let unused = 128 - ty.scalar_bits().min(128);
                (number << unused >> unused).to_string()
            }
        }
    }

    fn value(&mut self, ty: Type) -> String {
        let (choice, candidates) =
            (self.below(8), self.values.iter().rev().filter(|value| value.0 == ty));
        match candidates.take(choice / 2 + 1).last().map(|value| value.1.clone()) {
            _ if choice == 7 => self.constant(ty),
            Some(name) => name,
            None => self.load(ty),
        }
    }

    fn address(&mut self) -> String {
        let (base, element) = (
            self.pick(&["%p", "%p", "%s", "@g"]),
            self.pick(&["i8", "i16", "i32", "i64", "[3 x i32]"]),
        );
        let words =
            self.values.iter().rev().filter(|value| value.0 == WORD).map(|value| value.1.clone());
        let mut indices =
            Vec::from_iter(words.take(4).chain(["0", "1", "2", "-1", "5000"].map(String::from)));
        let (index, alignment) =
            (indices.swap_remove(self.below(indices.len())), self.pick(&[4, 8, 1, 2, 128]));
        let address =
            self.instruction(format!("getelementptr inbounds {element}, ptr {base}, i32 {index}"));
        format!("ptr {address}, align {alignment}")
    }

    fn load(&mut self, ty: Type) -> String {
        let address = self.address();
        self.instruction(format!("load {ty}, {address}"))
    }

    fn intrinsic(
        &mut self,
        name: &str,
        overloaded: Type,
        result: Type,
        parameters: &[Type],
    ) -> String {
        let types = Vec::from_iter(parameters.iter().map(Type::to_string)).join(", ");
        let callee = format!("{result} @llvm.{name}.{}", overloaded.suffix());
        self.declarations.insert(format!("declare {callee}({types})\n"));
        format!(
            "call {callee}({})",
            Vec::from_iter(parameters.iter().map(|&ty| format!("{ty} {}", self.value(ty))))
                .join(", ")
        )
    }

    fn statement(&mut self, depth: u32) {
        let age = self.below(self.values.len().min(3));
        let recent = self.values[self.values.len() - 1 - age].0;
        let ty = if self.below(4) == 0 { self.ty() } else { recent };
        match self.below(16) {
            0 if depth < MOST_NESTING => self.branches(ty, depth),
            1 if depth < MOST_NESTING => self.counted_loop(ty, depth),
            2 | 3 => {
                let (value, address, volatile) =
                    (self.value(ty), self.address(), self.pick(&["", "", "", "volatile"]));
                self.line(format!("store {volatile} {ty} {value}, {address}"));
            }
            4 => {
                let loaded = self.load(ty);
                self.values.push((ty, loaded));
            }
            kind => {
                let (result, text) = self.operation(kind, ty);
                let name = self.instruction(text);
                self.values.push((result, name));
            }
        }
    }

    fn operation(&mut self, kind: usize, ty: Type) -> (Type, String) {
        let [left, right] = [self.value(ty), self.value(ty)];
        let mask = Type { scalar: BIT.scalar, ..ty };
        match kind {
            5 if ty.is_float() => (
                mask,
                format!(
                    "fcmp {} {ty} {left}, {right}",
                    self.pick(&["oeq", "olt", "uge", "one", "uno"])
                ),
            ),
            5 => (
                mask,
                format!(
                    "icmp {} {ty} {left}, {right}",
                    self.pick(&["eq", "ne", "slt", "uge", "sgt", "ult"])
                ),
            ),
            6 => {
                let condition = self.pick(&[BIT, mask]);
                (
                    ty,
                    format!(
                        "select {condition} {}, {ty} {left}, {ty} {right}",
                        self.value(condition)
                    ),
                )
            }
            7 | 8 => self.cast(ty, &left),
            9 if ty.lanes > 0 => self.rearrange(ty, &left, &right),
            10 => {
                let names = match ty.is_float() {
                    true => {
                        "fabs 1,sqrt 1,floor 1,roundeven 1,minnum 2,maximum 2,copysign 2,fma 3,fmuladd 3"
                    }
                    false => {
                        "ctpop 1,bitreverse 1,smax 2,umin 2,sadd.sat 2,usub.sat 2,sshl.sat 2,fshl 3,fshr 3"
                    }
                };
                let (name, count) = self.pick(&Vec::from_iter(
                    names.split(',').filter_map(|entry| entry.split_once(' ')),
                ));
                (ty, self.intrinsic(name, ty, ty, &vec![ty; count.parse().expect("it is a digit")]))
            }
            11 if self.below(3) == 0 => {
                let (result, tail) = (self.ty(), self.pick(&["", "tail"]));
                (result, format!("{tail} call {result} %callee({ty} {left}, i32 %n, {ty} {right})"))
            }
            _ if ty.is_float() => (
                ty,
                format!(
                    "{} {ty} {left}, {right}",
                    self.pick(&["fadd", "fsub", "fmul", "fdiv", "frem"])
                ),
            ),
            _ => {
                let names = [
                    "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "add nsw",
                    "udiv", "sdiv", "urem", "srem",
                ];
                (ty, format!("{} {ty} {left}, {right}", self.pick(&names)))
            }
        }
    }

    fn cast(&mut self, from: Type, value: &str) -> (Type, String) {
        use std::cmp::Ordering::*;
        let is_long = from.lanes > 8;
        let scalar =
            if is_long { Scalar::Integer(self.pick(&[1, 8, 16, 32])) } else { self.scalar() };
        let mut to = Type { scalar, ..from };
        let name = match (from.is_float(), to.is_float(), from.scalar_bits().cmp(&to.scalar_bits()))
        {
            _ if self.below(6) == 0 && !is_long => {
                to = Type {
                    scalar: Scalar::Integer(from.scalar_bits() * from.lanes.max(1)),
                    lanes: 0,
                };
                "bitcast"
            }
            (false, true, _) => self.pick(&["sitofp", "uitofp"]),
            (true, false, _) => self.pick(&["fptosi", "fptoui"]),
            (_, _, Equal) => "bitcast",
            (true, true, order) => {
                if order == Less {
                    "fpext"
                } else {
                    "fptrunc"
                }
            }
            (false, false, order) => {
                if order == Less {
                    self.pick(&["sext", "zext"])
                } else {
                    "trunc"
                }
            }
        };
        (to, format!("{name} {from} {value} to {to}"))
    }

    fn rearrange(&mut self, ty: Type, left: &str, right: &str) -> (Type, String) {
        let lane = Type { lanes: 0, ..ty };
        match self.below(5) {
            0 => (lane, format!("extractelement {ty} {left}, i32 {}", self.value(WORD))),
            1 => (
                ty,
                format!(
                    "insertelement {ty} {left}, {lane} {}, i32 {}",
                    self.value(lane),
                    self.value(WORD)
                ),
            ),
            2 if !ty.is_float() => {
                let name =
                    self.pick(&["vector.reduce.add", "vector.reduce.umax", "vector.reduce.xor"]);
                (lane, self.intrinsic(name, ty, lane, &[ty]))
            }
            _ => {
                let (lanes, first, stride) = (
                    self.pick(&LANES).clamp(1, self.most_lanes),
                    self.below(256) as u32,
                    self.below(256) as u32,
                );
                let mask = Vec::from_iter(
                    (0..lanes).map(|at| format!("i32 {}", (first + at * stride) % (2 * ty.lanes))),
                );
                (
                    Type { lanes, ..ty },
                    format!(
                        "shufflevector {ty} {left}, {ty} {right}, <{lanes} x i32> <{}>",
                        mask.join(", ")
                    ),
                )
            }
        }
    }

    /// A few statements, and a value of `ty` after them.
    fn region(&mut self, ty: Type, depth: u32) -> String {
        (0..self.below(10)).for_each(|_| self.statement(depth + 1));
        self.value(ty)
    }

    fn branches(&mut self, ty: Type, depth: u32) {
        let (arms, join) =
            (Vec::from_iter((0..self.pick(&[2, 2, 2, 6])).map(|_| self.name())), self.name());
        let (condition, spread) =
            (self.value(if arms.len() == 2 { BIT } else { WORD }), self.pick(&[1, 1000]));
        let cases = String::from_iter(
            arms.iter().enumerate().map(|(at, arm)| format!(" i32 {}, label %{arm}", at * spread)),
        );
        self.line(match &arms[..] {
            [taken, otherwise] => format!("br i1 {condition}, label %{taken}, label %{otherwise}"),
            _ => format!("switch i32 {condition}, label %{} [{cases}]", arms[0]),
        });
        let (visible, mut incoming) = (self.values.len(), Vec::new());
        for arm in arms {
            self.start(&arm);
            let value = self.region(ty, depth);
            incoming.push(format!("[{value}, %{}]", self.block));
            self.line(format!("br label %{join}"));
            self.values.truncate(visible);
        }
        self.start(&join);
        let phi = self.instruction(format!("phi {ty} {}", incoming.join(", ")));
        self.values.push((ty, phi));
    }

    fn counted_loop(&mut self, ty: Type, depth: u32) {
        let (first, start, limit) = (self.value(ty), self.value(WORD), self.value(WORD));
        let ([header, latch, exit, next, carried], before) =
            ([(); 5].map(|()| self.name()), self.block.clone());
        self.line(format!("br label %{header}"));
        self.start(&header);
        let phi =
            self.instruction(format!("phi {ty} [{first}, %{before}], [%{carried}, %{latch}]"));
        let counter =
            self.instruction(format!("phi i32 [{start}, %{before}], [%{next}, %{latch}]"));
        self.values.extend([(WORD, counter.clone()), (ty, phi)]);
        let (value, step, predicate) = (
            self.region(ty, depth),
            self.pick(&[1, 1, -1, 4]),
            self.pick(&["ne", "slt", "ult", "sge"]),
        );
        self.line(format!("br label %{latch}"));
        self.start(&latch);
        self.line(format!("%{carried} = bitcast {ty} {value} to {ty}"));
        self.line(format!("%{next} = add nsw i32 {counter}, {step}"));
        let goes_on = self.instruction(format!("icmp {predicate} i32 %{next}, {limit}"));
        self.line(format!("br i1 {goes_on}, label %{header}, label %{exit}"));
        self.start(&exit);
    }
}
