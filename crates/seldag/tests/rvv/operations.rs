//! A function for each generic operation on each scalable type. Its result is defined in every
//! lane, so that code for one fixed `vscale` must give the same.

use crate::case::{Case, Vector};

/// The operands `%a`, `%b` and `%c`, the masks `%m` and `%k`, a scalar `%x`, a length `%n`, a
/// lane's number `%i`, and the lanes `%step`.
const OPERANDS: &str = "
  %a = load $V, ptr %in0, align 8
  %b = load $V, ptr %in1, align 8
  %c = load $V, ptr %in2, align 8
  %x = load $T, ptr %in3, align 8
  %bytes = load $[i8], ptr %in4, align 8
  %m = trunc $[i8] %bytes to $M
  %k = icmp slt $[i8] %bytes, zeroinitializer
  %vscale = call i32 @llvm.vscale()
  %lanes = mul i32 %vscale, $N
  %long = call i32 @llvm.scmp(iXLEN %length, iXLEN 2)
  %wanted = mul i32 %long, 500
  %shifted = add i32 %wanted, 503
  %some = urem i32 %shifted, 17
  %n = call i32 @llvm.umin(i32 %some, i32 %lanes)
  %i = urem i32 %shifted, %lanes
  %one = insertelement $V poison, $T %x, i32 0
  %s = shufflevector $V %one, $V poison, $[i32] zeroinitializer
  %step = call $[i32] @llvm.stepvector()
";

/// Each leaves `%r`, of the type before the colon. A list in braces makes a case of each word, and
/// semicolons part instructions. `$[i8]` has the lanes of `$V`, and `$I` their width.
#[rustfmt::skip]
const FOR_ALL: &[&str] = &[
    "$V: %r = select $M %m, $V %{a s}, $V %{b s}",
    "$V: %t = icmp ult i32 %some, 5; %r = select i1 %t, $V %a, $V %b",
    "$V: %r = insertelement $V %a, $T %x, i32 {0 %i}",
    "$T: %r = extractelement $V %a, i32 {0 %i}",
    "$V: %r = call $V @llvm.vector.reverse($V %a)",
    "$V: %r = call $V @llvm.vector.splice.{left right}($V %a, $V %b, i32 1)",
    "$V: %r = call $V @llvm.vp.merge($M {%m ALL}, $V %a, $V %b, i32 %n)",
    "$V: %t = call $V @llvm.experimental.vp.reverse($V %a, $M ALL, i32 %n); KEEP",
    "$T: %r = call $T @llvm.experimental.vector.extract.last.active($V %a, $M %m, $T %x)",
    "$V: br label %loop; loop:; %p = phi $V [%a, %0], [%q, %loop]; \
     %q = phi $V [%b, %0], [%r, %loop]; \
     %r = phi $V [%c, %0], [%p, %loop]; %j = phi i32 [0, %0], [%next, %loop]; \
     %next = add i32 %j, 1; \
     %more = icmp ult i32 %j, %some; br i1 %more, label %loop, label %done; done:",
];

#[rustfmt::skip]
const IN_MEMORY: &[&str] = &[
    "$V: %r = call $V @llvm.masked.load(ptr align 8 %in5, $M %m, $V %b)",
    "$V: %t = call $V @llvm.vp.load(ptr align 8 %in5, $M ALL, i32 %n); KEEP",
    "$V: %p = getelementptr i8, ptr %in5, i32 1; %r = load $V, ptr %p, align 1",
    "$V: %p = getelementptr $V, ptr %in0, i32 %long; %q = getelementptr $V, ptr %p, i32 1; \
     %r = load $V, ptr %q, align 8",
    "$V: %p = alloca $V, i32 2; %q = getelementptr $V, ptr %p, i32 1; \
     store volatile $V %a, ptr %p; \
     store volatile $V %b, ptr %q; %r = load volatile $V, ptr {%p %q}",
    "$V: %t = call $V @llvm.experimental.vp.strided.load(ptr align 8 %in5, i32 {-8 0}, $M ALL, \
     i32 %n); KEEP",
    "$V: %j = {zext sext} $[i8] %bytes to $[iXLEN]; %p = getelementptr $T, ptr %in5, $[iXLEN] %j; \
     %r = call $V @llvm.masked.gather($[ptr] align $A %p, $M %m, $V %b)",
    "$V: %p = getelementptr $T, ptr %out5, $[i8] %bytes; \
     call void @llvm.vp.scatter($V %a, $[ptr] align $A %p, $M %m, i32 %n); %r = freeze $V %b",
    "$V: call void @llvm.vp.store($V %a, ptr align 8 %out5, $M %m, i32 %n); %r = freeze $V %b",
    "$V: %w = load $D, ptr %in5, align 8; %t = call (($V, $V)) @llvm.vector.deinterleave2($D %w); \
     %r = extractvalue (($V, $V)) %t, {0 1}",
    "$D: %r = call $D @llvm.vector.interleave2($V %a, $V %b)",
    "$V: %w = call $D @llvm.vector.interleave2($V %a, $V %b); %f = freeze $D %w; \
     %t = call (($V, $V)) @llvm.vector.deinterleave2($D %f); \
     %r = extractvalue (($V, $V)) %t, {0 1}",
    "$V: %w = load $D, ptr %in5, align 8; %r = call $V @llvm.vector.extract($D %w, i64 {0 $N})",
    "$D: %w = load $D, ptr %in5, align 8; %r = call $D @llvm.vector.insert($D %w, $V %a, i64 {0 \
     $N})",
    "$V: %w = call <1 x $T> @llvm.vector.extract($V %a, i64 1); \
     %r = call $V @llvm.vector.insert($V %b, <1 x $T> %w, i64 {0 1})",
];

#[rustfmt::skip]
const FOR_INTEGERS: &[&str] = &[
    "$V: %r = {add sub mul and or xor} $V %{a s}, {%b %s ONE ALL}",
    "$M: %r = icmp {eq ne slt sle sgt sge ult ule ugt uge} $V %a, {%b %s ALL zeroinitializer}",
    "$V: %r = call $V @llvm.{smin umax sadd.sat usub.sat}($V %a, $V %{b s})",
    "$V: %r = call $V @llvm.{ctpop bitreverse}($V %a)",
    "$V: %r = call $V @llvm.{abs ctlz cttz}($V %a, i1 false)",
    "$V: %r = call $V @llvm.{fshl fshr}($V %a, $V %{a b}, $V {%c ONE})",
    "$V: %t = add $V %a, %b; %r = select $M %m, $V %t, $V %{a c}",
    "$V: %t = add $V %a, %b; %r = call $V @llvm.vp.merge($M {%m ALL}, $V %t, $V %a, i32 %n)",
    "$V: %t = mul $V %a, %{b s}; %r = {add sub} $V %c, %t",
    "$T: %r = call $T @llvm.vector.reduce.{add and or xor smin umax}($V %a)",
    "$T: %r = call $T @llvm.vp.reduce.{add and smax}($T %x, $V %a, $M %m, i32 %n)",
    "i32: %r = call i32 @llvm.experimental.cttz.elts($V %a, i1 false)",
    "$M: %r = call $M @llvm.get.active.lane.mask(i32 2, i32 %some)",
    "$[{float double}]: %r = {sitofp uitofp} $V %a to $R",
];

#[rustfmt::skip]
const FOR_NUMBERS: &[&str] = &[
    "$V: %r = call $V @llvm.stepvector()",
    "$V: %t = and $V %b, splat ($T 3); %r = {shl lshr ashr} $V %a, {%t ONE}",
    "$V: %t = lshr $V %b, ONE; %d = or $V %t, ONE; %r = {sdiv udiv srem urem} $V %a, %d",
    "$V: %r = {sdiv udiv urem} $V %a, splat ($T 7)",
    "$[i1]: %r = trunc $V %a to $R",
    "$V: %r = {sext zext} $M %m to $V",
    "$M: %t = call (($V, $M)) @llvm.{sadd umul}.with.overflow($V %a, $V %b); \
     %r = extractvalue (($V, $M)) %t, 1",
];

/// `$W` has lanes of twice the width.
#[rustfmt::skip]
const WIDENING: &[&str] = &[
    "$W: %p = {sext zext} $V %a to $W; %q = {sext zext} $V %b to $W; %r = {add sub mul} $W %p, %q",
    "$W: %p = {sext zext} $V %a to $W; %r = {add sub mul shl} $W %p, splat ($U 3)",
    "$W: %w = load $W, ptr %in5, align 8; %p = {sext zext} $V %a to $W; %r = {add sub} $W %w, %p",
    "$W: %w = load $W, ptr %in5, align 8; %p = sext $V %a to $W; %q = sext $V %b to $W; \
     %t = mul $W %p, %q; %r = add $W %w, %t",
    "$V: %w = load $W, ptr %in5, align 8; %t = {lshr ashr} $W %w, splat ($U 5); \
     %r = trunc $W %t to $V",
    "$U: %p = {sext zext} $V %a to $W; %r = call $U @llvm.vector.reduce.add($W %p)",
    "$[i64]: %r = {sext zext} $V %a to $R",
    "$V: %w = load $[i64], ptr %in5, align 8; %r = trunc $[i64] %w to $V",
];

#[rustfmt::skip]
const FOR_FLOATS: &[&str] = &[
    "$V: %t = {fadd fsub fmul fdiv} $V %{a s}, %{b s}; QUIET",
    "$M: %r = fcmp {oeq ogt oge olt ole one ord uno ueq ugt ule une} $V %{a s}, %b",
    "$V: %t = call $V @llvm.{sqrt fabs floor ceil trunc round roundeven rint}($V %a); QUIET",
    "$V: %t = call $V @llvm.{minimumnum maximumnum minimum maximum copysign}($V %a, $V %b); QUIET",
    "$V: %p = fneg $V %a; %q = fneg $V %c; %t = call $V @llvm.fma($V %{a p}, $V %{b s}, $V %{c \
     q}); QUIET",
    "$[{i8 i32 i64}]: %r = call $R @llvm.{fptosi fptoui}.sat($V %a)",
    "$M: %r = call $M @llvm.is.fpclass($V %a, i32 {3 264 144})",
    "$V: %j = load $I, ptr %in5, align 8; %r = {sitofp uitofp} $I %j to $V",
    "$V: %r = {sitofp uitofp} $[i8] %bytes to $V",
    "$T: %t = sitofp $[i8] %bytes to $V; %r = call $T @llvm.vector.reduce.fadd($T 1.0, $V %t)",
    "$T: %t = sitofp $[i8] %bytes to $V; %r = call $T @llvm.vector.reduce.{fmin fmax}($V %t)",
];

/// The cases that `template` stands for.
fn alternatives(template: &str) -> Vec<String> {
    let Some((start, rest)) = template.split_once('{') else { return vec![template.into()] };
    let (words, end) = rest.split_once('}').unwrap();
    words.split(' ').flat_map(|word| alternatives(&format!("{start}{word}{end}"))).collect()
}

fn instance(template: &str, ty: Vector) -> Case {
    let (result, code) = template.split_once(": ").unwrap();
    let store = if result == "$M" || result == "$[i1]" {
        "%stored = zext $M %r to $[i8]; store $[i8] %stored, ptr %out, align 8"
    } else if result == "$V" && ty.bits < 8 {
        "%stored = zext $V %r to $[i8]; store $[i8] %stored, ptr %out, align 8"
    } else {
        "store $R %r, ptr %out, align 8"
    };
    let mut operands = OPERANDS.to_owned();
    if ty.bits < 8 {
        for (name, place) in [("a", 0), ("b", 1), ("c", 2)] {
            let load = format!("%{name} = load $V, ptr %in{place}, align 8");
            let cut = format!(
                "%{name}8 = load $[i8], ptr %in{place}; %{name} = trunc $[i8] %{name}8 to $V"
            );
            operands = operands.replace(&load, &cut);
        }
    }
    let wide = Vector { bits: 2 * ty.bits, ..ty };
    let mut body = format!("{operands}  {code}; {store}")
        .replace("KEEP", "%r = call $V @llvm.vp.merge($M ALL, $V %t, $V %c, i32 %n)")
        .replace(
            "QUIET",
            "%nan = fcmp uno $V %t, %t; %r = select $M %nan, $V zeroinitializer, $V %t",
        )
        .replace("$M ALL", "$M splat (i1 true)")
        .replace("ALL", "splat ($T -1)")
        .replace("ONE", "splat ($T 1)")
        .replace("$R", result)
        .replace("$M", "$[i1]");
    for (name, meaning) in [
        ("$V", ty.to_string()),
        ("$T", ty.lane()),
        ("$I", ty.integers(ty.bits).to_string()),
        ("$W", wide.to_string()),
        ("$U", wide.lane()),
        ("$D", Vector { lanes: 2 * ty.lanes, ..ty }.to_string()),
        ("$N", ty.lanes.to_string()),
        ("$A", ty.bits.div_ceil(8).to_string()),
        ("((", "{".into()),
        (")) ", "} ".into()),
        ("; ", "\n  ".into()),
    ] {
        body = body.replace(name, &meaning);
    }
    for lane in ["i1", "i8", "i32", "i64", "iXLEN", "ptr", "float", "double"] {
        body = body.replace(&format!("$[{lane}]"), &format!("<vscale x {} x {lane}>", ty.lanes));
    }
    Case { name: format!("{ty}: {code}"), body }
}

/// On types that a part of a register holds, and a group; on some that are split, and on one that
/// is promoted.
pub fn cases() -> Vec<Case> {
    let integers = [
        (1, 8),
        (64, 8),
        (4, 16),
        (32, 16),
        (1, 32),
        (8, 32),
        (2, 64),
        (16, 64),
        (4, 1),
        (32, 1),
        (4, 7),
    ];
    let floats = [(4, 16), (1, 32), (16, 32), (2, 64), (16, 64)];
    let mut types = integers.map(|(lanes, bits)| Vector { lanes, bits, is_float: false }).to_vec();
    types.extend(floats.map(|(lanes, bits)| Vector { lanes, bits, is_float: true }));
    let mut cases = Vec::new();
    for ty in types {
        let groups = [
            (FOR_ALL, ty.bits != 7),
            (IN_MEMORY, ty.bits >= 8 && ty.lanes * ty.bits <= 512),
            (FOR_INTEGERS, !ty.is_float),
            (FOR_NUMBERS, !ty.is_float && ty.bits >= 8),
            (WIDENING, !ty.is_float && (8..64).contains(&ty.bits) && ty.lanes <= 16),
            (FOR_FLOATS, ty.is_float),
        ];
        for (templates, _) in groups.into_iter().filter(|group| group.1) {
            for template in templates.iter().flat_map(|template| alternatives(template)) {
                // Their results would not fit the driver's memory.
                let is_long = template.starts_with("$[double]") || template.starts_with("$[float]");
                // On lanes of an odd width, these leave the vector unit alone.
                let falls_back = ["vp.", "KEEP", "reduce."].iter().any(|it| template.contains(it));
                if (!is_long || ty.lanes <= 16) && !(falls_back && ty.bits == 7) {
                    cases.push(instance(&template, ty));
                }
            }
        }
    }
    cases
}
