/* The secure aliases of QEMU's mps2-an505, which is where that board starts. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 512K
    RAM (rw) : ORIGIN = 0x38000000, LENGTH = 16K
}
INCLUDE sections.ld
