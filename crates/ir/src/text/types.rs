//! Types in text. A named type is read when it is first needed, so it may be defined after its
//! uses.

use smallvec::SmallVec;

use super::cursor::{Cursor, Result};
use super::parser::ModuleParser;
use super::scan::decimal;
use crate::types::check;
use crate::types::target::target_type;
use crate::types::ty::{FloatFormat, Type, TypeKind};

impl ModuleParser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        // Most of a module's types are among these, and plainly have no suffix.
        let (ty, length) = match self.rest() {
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'p', b't', b'r', ..] => (Type::PTR, 3),
            [b'i', b'8', ..] => (Type::I8, 2),
            [b'i', b'1', b' ', ..] => (Type::I1, 2),
            _ => return self.any_type(),
        };
        match self.rest()[length..] {
            [b',', ..] => self.step(length),
            [b' ', b'%' | b'@' | b'[' | b'n' | b'-' | b'0'..=b'9', ..] => self.step(length + 1),
            _ => return self.any_type(),
        }
        Ok(ty)
    }

    #[inline(never)]
    fn any_type(&mut self) -> Result<Type> {
        let ty = self.type_without_suffix()?;
        if matches!(self.peek(), b'(' | b'*' | b'a') { self.type_suffix(ty) } else { Ok(ty) }
    }

    fn type_without_suffix(&mut self) -> Result<Type> {
        let word = self.word();
        let ty = match word {
            [b'i', digits @ ..] if let Some(bits) = decimal(digits) => {
                self.at(self.offset(), check::integer(bits))?
            }
            b"ptr" => {
                self.advance(3);
                return self.address_space().map(Type::pointer);
            }
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            b"metadata" => Type::METADATA,
            b"token" => Type::TOKEN,
            b"target" => return self.nested(Self::target_type),
            b"x86_amx" | b"x86_mmx" => return Err(self.error(check::FOREIGN)),
            [] => {
                return match self.peek() {
                    b'%' => self.named_type(),
                    b'[' | b'<' | b'{' => self.nested(|parser| parser.compound_type(None)),
                    _ => Err(self.expected("a type")),
                };
            }
            _ => {
                Type::float(FloatFormat::from_keyword(word).ok_or_else(|| self.expected("a type"))?)
            }
        };
        self.advance(word.len());
        Ok(ty)
    }

    /// `target("name", types, numbers)`.
    fn target_type(&mut self) -> Result<Type> {
        let start = self.offset();
        self.expect_word("target")?;
        self.expect(b'(')?;
        let name = self.string()?.to_vec();
        let mut members = Vec::new();
        let mut numbers = Vec::new();
        while self.eat(b',') {
            if self.peek().is_ascii_digit() {
                numbers.push(self.number()?);
            } else {
                members.push(self.ty()?);
            }
        }
        self.expect(b')')?;
        self.at(start, target_type(self.types, &name, &members, &numbers))
    }

    fn type_suffix(&mut self, mut ty: Type) -> Result<Type> {
        if self.eat(b'(') {
            ty = self.nested(|parser| parser.function_type(ty))?;
        }
        let mut ahead = self.cursor;
        if ahead.eat_word("addrspace") {
            ahead.skip()?;
        }
        if ahead.peek() == b'*' {
            return Err(ahead.error(check::TYPED_POINTERS));
        }
        Ok(ty)
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let start = self.offset();
        let mut parameters = SmallVec::<[Type; 8]>::new();
        let mut is_variadic = false;
        self.list(b')', |parser| {
            is_variadic = parser.eat_ellipsis()?;
            if !is_variadic {
                parameters.push(parser.value_type()?);
            }
            Ok(())
        })?;
        self.signature(start, result, &parameters, is_variadic)
    }

    pub(super) fn signature(
        &self,
        start: usize,
        result: Type,
        parameters: &[Type],
        is_variadic: bool,
    ) -> Result<Type> {
        self.at(start, check::function(self.types, result, parameters, is_variadic))
    }

    /// Takes the `...` that may end a list of parameters or arguments.
    pub(super) fn eat_ellipsis(&mut self) -> Result<bool> {
        let is_there = self.eat_word("...");
        if is_there && self.peek() != b')' { Err(self.expected("`)`")) } else { Ok(is_there) }
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let ty = self.ty()?;
        if ty.is_primitive() || !matches!(ty.kind(), TypeKind::Void | TypeKind::Function) {
            return Ok(ty);
        }
        Err(self.error_at(start, format!("a value cannot have type `{}`", self.types.display(ty))))
    }

    /// An optional `addrspace(n)`.
    pub(super) fn address_space(&mut self) -> Result<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.parenthesized(|parser| {
            if parser.peek() != b'"' {
                return parser.number();
            }
            parser.skip()?;
            Ok(0)
        })
    }

    /// An array, a vector or a struct, which takes `name` if it is a struct.
    fn compound_type(&mut self, name: Option<&[u8]>) -> Result<Type> {
        let ty = if self.eat(b'[') {
            let length = self.number()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(b']')?;
            self.types.array(element, length)
        } else {
            let is_angled = self.eat(b'<');
            let ty = if self.eat(b'{') {
                let mut fields = Vec::new();
                self.list(b'}', |parser| {
                    fields.push(parser.member_type()?);
                    Ok(())
                })?;
                self.types.structure(&fields, is_angled, name)
            } else {
                self.vector_type()?
            };
            if is_angled {
                self.expect(b'>')?;
            }
            ty
        };
        self.at(self.offset(), check::depth(self.types, ty))
    }

    fn member_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let ty = self.ty()?;
        self.at(start, check::member(self.types, ty))
    }

    fn vector_type(&mut self) -> Result<Type> {
        let is_scalable = self.eat_word("vscale");
        if is_scalable {
            self.expect_word("x")?;
        }
        let start = self.offset();
        let lanes = self.number::<u64>()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.at(start, check::vector(self.types, lanes, element, is_scalable))
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let name = self.name(b'%')?;
        let Some(position) = self.tables.type_names.get(&name) else {
            return Err(self.error_at(start, format!("the type `%{name}` is not defined")));
        };
        let (offset, known) = &self.tables.type_definitions[position];
        if let Some(&ty) = known.get() {
            return Ok(ty);
        }
        if self.peek() == b'*' {
            return self.type_suffix(Type::VOID);
        }
        if self.open_types.contains(&position) {
            return Err(
                self.error_at(start, format!("the type `%{name}` is recursive: it holds itself"))
            );
        }
        let after = self.cursor;
        self.cursor = Cursor::new(after.text(), *offset);
        self.type_definition()?;
        self.cursor = after;
        Ok(*known.get().expect("reading a definition records its type"))
    }

    /// `%name = type ...`.
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.name(b'%')?;
        let position = self.tables.type_names.get(&name).expect("the skim found the definition");
        let spelling = if name.text().is_empty() {
            name.to_string().into_bytes()
        } else {
            name.text().to_vec()
        };
        self.expect(b'=')?;
        self.expect_word("type")?;
        self.open_types.push(position);
        let ty = match self.peek() {
            b'{' | b'<' => self.nested(|parser| parser.compound_type(Some(&spelling)))?,
            _ if self.eat_word("opaque") => self.types.opaque(&spelling),
            _ => self.nested(Self::ty)?,
        };
        self.open_types.pop();
        self.tables.type_definitions[position].1.get_or_init(|| ty);
        Ok(())
    }
}
