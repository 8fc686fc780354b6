ENTRY(main)
SECTIONS {
    output = 0x200;
    .text 0x1000 : { *(.start) *(.text*) }
    .data : { *(.rodata*) *(.data*) *(.bss*) }
    ASSERT(. < 0xe000, "no room is left for the stack")
    /DISCARD/ : { *(.debug*) *(.comment) *(.MSP430.attributes) }
}
