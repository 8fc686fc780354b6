//! Steps through an RV32 program as a debugger does, with GDB's remote protocol.
//!
//! Only QEMU 10 runs Zcmp, and it takes no plugin that could log the program's memory.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use xtask::toolchain::Toolchain;

use crate::trace::State;

/// The program counter comes after the 32 registers.
const PROGRAM_COUNTER: usize = 32;
/// How long QEMU may take to open its socket, in steps of 10 ms.
const MAX_WAITS: u32 = 3000;

struct Stub(BufReader<UnixStream>);

impl Stub {
    fn connect(socket: &Path) -> Self {
        for _ in 0..MAX_WAITS {
            if let Ok(stream) = UnixStream::connect(socket) {
                return Self(BufReader::new(stream));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("QEMU does not wait for a debugger");
    }

    fn ask(&mut self, request: &str) -> String {
        let checksum = request.bytes().fold(0, u8::wrapping_add);
        let packet = format!("+${request}#{checksum:02x}");
        self.0.get_mut().write_all(packet.as_bytes()).unwrap();
        let mut reply = Vec::new();
        self.0.skip_until(b'$').unwrap();
        self.0.read_until(b'#', &mut reply).unwrap();
        reply.pop();
        self.0.read_exact(&mut [0; 2]).unwrap();
        String::from_utf8(reply).unwrap()
    }

    /// Asks for something whose answer is words, in hexadecimal and in the order of their bytes.
    fn words(&mut self, request: &str) -> Vec<u64> {
        let reply = self.ask(request);
        let word = |at| u32::from_str_radix(&reply[at..at + 8], 16).unwrap().swap_bytes().into();
        (0..reply.len()).step_by(8).map(word).collect()
    }
}

/// Shows `visit` the state before each step of `program`. Its memory is the stack that is in use.
pub fn replay(tools: &Toolchain, program: &Path, mut visit: impl FnMut(&State)) {
    let socket = program.with_extension("socket");
    let mut qemu = tools.newer_emulator(program).unwrap();
    let mut qemu = qemu.env("QEMU_GDB", &socket).spawn().unwrap();
    let stub = std::cell::RefCell::new(Stub::connect(&socket));
    loop {
        let registers = stub.borrow_mut().words("g");
        let read = |address: u64, _| {
            let is_in_use = address >= registers[2];
            is_in_use.then(|| stub.borrow_mut().words(&format!("m{address:x},4"))[0])
        };
        visit(&State {
            address: registers[PROGRAM_COUNTER],
            registers: &(0..).zip(registers[..PROGRAM_COUNTER].iter().copied()).collect(),
            read: &read,
        });
        // The reply to a step starts with `W` once the program has exited.
        if stub.borrow_mut().ask("s").starts_with('W') {
            break;
        }
    }
    drop(stub);
    assert!(qemu.wait().unwrap().success());
}
