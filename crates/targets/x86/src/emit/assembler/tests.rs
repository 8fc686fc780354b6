//! Checks the assembler against the encoder and against `llvm-mc`.

use std::io::Write;
use std::process::{Command, Stdio};

use seldag_object::Code;
use seldag_target::Output;

use super::emit_assembly;
use crate::emit::tests::{LLVM, assemble_with, bytes_of, samples, text_of};

fn assemble(text: &str) -> Result<Vec<u8>, String> {
    match emit_assembly(text, Output::Binary, &Default::default())?.code {
        Code::Binary(binary) => Ok(binary.bytes),
        Code::Text(_) => unreachable!("bytes were asked for"),
    }
}

#[test]
fn printed_text_assembles_to_the_same_bytes() {
    let mut faults = String::new();
    for operation in samples().iter().step_by(5) {
        let text = text_of(operation);
        let assembled = assemble(&text);
        if assembled != Ok(bytes_of(operation)) {
            faults += &format!("{} gives {assembled:02x?}\n", text.trim());
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// `text` as `llvm-mc` prints it in Intel's syntax.
fn in_intel_syntax(text: &str) -> String {
    let mut source = tempfile::NamedTempFile::new().unwrap();
    source.write_all(text.as_bytes()).unwrap();
    let output = Command::new("llvm-mc-22")
        .args(["-triple=x86_64", "-output-asm-variant=1"])
        .arg(source.path())
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Compares line by line, so that a fault names its line.
fn compare_with_llvm(opening: &str, lines: &[&str]) {
    const STRIDE: usize = 32;
    let padding = format!("\n.balign {STRIDE}, 0\n");
    let theirs = assemble_with(LLVM, &format!("{opening}\n{}{padding}", lines.join(&padding)));
    assert_eq!(theirs.len(), lines.len() * STRIDE);
    let mut faults = String::new();
    for (line, theirs) in lines.iter().zip(theirs.chunks(STRIDE)) {
        let ours = assemble(&format!("{opening}\n{line}{padding}"));
        if ours.as_deref() != Ok(theirs) {
            faults += &format!("{} ours {ours:02x?} theirs {theirs:02x?}\n", line.trim());
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn every_row_can_be_written_in_intel_syntax() {
    let text: String = samples().iter().step_by(5).map(text_of).collect();
    // `llvm-mc` drops the prefix of this one, but only in Intel's syntax.
    let is_odd = |line: &&str| line.starts_with("\tmovw\t%") && line.as_bytes()[8] == b's';
    let text = text.lines().filter(|line| !is_odd(line)).collect::<Vec<_>>().join("\n");
    let text = in_intel_syntax(&text);
    let is_instruction =
        |line: &&str| !line.trim().is_empty() && !line.trim().starts_with(['.', '#']);
    compare_with_llvm(".intel_syntax", &text.lines().filter(is_instruction).collect::<Vec<_>>());
}

#[test]
fn other_spellings_agree_with_llvm() {
    let att = "mov %eax, %ebx | MOV $1, %AL | mov $0x123456789, %rax | movq $-1, %rax \
        | movl $0xffffffff, %eax | andl $0xfffffff0, %ecx | sal %eax | shrq (%rax) | sall $3, %edx \
        | shld %rax, %rdx | imul $10, %ecx | test (%rax), %ecx | xchg (%rdi), %eax | xchg %ax, %ax \
        | xchgl %eax, %eax | xchg %rbx, %r8 | movzx %al, %ecx | movsx %eax, %rcx \
        | movzbl %ah, %ecx \
        | setz %bh | setnaeb (%rax) | cmovnz %eax, %ecx | cmovll %eax, %ecx | cmovl (%rax), %rcx \
        | lock cmpxchg %rcx, 8(%rdi) | lock | rep movsb | rep stosq | repne scasb | rep; nop \
        | rep bsf %eax, %ecx | movsb (%rsi), %es:(%rdi) | stos %eax, (%rdi) \
        | push $1 | push (%rax) | pop %r12 | pushf | popf | ret | ret $8 | leaveq | int $3 \
        | call *%rax | jmp *8(%rax,%rcx,8) | notrack jmp *%rdx | call *16 | inb (%dx), %al \
        | outb %al, $0x80 | movd %rax, %xmm1 | pmovmskb %xmm1, %rax | cvttsd2siq %xmm0, %rax \
        | cvtsi2sd %eax, %xmm0 | cmpltps %xmm1, %xmm2 | vcmpge_oqpd %ymm1, %ymm2, %ymm3 \
        | pclmulhqlqdq %xmm1, %xmm2 | pblendvb %xmm1, %xmm2 | sha256rnds2 %xmm1, %xmm2 \
        | fxch | faddp | fsubp | fsubrp %st(2) | fdiv %st(3) | fucompi | fstsw %ax | fstcw (%rax) \
        | fildq (%rax) | mov %ax, %ds | mov %cr3, %rax | movl (1+2)*4(,%rax,2), %eax \
        | movb $',', %al | mov %fs:0, %rax | lea (%eax,%ecx), %edx | .word 1, 2 | .nops 9 \
        | 1: dec %ecx; jnz 1b; loop 1b; jrcxz 2f; jmp 2f; nop; 2: | jmp .+4 | nop; .align 8; ret \
        | 3: movl $4f-3b, %eax; 4: | crc32b %al, %ecx | crc32 %rax, %rcx";
    let att: Vec<_> = att.split('|').collect();
    compare_with_llvm("", &att);
    let intel = "mov eax, [rbx] | mov RAX, QWORD PTR [RBX+RCX*8-16] | lea rax, [8*rcx + rbx + 2*3] \
        | mov eax, 8[rbx][rcx] | mov eax, [rcx + rsp] | mov rax, fs:[40] \
        | add byte ptr [rip + 4], 1 | rep movsq | stosd | movsd | shl eax \
        | movsd xmm0, [rax] | push 300 | call qword ptr [rax] | jmp rax | mov eax, -(1 + 2) \
        | fld tbyte ptr [rsp] | fsubp st(1), st | mov ah, bl | 2: dec ecx; jne 2b";
    compare_with_llvm(".intel_syntax noprefix", &intel.split('|').collect::<Vec<_>>());
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("inc (%rax)", "ambiguous"),
        ("addl %rax, %rbx", "do not suit `addl`"),
        ("addq $0x80000000, %rbx", "do not suit"),
        ("frobnicate", "`frobnicate` is not supported"),
        ("vaddps %zmm0, %zmm1, %zmm2", "`zmm0` is not supported"),
        (".intel_syntax\nmovq rax, mm0", "`mm0` is not supported"),
        ("mov %ah, %sil", "REX"),
        ("mov (%rax,%rsp), %eax", "`rsp` cannot"),
        ("mov (%rax,%ecx), %eax", "`ecx` cannot"),
        ("mov (%rax,%rcx,3), %eax", "scale"),
        ("mov 0x100000000(%rax), %eax", "32 bits"),
        ("mov x@SIZE, %eax", "`@SIZE`"),
        ("mov x@TPOFF(%rip), %eax", "no relocation"),
        ("1: .skip 200; loop 1b", "128 bytes"),
        (".code16", "`.code16`"),
    ] {
        let error = assemble(text).unwrap_err();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn damaged_text_never_panics() {
    const PIECES: &str = "( ) [ ] , : * + - @ % $ \" ' \\ é 0 99999999999 -129 x .L1 . \
        @PLT @TLSCALL %rip rip rsp %ah %xmm1 ymm2 st( byte ptr offset j set cmp v rep .nops";
    let pieces: Vec<_> = PIECES.split_whitespace().collect();
    let att: String = samples().iter().step_by(23).map(text_of).collect();
    let intel = in_intel_syntax(&att);
    let mut random = fastrand::Rng::with_seed(2);
    let mut outcomes = [0, 0];
    for (opening, text) in [("", att), (".intel_syntax", intel)] {
        for line in text.lines().cycle().take(1500) {
            let mut damaged: Vec<_> = line.split_inclusive([' ', '\t', ',', '(', '[']).collect();
            for _ in 0..random.u8(1..4) {
                let start = random.usize(..=damaged.len());
                let end = damaged.len().min(start + random.usize(..2));
                damaged.splice(start..end, [pieces[random.usize(..pieces.len())]]);
            }
            outcomes[usize::from(assemble(&format!("{opening}\n{}", damaged.concat())).is_ok())] +=
                1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}
