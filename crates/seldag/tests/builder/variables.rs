//! Variables in random graphs of blocks, against an interpreter; and how few phis they need.

use std::process::Command;
use std::time::{Duration, Instant};

use fastrand::Rng;
use seldag::ir::{BinaryOp, CSignature, CType, IntPredicate, Module, Opcode, Position, Type};

use crate::common::{Outcome, define, host, pipe, rounds};

const VARIABLES: usize = 5;
const STEPS: u32 = 40;

struct RandomBlock {
    /// Each is `to = 31 * from + constant`.
    assignments: Vec<(usize, usize, u32)>,
    /// The variable whose value chooses among the successors.
    key: usize,
    successors: Vec<usize>,
}

/// The graph may be irreducible, and have unreachable blocks and parallel edges.
fn random_blocks(random: &mut Rng) -> Vec<RandomBlock> {
    let count = random.usize(1..12);
    let block = |_| RandomBlock {
        assignments: (0..random.usize(..3))
            .map(|_| (random.usize(..VARIABLES), random.usize(..VARIABLES), random.u32(..)))
            .collect(),
        key: random.usize(..VARIABLES),
        successors: (0..random.usize(1..4)).map(|_| random.usize(..count)).collect(),
    };
    (0..count).map(block).collect()
}

fn interpret(blocks: &[RandomBlock]) -> u32 {
    let mut values = [0u32; VARIABLES];
    let mut block = &blocks[0];
    for _ in 1..STEPS {
        for &(to, from, constant) in &block.assignments {
            values[to] = values[from].wrapping_mul(31).wrapping_add(constant);
        }
        block = &blocks[block.successors[values[block.key] as usize % block.successors.len()]];
    }
    values.into_iter().fold(0, |sum, value| sum.wrapping_mul(31).wrapping_add(value))
}

fn build(module: &mut Module, name: &str, blocks: &[RandomBlock], random: &mut Rng) -> Outcome {
    let (function, entry) = define(module, name, Type::I32, &[])?;
    let mut b = module.builder(Position::End(entry))?;
    let steps = b.declare_variable("steps", Type::I32)?;
    let variables = (0..VARIABLES).map(|_| b.declare_variable("v", Type::I32));
    let variables = variables.collect::<Outcome<Vec<_>>>()?;
    let heads = blocks.iter().map(|_| b.add_block("head")).collect::<Outcome<Vec<_>>>()?;
    let exit = b.add_block("exit")?;
    let [one, factor, limit] = [1, 31, STEPS.into()].map(|it| b.integer(Type::I32, it).unwrap());
    b.jump(heads[0])?;

    // The order in which blocks are filled must not matter.
    let mut order: Vec<_> = blocks.iter().zip(&heads).collect();
    random.shuffle(&mut order);
    for (block, &head) in order {
        b.move_to(Position::End(head))?;
        let old = b.get(steps)?;
        let new = b.binary(BinaryOp::Add, old, one)?;
        b.set(steps, new)?;
        let is_done = b.compare(IntPredicate::Eq, new, limit)?;
        let work = b.add_block("work")?;
        b.branch(is_done, exit, work)?;
        b.move_to(Position::End(work))?;
        for &(to, from, constant) in &block.assignments {
            let from = b.get(variables[from])?;
            let product = b.binary(BinaryOp::Mul, from, factor)?;
            let constant = b.integer(Type::I32, constant.into())?;
            let sum = b.binary(BinaryOp::Add, product, constant)?;
            b.set(variables[to], sum)?;
        }
        let key = b.get(variables[block.key])?;
        let ways = b.integer(Type::I32, block.successors.len() as i64)?;
        let way = b.binary(BinaryOp::URem, key, ways)?;
        let mut cases = Vec::new();
        for (number, &successor) in (1..).zip(&block.successors[1..]) {
            cases.push((b.integer(Type::I32, number)?, heads[successor]));
        }
        b.switch(way, &cases, heads[block.successors[0]])?;
    }
    b.move_to(Position::End(exit))?;
    let mut sum = b.zero(Type::I32)?;
    for variable in variables {
        let product = b.binary(BinaryOp::Mul, sum, factor)?;
        let value = b.get(variable)?;
        sum = b.binary(BinaryOp::Add, product, value)?;
    }
    b.ret(Some(sum))?;
    module.finish_variables(function)
}

#[test]
fn random_graphs_compute_what_an_interpreter_does() -> Outcome {
    let mut module = Module::new("random", &host())?;
    let printf =
        module.add_c_function("printf", &CSignature::variadic(CType::Int, [CType::Pointer]))?;
    let (_, entry) = define(&mut module, "main", Type::I32, &[])?;
    let mut expected = String::new();
    for seed in 0..rounds(100) {
        let random = &mut Rng::with_seed(seed);
        let blocks = random_blocks(random);
        expected += &format!("{}\n", interpret(&blocks));
        let name = format!("f{seed}");
        build(&mut module, &name, &blocks, random)?;
        let function = module.global(&name).unwrap();
        let mut b = module.builder(Position::End(entry))?;
        let result = b.call(function, &[])?;
        let format = b.string("%u\n");
        b.call_c_variadic(printf, &[format], &[(CType::UnsignedInt, result)])?;
    }
    let mut b = module.builder(Position::End(entry))?;
    let zero = b.zero(Type::I32)?;
    b.ret(Some(zero))?;
    module.verify()?;
    assert_eq!(pipe(Command::new("lli-22").arg("-O0"), &module.print()?), (true, expected));
    Ok(())
}

#[test]
fn only_a_variable_that_changes_gets_a_phi() -> Outcome {
    let mut module = Module::new("loops", &host())?;
    let (function, entry) = define(&mut module, "f", Type::I32, &[Type::I32])?;
    let parameter = module.parameters(function)[0];
    let mut b = module.builder(Position::End(entry))?;
    let [outer, inner, latch, exit] =
        ["outer", "inner", "latch", "exit"].map(|it| b.add_block(it).unwrap());
    let fixed = b.declare_variable("fixed", Type::I32)?;
    let sum = b.declare_variable("sum", Type::I32)?;
    b.set(fixed, parameter)?;
    b.jump(outer)?;
    b.move_to(Position::End(outer))?;
    b.jump(inner)?;
    b.move_to(Position::End(inner))?;
    let [step, old] = [b.get(fixed)?, b.get(sum)?];
    let is_less = b.compare(IntPredicate::Slt, old, step)?;
    b.branch(is_less, inner, latch)?;
    b.move_to(Position::End(latch))?;
    let new = b.binary(BinaryOp::Add, old, step)?;
    b.set(sum, new)?;
    b.branch(is_less, outer, exit)?;
    b.move_to(Position::End(exit))?;
    let result = b.get(fixed)?;
    let exit = b.ret(Some(result))?;

    assert!(module.verify().unwrap_err().message().contains("`finish_variables`"));
    module.finish_variables(function)?;
    let phis = module.code(function).filter(|&value| module.opcode(value) == Opcode::Phi);
    let phis: Vec<_> = phis.map(|phi| module.text(phi)).collect();
    assert_eq!(phis, ["%sum = phi i32 [ 0, %1 ], [ %3, %latch ]"]);
    assert_eq!(module.operands(exit), [parameter]);
    module.verify()
}

/// If any step took time in the size of the function, this would take minutes.
#[test]
fn appending_takes_constant_time() -> Outcome {
    let start = Instant::now();
    let mut module = Module::new("long", &host())?;
    let pair = CType::Struct(vec![CType::Int, CType::Int]);
    let callee = module.add_c_function("g", &CSignature::new(pair, [CType::Int]))?;
    let (function, entry) = define(&mut module, "f", Type::I32, &[Type::I32])?;
    let mut last = module.parameters(function)[0];
    for _ in 0..200_000 {
        last = module.builder(Position::End(entry))?.binary(BinaryOp::Add, last, last)?;
    }
    let mut b = module.builder(Position::End(entry))?;
    let variable = b.declare_variable("x", Type::I32)?;
    b.set(variable, last)?;
    for _ in 0..20_000 {
        let next = b.add_block("next")?;
        b.jump(next)?;
        b.move_to(Position::End(next))?;
        last = b.get(variable)?;
        let result = b.call_c(callee, &[last])?;
        b.module_mut().set_name(result, "result")?;
    }
    b.ret(Some(last))?;
    module.finish_variables(function)?;
    assert!(module.code(function).count() > 260_000 && start.elapsed() < Duration::from_secs(30));
    Ok(())
}
