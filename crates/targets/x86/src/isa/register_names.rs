//! How assembly text names the general registers at each width.

/// For 1, 2, 4 and 8 bytes.
const NAMES: [&str; 4] = [
    "al   cl   dl   bl   spl  bpl  sil  dil  r8b  r9b  r10b r11b r12b r13b r14b r15b ",
    "ax   cx   dx   bx   sp   bp   si   di   r8w  r9w  r10w r11w r12w r13w r14w r15w ",
    "eax  ecx  edx  ebx  esp  ebp  esi  edi  r8d  r9d  r10d r11d r12d r13d r14d r15d ",
    "rax  rcx  rdx  rbx  rsp  rbp  rsi  rdi  r8   r9   r10  r11  r12  r13  r14  r15  ",
];
const WIDTH: usize = 5;

/// The second bytes of the first four registers.
pub const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

pub fn general_name(number: u8, bytes: u8) -> &'static str {
    NAMES[bytes.ilog2() as usize][usize::from(number) * WIDTH..][..WIDTH].trim_ascii_end()
}

/// The number and the size in bytes of the general register `name`.
pub fn general_named(name: &str) -> Option<(u8, u8)> {
    let mut all = [8, 4, 2, 1].into_iter().flat_map(|bytes| (0..16).map(move |it| (it, bytes)));
    all.find(|&(number, bytes)| general_name(number, bytes) == name)
}
