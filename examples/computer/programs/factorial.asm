; Shows the factorial of the number on the switches. 5 is the largest that fits.
#include "../rules.asm"

        in a
        call factorial
        show b
        halt

; Sets b to the factorial of a.
factorial:
        mov b, 1
        cmp a, 0
        jz .done
        push a
        sub a, 1
        call factorial
        pop a
        mul b, a
.done:  ret
