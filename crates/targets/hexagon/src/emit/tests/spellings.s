// One packet a line, which seldag and llvm-mc must encode alike, or else both refuse.
{ memw(r2) = r3; r0 = memw(r1) }:mem_noshuf
{ r0 = memw(r1); memw(r2) = r3 }:mem_noshuf
{ memw(r2) = r3; r0 = memw(r1); r5 = r6 }:mem_noshuf :endloop0
{ memw(r2) = r3; r0 = memw(r1) }:mem_no_order
{ nop }:endloop01
{ r0 = r1; r2 = r3; r4 = r5 }:endloop0:endloop1
{ lc1 = r0 }:endloop01 // refused
{ p0 = cmp.eq(r0,r1); p0 = cmp.eq(r2,r3) }
{ p0 = and(p1,p2); p0 = cmp.eq(r2,r3); if (p0.new) r1 = r2 }
{ p0 = cmp.eq(r0,r1); p3:0 = r3 } // refused
{ p0 = cmp.eq(r0,r1); r1,p0 = sfrecipa(r2,r3) } // refused
{ if (p0) r0 = r1; if (p1) r0 = r2 }
{ if (p0) r0 = r1; if (p0) r0 = r2 } // refused
{ if (p0) r0 = r1; if (!p0) r0 = r2; if (p0) memw(r3) = r0.new }
r1 = memw(r1++#4) // refused
{ dczeroa(r0); r0 = add(r0,#32) }:endloop0
{ r1 = r2; dczeroa(r0); r3 = r4; jumpr r31 }
{ dczeroa(r0); r2 = memw(r3) } // refused
{ r0 = memw_locked(r1); r2 = mpyi(r3,r4) }
{ r0 = memw_locked(r1); p2 = sfcmp.eq(r3,r4) } // refused
{ wait(r0); r1 = r2 } // refused
{ r0 = memw_aq(r1); r2 = memw(r3) }
r0 = ssr
PMUCFG = r0
r0 = isdbgpr
r0 = pcyclehi
r0 = s81 // refused
r1:0 = sgp1:0
r1:0 = pcycle
gosp = r0
r0 = gpmucnt3
r1:0 = lc0:sa0
m1:0 = r1:0
r0 = pktcounthi
pc = r0 // refused
c9:8 = r1:0 // refused
r0 = asrrnd(r1,#3)
r0 = asrrnd(r1,#0)
r1:0 = asrrnd(r3:2,#3)
r1:0 = asrrnd(r3:2,#0)
r0 = tableidxb(r1,#3,#4)
r0 = tableidxh(r1,#3,#4)
r0 = tableidxd(r1,#3,#4)
r0 = vasrhub(r3:2,#3):rnd:sat
r0 = vasrhub(r3:2,#0):rnd:sat
r1:0 = vasrh(r3:2,#3):rnd
r1:0 = vasrh(r3:2,#0):rnd
p0 = cmp.ge(r0,#-5)
p0 = cmp.geu(r0,#5)
p0 = cmp.geu(r0,#0)
r0 = mpyi(r1,#2-5)
r0 = mpyi(r1,#200)
r0 += mpyi(r1,#3)
r1:0 = #0x123456789
if !p0 r0 = r1
jump #8
jumpr lr
r0 = memw(sp+#8)
v0:1 = vcombine(v2,v3)
v3:2.w = vadd(v0:1.w,v5:4.w)
{ v0:1 = vcombine(v2,v3); vmem(r0+#0) = v1.new }
{ v0.tmp = vmem(r0+#0); vhist }
{ if (p0) v0 = v1; if (p0) vmem(r0+#0) = v0.new }
{ vtmp.h = vgather(r1,m0,v2.h).h; vmem(r0++#1) = vtmp.new }
vmem(r0++#1) = vtmp.new // refused
{ z = vmem(r0+#1); v0 = vmem(r1+#0) }
vwhist256:sat
