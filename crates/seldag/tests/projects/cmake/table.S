.section .rodata
.balign 4
.globl table
.hidden table
table: .long 4, 5
.section .note.GNU-stack,"",@progbits
