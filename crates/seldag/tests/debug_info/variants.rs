#![no_std]

#[repr(u8)]
pub enum Shape {
    Dot = 1,
    Line(u32) = 200,
}

pub fn length(shape: &Shape, others: &[Option<char>]) -> u32 {
    let more = others.iter().flatten().count() as u32;
    if let Shape::Line(length) = shape { length ^ more } else { more }
}
