.data
.byte 1, -1, 'a', '\n', ';', '"', 0b101, 017, 0x7f /* inside */, 2 // after
.byte
.2byte 0x1234; .short -2; .half 3; .4byte 4; .long 5UL; .int 6; .word 7
.8byte 8; .quad 0xfedcba9876543210
.dc.b 1; .dc.w 2; .dc.l 3
.octa 0x0123456789abcdef0011223344556677, 5
.uleb128 0, 127, 128, 300, 0xffffffffffffffff
.sleb128 0, -1, 63, 64, -65, -123456789
.float 1.5, -0.0, 1e-40, 3, inf
.single 0.1
.double 0.1, -2.5e300, 4e-320
.ascii "a" "b", "\x41\101\t\\\"", "; # // /*"
.asciz "c", "d"
.string "e"
.space 3; .skip 2, 0xee; .zero 1
.fill 2, 3, 0x010203; .fill 1, 8, -1; .fill 2; .fill 0, 4, 1
.ds.b 2; .ds.w 1; .dcb.b 2, 9; .dcb.l 2, 0x11223344
.balign 8, 0xaa
.byte 1; .balign 16, 0xbb, 3
.byte 2; .balign 4, , 3
.byte 3, 4; .p2alignw 3, 0x1234
.word 5; .balignl 16, 0x12345678
.byte 6; .p2align 2, 1, 2
.quad 1 + 2 * 3, (1 + 2) * 3, 1 | 2 + 4, 6 & 3 ^ 1, 1 << 4 + 1, -7 / 2, -7 % 2, ~5, !5, !0, 5 ! 3
.quad 1 < 2, 2 <= 1, 3 > 2, 3 >= 4, 1 == 1, 1 != 1, 1 <> 2, 2 && 3, 0 || 4, 1 || 0 && 0, 1 + 1 == 2
.quad -8 >> 1, - - 1, 1 - -1
.incbin "bytes.bin"
.incbin "bytes.bin", 2
.incbin "bytes.bin", 1, 3
.include "included.s"
from_file 3
.end
.byte 99
.data
.float 0x1.8p3, -0x.1p-140, 0x1.000001p0, 0x1.000003p0, inf, -Infinity, nan, 1e-50
.double 0X1.FFFFFFFFFFFFFp1023, -nan, +2
