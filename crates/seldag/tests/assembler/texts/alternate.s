.data
.macro plain x
  .byte \x
.endm
.altmacro
.macro numbered prefix, number
  prefix&number: .byte number, \number + 1
.endm
.macro text string
  .ascii "string"
.endm
.set count, 0
.rept 3
  numbered entry, %count * 2 + 1
  .set count, count + 1
.endr
text <a, b !> c>
.irp value, %1+1, 3
  .byte value
.endr
.noaltmacro
.set x, 9
.macro after x
  .byte x, \x
.endm
after 4
plain 7%4
