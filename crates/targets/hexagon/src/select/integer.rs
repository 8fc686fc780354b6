//! Patterns for integers in a register or a pair.

use seldag_dag::Condition::{Eq, Ne};
use seldag_dag::Extension::{Any, Sign, Zero};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{I1, I32, I64, Opcode, Selected, Selector, Value, low_mask, rules};
use seldag_machine::Operand;

use crate::isa::op::*;
use crate::isa::subtarget::Subtarget;
use crate::select::compare::choose_word;
use crate::select::operands::{high, is_signed, low, single_bit, words};

pub(super) fn select(s: &Selector, node: Value, subtarget: Subtarget) -> Option<Selected> {
    multiplication(s, node, subtarget)
        .or_else(|| fused(s, node))
        .or_else(|| plain(s, node))
        .or_else(|| resize(s, node))
}

/// Products, alone or added to something.
fn multiplication(s: &Selector, node: Value, subtarget: Subtarget) -> Option<Selected> {
    let are_signed_words =
        |x, y| [x, y].iter().all(|&factor| s.known_bits(factor).signed_bits(64) <= 32);
    let are_unsigned_words =
        |x, y| [x, y].iter().all(|&factor| s.known_bits(factor).unsigned_bits(64) <= 32);
    let is_halfword = |x| s.known_bits(x).signed_bits(32) <= 16;
    let is_byte = |k| (0..256).contains(&k);
    let is_variable = |x| s.constant_of(x).is_none();
    rules! { s, node;
        halfwords_into: Add|Sub:I32(a, Mul(&SignExtendInReg[16](x), &SignExtendInReg[16](y)))
            => M2_mpy_acc_ll_s0|M2_mpy_nac_ll_s0(a, x, y);
        high_into: Add|Sub:I32(a, Mul(Sra(x, 16), y)) if is_variable(y) && is_halfword(y)
            => M2_mpy_acc_hl_s0|M2_mpy_nac_hl_s0(a, x, y);
        halfword_into: Add|Sub:I32(a, Mul(SignExtendInReg[16](x), y))
            if is_variable(y) && is_halfword(y)
            => M2_mpy_acc_ll_s0|M2_mpy_nac_ll_s0(a, x, y);
        scaled_plus_number: Add:I32(Mul(x, #k), #a) if (0..64).contains(&k)
            => M4_mpyri_addi(a, x, k);
        // A large factor goes in a register, which a loop sets once.
        product_plus_number: Add:I32(Mul(x, y), #a)
            if s.constant_of(y).is_none_or(|k| !is_byte(k) && !is_byte(-k))
            => M4_mpyrr_addi(a, x, y);
        scaled_added: Add:I32(a, Mul(x, #k)) if is_variable(a) && (0..64).contains(&k)
            => M4_mpyri_addr(a, x, k);
        scaled_into: Add|Sub:I32(a, Mul(x, #k)) if is_variable(a) && k > 0
            => M2_macsip|M2_macsin(a, x, k);
        scaled_from: Add:I32(a, Mul(x, #k)) if is_variable(a) && is_byte(-k) => M2_macsin(a, x, -k);
        product_into: Add:I32(a, Mul(x, y)) if is_variable(a) => M2_maci(a, x, y);
        product_from: Sub:I32(a, Mul(x, y)) if subtarget.version >= 66 => M2_mnaci(a, x, y);
        signed_into: Add|Sub:I64(a, Mul(x, y)) if are_signed_words(x, y)
            => M2_dpmpyss_acc_s0|M2_dpmpyss_nac_s0(a, low(s, x), low(s, y));
        unsigned_into: Add|Sub:I64(a, Mul(x, y)) if are_unsigned_words(x, y)
            => M2_dpmpyuu_acc_s0|M2_dpmpyuu_nac_s0(a, low(s, x), low(s, y));

        halfwords: Mul:I32(&SignExtendInReg[16](x), &SignExtendInReg[16](y)) => M2_mpy_ll_s0(x, y);
        high_by_high: Mul:I32(&Sra(x, 16), &Sra(y, 16)) => M2_mpy_hh_s0(x, y);
        unsigned_halfwords: Mul:I32(&And(x, 65535), &And(y, 65535)) => M2_mpyu_ll_s0(x, y);
        high_by_low: Mul:I32(&Sra(x, 16), &SignExtendInReg[16](y)) => M2_mpy_hl_s0(x, y);
        high_by_halfword: Mul:I32(Sra(x, 16), y) if is_variable(y) && is_halfword(y)
            => M2_mpy_hl_s0(x, y);
        low_by_halfword: Mul:I32(SignExtendInReg[16](x), y) if is_variable(y) && is_halfword(y)
            => M2_mpy_ll_s0(x, y);
        scale_negatively: Mul:I32(x, #k) if is_byte(-k) => M2_mpysin(x, -k);
        scale: Mul:I32(x, #k) => M2_mpysip(x, k);
        multiply: Mul:I32(x, y) => M2_mpyi(x, y);
        signed_words: Mul:I64(x, y) if are_signed_words(x, y)
            => M2_dpmpyss_s0(low(s, x), low(s, y));
        unsigned_words: Mul:I64(x, y) if are_unsigned_words(x, y)
            => M2_dpmpyuu_s0(low(s, x), low(s, y));
        // A product of two fractions. Its high word is nearly always dropped.
        fractions: Srl|Sra:I64(Mul(x, y), 31) if are_signed_words(x, y) => {
            let [x, y] = [x, y].map(|factor| low(s, factor));
            s.pair_of(I64, M2_mpy_up_s1(x, y), S2_lsr_i_r|S2_asr_i_r(M2_mpy_up(x, y), 31))
        };
        multiply_pairs: Mul:I64(x, y) => multiply_pairs(s, x, y);
        multiply_high: MulHigh[Signed|Unsigned](x, y) => M2_mpy_up|M2_mpyu_up(x, y);
    }
}

/// `low(x) * low(y) + ((high(x) * low(y) + high(y) * low(x)) << 32)`.
fn multiply_pairs(s: &Selector, x: Value, y: Value) -> Operand {
    let product = s.apply(M2_dpmpyuu_s0, &[low(s, x), low(s, y)]);
    let [low_word, mut high_word] = words(product);
    for (factor, other) in [(x, y), (y, x)] {
        // A factor whose high word is zero adds nothing.
        if s.known_bits(factor).unsigned_bits(64) > 32 {
            high_word = s.apply(M2_maci, &[high_word, high(s, factor), low(s, other)]);
        }
    }
    s.pair_of(I64, low_word, high_word)
}

/// Two operations in one instruction.
fn fused(s: &Selector, node: Value) -> Option<Selected> {
    let bits = s.bits(node);
    let is_variable = |x| s.constant_of(x).is_none();
    // The width of a mask of low bits, if a field of that width fits `offset` bits up.
    let field = |mask: i64, offset: i64| {
        let mask = mask as u64 & low_mask(bits);
        let width = mask.trailing_ones();
        let is_field = mask == low_mask(width) && (1..bits).contains(&width);
        (is_field && width + offset as u32 <= bits).then_some(width)
    };
    rules! { s, node;
        stack_offset:  Add(&FrameIndex[slot](), #k) => A2_addi(slot, k);
        shift_plus_symbol: Add(Shl(x, #k), a) if let Some(symbol) = s.address(a)
            => S4_addi_asl_ri(symbol, x, k);
        add_symbol: Add(x, a @ &GlobalAddress()) => A2_addi(x, s.address(a)?);
        shift_plus_number: Add:I32(Shl|Srl(x, #k), #a) if (0..256).contains(&a)
            => S4_addi_asl_ri|S4_addi_lsr_ri(a, x, k);
        shift_from_number: Sub:I32(#a, Shl|Srl(x, #k)) if (1..256).contains(&a)
            => S4_subi_asl_ri|S4_subi_lsr_ri(a, x, k);
        shift_with_number: Or:I32(Shl|Srl(x, #k), #a) if (0..256).contains(&a)
            => S4_ori_asl_ri|S4_ori_lsr_ri(a, x, k);
        join_words: Or:I64(Shl(x, 32), y) if s.known_bits(y).unsigned_bits(64) <= 32
            => s.pair_of(I64, low(s, y), low(s, x));
        join_halfwords: Or:I32(Shl(x, 16), And(y, 65535)) => A2_combine_ll(x, y);
        join_halfwords: Or:I32(Shl(x, 16), Srl(y, 16)) => A2_combine_lh(x, y);
        join_halfwords: Or:I32(And(x, -65536), And(y, 65535)) => A2_combine_hl(x, y);
        join_halfwords: Or:I32(And(x, -65536), Srl(y, 16)) => A2_combine_hh(x, y);
        insert: Or:I32|I64(And(a, #kept), And(Shl(x, #k), #mask))
            if kept == !mask
                && mask.trailing_zeros() == k as u32
                && let Some(width) = field(mask >> k & low_mask(bits - k as u32) as i64, k)
            => S2_insert|S2_insertp(a, x, width, k);
        insert: Or:I32|I64(And(a, #kept), And(x, #mask))
            if kept == !mask && let Some(width) = field(mask, 0)
            => S2_insert|S2_insertp(a, x, width, 0);
        insert: Or:I32|I64(And(a, #kept), Shl(x, #k)) if field(kept, 0) == Some(k as u32)
            => S2_insert|S2_insertp(a, x, bits - k as u32, k);
        shift_rounding: Sra:I32|I64(Add(Sra(x, #k), 1), 1) if k > 0
            => S2_asr_i_r_rnd|S2_asr_i_p_rnd(x, k);
        add_word: Add:I64(a, Extend[Sign](x:I32)) => A2_addsp(x, a);
        add_halfwords: SignExtendInReg[16]:I32(Add|Sub(x, y)) if is_variable(x) && is_variable(y)
            => A2_addh_l16_ll|A2_subh_l16_ll(x, y);
        count_set_bits: Ctlz|Cttz:I32(Xor(x, -1)) => S2_cl1|S2_ct1(x);
        add_scaled: Add:I32(a, Shl(x, #k)) if k < 8 && is_variable(a) => S2_addasl_rrri(a, x, k);
        shift_into: Add|Sub|And|Or|Xor:I32(a, Shl(x, #k)) if is_variable(a)
            => S2_asl_i_r_acc|S2_asl_i_r_nac|S2_asl_i_r_and|S2_asl_i_r_or|S2_asl_i_r_xacc(a, x, k);
        shift_into: Add|Sub|And|Or|Xor:I32(a, Srl(x, #k)) if is_variable(a)
            => S2_lsr_i_r_acc|S2_lsr_i_r_nac|S2_lsr_i_r_and|S2_lsr_i_r_or|S2_lsr_i_r_xacc(a, x, k);
        shift_into: Add|Sub|And|Or:I32(a, Sra(x, #k)) if is_variable(a)
            => S2_asr_i_r_acc|S2_asr_i_r_nac|S2_asr_i_r_and|S2_asr_i_r_or(a, x, k);
        shift_into: Add|Sub|And|Or|Xor:I64(a, Shl(x, #k))
            => S2_asl_i_p_acc|S2_asl_i_p_nac|S2_asl_i_p_and|S2_asl_i_p_or|S2_asl_i_p_xacc(a, x, k);
        shift_into: Add|Sub|And|Or|Xor:I64(a, Srl(x, #k)) if is_variable(a)
            => S2_lsr_i_p_acc|S2_lsr_i_p_nac|S2_lsr_i_p_and|S2_lsr_i_p_or|S2_lsr_i_p_xacc(a, x, k);
        shift_into: Add|Sub|And|Or:I64(a, Sra(x, #k)) if is_variable(a)
            => S2_asr_i_p_acc|S2_asr_i_p_nac|S2_asr_i_p_and|S2_asr_i_p_or(a, x, k);
        shift_by_into: Add|Sub|And|Or:I32(a, Shl(x, y)) if is_variable(a) && is_variable(x)
            => S2_asl_r_r_acc|S2_asl_r_r_nac|S2_asl_r_r_and|S2_asl_r_r_or(a, x, y);
        shift_by_into: Add|Sub|And|Or:I32(a, Srl(x, y)) if is_variable(a)
            => S2_lsr_r_r_acc|S2_lsr_r_r_nac|S2_lsr_r_r_and|S2_lsr_r_r_or(a, x, y);
        shift_by_into: Add|Sub|And|Or:I32(a, Sra(x, y)) if is_variable(a)
            => S2_asr_r_r_acc|S2_asr_r_r_nac|S2_asr_r_r_and|S2_asr_r_r_or(a, x, y);
        rotate_into: Add|Xor:I32(a, FunnelLeft(x, _, #k)) if is_variable(a)
            => S6_rol_i_r_acc|S6_rol_i_r_xacc(a, x, k & 31);

        sum_plus_number: Add:I32(Add(x, y), #k) if is_signed(k, 6) => S4_addaddi(x, y, k);
        sum_plus_number: Add:I32(x, Add(y, #k)) if is_variable(x) && is_signed(k, 6)
            => S4_addaddi(x, y, k);
        difference_plus_number: Add:I32(Sub(x, y), #k) if is_variable(x) && is_signed(k, 6)
            => S4_subaddi(x, k, y);
        sum_into: Add|Sub:I32(a, Add(x, y)) if is_variable(a) && is_variable(y)
            => M2_acci|M2_nacci(a, x, y);
        difference_into: Add:I32(a, Sub(x, y)) if is_variable(a) && is_variable(x)
            => M2_subacc(a, x, y);

        extract: And:I32|I64(&Srl(x, #k), #mask) if let Some(width) = field(mask, k)
            => S2_extractu|S2_extractup(x, width, k);
        extract_signed: SignExtendInReg[width]:I32|I64(&Srl(x, #k)) if width + k as u32 <= bits
            => S4_extract|S4_extractp(x, width, k);
        extract_signed: Sra:I32|I64(Shl(x, #up), #down) if up > 0 && down >= up
            => S4_extract|S4_extractp(x, bits - down as u32, down - up);
        change_bit: Or|Xor:I32(x, Shl(1, position)) => S2_setbit_r|S2_togglebit_r(x, position);
        clear_bit: And:I32(x, Xor(Shl(1, position), -1)) => S2_clrbit_r(x, position);
        logic_of_not: And|Or:I32(x, &Xor(y, -1)) if is_variable(x) => A4_andn|A4_orn(x, y);
        logic_of_not: And|Or:I64(x, &Xor(y, -1)) => A4_andnp|A4_ornp(x, y);
        masked_into: Or:I32(a, And(x, #k)) if is_variable(a) && is_signed(k, 10)
            => S4_or_andi(a, x, k);
        and_into: And|Or|Xor:I32(a, And(x, y)) if is_variable(a) && is_variable(y)
            => M4_and_and|M4_or_and|M4_xor_and(a, x, y);
        or_into: And|Or|Xor:I32(a, Or(x, y)) if is_variable(a) && is_variable(y)
            => M4_and_or|M4_or_or|M4_xor_or(a, x, y);
        xor_into: And|Or|Xor:I32(a, Xor(x, y)) if is_variable(a) && is_variable(y)
            => M4_and_xor|M4_or_xor|M2_xor_xacc(a, x, y);
        xor_into: Xor:I64(a, Xor(x, y)) => M4_xor_xacc(a, x, y);

        saturate: Max[Signed]:I32(Min[Signed](x, 32767), -32768) => A2_sath(x);
        saturate: Min[Signed]:I32(Max[Signed](x, -32768), 32767) => A2_sath(x);
        saturate: Max[Signed]:I32(Min[Signed](x, 127), -128) => A2_satb(x);
        saturate: Min[Signed]:I32(Max[Signed](x, -128), 127) => A2_satb(x);
        saturate: Max[Signed]:I32(Min[Signed](x, 255), 0) => A2_satub(x);
        saturate: Min:I32(Max[Signed](x, 0), 255) => A2_satub(x);
        saturate: Max[Signed]:I32(Min[Signed](x, 65535), 0) => A2_satuh(x);
        saturate: Min:I32(Max[Signed](x, 0), 65535) => A2_satuh(x);

        // Unoptimised code has had no combiner to remove these.
        extended_already: And:I32(x, #k) if is_zero_extended(s, x, k) => s.register(x);
        zero_extend_byte: And:I32(x, 255) => A2_zxtb(x);
        zero_extend_halfword: And:I32(x, 65535) => A2_zxth(x);
        zero_extend_word: And:I64(x, 0xffff_ffff) => A4_combineir(0, low(s, x));
        keep_low_bits: And:I32|I64(x, #mask)
            if !is_signed(mask, 10) && let Some(width) = field(mask, 0)
            => S2_extractu|S2_extractup(x, width, 0);
    }
}

/// Whether `mask` is that of a byte or a halfword, and clears no bit that `value` can have.
fn is_zero_extended(s: &Selector, value: Value, mask: i64) -> bool {
    let bits = match mask {
        0xff => 8,
        0xffff => 16,
        _ => return false,
    };
    match s.opcode(value) {
        // A load that may leave anything in the high bits leaves zeros.
        Opcode::Load(_, Any) => 8 * s.place_of(value).access.size <= bits,
        _ => s.known_bits(value).unsigned_bits(32) <= bits,
    }
}

/// One operation.
fn plain(s: &Selector, node: Value) -> Option<Selected> {
    // `and` and `or` hold ten bits. A larger mask would need an extender.
    let is_large = |k| !is_signed(k, 10);
    let in_pair = |word| s.apply(A4_combineir, &[s.argument(0), word]);
    rules! { s, node;
        add_number: Add:I32(x, #k) => A2_addi(x, k);
        from_number: Sub:I32(#k, x) => A2_subri(k, x);
        negate_pair: Sub:I64(0, x) => A2_negp(x);
        clear_bit: And:I32(x, #k) if is_large(k) && let Some(bit) = single_bit(!k)
            => S2_clrbit_i(x, bit);
        set_bit: Or:I32(x, #k) if is_large(k) && let Some(bit) = single_bit(k)
            => S2_setbit_i(x, bit);
        toggle_bit: Xor:I32(x, #k) if let Some(bit) = single_bit(k) => S2_togglebit_i(x, bit);
        logic_number: And|Or:I32(x, #k) => A2_andir|A2_orir(x, k);
        not: Xor:I32(x, -1) => A2_subri(-1, x);
        not_pair: Xor:I64(x, -1) => A2_notp(x);
        arithmetic: Add|Sub|And|Or|Xor:I32(x, y) => A2_add|A2_sub|A2_and|A2_or|A2_xor(x, y);
        arithmetic: Add|Sub|And|Or|Xor:I64(x, y) => A2_addp|A2_subp|A2_andp|A2_orp|A2_xorp(x, y);
        subtract_carry: AddCarry(x, &Xor(y, -1), carry) => A4_subp_c(x, y, carry);
        add_carry: AddCarry(x, y, carry) => A4_addp_c(x, y, carry);

        shift_halfword: Shl|Sra:I32(x, 16) => A2_aslh|A2_asrh(x);
        shift_word_up: Shl:I64(x, 32) => A4_combineri(low(s, x), 0);
        shift_word_down: Srl:I64(x, 32) => in_pair(high(s, x));
        shift: Shl|Srl|Sra:I32(x, #k) => S2_asl_i_r|S2_lsr_i_r|S2_asr_i_r(x, k);
        shift: Shl|Srl|Sra:I64(x, #k) => S2_asl_i_p|S2_lsr_i_p|S2_asr_i_p(x, k);
        shift_number: Shl:I32(#k, y) if is_signed(k, 6) => S4_lsli(k, y);
        shift_by: Shl|Srl|Sra:I32(x, y) => S2_asl_r_r|S2_lsr_r_r|S2_asr_r_r(x, y);
        shift_by: Shl|Srl|Sra:I64(x, y) => S2_asl_r_p|S2_lsr_r_p|S2_asr_r_p(x, low(s, y));
        rotate_left: FunnelLeft:I32|I64(x, _, #k) => S6_rol_i_r|S6_rol_i_p(x, k as u32 % s.bits(x));
        rotate_right: FunnelRight:I32|I64(x, _, #k)
            => S6_rol_i_r|S6_rol_i_p(x, k.wrapping_neg() as u32 % s.bits(x));

        signed_extreme: Min|Max[Signed]:I32(x, y) => A2_min|A2_max(x, y);
        signed_extreme: Min|Max[Signed]:I64(x, y) => A2_minp|A2_maxp(x, y);
        unsigned_extreme: Min|Max[Unsigned]:I32(x, y) => A2_minu|A2_maxu(x, y);
        unsigned_extreme: Min|Max[Unsigned]:I64(x, y) => A2_minup|A2_maxup(x, y);
        absolute: Abs:I32|I64(x) => A2_abs|A2_absp(x);
        add_saturating: AddSat:I32|I64(x, y) => A2_addsat|A2_addpsat(x, y);
        subtract_saturating: SubSat:I32(x, y) => A2_subsat(x, y);

        count_zeros: Ctlz|Cttz:I32(x) => S2_cl0|S2_ct0(x);
        count_ones: Ctpop:I32(x) => S5_popcountp(in_pair(s.register(x)));
        count_in_pair: Ctlz|Cttz|Ctpop:I64(x) => in_pair(S2_cl0p|S2_ct0p|S5_popcountp(x));
        parity: Parity:I32(x) => S4_parity(x, x);
        parity_of_pair: Parity:I64(x) => in_pair(S2_parityp(x, x));
        swap_bytes: ByteSwap:I32(x) => A2_swiz(x);
        swap_pair_bytes: ByteSwap:I64(x) => s.pair_of(I64, A2_swiz(high(s, x)), A2_swiz(low(s, x)));
        reverse_bits: BitReverse:I32|I64(x) => S2_brev|S2_brevp(x);
    }
}

/// Extensions, and pairs made of words.
fn resize(s: &Selector, node: Value) -> Option<Selected> {
    let flag = |p, extension| {
        choose_word(s, p, s.argument(if extension == Sign { -1 } else { 1 }), s.argument(0))
    };
    rules! { s, node;
        equality_number: Extend[Zero]:I32(SetCC[Eq|Ne](x:I32, #k)) => A4_rcmpeqi|A4_rcmpneqi(x, k);
        equality: Extend[Zero]:I32(SetCC[Eq|Ne](x:I32, y)) => A4_rcmpeq|A4_rcmpneq(x, y);
        flag: Extend[extension]:I32(p:I1) => flag(p, extension);
        mask_in_pair: Extend[Sign]:I64(p:I1) => C2_mask(p);
        flag_in_pair: Extend:I64(p:I1) => A4_combineir(0, flag(p, Zero));
        zero_extend: Extend[Zero]:I64(x) => A4_combineir(0, x);
        sign_extend: Extend[Sign]:I64(x) => A2_sxtw(x);
        number_above: BuildPair(x, #k) => A4_combineir(k, x);
        number_below: BuildPair(#k, x) => A4_combineri(x, k);
        extend_byte: SignExtendInReg[8]:I32(x) => A2_sxtb(x);
        extend_halfword: SignExtendInReg[16]:I32(x) => A2_sxth(x);
        extend_word: SignExtendInReg[32]:I64(x) => A2_sxtw(low(s, x));
        extend_field: SignExtendInReg[width]:I32|I64(x) => S4_extract|S4_extractp(x, width, 0);
    }
}
