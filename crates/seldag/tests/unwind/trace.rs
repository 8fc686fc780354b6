//! Runs a program under QEMU one instruction at a time, and replays its registers and memory from
//! the log.
//!
//! QEMU 7.2 cannot step Hexagon code for a debugger, but it can log every target.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use xtask::toolchain::{HEXAGON, Platform, X86_64, run};

/// x86-64's general registers, in the order of their DWARF numbers.
const X86_NAMES: [&str; 16] = [
    "RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP", "R8", "R9", "R10", "R11", "R12", "R13",
    "R14", "R15",
];
/// The DWARF number of `xmm0`.
const FIRST_XMM: u16 = 17;

/// Values by DWARF number.
pub type Registers = BTreeMap<u16, u64>;

/// The machine just before an instruction or a packet.
pub struct State<'a> {
    pub address: u64,
    pub registers: &'a Registers,
    /// Reads so many bytes at an address, if the program has put anything there.
    pub read: &'a dyn Fn(u64, u64) -> Option<u64>,
}

/// What the log has shown so far.
#[derive(Default)]
struct Logged {
    address: u64,
    registers: Registers,
    memory: HashMap<u64, u8>,
}

impl Logged {
    fn read(&self, address: u64, bytes: u64) -> Option<u64> {
        (address..address + bytes)
            .rev()
            .try_fold(0, |value, at| Some(value << 8 | u64::from(*self.memory.get(&at)?)))
    }

    /// Takes in `pc 1114`, `r29 = 0xf790`, or several like `x2/sp 0790` and `f8/fs0 0000`.
    fn note_registers(&mut self, line: &str) {
        let words: Vec<&str> = line.split_whitespace().filter(|&word| word != "=").collect();
        for pair in words.chunks_exact(2) {
            let (kind, number) = pair[0].split('/').next().unwrap().split_at(1);
            match (kind, number.parse::<u16>()) {
                _ if pair[0] == "pc" => self.address = hexadecimal(pair[1]),
                ("r" | "x", Ok(number)) => {
                    self.registers.insert(number, hexadecimal(pair[1]));
                }
                ("f", Ok(number)) => {
                    self.registers.insert(32 + number, hexadecimal(pair[1]));
                }
                _ => {}
            }
        }
    }

    /// Takes in several like `RAX=0790`, `R8 =0000` and `XMM01=0000 0790`. Of a vector register it
    /// keeps the low word, which comes last.
    fn note_x86_registers(&mut self, line: &str) {
        let mut vector = None;
        for word in line.replace(" =", "=").split_whitespace() {
            let (name, digits) = word.split_once('=').unwrap_or(("", word));
            if let Some(number) = X86_NAMES.iter().position(|&known| known == name) {
                self.registers.insert(number as u16, hexadecimal(digits));
            } else if name == "RIP" {
                self.address = hexadecimal(digits);
            } else if let Some(number) = name.strip_prefix("XMM").or(name.strip_prefix("YMM")) {
                vector = Some(FIRST_XMM + number.parse::<u16>().unwrap());
            } else if let Some(number) = vector {
                self.registers.insert(number, hexadecimal(digits));
            }
        }
    }
}

fn hexadecimal(digits: &str) -> u64 {
    u64::from_str_radix(digits.trim_start_matches("0x"), 16).unwrap()
}

/// Shows `visit` the state before each step of `program`.
pub fn replay(platform: &Platform, program: &Path, mut visit: impl FnMut(&State)) {
    let plugin = program.with_extension("so");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unwind/log_memory.c");
    run(Command::new("cc").args(["-shared", "-fPIC"]).arg(source).arg("-o").arg(&plugin)).unwrap();
    let mut qemu = Command::new(format!("qemu-{}", platform.architecture));
    let mut last_line = " f28/";
    let mut note_registers: fn(&mut Logged, &str) = Logged::note_registers;
    if *platform == HEXAGON {
        qemu.args(["-cpu", "v67"]);
        last_line = "Vector Registers";
    } else if *platform == X86_64 {
        qemu.args(["-cpu", "Nehalem"]);
        last_line = "XMM14=";
        note_registers = Logged::note_x86_registers;
    }
    qemu.args(["-singlestep", "-d", "cpu,fpu,nochain,plugin", "-D", "/dev/stderr"]);
    qemu.arg("-plugin").arg(plugin).arg(program).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut qemu = qemu.spawn().unwrap();

    let mut state = Logged::default();
    for line in BufReader::new(qemu.stderr.take().unwrap()).lines() {
        let line = &line.unwrap();
        if let Some((address, value)) =
            line.strip_prefix("byte ").and_then(|rest| rest.split_once(' '))
        {
            state.memory.insert(hexadecimal(address), hexadecimal(value) as u8);
            continue;
        }
        note_registers(&mut state, line);
        if line.starts_with(last_line) {
            let read = |address, bytes| state.read(address, bytes);
            visit(&State { address: state.address, registers: &state.registers, read: &read });
        }
    }
    assert!(qemu.wait().unwrap().success());
}
