//! A function for each intrinsic of `riscv_vector.h`, in each type, form and policy. The list owes
//! nothing to the compiler's table.

use crate::case::{Case, Vector};

/// Names, the result, and the arguments of the form that has no mask. A letter is a vector: `v` as
/// the type at hand, `w` twice as wide, `h`, `q` and `e` a half, a quarter and an eighth as wide,
/// `m` a mask, `1` and `2` one register of `v` and of `w`. A capital has integer lanes. `x` is a
/// scalar lane, `n` a small number, `k` a constant, `p` and `o` are addresses to read and to write,
/// `s` is a stride and `j` are offsets. `?` is each of `v`, `x` and a constant, and `!` each of
/// `V`, `n` and `k`. `_` is the old value, `|` the place of the mask, `f` and `r` are a float's and
/// a fixed point's rounding, `l` is the length, and `P` a policy that is there even without a mask.
type Row = (&'static str, char, &'static str);

#[rustfmt::skip]
const INTEGERS: &[Row] = &[
    ("vadd vsub vand vor vxor vmin vminu vmax vmaxu vmul vmulh vmulhu vmulhsu vdiv vdivu vrem \
      vremu \
      vsadd vsaddu vssub vssubu vandn", 'v', "_v?|l"),
    ("vrsub", 'v', "_vx|l"),
    ("vsll vsrl vsra vrol vror", 'v', "_v!|l"),
    ("vaadd vaaddu vasub vasubu vsmul", 'v', "_v?|rl"),
    ("vssrl vssra", 'v', "_v!|rl"),
    ("vwadd vwaddu vwsub vwsubu vwmul vwmulu vwmulsu", 'w', "_v?|l"),
    ("vwadd.w vwaddu.w vwsub.w vwsubu.w", 'w', "_w?|l"),
    ("vwsll", 'w', "_v!|l"),
    ("vnsrl vnsra", 'v', "_w!|l"),
    ("vnclip vnclipu", 'v', "_w!|rl"),
    ("vsext vzext", 'v', "_h|l"), ("vsext vzext", 'v', "_q|l"), ("vsext vzext", 'v', "_e|l"),
    ("vadc vsbc vmerge", 'v', "_v?ml"),
    ("vmadc vmsbc", 'm', "v?l"),
    ("vmadc.carry.in vmsbc.borrow.in", 'm', "v?ml"),
    ("vmseq vmsne vmslt vmsltu vmsle vmsleu vmsgt vmsgtu vmsge vmsgeu", 'm', "v?|l"),
    ("vmacc vnmsac vmadd vnmsub", 'v', "v?v|lP"),
    ("vwmacc vwmaccu vwmaccsu", 'w', "w?v|lP"),
    ("vwmaccus", 'w', "wxv|lP"),
    ("vredsum vredand vredor vredxor vredmin vredminu vredmax vredmaxu", '1', "1v1|l"),
    ("vwredsum vwredsumu", '2', "2v2|l"),
    ("vslide1up vslide1down", 'v', "_vx|l"),
    ("vmv.v.x vmv.s.x", 'v', "_xl"),
    ("vmv.x.s", 'x', "v"),
    ("viota", 'v', "_m|l"),
    ("vid", 'v', "_|l"),
    ("vbrev vbrev8 vrev8 vclz vctz vcpopv", 'v', "_v|l"),
];

/// On the masks of vectors of bytes.
#[rustfmt::skip]
const MASKS: &[Row] = &[
    ("vmand vmnand vmandn vmxor vmor vmnor vmorn vmxnor", 'm', "mml"),
    ("vmclr vmset", 'm', "l"),
    ("vmsbf vmsif vmsof", 'm', "m|l"),
    ("vcpop vfirst", 'n', "m|l"),
    ("vlm", 'm', "pl"),
];

#[rustfmt::skip]
const FLOATS: &[Row] = &[
    ("vfadd vfsub vfmul vfdiv", 'v', "_v?|fl"),
    ("vfrsub vfrdiv", 'v', "_vx|fl"),
    ("vfmin vfmax vfsgnj vfsgnjn vfsgnjx", 'v', "_v?|l"),
    ("vfwadd vfwsub vfwmul", 'w', "_v?|fl"),
    ("vfwadd.w vfwsub.w", 'w', "_w?|fl"),
    ("vfmacc vfnmacc vfmsac vfnmsac vfmadd vfnmadd vfmsub vfnmsub", 'v', "v?v|flP"),
    ("vfwmacc vfwnmacc vfwmsac vfwnmsac", 'w', "w?v|flP"),
    ("vmfeq vmfne vmflt vmfle vmfgt vmfge", 'm', "v?|l"),
    ("vfsqrt vfrec7", 'v', "_v|fl"),
    ("vfrsqrt7", 'v', "_v|l"),
    ("vfclass vfcvt.rtz.x.f.v vfcvt.rtz.xu.f.v", 'V', "_v|l"),
    ("vfcvt.x.f.v vfcvt.xu.f.v", 'V', "_v|fl"),
    ("vfcvt.f.x.v vfcvt.f.xu.v", 'v', "_V|fl"),
    ("vfwcvt.x.f.v vfwcvt.xu.f.v", 'W', "_v|fl"),
    ("vfwcvt.rtz.x.f.v vfwcvt.rtz.xu.f.v", 'W', "_v|l"),
    ("vfwcvt.f.x.v vfwcvt.f.xu.v", 'v', "_H|l"),
    ("vfwcvt.f.f.v", 'w', "_v|l"),
    ("vfncvt.x.f.w vfncvt.xu.f.w", 'H', "_v|fl"),
    ("vfncvt.rtz.x.f.w vfncvt.rtz.xu.f.w", 'H', "_v|l"),
    ("vfncvt.f.x.w vfncvt.f.xu.w", 'v', "_W|fl"),
    ("vfncvt.f.f.w", 'v', "_w|fl"),
    ("vfncvt.rod.f.f.w", 'v', "_w|l"),
    ("vfredusum vfredosum", '1', "1v1|fl"),
    ("vfredmin vfredmax", '1', "1v1|l"),
    ("vfwredusum vfwredosum", '2', "2v2|fl"),
    ("vfslide1up vfslide1down", 'v', "_vx|l"),
    ("vfmerge", 'v', "_vxml"),
    ("vmerge", 'v', "_vvml"),
    ("vfmv.v.f vfmv.s.f", 'v', "_xl"),
    ("vfmv.f.s", 'x', "v"),
];

#[rustfmt::skip]
const BOTH: &[Row] = &[
    ("vslideup vslidedown", 'v', "vvn|lP"), ("vslideup vslidedown", 'v', "vvk|lP"),
    ("vrgather.vv", 'v', "_vV|l"),
    ("vrgather.vx", 'v', "_vn|l"), ("vrgather.vx", 'v', "_vk|l"),
    ("vrgatherei16.vv", 'v', "_vj|l"),
    ("vcompress", 'v', "vvml"),
    ("vmv.v.v", 'v', "_vl"),
    ("vle", 'v', "_p|l"), ("vlse", 'v', "_ps|l"), ("vluxei vloxei", 'v', "_pj|l"),
    ("vse", '-', "vo|l"), ("vsse", '-', "vos|l"), ("vsuxei vsoxei", '-', "voj|l"),
];

/// `t` is a tuple, and `#` stands for its number of fields.
#[rustfmt::skip]
const SEGMENTS: &[Row] = &[
    ("vlseg#", 't', "_p|l"), ("vlsseg#", 't', "_ps|l"), ("vluxseg# vloxseg#", 't', "_pj|l"),
    ("vsseg#", '-', "to|l"), ("vssseg#", '-', "tos|l"), ("vsuxseg# vsoxseg#", '-', "toj|l"),
];

/// On groups of four or eight words. `L` is a length of whole groups.
#[rustfmt::skip]
const CIPHERS: &[Row] = &[
    ("vghsh vsha2ms vsha2ch vsha2cl", 'v', "vvvLP"),
    ("vgmul.vv vaesdf.vv vaesdm.vv vaesef.vv vaesem.vv vsm4r.vv", 'v', "vvLP"),
    ("vaesdf.vs vaesdm.vs vaesef.vs vaesem.vs vaesz.vs vsm4r.vs", 'v', "v1LP"),
    ("vaeskf1 vsm4k", 'v', "vvkL"),
    ("vaeskf2 vsm3c", 'v', "vvkLP"),
    ("vsm3me", 'v', "vvvL"),
];

const CARRYLESS: &[Row] = &[("vclmul vclmulh", 'v', "_v?|l")];

/// One call, as it is being written.
struct Call {
    ty: Vector,
    fields: u32,
    is_masked: bool,
    /// Whether the result keeps no lane of an old value.
    is_agnostic: bool,
    /// Varies the rounding modes and the constants.
    seed: usize,
    code: String,
    arguments: Vec<String>,
}

impl Call {
    fn vector(&self, letter: char) -> Option<Vector> {
        let ty = self.ty;
        let scaled = |up: u32, down: u32| Vector { bits: ty.bits * up / down, ..ty };
        let vector = match letter.to_ascii_lowercase() {
            'v' | 't' => ty,
            'w' => scaled(2, 1),
            'h' => scaled(1, 2),
            'q' => scaled(1, 4),
            'e' => scaled(1, 8),
            'j' => ty.integers(16),
            '1' => ty.single(),
            '2' if ty.bits < 64 => scaled(2, 1).single(),
            'm' => return Some(ty.integers(1)),
            _ => return None,
        };
        let vector =
            if letter.is_ascii_uppercase() { vector.integers(vector.bits) } else { vector };
        (vector.is_legal() && vector.bits > 1).then_some(vector)
    }

    fn type_of(&self, letter: char) -> Option<String> {
        Some(match letter {
            't' => {
                let bytes =
                    Vector { lanes: self.ty.lanes * self.ty.bits / 8, ..self.ty.integers(8) };
                format!("target(\"riscv.vector.tuple\", {bytes}, {})", self.fields)
            }
            'x' => self.ty.lane(),
            'n' => "iXLEN".into(),
            '-' => "void".into(),
            _ => self.vector(letter)?.to_string(),
        })
    }

    /// Adds the argument for `letter`, unless its type does not exist.
    fn add(&mut self, letter: char, result: char) -> Option<()> {
        let number = self.arguments.len();
        let name = format!("%v{number}");
        let constant = [0, 5, 15, 16, 31, 33][self.seed % 6];
        let argument = match letter {
            '_' if self.is_agnostic => format!("{} poison", self.type_of(result)?),
            '_' => return self.add(result, result),
            '|' if self.is_masked => return self.add('m', result),
            '|' => return Some(()),
            'l' => "iXLEN %length".into(),
            'L' => {
                self.code += "  %groups = and iXLEN %length, -8\n";
                "iXLEN %groups".into()
            }
            'P' => format!("iXLEN {}", if self.is_agnostic { 3 } else { 0 }),
            'f' => format!("iXLEN {}", [7, 0, 1, 2, 3, 4][self.seed % 6]),
            'r' => format!("iXLEN {}", self.seed % 4),
            'k' => format!("iXLEN {}", constant.min(31)),
            'c' if self.ty.is_float => format!("{} {constant}.0", self.ty.lane()),
            'c' => format!("{} {}", self.ty.lane(), constant - 16),
            'p' => "ptr %in4".into(),
            'o' => "ptr %out4".into(),
            's' => format!("iXLEN -{}", self.fields * self.ty.bits / 8),
            _ => {
                let ty = self.type_of(letter)?;
                self.code += &format!("  {name} = load {ty}, ptr %in{number}, align 8\n");
                match letter {
                    'j' => self.code += &format!("  {name}. = and {ty} {name}, splat (i16 248)\n"),
                    'n' => self.code += &format!("  {name}. = and {ty} {name}, 3\n"),
                    _ => {}
                }
                format!("{ty} {name}{}", if matches!(letter, 'j' | 'n') { "." } else { "" })
            }
        };
        self.arguments.push(argument);
        Some(())
    }

    fn finish(mut self, name: &str, result: char, letters: &str) -> Option<Case> {
        if self.is_masked && result == 'm' {
            self.add('m', result)?;
        }
        for letter in letters.chars() {
            self.add(letter, result)?;
        }
        if self.is_masked && !letters.contains('P') && !"m12n-".contains(result) {
            self.add('P', result)?;
        }
        if self.fields > 1 {
            self.arguments.push(format!("iXLEN {}", self.ty.bits.ilog2()));
        }
        let ty = self.type_of(result)?;
        let name =
            name.replace('#', &self.fields.to_string()) + if self.is_masked { ".mask" } else { "" };
        let call = format!("call {ty} @llvm.riscv.{name}({})", self.arguments.join(", "));
        let body = match result {
            '-' => format!("{}  {call}", self.code),
            _ => format!("{}  %r = {call}\n{}", self.code, self.store(&name, result, &ty)),
        };
        Some(Case { name: call, body })
    }

    /// Writes the lanes of the result that are defined.
    fn store(&self, name: &str, result: char, ty: &str) -> String {
        let length = if name.starts_with("vmv.s") || name.starts_with("vfmv.s") {
            "  %defined = call iXLEN @llvm.umin(iXLEN %length, iXLEN 1)\n"
        } else {
            "  %defined = add iXLEN %length, 0\n"
        };
        let (mask, suffix) = match self.arguments.iter().rfind(|it| it.contains("x i1>")) {
            Some(mask) if self.is_masked && self.is_agnostic => (format!("{mask}, "), ".mask"),
            _ => (String::new(), ""),
        };
        let store = match result {
            // The tail of a mask is never kept.
            'm' => {
                let bytes = self.ty.integers(8);
                format!(
                    "  %bytes = zext {ty} %r to {bytes}\n  \
                     call void @llvm.riscv.vse({bytes} %bytes, ptr %out, iXLEN %length)"
                )
            }
            't' => format!(
                "  call void @llvm.riscv.vsseg{}{suffix}({ty} %r, ptr %out, {mask}iXLEN {}, iXLEN \
                 {})",
                self.fields,
                if self.is_agnostic { "%length" } else { "-1" },
                self.ty.bits.ilog2()
            ),
            _ if self.is_agnostic => {
                format!(
                    "  call void @llvm.riscv.vse{suffix}({ty} %r, ptr %out, {mask}iXLEN %defined)"
                )
            }
            _ => format!("  store {ty} %r, ptr %out, align 8"),
        };
        format!("{length}{store}")
    }
}

fn forms(letters: &str) -> Vec<String> {
    let [mark, choices] = if letters.contains('?') { ["?", "vxc"] } else { ["!", "Vnk"] };
    let mut forms: Vec<_> =
        choices.chars().map(|it| letters.replace(mark, &it.to_string())).collect();
    forms.dedup();
    forms
}

fn add_cases(cases: &mut Vec<Case>, rows: &[Row], ty: Vector, fields: u32) {
    for &(names, result, letters) in rows {
        let may_be_agnostic = letters.contains('_') || letters.contains("lP");
        for name in names.split_whitespace() {
            for form in forms(letters) {
                for (is_masked, is_agnostic) in
                    [(false, false), (false, true), (true, false), (true, true)]
                {
                    if (is_masked && !letters.contains('|')) || (is_agnostic && !may_be_agnostic) {
                        continue;
                    }
                    let seed = cases.len() / 5;
                    let call = Call {
                        ty,
                        fields,
                        is_masked,
                        is_agnostic,
                        seed,
                        code: String::new(),
                        arguments: Vec::new(),
                    };
                    cases.extend(call.finish(name, result, &form));
                }
            }
        }
    }
}

/// A load that may stop early, `vsetvli`, and the fields of a tuple.
fn irregular_cases(ty: Vector) -> Vec<Case> {
    let width = ty.bits.ilog2() - 3;
    let grouping = ((ty.lanes * ty.bits).ilog2() + 2) % 8;
    let bytes = Vector { lanes: ty.lanes * ty.bits / 8, ..ty.integers(8) };
    let tuple = format!("target(\"riscv.vector.tuple\", {bytes}, 2)");
    let first_fault = |ty: &str, name: &str, last: &str| {
        format!(
            "%old = load {ty}, ptr %in0, align 8
  %pair = call {{{ty}, iXLEN}} @llvm.riscv.{name}({ty} %old, ptr %in1, iXLEN %length{last})
  %count = extractvalue {{{ty}, iXLEN}} %pair, 1
  store iXLEN %count, ptr %out1
  %loaded = extractvalue {{{ty}, iXLEN}} %pair, 0"
        )
    };
    let mut bodies = vec![
        format!("{}\n  store {ty} %loaded, ptr %out", first_fault(&ty.to_string(), "vleff", "")),
        format!(
            "%n = call iXLEN @llvm.riscv.vsetvli(iXLEN %length, iXLEN {width}, iXLEN {grouping})
  %most = call iXLEN @llvm.riscv.vsetvlimax(iXLEN {width}, iXLEN {grouping})
  %v = call {ty} @llvm.riscv.vle({ty} poison, ptr %in0, iXLEN %most)
  call void @llvm.riscv.vse({ty} %v, ptr %out, iXLEN %n)
  store iXLEN %n, ptr %out1
  store iXLEN %most, ptr %out2"
        ),
    ];
    if ty.lanes * ty.bits <= 256 {
        bodies.push(format!(
            "{}
  %field = call {ty} @llvm.riscv.tuple.extract({tuple} %loaded, i32 1)
  %both = call {tuple} @llvm.riscv.tuple.insert({tuple} %old, {ty} %field, i32 0)
  call void @llvm.riscv.vsseg2({tuple} %both, ptr %out, iXLEN -1, iXLEN {})",
            first_fault(&tuple, "vlseg2ff", &format!(", iXLEN {}", width + 3)),
            width + 3
        ));
    }
    bodies.into_iter().map(|body| Case { name: body.replace('\n', ";"), body }).collect()
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (bits, is_float) in [8, 16, 32, 64].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let types = (0..7).map(|power| Vector { lanes: 1 << power, bits, is_float });
        for ty in types.filter(|ty| ty.is_legal()) {
            add_cases(&mut cases, if is_float { FLOATS } else { INTEGERS }, ty, 1);
            add_cases(&mut cases, BOTH, ty, 1);
            cases.extend(irregular_cases(ty));
            match bits {
                _ if is_float => continue,
                8 => add_cases(&mut cases, MASKS, ty, 1),
                32 if ty.lanes >= 4 => add_cases(&mut cases, CIPHERS, ty, 1),
                64 => add_cases(&mut cases, CARRYLESS, ty, 1),
                _ => {}
            }
            for fields in 2..=8 / (ty.lanes * bits).div_ceil(64) {
                add_cases(&mut cases, SEGMENTS, ty, fields);
            }
        }
    }
    cases
}
