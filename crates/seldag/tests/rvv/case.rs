//! Generated functions, and the types that they come in.

/// The distance between two operands in the memory that the driver passes.
const OPERAND_BYTES: usize = 2048;

/// A function of `%in`, `%out` and `%length`, which is an `iXLEN`.
pub struct Case {
    pub name: String,
    pub body: String,
}

/// A scalable vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Vector {
    pub lanes: u32,
    pub bits: u32,
    pub is_float: bool,
}

impl Vector {
    pub fn lane(self) -> String {
        match (self.is_float, self.bits) {
            (true, 16) => "half".into(),
            (true, 32) => "float".into(),
            (true, _) => "double".into(),
            _ => format!("i{}", self.bits),
        }
    }

    pub fn integers(self, bits: u32) -> Self {
        Self { bits, is_float: false, ..self }
    }

    /// The one that fills a register.
    pub fn single(self) -> Self {
        Self { lanes: 64 / self.bits, ..self }
    }

    /// Whether registers hold it.
    pub fn is_legal(self) -> bool {
        let least = if self.is_float { 16 } else { 8 };
        (self.bits == 1 || (least..=64).contains(&self.bits)) && self.lanes * self.bits <= 512
    }
}

impl std::fmt::Display for Vector {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "<vscale x {} x {}>", self.lanes, self.lane())
    }
}

/// A module with `cases`, and the table of them that the driver reads.
pub fn module(cases: &[&Case], word_bits: u32, attributes: &str) -> String {
    let mut text = String::new();
    let mut table = Vec::new();
    for (number, Case { name, body }) in cases.iter().enumerate() {
        text += &format!(
            "; {name}\ndefine void @f{number}(ptr %in, ptr %out, iXLEN %length) {attributes} {{\n"
        );
        for operand in 0..8 {
            let offset = operand * OPERAND_BYTES;
            text += &format!("  %in{operand} = getelementptr i8, ptr %in, i32 {offset}\n");
            text += &format!("  %out{operand} = getelementptr i8, ptr %out, i32 {offset}\n");
        }
        text += &format!("{body}\n  ret void\n}}\n");
        table.push(format!("ptr @f{number}"));
    }
    let count = cases.len();
    text += &format!("@functions = constant [{count} x ptr] [{}]\n", table.join(", "));
    text += &format!("@function_count = constant i32 {count}\n");
    text.replace("iXLEN", &format!("i{word_bits}"))
}
