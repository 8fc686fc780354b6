//! Small random changes to valid modules, judged by `verify` and by `llvm-as-22`.
//!
//! What `verify` accepts, LLVM must. What only the strict rules reject, LLVM must reject too. What
//! the reader refuses is not compared, since it also refuses what seldag does not support.

use fastrand::Rng;
use seldag::ir::Module;

use crate::common::{ask_llvm, host, rounds};

/// Modules, with a line `;;` between each two.
const SEEDS: &str = include_str!("seeds.ll");

/// A word is replaced by another of its line here, or else by any word of the module.
const FAMILIES: &str = "\
    i1 i8 i32 i64 i128 float double ptr void half token metadata label {i32} <2,x,i32> \
    <2,x,float> [2,x,i8]
    0 1 2 3 -1 8 64 null undef poison zeroinitializer true 1.0
    nsw nuw exact disjoint nneg samesign inbounds nusw fast nnan volatile atomic weak
    add sub udiv or shl fadd fmul
    trunc zext sext bitcast ptrtoint inttoptr ptrtoaddr fptosi uitofp fpext addrspacecast
    unordered monotonic acquire release acq_rel seq_cst
    tail musttail notail fastcc coldcc tailcc preserve_mostcc
    private internal weak linkonce_odr common appending extern_weak external \
    available_externally
    hidden protected dso_local dllimport dllexport thread_local unnamed_addr constant global
    signext zeroext inreg noalias nonnull noundef nest returned readonly readnone writeonly \
    writable immarg nofree noext allocptr allocalign dead_on_unwind swiftself byval(i32) \
    sret(i32) byref(i8) elementtype(i8) align,4 dereferenceable(4) captures(none) nofpclass(nan) \
    initializes((0,,4))
    nounwind noinline alwaysinline optnone optsize minsize naked cold builtin speculatable \
    jumptable uwtable strictfp ssp sspreq noreturn memory(read) allocsize(0) alignstack(8) \
    vscale_range(1)
    !range !nonnull !align !tbaa !prof !noalias !dereferenceable !noundef !fpmath !llvm.loop \
    !invariant.load !invariant.group !nontemporal !annotation !llvm.access.group";

/// How LLVM words the faults that docs/library.md lists as not checked.
const UNCHECKED: [&str; 3] = ["bit-width", "(unexpected constant)", "Range must not be empty"];

/// Words, strings and signs. Line ends stay, so that a failure can be read.
fn tokens(text: &str) -> Vec<String> {
    let is_in_word = |c: char| c.is_alphanumeric() || "_.%@!#$-:".contains(c);
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if rest.starts_with("!\"") => rest[2..].find('"').unwrap() + 3,
            _ if rest.starts_with("c\"") => rest[2..].find('"').unwrap() + 3,
            '"' => rest[1..].find('"').unwrap() + 2,
            _ if rest.starts_with("!{") => 2,
            _ if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            _ => 1,
        };
        tokens.push(rest[..length].to_owned());
        rest = rest[length..].trim_start_matches(' ');
    }
    tokens
}

fn mutate(tokens: &mut Vec<String>, random: &mut Rng) {
    let word_of = |family: &str, random: &mut Rng| {
        let word = random.choice(family.split_whitespace().collect::<Vec<_>>()).unwrap();
        word.replace(",,", "\0").replace(',', " ").replace('\0', ",")
    };
    let at = random.usize(..tokens.len());
    let own_family = FAMILIES.lines().find(|line| line.split(' ').any(|word| word == tokens[at]));
    let kin: Vec<_> = tokens.iter().filter(|it| it[..1] == tokens[at][..1]).cloned().collect();
    match (random.u8(..10), own_family) {
        (0..4, Some(family)) => tokens[at] = word_of(family, random),
        (0..4, None) => tokens[at] = random.choice(kin).unwrap(),
        (4, _) => _ = tokens.remove(at),
        // A type that changes everywhere often leaves the uses agreeing with the definitions.
        (5, Some(family)) => {
            let [old, new] = [tokens[at].clone(), word_of(family, random)];
            for token in tokens.iter_mut().filter(|token| **token == old) {
                token.clone_from(&new);
            }
        }
        _ => {
            let family = random.choice(FAMILIES.lines().skip(2).collect::<Vec<_>>()).unwrap();
            tokens.insert(at, word_of(family, random));
        }
    }
}

#[test]
fn verify_and_llvm_agree_on_mutants() {
    let seeds: Vec<_> = SEEDS.split("\n;;\n").map(tokens).collect();
    let judge = |text: &str| Module::read("test.ll", text.into(), &host()).map(|it| it.verify());
    for seed in &seeds {
        let text = seed.join(" ");
        judge(&text).flatten().unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(ask_llvm(&text), (true, String::new()), "{text}");
    }
    let mut faults = Vec::new();
    let mut seen = std::collections::HashSet::new();
    let mut rejected = 0;
    let random = &mut Rng::with_seed(rounds(1));
    while (seen.len() as u64) < rounds(300) {
        let original = &seeds[random.usize(..seeds.len())];
        let mut mutant = original.clone();
        mutate(&mut mutant, random);
        let text = mutant.join(" ");
        let Ok(verdict) = judge(&text) else { continue };
        if mutant == *original || !seen.insert(text.clone()) {
            continue;
        }
        rejected += usize::from(verdict.is_err());
        let (is_accepted, said) = ask_llvm(&text);
        // LLVM drops invalid debug information with a warning, and crashes on a few modules. It
        // checks no attribute of a `callbr`.
        let has_no_verdict = said.contains("ignoring") || said.starts_with("PLEASE");
        let is_excused = match &verdict {
            Ok(()) => UNCHECKED.iter().any(|words| said.contains(words)),
            Err(error) => error.to_string().contains("callbr"),
        };
        if is_accepted != verdict.is_ok() && !has_no_verdict && !is_excused {
            let original = original.join(" ");
            let changed = text.lines().filter(|line| !original.lines().any(|old| old == *line));
            let changed = changed.take(2).collect::<Vec<_>>().join("\n");
            let ours = verdict.map_err(|error| error.message().to_owned());
            let theirs = said.lines().find(|line| !line.contains("assembly parsed")).unwrap_or("");
            faults.push(format!("{changed}\n    we: {ours:?}\n    LLVM: {theirs}"));
        }
    }
    assert!(faults.is_empty(), "{} of {}:\n{}", faults.len(), seen.len(), faults.join("\n"));
    assert!(rejected > seen.len() / 10, "too few mutants reach the strict rules");
}
