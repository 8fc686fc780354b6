//! Single-steps programs, and at every instruction unwinds every frame with gimli's reader of
//! `.eh_frame`.
//!
//! The right answer is what the registers held when each function was entered.

mod directives;
mod remote;
mod trace;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use gimli::{
    BaseAddresses, CfaRule, EhFrame, LittleEndian, Operation, RegisterRule, UnwindExpression,
    UnwindSection,
};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use trace::{Registers, State};
use xtask::toolchain::packages::RISCV64_LIBGCC;
use xtask::toolchain::{HEXAGON, Platform, RISCV32, RISCV64, Toolchain, run};

struct Machine {
    platform: &'static Platform,
    word_bytes: u8,
    stack_pointer: u16,
    return_address: u16,
    /// What a caller relies on besides those two. Floats start at 32.
    preserved: &'static [Range<u16>],
    has_zcmp: bool,
}

const ON_HEXAGON: Machine = Machine {
    platform: &HEXAGON,
    word_bytes: 4,
    stack_pointer: 29,
    return_address: 31,
    preserved: &[16..28, 30..31],
    has_zcmp: false,
};
const ON_RISCV32: Machine = Machine {
    platform: &RISCV32,
    word_bytes: 4,
    stack_pointer: 2,
    return_address: 1,
    preserved: &[3..4, 8..10, 18..28],
    has_zcmp: false,
};
const ON_RISCV64: Machine = Machine {
    platform: &RISCV64,
    word_bytes: 8,
    preserved: &[3..4, 8..10, 18..28, 40..42, 50..60],
    ..ON_RISCV32
};
const ON_MICROCONTROLLER: Machine = Machine { has_zcmp: true, ..ON_RISCV32 };

const OUTLINED: &str = "OUTLINED_FUNCTION_";
const HARDENED: &str = "-fstack-clash-protection -fsanitize=shadow-call-stack -DSHADOW";
const NO_FRAME_POINTER: &str = "-O2 -fomit-frame-pointer -DNO_FRAME_POINTER";

/// A linked program, as far as seldag compiled it.
struct Program {
    path: PathBuf,
    object: PathBuf,
    functions: BTreeMap<String, Range<u64>>,
    eh_frame: Vec<u8>,
    eh_frame_address: u64,
}

impl Program {
    fn build(machine: &Machine, source: &str, cflags: &str, flags: &str, folder: &Path) -> Self {
        let tools = Toolchain::find_for(machine.platform).unwrap();
        let [module, output, assembled, path] =
            ["a.ll", "output", "a.o", "program"].map(|name| folder.join(name));
        let cflags: Vec<&str> = cflags.split(' ').chain(["-fasynchronous-unwind-tables"]).collect();
        tools
            .emit_ir(
                &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(source),
                &cflags,
                &module,
            )
            .unwrap();
        let mut seldag = Command::new(env!("CARGO_BIN_EXE_seldag"));
        seldag
            .args(["-filetype=obj", "-verify-machineinstrs"])
            .args(machine.platform.machine_flags);
        run(seldag.args(flags.split(' ')).arg(module).arg("-o").arg(&output)).unwrap();
        let mut object = output;
        if flags.contains("-filetype=asm") {
            tools.assemble(&object, &assembled).unwrap();
            object = assembled;
        }
        let mut inputs = vec![object.clone()];
        if flags.contains("+save-restore") {
            inputs.push(RISCV64_LIBGCC.into());
        }
        if cflags.contains(&"-DSTANDS_ALONE") {
            run(Command::new("ld.lld-22").args(inputs).arg("-o").arg(&path)).unwrap();
        } else {
            tools.link(&inputs, &path).unwrap();
        }

        let own = functions(&fs::read(&object).unwrap());
        let bytes = fs::read(&path).unwrap();
        let mut functions = functions(&bytes);
        functions.retain(|name, _| own.contains_key(name));
        let linked = object::File::parse(&bytes[..]).unwrap();
        let section = linked.section_by_name(".eh_frame").unwrap();
        Self {
            path,
            object,
            functions,
            eh_frame: section.data().unwrap().into(),
            eh_frame_address: section.address(),
        }
    }

    fn function_at(&self, address: u64) -> Option<(&String, &Range<u64>)> {
        self.functions.iter().find(|(_, code)| code.contains(&address))
    }

    /// The register that holds the return address, if `address` lies in outlined code.
    fn link_of_outlined(&self, machine: &Machine, address: u64) -> Option<u16> {
        self.function_at(address).filter(|(name, _)| name.starts_with(OUTLINED))?;
        let mut section = EhFrame::new(&self.eh_frame, LittleEndian);
        section.set_address_size(machine.word_bytes);
        let bases = BaseAddresses::default().set_eh_frame(self.eh_frame_address);
        let entry = section.fde_for_address(&bases, address, EhFrame::cie_from_offset).unwrap();
        Some(entry.cie().return_address_register().0)
    }

    /// The registers as the function at `address` received them.
    fn unwind(
        &self,
        machine: &Machine,
        state: &State,
        address: u64,
        registers: &Registers,
    ) -> Registers {
        let mut section = EhFrame::new(&self.eh_frame, LittleEndian);
        section.set_address_size(machine.word_bytes);
        let bases = BaseAddresses::default().set_eh_frame(self.eh_frame_address);
        let entry = section.fde_for_address(&bases, address, EhFrame::cie_from_offset).unwrap();
        let mut context = gimli::UnwindContext::new();
        let row = entry.unwind_info_for_address(&section, &bases, &mut context, address).unwrap();
        let evaluate = |expression: &UnwindExpression<usize>| {
            let mut operations =
                expression.get(&section).unwrap().operations(entry.cie().encoding());
            let mut stack: Vec<u64> = Vec::new();
            while let Some(operation) = operations.next().unwrap() {
                let value = match operation {
                    Operation::RegisterOffset { register, offset, .. } => {
                        registers[&register.0].wrapping_add_signed(offset)
                    }
                    Operation::Deref { size, .. } => {
                        (state.read)(stack.pop().unwrap(), size.into())
                            .expect("the word is written")
                    }
                    Operation::SignedConstant { value } => value as u64,
                    Operation::Plus => stack.pop().unwrap().wrapping_add(stack.pop().unwrap()),
                    other => panic!("{other:?}"),
                };
                stack.push(value);
            }
            stack.pop().unwrap()
        };
        let cfa = match row.cfa() {
            &CfaRule::RegisterAndOffset { register, offset } => {
                registers[&register.0].wrapping_add_signed(offset)
            }
            CfaRule::Expression(expression) => evaluate(expression),
        };

        let mut received = registers.clone();
        received.insert(machine.stack_pointer, cfa);
        for (register, rule) in row.registers() {
            let value = match rule {
                &RegisterRule::Offset(offset) => {
                    (state.read)(cfa.wrapping_add_signed(offset), machine.word_bytes.into())
                        .expect("the slot is written")
                }
                RegisterRule::ValExpression(expression) => evaluate(expression),
                other => panic!("{other:?}"),
            };
            received.insert(register.0, value);
        }
        received
    }
}

fn functions(file: &[u8]) -> BTreeMap<String, Range<u64>> {
    let mut functions = BTreeMap::new();
    for symbol in object::File::parse(file).unwrap().symbols() {
        if symbol.kind() == SymbolKind::Text && symbol.size() > 0 {
            functions.insert(
                symbol.name().unwrap().into(),
                symbol.address()..symbol.address() + symbol.size(),
            );
        }
    }
    functions
}

impl Machine {
    /// `entries` has the registers at the entry of each active function, from `main` on.
    fn check_frames(&self, program: &Program, state: &State, entries: &[Registers]) {
        let mut address = state.address;
        let mut registers = state.registers.clone();
        // Outlined code is a part of its caller, so only the way back to that can be checked.
        if let Some(link) = program.link_of_outlined(self, address) {
            registers = program.unwind(self, state, address, &registers);
            address = registers[&link] - 1;
        }
        for expected in entries.iter().rev() {
            let (name, code) = program.function_at(address).unwrap();
            registers = program.unwind(self, state, address, &registers);
            let numbers = self
                .preserved
                .iter()
                .cloned()
                .flatten()
                .chain([self.stack_pointer, self.return_address]);
            for number in numbers {
                // `main` itself points gp at the shadow call stack.
                if !(name == "main" && number == 3) {
                    let place = address - code.start;
                    assert_eq!(
                        registers[&number], expected[&number],
                        "register {number} at {name}+{place:#x}"
                    );
                }
            }
            address = registers[&self.return_address] - 1;
        }
    }

    /// Steps through `main` and all of the program's own functions that it calls. Gives their
    /// names.
    fn step_through(&self, program: &Program) -> BTreeSet<String> {
        let mut entries: Vec<Registers> = Vec::new();
        let mut visited = BTreeSet::new();
        let visit = |state: &State| {
            let is_same_frame = |entry: &Registers| {
                entry[&self.stack_pointer] == state.registers[&self.stack_pointer]
            };
            entries.pop_if(|entry| {
                is_same_frame(entry) && entry[&self.return_address] == state.address
            });
            let Some((name, code)) = program.function_at(state.address) else { return };
            // A tail call, or a loop to the first instruction, goes on in the frame that is there.
            if state.address == code.start
                && !name.starts_with(OUTLINED)
                && !entries.last().is_some_and(is_same_frame)
            {
                entries.push(state.registers.clone());
            }
            visited.insert(name.clone());
            self.check_frames(program, state, &entries);
        };
        if self.has_zcmp {
            remote::replay(&Toolchain::find_for(self.platform).unwrap(), &program.path, visit);
        } else {
            trace::replay(self.platform, &program.path, visit);
        }
        visited
    }

    fn check(&self, hardening: &str) {
        let builds = [
            ("-O2".into(), "-O2"),
            ("-O0".into(), "-O0"),
            ("-Os -fno-omit-frame-pointer".into(), "-O2 -filetype=asm"),
            (format!("{NO_FRAME_POINTER} -fstack-protector-strong {hardening}"), "-O2"),
        ];
        for (cflags, flags) in builds {
            self.check_build(&cflags, flags);
        }
    }

    /// Gives the disassembly of what seldag has compiled.
    fn check_build(&self, cflags: &str, flags: &str) -> String {
        println!("{cflags}");
        let folder = tempfile::tempdir().unwrap();
        let program = Program::build(self, "unwind/frames.c", cflags, flags, folder.path());
        let visited = self.step_through(&program);
        assert!(visited.iter().eq(program.functions.keys()), "only these ran: {visited:?}");
        let listing = run(Command::new("llvm-objdump-22").arg("-dr").arg(&program.object));
        String::from_utf8(listing.unwrap().stdout).unwrap()
    }
}

#[test]
fn hexagon_unwinds_from_every_packet() {
    ON_HEXAGON.check("-Xclang -fstack-clash-protection");
}

#[test]
fn riscv32_unwinds_from_every_instruction() {
    ON_RISCV32.check(HARDENED);
}

#[test]
fn riscv64_unwinds_from_every_instruction() {
    ON_RISCV64.check(HARDENED);
}

#[test]
fn pushes_and_pops_unwind_from_every_instruction() {
    for (cflags, flags) in [("-Oz", "-O2"), (HARDENED, "-filetype=asm")] {
        let cflags = format!("{NO_FRAME_POINTER} {cflags}");
        let code = ON_MICROCONTROLLER.check_build(&cflags, &format!("{flags} -mattr=+zcmp"));
        assert!(code.contains("cm.push") && code.contains("cm.pop"));
    }
}

#[test]
fn frames_that_a_library_saves_unwind_from_every_instruction() {
    let builds = [
        (format!("{NO_FRAME_POINTER} -fstack-clash-protection"), "-O2"),
        ("-Os -fno-omit-frame-pointer".into(), "-filetype=asm"),
    ];
    for (cflags, flags) in builds {
        let code = ON_RISCV64.check_build(&cflags, &format!("{flags} -mattr=+save-restore"));
        assert!(code.contains("__riscv_save_") && code.contains("__riscv_restore_"));
    }
}

#[test]
fn rv32e_unwinds_from_every_instruction() {
    let cflags = format!("{NO_FRAME_POINTER} -march=rv32emc -mabi=ilp32e -DSTANDS_ALONE");
    for (machine, features) in [(ON_RISCV32, "+e"), (ON_MICROCONTROLLER, "+e,+zcmp")] {
        let machine = Machine { preserved: &[3..4, 8..10], ..machine };
        let code = machine.check_build(&cflags, &format!("-target-abi=ilp32e -mattr={features}"));
        for missing in ["a6", "a7", "s2", "t3", "t6"] {
            assert!(!code.contains(&format!("\t{missing},")), "the code names {missing}");
        }
    }
}

#[test]
fn outlined_code_unwinds_from_every_instruction() {
    for (machine, flags) in [(ON_RISCV32, "-O2"), (ON_RISCV64, "-filetype=asm")] {
        let folder = tempfile::tempdir().unwrap();
        let program = Program::build(&machine, "unwind/repeats.c", "-Oz -g", flags, folder.path());
        let visited = machine.step_through(&program);
        let starts = visited.iter().map(|name| program.functions[name].start);
        let links: BTreeSet<u16> =
            starts.filter_map(|start| program.link_of_outlined(&machine, start)).collect();
        assert_eq!(links, [1, 5].into(), "both kinds of outlined code run");
    }
}
