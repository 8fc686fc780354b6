//! Random functions on vectors of one length and many widths. None has undefined behaviour.

use std::fmt::Write;

use fastrand::Rng;

const LENGTHS: [u32; 14] = [8, 16, 32, 32, 64, 64, 128, 128, 128, 256, 24, 48, 100, 136];

/// A name, and the width of its lanes.
type Vector = (String, u32);

struct Generator<'a> {
    random: &'a mut Rng,
    text: String,
    lanes: u32,
    vectors: Vec<Vector>,
    names: u32,
    /// How many bytes of the output are spoken for.
    written: u32,
}

/// `void @fNUMBER(ptr %in, ptr %out)`, for buffers of 8 KiB.
pub fn function(random: &mut Rng, number: usize) -> String {
    let lanes = LENGTHS[random.usize(..LENGTHS.len())];
    let mut generator =
        Generator { random, text: String::new(), lanes, vectors: Vec::new(), names: 0, written: 0 };
    for _ in 0..generator.random.u32(2..9) {
        let vector = generator.step();
        generator.vectors.push(vector);
    }
    for vector in generator.vectors.clone().iter().rev().take(4) {
        generator.store(vector);
    }
    format!(
        "define void @f{number}(ptr %in, ptr %out) nounwind {{\n{}ret void\n}}\n",
        generator.text
    )
}

impl Generator<'_> {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn ty(&self, bits: u32) -> String {
        format!("<{} x i{bits}>", self.lanes)
    }

    fn typed(&self, (name, bits): &Vector) -> String {
        format!("{} {name}", self.ty(*bits))
    }

    fn emit(&mut self, instruction: String) -> String {
        self.names += 1;
        let _ = writeln!(self.text, "%v{} = {instruction}", self.names);
        format!("%v{}", self.names)
    }

    fn binary(&mut self, operation: &str, x: &Vector, y: &str) -> Vector {
        (self.emit(format!("{operation} {}, {y}", self.typed(x))), x.1)
    }

    fn with_number(&mut self, operation: &str, x: &Vector, number: i64) -> Vector {
        self.binary(operation, x, &format!("splat (i{} {number})", x.1))
    }

    fn intrinsic(&mut self, name: &str, operands: &[&Vector], rest: &str) -> Vector {
        let list: Vec<_> = operands.iter().map(|operand| self.typed(operand)).collect();
        (
            self.emit(format!(
                "call {} @llvm.{name}({}{rest})",
                self.ty(operands[0].1),
                list.join(", ")
            )),
            operands[0].1,
        )
    }

    fn resize(&mut self, x: &Vector, bits: u32, extension: &str) -> Vector {
        let cast = if bits < x.1 { "trunc" } else { extension };
        if bits == x.1 {
            x.clone()
        } else {
            (self.emit(format!("{cast} {} to {}", self.typed(x), self.ty(bits))), bits)
        }
    }

    /// An address at least `start` bytes into `buffer`, and its alignment.
    fn address(&mut self, buffer: &str, start: u32) -> (String, u32) {
        let align = self.one_of(&[1, 1, 4, 32, 128, 128]);
        let offset = (start + self.random.u32(..128)).next_multiple_of(align);
        (self.emit(format!("getelementptr i8, ptr {buffer}, i32 {offset}")), align)
    }

    fn load(&mut self, ty: &str) -> String {
        let start = self.random.u32(..2048);
        let (address, align) = self.address("%in", start);
        self.emit(format!("load {ty}, ptr {address}, align {align}"))
    }

    fn output(&mut self, bytes: u32) -> (String, u32) {
        let start = self.written;
        self.written = (start + bytes + 256) % 6000;
        self.address("%out", start)
    }

    fn store_scalar(&mut self, typed: &str) {
        let (address, _) = self.output(32);
        let _ = writeln!(self.text, "store {typed}, ptr {address}, align 1");
    }

    fn store(&mut self, x: &Vector) {
        let ((address, align), value) = (self.output(self.lanes * x.1 / 8), self.typed(x));
        let _ = if self.random.u8(..6) == 0 {
            let mask = self.mask();
            writeln!(
                self.text,
                "call void @llvm.masked.store({value}, ptr align {align} {address}, {} {})",
                self.ty(1),
                mask.0
            )
        } else {
            writeln!(self.text, "store {value}, ptr {address}, align {align}")
        };
    }

    /// A recent vector, or a new one.
    fn operand(&mut self, bits: u32) -> Vector {
        let extension = self.one_of(&["sext", "zext"]);
        match self.random.u8(..12) {
            0 => {
                let lane = self.load(&format!("i{bits}"));
                let first = (
                    self.emit(format!(
                        "insertelement {} poison, i{bits} {lane}, i32 0",
                        self.ty(bits)
                    )),
                    bits,
                );
                self.shuffle(&first, &first, |_| 0)
            }
            1 => (format!("splat (i{bits} {})", self.one_of(&[1, 2, 3, 77, 127, -1, -128])), bits),
            2 => {
                let lanes: Vec<_> =
                    (0..self.lanes).map(|_| format!("i{bits} {}", self.random.i8(..))).collect();
                (format!("<{}>", lanes.join(", ")), bits)
            }
            3..8 if !self.vectors.is_empty() => {
                let recent = self.vectors
                    [self.vectors.len() - 1 - self.random.usize(..self.vectors.len().min(3))]
                .clone();
                self.resize(&recent, bits, extension)
            }
            choice => {
                let narrow = if choice == 8 { bits.min(self.one_of(&[8, 16])) } else { bits };
                let loaded = (self.load(&self.ty(narrow)), narrow);
                self.resize(&loaded, bits, extension)
            }
        }
    }

    fn mask(&mut self) -> Vector {
        let bits = self.one_of(&[8, 16, 32]);
        match self.random.u8(..10) {
            0 => {
                let bits = self.load(&format!("i{}", self.lanes));
                (self.emit(format!("bitcast i{} {bits} to {}", self.lanes, self.ty(1))), 1)
            }
            1 => {
                let x = self.operand(bits);
                self.resize(&x, 1, "")
            }
            2 | 3 => {
                let (x, y, operation) =
                    (self.mask(), self.mask(), self.one_of(&["and", "or", "xor"]));
                self.binary(operation, &x, &y.0)
            }
            _ => {
                let (x, y) = (self.operand(bits), self.operand(bits));
                let condition = self
                    .one_of(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
                (self.binary(&format!("icmp {condition}"), &x, &y.0).0, 1)
            }
        }
    }

    fn select(&mut self, mask: &Vector, x: &Vector, y: &Vector) -> Vector {
        (
            self.emit(format!("select {}, {}, {}", self.typed(mask), self.typed(x), self.typed(y))),
            x.1,
        )
    }

    fn shuffle_mask(&self, pick: impl FnMut(u32) -> u32) -> String {
        let picks: Vec<_> = (0..self.lanes).map(pick).map(|lane| format!("i32 {lane}")).collect();
        format!("{} <{}>", self.ty(32), picks.join(", "))
    }

    fn shuffle(&mut self, x: &Vector, y: &Vector, pick: impl FnMut(u32) -> u32) -> Vector {
        (
            self.emit(format!(
                "shufflevector {}, {}, {}",
                self.typed(x),
                self.typed(y),
                self.shuffle_mask(pick)
            )),
            x.1,
        )
    }

    fn step(&mut self) -> Vector {
        let bits = self.one_of(&[8, 16, 32]);
        match self.random.u8(..16) {
            0..4 => self.arithmetic(bits),
            4..9 => self.idiom(bits),
            9..12 => self.rearrangement(bits),
            12 | 13 => self.with_mask(bits),
            _ => self.with_scalars(bits),
        }
    }

    fn arithmetic(&mut self, bits: u32) -> Vector {
        let (x, y, amount) =
            (self.operand(bits), self.operand(bits), self.random.i64(0..i64::from(bits)));
        let shift = self.one_of(&["shl", "lshr", "ashr"]);
        let division =
            (self.one_of(&["sdiv", "udiv", "srem", "urem"]), self.one_of(&[3, 7, 8, 10, 100]));
        let plain = self.one_of(&["add", "sub", "mul", "mul", "and", "or", "xor"]);
        let named = self.one_of(&[
            "smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat",
        ]);
        let unary = self.one_of(&["ctpop", "bitreverse", if bits > 8 { "bswap" } else { "ctpop" }]);
        let (flagged, funnel) =
            (self.one_of(&["abs", "ctlz", "cttz"]), self.one_of(&["fshl", "fshr"]));
        match self.random.u8(..10) {
            0 => self.with_number(shift, &x, amount),
            1 => {
                let amounts = self.with_number("and", &y, (bits - 1).into());
                self.binary(shift, &x, &amounts.0)
            }
            2 => self.with_number(division.0, &x, division.1),
            3 => self.intrinsic(unary, &[&x], ""),
            4 => self.intrinsic(flagged, &[&x], ", i1 false"),
            5 => {
                let amounts = self.operand(bits);
                self.intrinsic(funnel, &[&x, &y, &amounts], "")
            }
            6 | 7 => self.intrinsic(named, &[&x, &y], ""),
            _ => self.binary(plain, &x, &y.0),
        }
    }

    /// What C makes of narrow arithmetic: widen, compute, round, shift, clamp and narrow, or some
    /// of that.
    fn idiom(&mut self, bits: u32) -> Vector {
        let wide = if self.random.bool() { 2 * bits } else { (2 * bits).max(32) };
        let (extension, other) = (self.one_of(&["sext", "zext"]), self.one_of(&["sext", "zext"]));
        let (narrow, second) =
            ([self.operand(bits), self.operand(bits)], self.one_of(&[extension, extension, other]));
        let (x, y) =
            (self.resize(&narrow[0], wide, extension), self.resize(&narrow[1], wide, second));
        let mut value = match self.one_of(&["add", "add", "sub", "mul", "mul", "abs", "select"]) {
            "abs" => {
                let difference = self.binary("sub", &x, &y.0);
                self.intrinsic("abs", &[&difference], ", i1 false")
            }
            "select" => {
                let condition = self.one_of(&["icmp ugt", "icmp sgt", "icmp ult", "icmp sge"]);
                let test = (self.binary(condition, &narrow[0], &narrow[1].0).0, 1);
                let (up, down) = (self.binary("sub", &x, &y.0), self.binary("sub", &y, &x.0));
                self.select(&test, &up, &down)
            }
            operation => self.binary(operation, &x, &y.0),
        };
        if self.random.u8(..4) == 0 {
            let term = self.with_number("shl", &x, 2);
            value = self.binary("add", &value, &term.0);
        }
        let amount = self.one_of(&[0, 0, 0, 1, 1, 3, bits - 1, bits]);
        if amount > 0 {
            let (rounding, shift) =
                (self.one_of(&[0, 1 << (amount - 1)]), self.one_of(&["lshr", "ashr"]));
            value = self.with_number("add", &value, rounding);
            value = self.with_number(shift, &value, amount.into());
        }
        let (least, most) =
            self.one_of(&[(-1i64 << (bits - 1), (1i64 << (bits - 1)) - 1), (0, (1 << bits) - 1)]);
        let limits = self.one_of(&[
            &[][..],
            &[],
            &["smax", "smin"],
            &["smin", "smax"],
            &["umin"],
            &["smin"],
            &["smax"],
        ]);
        for name in limits {
            let limit = (
                format!("splat (i{wide} {})", if name.ends_with("min") { most } else { least }),
                wide,
            );
            value = self.intrinsic(name, &[&value, &limit], "");
        }
        let result = self.one_of(&[bits, bits, bits, wide.min(32)]);
        self.resize(&value, result, "")
    }

    fn rearrangement(&mut self, bits: u32) -> Vector {
        let (lanes, mut random) = (self.lanes, self.random.fork());
        let (x, y) = if self.random.u8(..8) == 0 {
            (self.mask(), self.mask())
        } else {
            (self.operand(bits), self.operand(bits))
        };
        let (start, size) = (self.random.u32(..lanes), self.one_of(&[1, 1, 2, 4]));
        let (phase, mut order) = (start % 2, (0..lanes).collect::<Vec<_>>());
        self.random.shuffle(&mut order);
        let shuffled = match self.random.u8(..12) {
            11 if (lanes * bits).is_multiple_of(64) => {
                let (long, count) = (format!("<{} x i64>", lanes * bits / 32), lanes * bits / 64);
                let picks: Vec<_> =
                    (0..count).map(|_| format!("i32 {}", random.u32(..2 * count))).collect();
                let whole = self.load(&long);
                let moved = self.emit(format!(
                    "shufflevector {long} {whole}, {long} poison, <{count} x i32> <{}>",
                    picks.join(", ")
                ));
                (self.emit(format!("bitcast <{count} x i64> {moved} to {}", self.ty(bits))), bits)
            }
            0 => self.shuffle(&x, &y, |at| at + start),
            1 => self.shuffle(&x, &y, |at| (at + start) % lanes),
            2 => self.shuffle(&x, &y, |at| lanes - 1 - at),
            3 => self.shuffle(&x, &y, |at| 2 * at - at % size + phase * size),
            4 => self.shuffle(&x, &y, |at| {
                at / (2 * size) * size + at % size + at / size % 2 * lanes + phase * lanes / 2
            }),
            5 => self.shuffle(&x, &y, |at| (at & !1) + phase + at % 2 * lanes),
            6 => self.shuffle(&x, &y, |at| order[at as usize]),
            7 => self.shuffle(&x, &y, |_| random.u32(..lanes << phase)),
            8 => self.shuffle(&x, &y, |at| at + lanes * random.u32(..2)),
            _ => {
                let factor = self.one_of(&[2, 3, 4, 5]);
                let long = format!("<{} x i{bits}>", factor * lanes);
                let (whole, picks) =
                    (self.load(&long), self.shuffle_mask(|at| factor * at + start % factor));
                (self.emit(format!("shufflevector {long} {whole}, {long} poison, {picks}")), bits)
            }
        };
        self.resize(&shuffled, bits, "zext")
    }

    fn with_mask(&mut self, bits: u32) -> Vector {
        let (mask, x, y) = (self.mask(), self.operand(bits), self.operand(bits));
        match self.random.u8(..8) {
            0 => {
                let packed = self.emit(format!("bitcast {} to i{}", self.typed(&mask), self.lanes));
                self.store_scalar(&format!("i{} {packed}", self.lanes));
            }
            1 => {
                let name = self.one_of(&["or", "and", "xor"]);
                let reduced =
                    self.emit(format!("call i1 @llvm.vector.reduce.{name}({})", self.typed(&mask)));
                return (
                    self.emit(format!(
                        "select i1 {reduced}, {}, {}",
                        self.typed(&x),
                        self.typed(&y)
                    )),
                    bits,
                );
            }
            2 => {
                let ((address, align), rest) =
                    (self.address("%in", 0), [self.typed(&mask), self.typed(&x)].join(", "));
                return (
                    self.emit(format!(
                        "call {} @llvm.masked.load(ptr align {align} {address}, {rest})",
                        self.ty(bits)
                    )),
                    bits,
                );
            }
            3 => self.text += "call void @interrupt()\n",
            4 => return self.resize(&mask, bits, "sext"),
            _ => {}
        }
        self.select(&mask, &x, &y)
    }

    fn with_scalars(&mut self, bits: u32) -> Vector {
        let (x, loaded) = (self.operand(bits), self.load("i32"));
        let index = match self.random.bool() {
            true => self.emit(format!("urem i32 {loaded}, {}", self.lanes)),
            false => self.random.u32(..self.lanes).to_string(),
        };
        let name = self.one_of(&["add", "add", "xor", "smax", "umin", "", "", ""]);
        let scalar = match name {
            "" => self.emit(format!("extractelement {}, i32 {}", self.typed(&x), index)),
            _ => self.emit(format!("call i{bits} @llvm.vector.reduce.{name}({})", self.typed(&x))),
        };
        let y = self.operand(bits);
        (
            self.emit(format!("insertelement {}, i{bits} {scalar}, i32 {index}", self.typed(&y))),
            bits,
        )
    }
}
