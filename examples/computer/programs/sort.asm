; Sorts a list by insertion, and draws it as a bar chart after each round.
#include "../rules.asm"

        mov d, list + 1         ; everything before d is in order
round:  load a, [d]
        mov c, d
sink:   sub c, 1                ; move larger items up, until a has its place
        load b, [c]
        add c, 1
        cmp a, b
        jnc place
        store b, [c]
        sub c, 1
        cmp c, list
        jnz sink
place:  store a, [c]
        call chart
        add d, 1
        cmp d, end
        jnz round
        halt

; Draws each item as a row of so many dots.
chart:  mov c, list
.row:   load a, [c]
        add a, bars
        load a, [a]
        draw a, c               ; only the lowest three bits choose the row
        add c, 1
        cmp c, end
        jnz .row
        ret

bars:   #d8 0x00, 0x01, 0x03, 0x07, 0x0f, 0x1f, 0x3f, 0x7f, 0xff

#addr 0x80
list:   #d8 5, 2, 8, 1, 7, 3, 6, 4
end:
