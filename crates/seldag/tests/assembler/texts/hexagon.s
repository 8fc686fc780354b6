.text
.macro both first, second
  { \first; \second }
.endm
both "r20 = add(r21,r22)", "r23 = memw(r24+#4)"
1: { nop } r20 = add(r20,#1)
{ r24 = add(r25,#1)
  .if 1
  r26 = memw(r27+#0)
  .endif
}:endloop0 nop
2: jump .
r0.h = #HI(far + 70000)
r0.l = #lo(far + 70000)
.falign
3: if (r20 != #0) jump:nt 3b
if (r20 <= #0) jump:t far
r20 = memw(gp+#far)
p3 = sp2loop0(3b, r20)
.attribute 4, 68
q15: nop
jump:
.set m5, 3
r20.l = #m5
