.data
.globl exported, typed, inner
.weak replaceable, typed_alias
.type typed, @object
typed: .word 1, 2
.size typed, 8
inner: .word .Learly
.set typed_alias, typed
.set replaceable, inner
.word replaceable
.set .Learly, typed + 1
.set .Learly, typed + 2
.word .Learly
.set exported, typed + 4
.set .Lchanging, inner
.word .Lchanging
.set .Lchanging, 5
.word .Lchanging
.set .Lchanging, typed + 3
.word .Lchanging
.set nearby, elsewhere + 8
.set .Lfurther, nearby + 4
.word nearby, .Lfurther + 1
own: .weakref maybe, optional
.weakref surely, required
.weakref .Llocal_use, own
.word maybe, surely, required, .Llocal_use
