; Draws Sierpinski's triangle: a dot is lit if just one of the two above it is.
#include "../rules.asm"

        mov a, 1                ; a row of dots, with bit 0 on the left
        mov b, 0
row:    draw a, b
        mov c, a
        shl c
        xor a, c
        add b, 1
        cmp b, 8
        jnz row
        halt
